package llama

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"cure/internal/fit"
	"cure/internal/gguf"
	"cure/llm/internal/engine"
	"cure/llm/internal/vector"
)

const (
	// embedBatch is the number of tokens that short texts are packed into.
	embedBatch = 512
	embedSlots = 64
	// A text is read up to these lengths. Pooling over all tokens takes them
	// in one pass, with memory that grows with the square of their number.
	longestStreamed = 4096
	longestPooled   = 2048
)

// An Embedder is a loaded embedding model, used with its own pooling.
type Embedder struct {
	file          *gguf.File
	model         *model
	limit         int
	before, after []int32 // the tokens around each text

	mu        sync.Mutex // guards the rest
	decoder   *decoder   // nil once closed
	shortened int
}

// NewEmbedder loads the embedding model in a GGUF file.
func NewEmbedder(ctx context.Context, path string, opts Options) (*Embedder, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	file, err := gguf.Open(path)
	if err != nil {
		return nil, err
	}
	if err := file.CheckEmbedding(); err != nil {
		return nil, err
	}

	e := &Embedder{file: file, limit: max(min(cmp.Or(file.MaxSequence, file.Context), file.Context, longestStreamed), 4)}
	l := layout{slots: embedSlots, threads: threads(opts.Threads), embeddings: true, attention: opts.Attention}
	if !file.Causal && l.attention == "" {
		l.attention = PlainAttention // faster for short texts on a CPU
	}
	if file.Causal && file.Pooling == gguf.PoolLast {
		// Reading the last token ourselves spares the others a row of logits.
		l.microBatch = embedBatch
	} else {
		e.limit = min(e.limit, longestPooled)
		l.pooling, l.microBatch = file.Pooling, max(e.limit, embedBatch)
	}
	l.batch = max(e.limit, embedBatch)
	wish := fit.Wish{Context: l.batch, CacheTokens: l.batch, Batch: l.microBatch, Unified: true, Single: true, PlainAttention: l.attention == PlainAttention}
	e.model, err = place(ctx, file, opts.warningOnce(), wish, func(r *replica, _ Plan, _ fit.Replica) (err error) {
		e.decoder, err = r.add(l)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.before, e.after = e.decoder.weights.vocab.frame(file.Architecture)
	return e, nil
}

// Limit returns the most tokens of a text that are read.
func (e *Embedder) Limit() int { return e.limit }

// Shortened counts the texts so far that were longer than Limit, and so were
// embedded by their beginning.
func (e *Embedder) Shortened() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.shortened
}

// Embed implements llm.Embedder.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.decoder == nil {
		return nil, engine.ErrClosed
	}
	defer e.decoder.interruptWhenDone(ctx)()

	encoded := make([][]int32, len(texts))
	for i, text := range texts {
		var err error
		if encoded[i], err = e.encode(text); err != nil {
			return nil, err
		}
	}
	vectors := make([][]float32, 0, len(texts))
	for len(encoded) > 0 {
		n, size := 1, len(encoded[0])
		for ; n < min(len(encoded), embedSlots) && size+len(encoded[n]) <= embedBatch; n++ {
			size += len(encoded[n])
		}
		batch, err := e.embedTogether(encoded[:n])
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		vectors, encoded = append(vectors, batch...), encoded[n:]
	}
	return vectors, nil
}

func (e *Embedder) encode(text string) ([]int32, error) {
	tokens, err := e.decoder.weights.vocab.tokenize(text)
	if err != nil {
		return nil, err
	}
	if room := e.limit - len(e.before) - len(e.after); len(tokens) > room {
		tokens = tokens[:room]
		e.shortened++
	}
	if tokens = slices.Concat(e.before, tokens, e.after); len(tokens) == 0 {
		return nil, fmt.Errorf("%s finds nothing to embed in %q", e.file.Path(), text)
	}
	return tokens, nil
}

func (e *Embedder) embedTogether(texts [][]int32) ([][]float32, error) {
	var batch []engine.Entry
	for i, tokens := range texts {
		for pos, t := range tokens {
			wanted := e.decoder.pooling != gguf.PoolNone || pos == len(tokens)-1
			batch = append(batch, engine.Entry{Slot: engine.Slot(i), Token: t, Pos: pos, Logits: wanted})
		}
	}
	e.decoder.clear()
	if err := e.decoder.decode(batch); err != nil {
		return nil, err
	}
	vectors, end := make([][]float32, len(texts)), 0
	for i, tokens := range texts {
		end += len(tokens)
		raw, err := e.decoder.embedding(engine.Slot(i), end-1)
		if err != nil {
			return nil, err
		}
		if vectors[i] = vector.Unit(raw); vectors[i] == nil {
			return nil, fmt.Errorf("%s gives embeddings that are not numbers: its weights are damaged, so pull or copy it again", e.file.Path())
		}
	}
	return vectors, nil
}

// Close frees the model.
func (e *Embedder) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.decoder != nil {
		e.model.free()
		e.decoder = nil
	}
}
