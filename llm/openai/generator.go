package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"cure/llm"
	"cure/llm/internal/remote"
)

const defaultParallel = 64

// Options bound the use of a chat model. Zero chooses each default.
type Options struct {
	// Context is the most tokens in one conversation. The server's own limit
	// is the default, and cannot be raised from here.
	Context int
	// Parallel is the most requests in flight. The default is llama-server's
	// number of slots, or else 64.
	Parallel int
}

// A Generator is a chat model on the server. It implements llm.Generator, and
// has the methods Parallel, Tokens and Close as a llama.Generator does.
type Generator struct{ *remote.Generator }

// Generator returns a chat model.
func (s *Server) Generator(m Model, opts Options) Generator {
	var continues atomic.Bool
	var broken, checked atomic.Int64 // connections, after any of which the server may be another
	return Generator{remote.NewGenerator(s.client, remote.Config{
		Stream: func(ctx context.Context, req llm.Request, d *remote.Draft) error {
			if n := broken.Load(); n > checked.Load() {
				if err := s.checkSame(ctx, m); err != nil {
					return err
				}
				checked.Store(n)
			}
			body := s.chatRequest(m, req)
			if req.NoThinking && m.Thinks && !m.SkipsThinking {
				return fmt.Errorf("%w: %s always thinks", llm.ErrUnsupported, m.Name)
			}
			if req.Prefix != "" && !continues.Load() {
				if err := s.checkPrefix(ctx, body, req.Prefix); err != nil {
					return err
				}
				continues.Store(true)
			}
			err := s.chat(ctx, body, d)
			if remote.Overflows(err) && d.Empty() {
				// vLLM and SGLang want room for the longest reply in advance.
				// Without a limit, they allow what the context has left.
				delete(body, "max_tokens")
				err = s.chat(ctx, body, d)
			}
			if d.Reason == "" && ctx.Err() == nil && (remote.Status(err) == 0 || remote.Status(err) > http.StatusNotImplemented) {
				broken.Add(1)
			}
			return err
		},
		Parallel: cmp.Or(opts.Parallel, s.slots, defaultParallel),
		Context:  min(cmp.Or(opts.Context, m.Context), cmp.Or(m.Context, opts.Context)),
		Thinks:   m.Thinks && !m.SkipsThinking,
	})}
}

// chatRequest sets every sampling option, or the model's own would apply.
func (s *Server) chatRequest(m Model, req llm.Request) map[string]any {
	// Llama's template would otherwise be given today's date.
	template := map[string]any{"date_string": "26 Jul 2024"}
	body := map[string]any{
		"model": m.Name, "messages": req.Messages,
		"stream": true, "stream_options": map[string]bool{"include_usage": true},
		"temperature": req.Temperature, "top_p": req.TopP, "max_tokens": req.MaxTokens,
		"seed":  req.Seed & (1<<31 - 1), // -1 would mean a random one
		"top_k": -1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0,
		"chat_template_kwargs": template,
	}
	if req.NoThinking {
		template["enable_thinking"] = false
	}
	if req.Weigh != (llm.Words{}) {
		body["logprobs"], body["top_logprobs"] = true, remote.Alternatives
	} else if req.LogProb {
		body["logprobs"], body["top_logprobs"] = true, 1
	}
	if req.Prefix != "" {
		body["messages"] = append(slices.Clip(req.Messages), llm.Message{Role: llm.Assistant, Content: req.Prefix})
	}
	if req.Prefix != "" && s.Software != LlamaServer {
		body["continue_final_message"], body["add_generation_prompt"] = true, false
	}
	if s.Software != VLLM && s.Software != SGLang { // it may be llama-server behind a proxy
		maps.Copy(body, map[string]any{
			"samplers": []string{"temperature", "top_p"}, "repeat_penalty": 1, "mirostat": 0, "dynatemp_range": 0, "cache_prompt": true,
		})
	}
	return body
}

// checkPrefix has llama-server show the prompt, since it can be started not to
// continue a reply. An unknown server might begin a new one unnoticed.
func (s *Server) checkPrefix(ctx context.Context, body map[string]any, prefix string) error {
	if s.Software == VLLM || s.Software == SGLang {
		return nil
	}
	var shown struct{ Prompt string }
	if s.Software == LlamaServer {
		if err := s.call(ctx, "../apply-template", body, &shown); err != nil {
			return err
		}
	}
	if !strings.HasSuffix(strings.TrimSpace(shown.Prompt), strings.TrimSpace(prefix)) {
		return fmt.Errorf("%w: the server is not known to continue a half-written reply", llm.ErrUnsupported)
	}
	return nil
}

// A chunk is an event of a stream, or the whole response of a server that does not stream.
type chunk struct {
	Choices []struct {
		Delta, Message turn
		Reason         string `json:"finish_reason"`
		LogProbs       struct{ Content []remote.Token }
	}
	Usage *struct {
		Prompt    int `json:"prompt_tokens"`
		Generated int `json:"completion_tokens"`
		Details   struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Error  any
	Object string
}

type turn struct {
	Content          string
	Reasoning        string
	ReasoningContent string `json:"reasoning_content"`
}

func (s *Server) chat(ctx context.Context, body map[string]any, d *remote.Draft) error {
	resp, err := s.send(ctx, "chat/completions", body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
		whole, err := io.ReadAll(resp.Body)
		if err != nil {
			return err
		}
		return read(whole, d)
	}
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := events.Event().Data
		if bytes.HasPrefix(data, []byte("[DONE]")) {
			return nil
		}
		if err := read(data, d); err != nil {
			return err
		}
	}
	if events.Err() == nil && d.GeneratedTokens == 0 {
		d.Reason = "" // the counts were still to come
	}
	return events.Err()
}

func read(data []byte, d *remote.Draft) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("malformed JSON: %w", err)
	}
	if c.Error != nil || c.Object == "error" {
		return errors.New(remote.Message(data))
	}
	if c.Usage != nil {
		d.PromptTokens, d.CachedTokens, d.GeneratedTokens = c.Usage.Prompt, c.Usage.Details.Cached, c.Usage.Generated
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	d.Reason = cmp.Or(choice.Reason, d.Reason)
	for _, token := range choice.LogProbs.Content {
		d.Note(token)
	}
	t := cmp.Or(choice.Delta, choice.Message)
	return d.Add(t.Content, cmp.Or(t.Reasoning, t.ReasoningContent)) // some servers fill both
}
