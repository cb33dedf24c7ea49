package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"cure/internal/badinput"
	"cure/llm"
	"cure/llm/ollama"
	"cure/models"
)

func (c Config) endpoint(url, key string) llm.Endpoint {
	return llm.Endpoint{URL: url, Key: key, Timeout: c.Timeout, Attempts: c.Attempts, Warn: c.Warn}
}

func describeServer(software, address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return software
	}
	where := u.Scheme + "://" + u.Host
	if ip := net.ParseIP(u.Hostname()); !ip.IsLoopback() && u.Hostname() != "localhost" {
		where += " (over the network)"
	}
	return cmp.Or(strings.TrimSpace(software), "the server") + " at " + where
}

// list names the first few of a server's models.
func list[T any](items []T, name func(T) string) string {
	const most = 12
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, name(item))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}

// An Inventory says what a server is, and what it has.
type Inventory struct {
	Server string   `json:"server"`
	Models []Served `json:"models"`
}

// A Served model has the details that its server gives.
type Served struct {
	Name         string `json:"name"`
	Size         int64  `json:"size,omitempty"`
	Quantization string `json:"quantization,omitempty"`
	Context      int    `json:"context,omitempty"`
}

// Inspect asks the chat model's server what it has. It returns nil for the in-process backend.
func Inspect(ctx context.Context, c Config) (*Inventory, error) {
	h, err := c.connect(ctx, c.Chat)
	if err != nil {
		return nil, blame(err)
	}
	found := &Inventory{Models: []Served{}}
	switch h := h.(type) {
	case ollamaHost:
		found.Server = describeServer("Ollama "+h.Version, h.Address)
		for _, m := range h.Models {
			found.Models = append(found.Models, Served{Name: m.Name, Size: m.Size, Quantization: m.Quantization})
		}
	case openaiHost:
		found.Server = describeServer(string(h.Software), h.Address)
		for _, m := range h.Models {
			found.Models = append(found.Models, Served{Name: m.Name, Context: m.Context})
		}
	default:
		found = nil
	}
	return found, nil
}

// Pull has the chat model's server download a model, unless it has it already.
func Pull(ctx context.Context, c Config, name string, progress func(done, total int64)) (Served, error) {
	if c.Chat.Backend != Ollama {
		return Served{}, badinput.Errorf("an OpenAI-style server gets its model when it is started; to fetch %s for this machine, leave out --backend", name)
	}
	h, err := c.connectOllama(ctx, c.Chat.URL)
	if err != nil {
		return Served{}, blame(err)
	}
	names := models.OllamaNames(name)
	m, err := h.Find(ctx, names...)
	if !errors.Is(err, ollama.ErrNotFound) {
		return Served{Name: m.Name, Size: m.Size, Quantization: m.Quantization}, blame(err)
	}
	if err = h.Pull(ctx, names[0], progress); errors.Is(err, ollama.ErrNotFound) {
		err = badinput.Mark(err)
	}
	return Served{Name: names[0]}, err
}
