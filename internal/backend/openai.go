package backend

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cure/internal/journal"
	"cure/llm/openai"
	"cure/models"
)

type openaiHost struct {
	*openai.Server
	config Config
}

func (c Config) connectOpenAI(ctx context.Context, url string) (openaiHost, error) {
	if url = cmp.Or(url, os.Getenv("OPENAI_BASE_URL")); url == "" {
		return openaiHost{}, errors.New("the openai backend has no default server: give --url (or --embed-url), as in http://localhost:8000/v1, or set OPENAI_BASE_URL")
	}
	server, err := openai.Connect(ctx, c.endpoint(url, os.Getenv("OPENAI_API_KEY")))
	return openaiHost{server, c}, err
}

// find returns the model that a name means. Without a name, that is the usual
// one, or else the only one. llama-server would answer to any name, so one
// that it does not list is refused here.
func (h openaiHost) find(name, usual string, served []openai.Model) (openai.Model, bool) {
	wanted := cmp.Or(name, usual)
	path, _ := filepath.Abs(wanted)
	for _, means := range []func(openai.Model) bool{
		func(m openai.Model) bool { return m.Name == wanted },
		func(m openai.Model) bool { return m.Source == wanted || m.Source == path },
		func(m openai.Model) bool { return strings.EqualFold(strings.TrimSuffix(m.Name, ".gguf"), wanted) },
		func(m openai.Model) bool { return models.ServedAs(wanted, m.Name) || models.ServedAs(wanted, m.Source) },
		func(openai.Model) bool { return name == "" && len(served) == 1 },
	} {
		if i := slices.IndexFunc(served, means); i >= 0 {
			return served[i], true
		}
	}
	return openai.Model{}, false
}

// identify hashes all that the server says of a model, since the API has no
// digest of the weights. The URL is left out, so a run can move between nodes.
func (h openaiHost) identify(m openai.Model) journal.Model {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", m.Name, m.Source, m.Size))
	return journal.Model{Name: m.Name, Digest: fmt.Sprintf("openai:%x", digest), Server: describeServer(string(h.Software), h.Address)}
}

func (h openaiHost) served() string {
	return list(h.Models, func(m openai.Model) string { return m.Name })
}

var qwen3Embedding = regexp.MustCompile(`(?i)qwen3.?embed`)

func (h openaiHost) embedding(_ context.Context, name, beside string) (embeddingModel, error) {
	others := slices.DeleteFunc(slices.Clone(h.Models), func(m openai.Model) bool { return m.Name == beside && m.Name != name })
	m, ok := h.find(name, models.DefaultEmbedding, others)
	if !ok {
		name = cmp.Or(name, models.DefaultEmbedding)
		return embeddingModel{}, fmt.Errorf("%s does not serve the embedding model %s (it has %s): give --embed-url for a server that does, or run it here with --embed-backend llama after: cure pull %s",
			h.Address, name, h.served(), name)
	}
	return embeddingModel{Model: h.identify(m), takesInstruction: qwen3Embedding.MatchString(m.Name + " " + m.Source), start: func(context.Context) (embedder, error) {
		return h.Embedder(m), nil
	}}, nil
}

func (h openaiHost) chat(_ context.Context, name string) (chatModel, error) {
	m, ok := h.find(name, models.DefaultChat, h.Models)
	if !ok {
		return chatModel{}, fmt.Errorf("%s does not serve the model %s (it has %s): start the server with that model, or use its own, as in: --model %s",
			h.Address, cmp.Or(name, models.DefaultChat), h.served(), h.Models[0].Name)
	}
	if c := h.config; m.Context > 0 && c.Context > m.Context {
		c.Warn(fmt.Sprintf("--ctx %d is lowered to the %d tokens that the server was started with", c.Context, m.Context))
	}
	return chatModel{Model: h.identify(m), thinks: m.Thinks, deviations: openaiDeviations[h.Software], start: func(context.Context, int) (Generator, error) {
		c := h.config
		g := h.Generator(m, openai.Options{Context: c.Context, Parallel: c.Parallel})
		if c.Context > 0 && (m.Context == 0 || c.Context < m.Context) {
			return advised{g, m.Name, "raise --ctx, or lower --max-tokens"}, nil
		}
		return advised{g, m.Name, "start the server with a longer context" + contextFlags[h.Software] + ", or lower --max-tokens"}, nil
	}}, nil
}

var contextFlags = map[openai.Software]string{
	openai.VLLM: " (--max-model-len)", openai.SGLang: " (--context-length)", openai.LlamaServer: " (--ctx-size, which its slots share)",
}

var openaiDeviations = map[openai.Software][]string{
	openai.SGLang: {"SGLang ignores each sample's seed unless it was started with --enable-deterministic-inference"},
	"":            {"the server is of an unknown kind, so it may ignore seeds or sampling settings, or apply top-p before temperature"},
}
