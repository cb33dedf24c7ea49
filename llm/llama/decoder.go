package llama

// #include "attention.h"
// #include "guard.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"cure/internal/gguf"
	"cure/llm"
	"cure/llm/internal/engine"
)

var cacheTypes = map[KVType]C.enum_ggml_type{"": C.GGML_TYPE_F16, KVF16: C.GGML_TYPE_F16, KVQ8: C.GGML_TYPE_Q8_0, KVQ4: C.GGML_TYPE_Q4_0}

// A layout sizes a llama.cpp context.
type layout struct {
	capacity   int // tokens in the KV cache
	batch      int // tokens in one decode
	microBatch int // tokens in one pass through the model
	slots      int
	threads    int
	// streams gives each slot an equal part of the capacity for itself.
	streams bool
	// onHost keeps the cache in main memory, wherever the layers are.
	onHost    bool
	kvType    KVType
	attention Attention

	embeddings bool
	pooling    gguf.Pooling
}

// A decoder is a llama.cpp context. One goroutine uses it at a time, apart
// from interrupt.
type decoder struct {
	layout
	weights *weights
	c       *C.struct_llama_context
	memory  *C.struct_llama_memory_i // nil for a model without a cache
	entries C.struct_llama_batch
	stop    *C.guard_flag
	kernel  *C.attention // nil unless attention is grouped
	// broken is set once llama.cpp has left a call half-way.
	broken error
}

func newDecoder(w *weights, l layout) (*decoder, error) {
	p := C.llama_context_default_params()
	p.n_ctx = C.uint32_t(max(l.capacity, l.batch))
	p.n_batch, p.n_ubatch = C.uint32_t(l.batch), C.uint32_t(l.microBatch)
	p.n_seq_max = C.uint32_t(l.slots)
	p.n_threads, p.n_threads_batch = C.int32_t(l.threads), C.int32_t(l.threads)
	p.kv_unified = C.bool(!l.streams)
	p.swa_full = true // so that every layer's cache has the capacity
	p.type_k, p.type_v, p.offload_kqv = cacheTypes[l.kvType], cacheTypes[l.kvType], C.bool(!l.onHost)
	p.embeddings = C.bool(l.embeddings)
	p.pooling_type = C.enum_llama_pooling_type(l.pooling)

	d := &decoder{layout: l, weights: w, stop: C.guard_flag_new()}
	switch {
	case l.attention == PlainAttention:
		p.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_DISABLED
	case l.attention == FlashAttention || l.onHost || w.onGPU && w.onCPU: // llama.cpp would turn it off for the last two
		p.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_ENABLED
	case !w.onGPU:
		d.kernel = C.attention_install(&p)
	}
	defer ownGPUs()()
	var report C.guard_report
	if d.c = C.guard_new_context(w.c, p, d.stop, &report); d.c == nil {
		C.guard_flag_free(d.stop)
		C.attention_free(d.kernel)
		advice := "the file is damaged"
		switch {
		case bool(report.out_of_memory):
			advice = "free some memory, or lower --max-tokens, --ctx or --cache-tokens"
		case p.type_k != C.GGML_TYPE_F16:
			advice = "leave out --kv-type"
		}
		return nil, fmt.Errorf("%s cannot be started (%w): %s", w.path, reason(&report), advice)
	}
	d.memory = C.llama_get_memory(d.c)
	d.entries = C.llama_batch_init(C.int32_t(l.batch), 0, 1)
	return d, nil
}

func (d *decoder) free() {
	C.llama_batch_free(d.entries)
	C.llama_free(d.c)
	C.guard_flag_free(d.stop)
	C.attention_free(d.kernel)
}

// grouped reports whether any layer has been computed by grouped attention.
func (d *decoder) grouped() bool { return bool(C.attention_used(d.kernel)) }

// interrupt fails the decode under way on a CPU, and every later one.
func (d *decoder) interrupt() { C.guard_flag_set(d.stop, true) }

// interruptWhenDone fails decodes once ctx is done, until release is called.
func (d *decoder) interruptWhenDone(ctx context.Context) (release func()) {
	return raiseWhenDone(ctx, d.stop)
}

func (d *decoder) decode(batch []engine.Entry) error {
	if d.broken != nil {
		return d.broken
	}
	if len(batch) == 0 || len(batch) > d.batch {
		return fmt.Errorf("a batch of %d tokens does not fit a context made for 1 to %d", len(batch), d.batch)
	}
	b, n := d.entries, len(batch)
	b.n_tokens = C.int32_t(n)
	for i, e := range batch {
		unsafe.Slice(b.token, n)[i] = C.int32_t(e.Token)
		unsafe.Slice(b.pos, n)[i] = C.int32_t(e.Pos)
		unsafe.Slice(b.n_seq_id, n)[i] = 1
		*unsafe.Slice(b.seq_id, n)[i] = C.int32_t(e.Slot)
		unsafe.Slice(b.logits, n)[i] = 0
		if e.Logits {
			unsafe.Slice(b.logits, n)[i] = 1
		}
	}
	defer shareGPUs()()
	var report C.guard_report
	switch code := C.guard_decode(d.c, b, &report); {
	case bool(report.broken):
		d.broken = fmt.Errorf("%w: llama.cpp fails on %s: %w", llm.ErrUnusable, d.weights.path, reason(&report))
		return d.broken
	case code == 2:
		return engine.ErrClosed
	case code != 0:
		return fmt.Errorf("llama.cpp failed to decode with code %d: %w", code, reason(&report))
	}
	return nil
}

// Step implements engine.Decoder.
func (d *decoder) Step(batch []engine.Entry) ([][]float32, error) {
	if err := d.decode(batch); err != nil {
		return nil, err
	}
	var rows [][]float32
	for i, e := range batch {
		if !e.Logits {
			continue
		}
		row, err := floats(C.llama_get_logits_ith(d.c, C.int32_t(i)), d.weights.vocab.size())
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Fork implements engine.Decoder.
func (d *decoder) Fork(from, to engine.Slot, n int) {
	switch {
	case d.broken != nil:
	case d.streams: // copying part of a stream aborts
		C.llama_memory_seq_cp(d.memory, C.int32_t(from), C.int32_t(to), -1, -1)
		d.Trim(to, n)
	default:
		C.llama_memory_seq_cp(d.memory, C.int32_t(from), C.int32_t(to), 0, C.int32_t(n))
	}
}

// Trim implements engine.Decoder.
func (d *decoder) Trim(s engine.Slot, keep int) {
	if d.broken == nil {
		C.llama_memory_seq_rm(d.memory, C.int32_t(s), C.int32_t(keep), -1)
	}
}

func (d *decoder) clear() {
	if d.broken == nil {
		C.llama_memory_clear(d.memory, false)
	}
}

// embedding returns the vector of the text in a slot of the last batch, whose
// last token had the given index. It is valid until the next decode.
func (d *decoder) embedding(s engine.Slot, last int) ([]float32, error) {
	if d.pooling == gguf.PoolNone {
		return floats(C.llama_get_embeddings_ith(d.c, C.int32_t(last)), d.weights.width())
	}
	return floats(C.llama_get_embeddings_seq(d.c, C.int32_t(s)), d.weights.width())
}

func floats(p *C.float, n int) ([]float32, error) {
	if p == nil {
		return nil, errors.New("llama.cpp gave no output for this model")
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(p)), n), nil
}
