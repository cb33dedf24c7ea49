// Package openai runs chat and embedding models on a server with OpenAI's API,
// such as vLLM, SGLang or llama-server. It has no default server.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"cure/llm"
	"cure/llm/internal/chat"
	"cure/llm/internal/remote"
)

// A Software is a server's program, as far as it says.
type Software string

// The programs whose samplers are known. Any other is the empty Software.
const (
	VLLM        Software = "vLLM"
	SGLang      Software = "SGLang"
	LlamaServer Software = "llama-server"
)

var owners = map[string]Software{"vllm": VLLM, "sglang": SGLang, "llamacpp": LlamaServer}

// A Server is one that has answered.
type Server struct {
	// Address is its URL, without any password.
	Address  string
	Software Software
	// Models lists what it serves.
	Models []Model

	client   *remote.Client
	slots    int // 0 if unknown
	isOllama bool
}

// A Model is one that a Server serves.
type Model struct {
	Name string
	// Source is the repository or path that the server loaded, and Size the
	// bytes of its weights, if it says.
	Source string
	Size   int64
	// Context is the most tokens in one conversation, or 0 if unknown.
	Context int
	// Thinks says that it reasons in a thinking block, and SkipsThinking that it
	// can be told not to, going by llama-server's template, or else by its name.
	Thinks, SkipsThinking bool
}

// Connect finds the server. A URL without a path gets "/v1".
func Connect(ctx context.Context, e llm.Endpoint) (*Server, error) {
	base, err := remote.ParseURL(e.URL)
	if err != nil {
		return nil, err
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimSuffix(base.Path, "/chat/completions"), "/embeddings"), "/v1")
	s := &Server{client: remote.NewClient(base, e, "no server is running there: start one, as with `vllm serve MODEL` or `llama-server -m FILE`, or correct the URL")}
	s.Address = s.client.Address()
	defer s.client.HTTP.CloseIdleConnections()

	switch err := s.client.Check(ctx, s.discover); {
	case remote.Status(err) == http.StatusUnauthorized || remote.Status(err) == http.StatusForbidden:
		return nil, fmt.Errorf("%w; set OPENAI_API_KEY to the server's key", err)
	case remote.Status(err) == http.StatusNotFound:
		return nil, fmt.Errorf("%s has no list of models: give the API's base URL, which mostly ends in /v1", s.Address)
	case err != nil:
		return nil, err
	}
	switch {
	case s.isOllama:
		return nil, fmt.Errorf("%s is Ollama, which on this route drops turns of a long conversation without saying so: use --backend ollama", s.Address)
	case len(s.Models) == 0:
		return nil, errors.New(s.Address + " serves no model: start it with one")
	}
	return s, nil
}

// discover asks the server what it is and what it serves.
func (s *Server) discover(ctx context.Context) error {
	if err := s.list(ctx); err != nil {
		return err
	}
	if s.Software == "" && !s.isOllama {
		var tags struct{ Models []struct{ Digest string } }
		s.isOllama = s.call(ctx, "../api/tags", nil, &tags) == nil && len(tags.Models) > 0 && len(tags.Models[0].Digest) == 64
	}
	if s.Software == LlamaServer && len(s.Models) == 1 {
		// A proxy in front may not pass this on.
		if err := s.readProperties(ctx); remote.Status(err) != http.StatusNotFound {
			return err
		}
	}
	return nil
}

// checkSame fails if the server has been started again with other weights.
func (s *Server) checkSame(ctx context.Context, m Model) error {
	now := &Server{client: s.client}
	if err := now.discover(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(now.Models, func(n Model) bool { return n.Name == m.Name && n.Source == m.Source && n.Size == m.Size }) {
		return remote.Final(fmt.Errorf("%w: the server now has another model; start it with %s again", llm.ErrUnusable, cmp.Or(m.Source, m.Name)))
	}
	return nil
}

var (
	thinkingName = regexp.MustCompile(`(?i)qwq|deepseek-r1|think`)
	hybridName   = regexp.MustCompile(`(?i)qwen3`)
	plainName    = regexp.MustCompile(`(?i)instruct|coder|embedding|no.?think`)
)

func (s *Server) list(ctx context.Context) error {
	var list struct {
		Data []struct {
			ID, Root string
			Owner    string `json:"owned_by"`
			Context  int    `json:"max_model_len"`
			Meta     struct{ Size int64 }
		}
	}
	if err := s.call(ctx, "models", nil, &list); err != nil {
		return err
	}
	s.Models = nil
	for _, m := range list.Data {
		s.Software, s.isOllama = owners[m.Owner], s.isOllama || m.Owner == "library"
		names := m.ID + " " + m.Root
		s.Models = append(s.Models, Model{
			Name: m.ID, Source: m.Root, Size: m.Meta.Size, Context: m.Context,
			Thinks:        (thinkingName.MatchString(names) || hybridName.MatchString(names)) && !plainName.MatchString(names),
			SkipsThinking: !thinkingName.MatchString(names),
		})
	}
	return nil
}

// readProperties asks llama-server for what its list leaves out.
func (s *Server) readProperties(ctx context.Context) error {
	var props struct {
		Slots    int    `json:"total_slots"`
		Template string `json:"chat_template"`
		Path     string `json:"model_path"`
		Defaults struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	err := s.call(ctx, "../props", nil, &props)
	if m := &s.Models[0]; err == nil {
		s.slots, m.Source, m.Context = props.Slots, props.Path, props.Defaults.Context
		m.Thinks, m.SkipsThinking = strings.Contains(props.Template, chat.ThinkClose), strings.Contains(props.Template, "enable_thinking")
	}
	return err
}

// send posts a body as JSON, or gets the path if there is none.
func (s *Server) send(ctx context.Context, path string, body any) (*http.Response, error) {
	method, data := http.MethodGet, io.Reader(nil)
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, remote.Final(err)
		}
		method, data = http.MethodPost, bytes.NewReader(encoded)
	}
	req, err := http.NewRequestWithContext(ctx, method, s.client.URL.JoinPath(path).String(), data)
	if err != nil {
		return nil, remote.Final(err)
	}
	req.Header.Set("Content-Type", "application/json")
	return s.client.HTTP.Do(req)
}

func (s *Server) call(ctx context.Context, path string, body, result any) error {
	resp, err := s.send(ctx, path, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return remote.Final(errors.New("a web page came in place of JSON: give the API's base URL, which mostly ends in /v1"))
	}
	if err := json.NewDecoder(resp.Body).Decode(result); err != nil {
		return fmt.Errorf("malformed JSON: %w", err)
	}
	return nil
}
