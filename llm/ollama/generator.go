package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/ollama/ollama/api"

	"cure/llm"
	"cure/llm/internal/remote"
)

const (
	defaultParallel = 16
	defaultContext  = 4096
	// Ollama gives up on a reply after about this many equal tokens in a row.
	mostRepeats = 30
)

// Options say how Ollama loads a model. They are the same in every request,
// since a change would load it again. Zero chooses each default.
type Options struct {
	// Context is the most tokens in one conversation or text: 4,096 by
	// default, and at most what the model was trained on.
	Context int
	// Parallel is the most requests in flight. The default is 16, or the
	// number that the server turns out to serve at once.
	Parallel int
	// Threads is the number of compute threads. The default is Ollama's.
	Threads int
}

func (o Options) context(m Model) int {
	n := cmp.Or(o.Context, defaultContext)
	return min(n, cmp.Or(m.Context, n))
}

func (o Options) load(m Model) map[string]any {
	options := map[string]any{"num_ctx": o.context(m)}
	if o.Threads > 0 {
		options["num_thread"] = o.Threads
	}
	return options
}

// A Generator is a chat model on the server. It implements llm.Generator, and
// has the methods Parallel, Tokens and Close as a llama.Generator does.
type Generator struct{ *remote.Generator }

// Generator returns a chat model, which Ollama loads at the first request.
func (s *Server) Generator(m Model, opts Options) Generator {
	var continues atomic.Bool
	return Generator{remote.NewGenerator(s.client, remote.Config{
		Stream: func(ctx context.Context, req llm.Request, d *remote.Draft) error {
			if req.Prefix != "" && !continues.Load() {
				if err := s.checkPrefix(ctx, chatRequest(m, opts, req), req.Prefix); err != nil {
					return err
				}
				continues.Store(true)
			}
			return s.chat(ctx, chatRequest(m, opts, req), d)
		},
		Parallel: cmp.Or(opts.Parallel, defaultParallel),
		Narrow:   opts.Parallel == 0,
		Context:  opts.context(m),
		Slots: func(n int) {
			if n == 1 {
				s.client.WarnOnce("Ollama serves one request at a time; if memory allows, restart it with OLLAMA_NUM_PARALLEL=8 to sample several at once")
			}
		},
	})}
}

// chatRequest sets every sampling option, or the model's own would apply.
func chatRequest(m Model, opts Options, req llm.Request) *api.ChatRequest {
	r := &api.ChatRequest{Model: m.Name, Truncate: new(false), Shift: new(false), Options: opts.load(m)}
	for name, value := range map[string]any{
		"temperature": req.Temperature, "top_p": req.TopP, "num_predict": req.MaxTokens,
		"seed":  req.Seed & (1<<31 - 1), // -1 would mean a random one
		"top_k": 0, "min_p": 0, "typical_p": 1,
		"repeat_penalty": 1, "repeat_last_n": 0, "presence_penalty": 0, "frequency_penalty": 0,
	} {
		r.Options[name] = value
	}
	if m.Thinks {
		r.Think = &api.ThinkValue{Value: !req.NoThinking}
	}
	if r.Logprobs = req.LogProb; req.Weigh != (llm.Words{}) {
		r.Logprobs, r.TopLogprobs = true, remote.Alternatives
	}
	for _, turn := range req.Messages {
		if turn.Content == "" && m.pairsTurns {
			turn.Content = " " // or the next prompt would replace the one before
		}
		r.Messages = append(r.Messages, api.Message{Role: string(turn.Role), Content: turn.Content})
	}
	if req.Prefix != "" {
		r.Messages = append(r.Messages, api.Message{Role: string(llm.Assistant), Content: req.Prefix})
	}
	return r
}

// checkPrefix has Ollama show the prompt, since only some templates leave a
// last turn of the assistant open.
func (s *Server) checkPrefix(ctx context.Context, req *api.ChatRequest, prefix string) error {
	req.DebugRenderOnly = true
	open := false
	err := s.api.Chat(ctx, req, func(r api.ChatResponse) error {
		open = open || r.DebugInfo != nil && strings.HasSuffix(strings.TrimSpace(r.DebugInfo.RenderedTemplate), strings.TrimSpace(prefix))
		return nil
	})
	if err == nil && !open {
		err = fmt.Errorf("%w: the TEMPLATE of %s cannot continue a half-written reply", llm.ErrUnsupported, req.Model)
	}
	return err
}

var cannotLoad = regexp.MustCompile(`requires more \w+ memory|unable to load model`)

// chat leaves the draft without a reason unless Ollama says that it is done:
// its client returns no error for a stream that is cut.
func (s *Server) chat(ctx context.Context, req *api.ChatRequest, d *remote.Draft) error {
	last, repeats := "", 0
	err := s.api.Chat(ctx, req, func(r api.ChatResponse) error {
		if r.Done {
			d.Reason, d.PromptTokens, d.GeneratedTokens = cmp.Or(r.DoneReason, "stop"), r.PromptEvalCount, r.EvalCount
		}
		if piece := strings.TrimSpace(r.Message.Thinking + r.Message.Content); piece != last {
			last, repeats = piece, 0
		}
		repeats++
		for _, p := range r.Logprobs {
			t := remote.Token{LogProb: p.Logprob}
			for _, top := range p.TopLogprobs {
				t.Top = append(t.Top, remote.Token{Token: top.Token, LogProb: top.Logprob})
			}
			d.Note(t)
		}
		return d.Add(r.Message.Content, r.Message.Thinking)
	})
	switch {
	case d.Reason == "" && repeats >= mostRepeats && ctx.Err() == nil:
		return fmt.Errorf("the model wrote %q %d times in a row, and Ollama broke the reply off (%w); --backend llama lets it go on", last, repeats, remote.ErrDraw)
	case err != nil && cannotLoad.MatchString(err.Error()):
		return remote.Final(fmt.Errorf("%s; lower --ctx (now %d) or OLLAMA_NUM_PARALLEL, or use a smaller model", statusMessage(err), req.Options["num_ctx"]))
	}
	return err
}

func statusMessage(err error) string {
	if status, ok := errors.AsType[*remote.StatusError](err); ok {
		return status.Message
	}
	return err.Error()
}
