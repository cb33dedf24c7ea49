package llama

import (
	"errors"
	"fmt"
	"slices"

	"cure/internal/fit"
)

const maxStepTokens = 8192

// A KVLayout says how conversations share the KV cache.
type KVLayout string

// The layouts of the KV cache.
const (
	// Unified is one pool, in which conversations that begin alike share cells.
	Unified KVLayout = "unified"
	// Streams sets aside room for a whole conversation in each slot.
	Streams KVLayout = "streams"
)

// A KVType is the precision of the KV cache.
type KVType string

// The types of KV cache. The smaller ones change the logits slightly.
const (
	KVF16 KVType = "f16"
	KVQ8  KVType = "q8_0"
	KVQ4  KVType = "q4_0"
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
// uses only Device, Threads, Attention, NoRepack and Warn.
type Options struct {
	// Device is Auto by default.
	Device Target
	// GPULayers, if set, is the number of layers on GPUs. The default is all that fit.
	GPULayers *int
	// Reserve is the bytes that are left on each GPU for another model, up to
	// half of those that are free.
	Reserve int64
	// Context is the most tokens in one conversation. The length that the
	// model was trained on, or a smaller CacheTokens, is the default and the limit.
	Context int
	// ContextIsEstimate lets Context be lowered, with a warning, to what memory has room for.
	ContextIsEstimate bool
	// CacheTokens is the size of each replica's KV cache, at least Context. The
	// default holds Parallel conversations within 2 GiB, or within a GPU's free memory.
	CacheTokens int
	// Parallel is the most replies generated at once, up to 256. The default
	// is 16 on a CPU, and up to 64 on each GPU.
	Parallel int
	// Threads is the number of compute threads. The default is GOMAXPROCS.
	Threads int
	// BatchTokens is the most tokens in one pass through the model, from
	// Parallel to 8192. The default is 256, or 512 on a GPU.
	BatchTokens int
	// KVLayout is Unified by default, or Streams on a GPU with room for them.
	KVLayout KVLayout
	// KVType is KVF16 by default.
	KVType KVType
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
	case !slices.Contains([]Target{"", Auto, CPU, CUDA}, o.Device):
		return fmt.Errorf("device must be %s, %s or %s", Auto, CPU, CUDA)
	case o.GPULayers != nil && *o.GPULayers < 0:
		return errors.New("gpu-layers must be at least 0")
	case o.Reserve < 0:
		return errors.New("reserve must be at least 0")
	case o.KVType != "" && fit.KVTypes[string(o.KVType)] == 0:
		return fmt.Errorf("kv-type must be %s, %s or %s", KVF16, KVQ8, KVQ4)
	case o.KVType != "" && o.KVType != KVF16 && o.Attention == PlainAttention:
		return fmt.Errorf("kv-type %s needs flash attention: leave out --attention", o.KVType)
	case o.Context < 0 || o.Context == 1:
		return errors.New("ctx must be at least 2 tokens")
	case o.CacheTokens < 0 || o.CacheTokens == 1 || o.CacheTokens > 1<<26:
		return errors.New("cache-tokens must be from 2 to 67108864")
	case o.CacheTokens > 0 && o.CacheTokens < o.Context:
		return errors.New("cache-tokens must be at least ctx, so that one conversation fits")
	case o.Parallel < 0 || o.Parallel > fit.MaxSlots:
		return fmt.Errorf("parallel must be from 1 to %d", fit.MaxSlots)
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

// warningOnce keeps each replica and each attempt from repeating a warning.
func (o Options) warningOnce() Options {
	warn, said := o.warn, map[string]bool{}
	o.Warn = func(message string) {
		if !said[message] {
			said[message] = true
			warn(message)
		}
	}
	return o
}

func (o Options) wish() fit.Wish {
	return fit.Wish{
		Context: o.Context, Estimate: o.ContextIsEstimate, CacheTokens: o.CacheTokens, Parallel: o.Parallel, Batch: o.BatchTokens,
		Unified: o.KVLayout == Unified, Streams: o.KVLayout == Streams, KVType: string(o.KVType), GPULayers: o.GPULayers,
		PlainAttention: o.Attention == PlainAttention,
	}
}
