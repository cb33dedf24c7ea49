package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cure/internal/journal"
	"cure/llm/ollama"
	"cure/models"
)

// contextStep rounds an estimated context up, so that runs on other data can
// share a server without making it load the model anew.
const contextStep = 4096

type ollamaHost struct {
	*ollama.Server
	config Config
}

func (c Config) connectOllama(ctx context.Context, url string) (ollamaHost, error) {
	server, err := ollama.Connect(ctx, c.endpoint(url, ""))
	return ollamaHost{server, c}, err
}

func (h ollamaHost) find(ctx context.Context, name, flag string) (ollama.Model, journal.Model, error) {
	names := models.OllamaNames(name)
	m, err := h.Find(ctx, names...)
	if errors.Is(err, ollama.ErrNotFound) {
		err = fmt.Errorf("the model %s is not on Ollama at %s; fetch it with: ollama pull %s", name, h.Address, names[0])
		if strings.HasSuffix(name, ".gguf") {
			err = fmt.Errorf("%s is a file, and Ollama runs only the models in its own store: import it with `ollama create`, or use --backend llama", name)
		}
		if len(h.Models) > 0 {
			err = fmt.Errorf("%w\n  or give %s one that it has: %s", err, flag, list(h.Models, func(m ollama.Listed) string { return m.Name }))
		}
	}
	return m, journal.Model{Name: m.Name, Digest: "ollama:" + cmp.Or(m.Digest, m.Name), Server: describeServer("Ollama "+h.Version, h.Address)}, err
}

func (h ollamaHost) embedding(ctx context.Context, name, _ string) (embeddingModel, error) {
	m, known, err := h.find(ctx, cmp.Or(name, models.DefaultEmbedding), "--embed-model")
	if err == nil && !m.Embeds {
		err = fmt.Errorf("%s is not an embedding model: give --embed-model one such as minilm or %s", m.Name, models.DefaultEmbedding)
	}
	return embeddingModel{Model: known, takesInstruction: m.Architecture == "qwen3", start: func(context.Context) (embedder, error) {
		return h.Embedder(m, ollama.Options{Threads: h.config.Threads}), nil
	}}, err
}

func (h ollamaHost) chat(ctx context.Context, name string) (chatModel, error) {
	m, known, err := h.find(ctx, cmp.Or(name, models.DefaultChat), "--model")
	if err == nil && !m.Chats {
		err = fmt.Errorf("%s cannot write replies: give --model a chat model, and an embedding model as --embed-model", m.Name)
	}
	warnOfLoweredContext(h.config.Warn, h.config.Context, m.Context, m.Name)
	return chatModel{Model: known, thinks: m.Thinks, deviations: ollamaDeviations(m), start: func(_ context.Context, tokens int) (Generator, error) {
		c := h.config
		size := cmp.Or(c.Context, (tokens+contextStep-1)/contextStep*contextStep)
		g := h.Generator(m, ollama.Options{Context: size, Parallel: c.Parallel, Threads: c.Threads})
		if m.Context == 0 || size < m.Context {
			return advised{g, m.Name, fmt.Sprintf("raise --ctx (now %d), or lower --max-tokens", size)}, nil
		}
		return advised{g, m.Name, shorten}, nil
	}}, err
}

func ollamaDeviations(m ollama.Model) []string {
	found := []string{
		"Ollama applies top-p before temperature for most models, and so samples from other tokens than the paper did",
		"Ollama breaks off a reply that repeats a token some 30 times; any such reply is drawn again with another seed",
	}
	if m.Bare {
		found = append(found, m.Name+" has no TEMPLATE, so Ollama may not mark the turns of a conversation")
	}
	if m.System != "" {
		found = append(found, m.Name+" has a SYSTEM line, which Ollama adds to a conversation that has none")
	}
	if m.Examples > 0 {
		found = append(found, fmt.Sprintf("%s has %d MESSAGE lines, which Ollama puts before every conversation", m.Name, m.Examples))
	}
	return found
}
