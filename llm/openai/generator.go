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
	"strings"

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
	return Generator{remote.NewGenerator(s.client, remote.Config{
		Stream: func(ctx context.Context, req llm.Request, d *remote.Draft) error {
			body := s.chatRequest(m, req)
			err := s.chat(ctx, body, d)
			if remote.Overflows(err) && d.Empty() {
				// vLLM and SGLang want room for the longest reply in advance.
				// Without a limit, they allow what the context has left.
				delete(body, "max_tokens")
				err = s.chat(ctx, body, d)
			}
			return err
		},
		Parallel: cmp.Or(opts.Parallel, s.slots, defaultParallel),
		Context:  min(cmp.Or(opts.Context, m.Context), cmp.Or(m.Context, opts.Context)),
		Thinks:   m.Thinks,
	})}
}

// chatRequest sets every sampling option, or the model's own would apply.
func (s *Server) chatRequest(m Model, req llm.Request) map[string]any {
	body := map[string]any{
		"model": m.Name, "messages": req.Messages,
		"stream": true, "stream_options": map[string]bool{"include_usage": true},
		"temperature": req.Temperature, "top_p": req.TopP, "max_tokens": req.MaxTokens,
		"seed":  req.Seed & (1<<31 - 1), // -1 would mean a random one
		"top_k": -1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0,
		// Llama's template would otherwise be given today's date.
		"chat_template_kwargs": map[string]string{"date_string": "26 Jul 2024"},
	}
	if s.Software != VLLM && s.Software != SGLang { // it may be llama-server behind a proxy
		maps.Copy(body, map[string]any{
			"samplers": []string{"temperature", "top_p"}, "repeat_penalty": 1, "mirostat": 0, "dynatemp_range": 0, "cache_prompt": true,
		})
	}
	return body
}

// A chunk is an event of a stream, or the whole response of a server that does not stream.
type chunk struct {
	Choices []struct {
		Delta, Message turn
		Reason         string `json:"finish_reason"`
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
	t := cmp.Or(choice.Delta, choice.Message)
	return d.Add(t.Content, cmp.Or(t.Reasoning, t.ReasoningContent)) // some servers fill both
}
