package llama

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ollama/ollama/format"

	"cure/internal/gguf"
	"cure/llm/internal/engine"
)

const (
	defaultParallel = 16
	// defaultCacheBytes bounds the KV cache unless one conversation needs more.
	defaultCacheBytes = 2 << 30
	// stepTokens bounds one step, so that a long prompt does not hold up the
	// replies under way.
	stepTokens = 256
	// slotsPerReply leaves slots for the conversations that wait between turns.
	slotsPerReply = 4
)

// Options say how a model is loaded. Zero chooses each default. An Embedder
// uses only Threads and Warn.
type Options struct {
	// Context is the most tokens in one conversation. The length that the
	// model was trained on, or a smaller CacheTokens, is the default and the limit.
	Context int
	// CacheTokens is the size of the KV cache that all conversations share,
	// at least Context. The default holds Parallel conversations within 2 GiB.
	CacheTokens int
	// Parallel is the most replies generated at once, up to 256. The default is 16.
	Parallel int
	// Threads is the number of compute threads. The default is GOMAXPROCS.
	Threads int
	// Plain loads a model that needs no chat template, since all its requests
	// will be llm.Plain.
	Plain bool
	// Warn, if set, receives problems that do not stop the model.
	Warn func(message string)
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	switch {
	case o.Context < 0 || o.Context == 1:
		return errors.New("ctx must be at least 2 tokens")
	case o.CacheTokens < 0 || o.CacheTokens == 1 || o.CacheTokens > 1<<26:
		return errors.New("cache-tokens must be from 2 to 67108864")
	case o.CacheTokens > 0 && o.CacheTokens < o.Context:
		return errors.New("cache-tokens must be at least ctx, so that one conversation fits")
	case o.Parallel < 0 || o.Parallel > maxSlots:
		return fmt.Errorf("parallel must be from 1 to %d", maxSlots)
	case o.Threads < 0:
		return errors.New("threads must be at least 1")
	}
	return nil
}

func (o Options) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
}

// limits sizes the engine for a model on a machine with that much memory.
func (o Options) limits(file *gguf.File, memory int64) (engine.Config, error) {
	cfg := engine.Config{
		Parallel: cmp.Or(o.Parallel, defaultParallel),
		Window:   min(cmp.Or(o.Context, file.Context), cmp.Or(o.CacheTokens, file.Context), file.Context),
		Batch:    stepTokens,
		Capacity: o.CacheTokens,
	}
	cfg.Slots = min(slotsPerReply*cfg.Parallel, maxSlots)
	if cfg.Capacity == 0 {
		cfg.Capacity = max(cfg.Window, min(cfg.Parallel*cfg.Window, int(defaultCacheBytes/max(file.CacheBytes, 1<<10))))
	}
	if cache := int64(cfg.Capacity) * file.CacheBytes; memory > 0 && file.Size+cache > memory {
		return cfg, fmt.Errorf("%s needs %s for its weights and %s for a cache of %d tokens, but there is %s of memory: lower --max-tokens, --ctx or --cache-tokens, or use a smaller quantization",
			file.Path(), format.HumanBytes(file.Size), format.HumanBytes(cache), cfg.Capacity, format.HumanBytes(memory))
	}
	return cfg, nil
}
