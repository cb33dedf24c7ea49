// Package fit decides where a model's layers go and how large its KV caches
// are. It knows only descriptions of models and machines.
package fit

import (
	"fmt"
	"strings"

	"github.com/ollama/ollama/format"
)

// A Machine is the memory that a model may use.
type Machine struct {
	// Memory is the bytes of main memory, or 0 if that is unknown.
	Memory int64
	GPUs   []GPU
}

// A GPU has so many bytes free.
type GPU struct {
	Name string
	Free int64
}

// A Wish is what the user has decided. Zero leaves a field to the plan.
type Wish struct {
	// Context is the most tokens in one conversation. If it is an Estimate, it
	// may be lowered to what memory has room for.
	Context  int
	Estimate bool
	// CacheTokens and Parallel are for each replica and for all, in that order.
	CacheTokens, Parallel int
	Batch                 int
	// Unified or Streams insists on that layout.
	Unified, Streams bool
	// KVType is a key of KVTypes.
	KVType string
	// GPULayers, if set, is the number of layers on GPUs.
	GPULayers *int
	// PlainAttention needs memory for every head's scores.
	PlainAttention bool
	// NoReuse says that the cache cannot be forked or rewound, whatever the header says.
	NoReuse bool
	// Single allows only one replica.
	Single bool
}

// KVTypes gives the bytes in which each type of KV cache holds 32 values.
var KVTypes = map[string]int64{"f16": 64, "q8_0": 34, "q4_0": 18}

// A Plan says how a model is loaded.
type Plan struct {
	// Context is the most tokens in one conversation.
	Context int    `json:"context"`
	KVType  string `json:"kv_type"`
	// Layers is the number that the model has.
	Layers int `json:"layers"`
	// Batch is the most tokens in one pass through the model.
	Batch int `json:"batch_tokens"`
	// NoReuse says that every prompt is evaluated in full.
	NoReuse  bool      `json:"no_reuse"`
	Replicas []Replica `json:"replicas"`
	// Warnings say where it falls short of the wish.
	Warnings []string `json:"warnings,omitempty"`
}

// A Replica is one copy of the weights, with its caches.
type Replica struct {
	// Shares is empty on the CPU. Layers in no share are on the CPU too.
	Shares []Share `json:"gpus"`
	// Parallel is the most replies that it generates at once.
	Parallel int `json:"parallel"`
	// Caches are for ever longer conversations. One that outgrows a cache moves to the next.
	Caches []Cache `json:"caches"`
}

// A Share is a GPU's part of a replica.
type Share struct {
	GPU string `json:"name"`
	// Layers counts the output as one more layer.
	Layers int `json:"layers"`
	// Bytes estimates its weights, caches and working memory.
	Bytes int64 `json:"bytes"`
}

// A Cache is the KV cache of one llama.cpp context.
type Cache struct {
	// Streams sets aside Context tokens for each slot. Otherwise all share them.
	Streams bool  `json:"streams"`
	Slots   int   `json:"slots"`
	Context int   `json:"context"`
	Tokens  int   `json:"tokens"`
	Bytes   int64 `json:"bytes"`
	// OnHost keeps it in main memory, although the layers are on a GPU.
	OnHost bool `json:"on_host"`
}

// Parallel returns the most replies generated at once.
func (p Plan) Parallel() (replies int) {
	for _, r := range p.Replicas {
		replies += r.Parallel
	}
	return replies
}

// Offloaded returns the number of its layers on GPUs, with the output as one more.
func (r Replica) Offloaded() (layers int) {
	for _, s := range r.Shares {
		layers += s.Layers
	}
	return layers
}

// String gives the plan in one line.
func (p Plan) String() string {
	var parts []string
	for i := 0; i < len(p.Replicas); {
		places, text := []string{p.Replicas[i].place()}, p.describe(p.Replicas[i])
		for i++; i < len(p.Replicas) && p.describe(p.Replicas[i]) == text; i++ {
			places = append(places, p.Replicas[i].place())
		}
		if len(places) > 1 {
			places[len(places)-1] += ", each"
		}
		parts = append(parts, strings.Join(places, " and ")+": "+text)
	}
	if p.NoReuse {
		parts = append(parts, "every prompt is evaluated in full")
	}
	return strings.Join(parts, "; ")
}

func (r Replica) place() string {
	if len(r.Shares) == 0 {
		return "CPU"
	}
	var names []string
	for _, s := range r.Shares {
		names = append(names, s.GPU)
	}
	return strings.Join(names, "+")
}

func (p Plan) describe(r Replica) string {
	var text strings.Builder
	switch n := r.Offloaded(); {
	case n > p.Layers:
		fmt.Fprintf(&text, "all %d layers, ", p.Layers)
	case n > 0:
		fmt.Fprintf(&text, "%d of %d layers, ", n, p.Layers)
	}
	fmt.Fprintf(&text, "%d at once, %s cache of ", r.Parallel, p.KVType)
	for i, c := range r.Caches {
		if i > 0 {
			text.WriteString(" and ")
		}
		if c.Streams {
			fmt.Fprintf(&text, "%d × %d tokens (%s)", c.Slots, c.Context, format.HumanBytes(c.Bytes))
		} else {
			fmt.Fprintf(&text, "%d shared tokens (%s)", c.Tokens, format.HumanBytes(c.Bytes))
		}
		if c.OnHost {
			text.WriteString(" in main memory")
		}
	}
	fmt.Fprintf(&text, ", up to %d a conversation", p.Context)
	return text.String()
}
