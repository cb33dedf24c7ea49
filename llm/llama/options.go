package llama

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	stepTokens    = 256
	maxStepTokens = 8192
	// cpuTile is the number of tokens that ggml's quantized CPU kernels multiply at once.
	cpuTile = 4
	// slotsPerReply leaves slots for the conversations that wait between turns.
	// Streams get fewer, since each costs the memory of a whole conversation.
	slotsPerReply   = 4
	streamsPerReply = 2
)

// A KVLayout says how conversations share the KV cache.
type KVLayout string

// The layouts of the KV cache.
const (
	// Unified is one pool, in which conversations that begin alike share cells.
	Unified KVLayout = "unified"
	// Streams sets aside room for a whole conversation in each slot.
	Streams KVLayout = "streams"
)

// An Attention is a way to compute attention. They differ in speed and rounding.
type Attention string

// The ways to compute attention.
const (
	// GroupedAttention is this package's own kernel, for CPUs with AVX2. Where
	// it does not apply, FlashAttention stands in.
	GroupedAttention Attention = "grouped"
	// FlashAttention is llama.cpp's flash attention.
	FlashAttention Attention = "flash"
	// PlainAttention is llama.cpp's matrix products.
	PlainAttention Attention = "plain"
)

// Options say how a model is loaded. Zero chooses each default. An Embedder
// uses only Threads, Attention, NoRepack and Warn.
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
	// BatchTokens is the most tokens in one pass through the model, from
	// Parallel to 8192. The default is 256.
	BatchTokens int
	// KVLayout is Unified by default.
	KVLayout KVLayout
	// Attention is GroupedAttention by default.
	Attention Attention
	// NoRepack leaves the weights as they are in the file, and not in the
	// order that suits the CPU. That is slower, but needs no copy of them.
	NoRepack bool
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
	case o.BatchTokens != 0 && (o.BatchTokens < max(o.Parallel, 1) || o.BatchTokens > maxStepTokens):
		return fmt.Errorf("batch-tokens must be from %d, a token of each parallel reply, to %d", max(o.Parallel, 1), maxStepTokens)
	case !slices.Contains([]KVLayout{"", Unified, Streams}, o.KVLayout):
		return fmt.Errorf("kv-layout must be %s or %s", Unified, Streams)
	case !slices.Contains([]Attention{"", GroupedAttention, FlashAttention, PlainAttention}, o.Attention):
		return fmt.Errorf("attention must be %s, %s or %s", GroupedAttention, FlashAttention, PlainAttention)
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
		Batch:    cmp.Or(o.BatchTokens, stepTokens),
		Capacity: o.CacheTokens,
		Threads:  threads(o.Threads),
	}
	if !slices.ContainsFunc(devices(), func(d Device) bool { return d.GPU }) && o.KVLayout != Streams { // which would fill the gaps
		cfg.Tile = cpuTile
	}
	cfg.Parallel = min(cfg.Parallel, cfg.Batch)
	cfg.Slots = min(slotsPerReply*cfg.Parallel, maxSlots)
	conversations := cfg.Parallel
	if o.KVLayout == Streams {
		conversations = min(streamsPerReply*cfg.Parallel, maxSlots)
	}
	if cfg.Capacity == 0 {
		cfg.Capacity = max(cfg.Window, min(conversations*cfg.Window, int(defaultCacheBytes/max(file.CacheBytes, 1<<10))))
	}
	if o.KVLayout == Streams {
		cfg.Slots = min(conversations, cfg.Capacity/cfg.Window)
		if cfg.Slots < cfg.Parallel {
			o.warn(fmt.Sprintf("the cache has room for only %d streams of %d tokens, and so as many replies at once: raise --cache-tokens, or lower --ctx", cfg.Slots, cfg.Window))
		}
		cfg.Parallel, cfg.Capacity = min(cfg.Parallel, cfg.Slots), cfg.Slots*cfg.Window
	}
	if cache := int64(cfg.Capacity) * file.CacheBytes; memory > 0 && file.Size+cache > memory {
		return cfg, fmt.Errorf("%s needs %s for its weights and %s for a cache of %d tokens, but there is %s of memory: lower --max-tokens, --ctx or --cache-tokens, or use a smaller quantization",
			file.Path(), format.HumanBytes(file.Size), format.HumanBytes(cache), cfg.Capacity, format.HumanBytes(memory))
	}
	return cfg, nil
}
