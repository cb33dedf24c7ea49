package backend

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"cure/internal/badinput"
	"cure/internal/gguf"
	"cure/internal/journal"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
)

// local runs models in this process.
type local struct {
	store *models.Store
	opts  llama.Options
	note  func(string)
}

// compute returns the options that are not about the chat model's conversations.
func (h local) compute() llama.Options {
	return llama.Options{Device: h.opts.Device, Threads: h.opts.Threads, Attention: h.opts.Attention, NoRepack: h.opts.NoRepack, Warn: h.opts.Warn}
}

func (h local) find(ctx context.Context, name string, check func(*gguf.File) error) (journal.Model, *gguf.File, error) {
	m, err := h.store.Find(ctx, name)
	if err != nil {
		return journal.Model{}, nil, err
	}
	file, err := gguf.Open(m.Path)
	if err != nil {
		return journal.Model{}, nil, err
	}
	return journal.Model{Name: m.Name, Digest: m.Digest}, file, adviseOllama(name, check(file))
}

// adviseOllama adds the way out for a file that only Ollama's own code can run.
func adviseOllama(name string, err error) error {
	if err != nil && strings.HasPrefix(name, models.OllamaPrefix) {
		return fmt.Errorf("%w (that file is %s, which --backend ollama may still run)", err, name)
	}
	return err
}

func (h local) embedding(ctx context.Context, name, _ string) (embeddingModel, error) {
	m, file, err := h.find(ctx, cmp.Or(name, models.DefaultEmbedding), (*gguf.File).CheckEmbedding)
	if err != nil {
		return embeddingModel{}, err
	}
	return embeddingModel{Model: m, takesInstruction: file.Architecture == "qwen3", start: func(ctx context.Context) (embedder, error) {
		e, err := llama.NewEmbedder(ctx, file.Path(), h.compute())
		return e, badinput.Mark(adviseOllama(name, err))
	}}, nil
}

func (h local) chat(ctx context.Context, name string) (chatModel, error) {
	m, file, err := h.find(ctx, cmp.Or(name, models.DefaultChat), (*gguf.File).CheckChat)
	if err != nil {
		return chatModel{}, err
	}
	supports := func(req llm.Request) error {
		if file.Thinks() && !file.SkipsThinking() && req.NoThinking {
			return fmt.Errorf("%w: %s always thinks", llm.ErrUnsupported, m.Name)
		}
		return nil
	}
	var deviations []string
	if kind := cmp.Or(h.opts.KVType, llama.KVF16); kind != llama.KVF16 {
		deviations = append(deviations, fmt.Sprintf("the KV cache is quantized to %s", kind))
	}
	return chatModel{Model: m, thinks: file.Thinks(), deviations: deviations, supports: supports, start: func(ctx context.Context, tokens int) (Generator, error) {
		return h.start(ctx, m.Name, file, tokens)
	}}, nil
}

// scorer also returns the bytes that the model needs on a GPU.
func (h local) scorer(ctx context.Context, name string) (chatModel, int64, error) {
	const cacheTokens, workspace = 32768, 2 << 30
	m, file, err := h.find(ctx, name, (*gguf.File).CheckText)
	if err != nil {
		return chatModel{}, 0, fmt.Errorf("--scorer-model: %w\n  it takes a GGUF of peiyi9979/math-shepherd-mistral-7b-prm, or self for the chat model", err)
	}
	h.opts = h.compute()
	h.opts.Plain = true
	return chatModel{Model: m, start: func(ctx context.Context, tokens int) (Generator, error) {
		return h.start(ctx, m.Name, file, tokens)
	}}, file.Size + cacheTokens*file.CacheBytes + workspace, nil
}

func (h local) start(ctx context.Context, name string, file *gguf.File, tokens int) (Generator, error) {
	warnOfLoweredContext(h.opts.Warn, h.opts.Context, file.Context, name)
	g, err := llama.NewGenerator(ctx, file.Path(), Expecting(h.opts, tokens))
	if err != nil {
		return nil, badinput.Mark(adviseOllama(name, err))
	}
	if h.note != nil {
		h.note("Plan: " + g.Plan().String())
	}
	if g.Context() < file.Context {
		return advised{g, name, fmt.Sprintf("raise --ctx and any --cache-tokens (the model takes %d), or lower --max-tokens", file.Context)}, nil
	}
	return advised{g, name, shorten}, nil
}

// Expecting sets an unset context to an estimate of so many tokens.
func Expecting(opts llama.Options, tokens int) llama.Options {
	if opts.Context == 0 {
		opts.Context, opts.ContextIsEstimate = min(tokens, cmp.Or(opts.CacheTokens, tokens)), true
	}
	return opts
}
