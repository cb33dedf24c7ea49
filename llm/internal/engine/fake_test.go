package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	fakeVocab = 12
	fakeEnd   = Token(0)
)

// fakeDecoder's logits depend on every token of a slot, so any mix-up in the
// cache changes a reply. It refuses whatever would abort llama.cpp.
type fakeDecoder struct {
	cfg       Config
	slots     [][]Token
	evaluated int
	widest    int   // the most rows of logits in one step
	fault     error // the first broken rule
	failNext  error
}

func newFake(cfg Config) *fakeDecoder {
	return &fakeDecoder{cfg: cfg, slots: make([][]Token, cfg.Slots)}
}

func fakeLogits(history []Token) []float32 {
	var h uint64
	for _, t := range history {
		h = h*1099511628211 + uint64(t) + 1
	}
	rng := rand.New(rand.NewPCG(h, 1))
	logits := make([]float32, fakeVocab)
	for i := range logits {
		logits[i] = rng.Float32() * 3
	}
	return logits
}

func (f *fakeDecoder) require(ok bool, format string, args ...any) {
	if !ok && f.fault == nil {
		f.fault = fmt.Errorf(format, args...)
	}
}

func (f *fakeDecoder) Step(batch []Entry) ([][]float32, error) {
	f.require(len(batch) > 0 && len(batch) <= f.cfg.Batch, "batch of %d", len(batch))
	var rows [][]float32
	for _, e := range batch {
		f.require(e.Pos == len(f.slots[e.Slot]), "slot %d holds %d tokens, not %d", e.Slot, len(f.slots[e.Slot]), e.Pos)
		f.require(e.Pos < f.cfg.Window, "position %d is outside the window", e.Pos)
		f.slots[e.Slot] = append(f.slots[e.Slot], e.Token)
		if e.Logits {
			rows = append(rows, fakeLogits(f.slots[e.Slot]))
		}
	}
	held := len(slices.Concat(f.slots...))
	f.require(held <= f.cfg.Capacity, "%d tokens in a cache of %d", held, f.cfg.Capacity)
	f.require(len(rows) <= f.cfg.Parallel, "%d replies at once", len(rows))
	f.evaluated += len(batch)
	f.widest = max(f.widest, len(rows))
	if err := f.failNext; err != nil {
		f.failNext = nil
		return nil, err
	}
	return rows, nil
}

func (f *fakeDecoder) Fork(from, to Slot, n int) {
	f.require(!f.cfg.NoReuse, "fork without reuse")
	f.require(len(f.slots[to]) == 0 && from != to, "fork into used slot %d", to)
	f.slots[to] = slices.Clone(f.slots[from][:n])
}

func (f *fakeDecoder) Trim(s Slot, keep int) {
	f.require(!f.cfg.NoReuse || keep == 0, "rewind without reuse")
	f.slots[s] = f.slots[s][:keep]
}

func endsAtZero(t Token) bool { return t == fakeEnd }
