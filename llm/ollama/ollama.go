// Package ollama runs chat and embedding models on an Ollama server, without
// the defaults with which it would run another experiment.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
	"github.com/ollama/ollama/types/model"

	"cure/internal/gguf"
	"cure/llm"
	"cure/llm/internal/remote"
)

// ErrNotFound is wrapped by the error for a model that the server does not have.
var ErrNotFound = errors.New("model not found")

// A Server is an Ollama server that has answered.
type Server struct {
	// Address is its URL, without any password.
	Address string
	Version string
	// Models lists what it has downloaded.
	Models []Listed

	client *remote.Client
	api    *api.Client
}

// A Listed model is one that a Server has.
type Listed struct {
	Name string
	// Digest identifies its weights, template and parameters together.
	Digest       string
	Size         int64
	Quantization string
}

// A Model is a Listed model, examined.
type Model struct {
	Listed
	Architecture string
	// Context is the number of tokens that it was trained to read, or 0 if unknown.
	Context int
	// Chats, Embeds and Thinks say what it can do. The first two are both
	// true if the server does not say.
	Chats, Embeds, Thinks bool
	// Bare says that it has no chat template, so nothing marks the turns.
	Bare bool
	// System is put before a conversation that has no system turn, and
	// Examples counts the turns that are put before every one.
	System   string
	Examples int

	// pairsTurns says that its template takes a prompt and a response at a time.
	pairsTurns bool
}

// Connect finds the server. Without a URL, that is the one in OLLAMA_HOST, or
// else this machine's.
func Connect(ctx context.Context, e llm.Endpoint) (*Server, error) {
	base, err := remote.ParseURL(cmp.Or(e.URL, envconfig.Host().String()))
	if err != nil {
		return nil, err
	}
	if base.Port() == "" && !strings.Contains(e.URL, "://") {
		base.Host += ":11434"
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/v1"), "/api")
	s := &Server{client: remote.NewClient(base, e, "Ollama is not running there: start it with `ollama serve`, or correct its address in --url, --embed-url or OLLAMA_HOST")}
	s.Address, s.api = s.client.Address(), api.NewClient(base, s.client.HTTP)
	defer s.client.HTTP.CloseIdleConnections()

	var list *api.ListResponse
	err = s.client.Check(ctx, func(ctx context.Context) (err error) {
		if list, err = s.api.List(ctx); err == nil {
			s.Version, _ = s.api.Version(ctx) // a proxy in front may not pass it on
		}
		return err
	})
	if remote.Status(err) == http.StatusNotFound {
		err = fmt.Errorf("%s is not an Ollama server: for vLLM, SGLang or llama-server, use --backend openai", s.Address)
	}
	if err == nil {
		err = s.checkVersion()
	}
	if err != nil {
		return nil, err
	}
	for _, m := range list.Models {
		s.Models = append(s.Models, Listed{cmp.Or(m.Name, m.Model), m.Digest, m.Size, strings.ToLower(m.Details.QuantizationLevel)})
	}
	return s, nil
}

// checkVersion refuses a server that would ignore the fields that forbid truncation.
func (s *Server) checkVersion() error {
	v := make([]int, 3)
	// A build from source calls itself 0.0.0.
	if n, _ := fmt.Sscanf(s.Version, "%d.%d.%d", &v[0], &v[1], &v[2]); n == 3 && v[1] > 0 && slices.Compare(v, []int{0, 12, 6}) < 0 {
		return fmt.Errorf("%s runs Ollama %s, which may drop turns of a long conversation without saying so: upgrade it to 0.12.6 or later", s.Address, s.Version)
	}
	return nil
}

// Find examines the first of the names that the server has. It refuses a
// model that Ollama would run on another machine.
func (s *Server) Find(ctx context.Context, names ...string) (Model, error) {
	for _, name := range names {
		if isCloud(name) {
			return Model{}, cloudError(name)
		}
		wanted := model.ParseName(name)
		if i := slices.IndexFunc(s.Models, func(m Listed) bool { return model.ParseName(m.Name).EqualFold(wanted) }); i >= 0 {
			return s.examine(ctx, s.Models[i])
		}
	}
	return Model{}, fmt.Errorf("%w: Ollama at %s has no %s", ErrNotFound, s.Address, strings.Join(names, " or "))
}

func isCloud(name string) bool {
	tag := strings.ToLower(model.ParseName(name).Tag)
	return tag == "cloud" || strings.HasSuffix(tag, "-cloud")
}

func cloudError(name string) error {
	return fmt.Errorf("%s is a cloud model, so Ollama would send the questions to another machine: choose a local model", name)
}

func (s *Server) examine(ctx context.Context, listed Listed) (Model, error) {
	defer s.client.HTTP.CloseIdleConnections()
	var shown *api.ShowResponse
	err := s.client.Check(ctx, func(ctx context.Context) (err error) {
		shown, err = s.api.Show(ctx, &api.ShowRequest{Model: listed.Name})
		return err
	})
	if err != nil {
		return Model{}, err
	}
	if shown.RemoteHost != "" {
		return Model{}, cloudError(listed.Name)
	}
	can := func(c model.Capability) bool { return slices.Contains(shown.Capabilities, c) }
	m := Model{
		Listed: listed,
		Chats:  can(model.CapabilityCompletion) || len(shown.Capabilities) == 0,
		Embeds: can(model.CapabilityEmbedding) || len(shown.Capabilities) == 0,
		Thinks: can(model.CapabilityThinking),
		Bare:   strings.TrimSpace(shown.Template) == "{{ .Prompt }}" && !strings.Contains(shown.Modelfile, "\nRENDERER "),
		System: shown.System, Examples: len(shown.Messages),
		pairsTurns: !strings.Contains(shown.Template, ".Messages"),
	}
	m.Architecture, _ = shown.ModelInfo["general.architecture"].(string)
	for _, key := range []string{"context_length", gguf.MaxSequenceKey} {
		if n, _ := shown.ModelInfo[m.Architecture+"."+key].(float64); n > 0 {
			m.Context = int(min(n, 1<<24))
		}
	}
	return m, nil
}
