package engine

import (
	"slices"
	"testing"
)

// recorder keeps the slots of the last batch.
type recorder struct {
	Decoder
	slots []Slot
}

func (r *recorder) Step(batch []Entry) ([][]float32, error) {
	r.slots = nil
	for _, e := range batch {
		r.slots = append(r.slots, e.Slot)
	}
	return r.Decoder.Step(batch)
}

func TestStreamsGetRunsOfConsecutiveSlots(t *testing.T) {
	fake := newFake(roomy())
	seen := &recorder{Decoder: fake}
	var batch []Entry
	for _, slot := range []Slot{4, 15, 1, 2} {
		batch = append(batch, Entry{Slot: slot, Token: Token(slot), Logits: true})
	}
	rows, err := Streams(seen, roomy()).Step(batch)
	if want := []Slot{1, 2, 3, 4, 15}; err != nil || fake.fault != nil || !slices.Equal(seen.slots, want) || len(fake.slots[3]) > 0 {
		t.Fatalf("the decoder saw slots %v, want %v, and keeps %v in the gap: %v, %v", seen.slots, want, fake.slots[3], err, fake.fault)
	}
	for i, e := range batch {
		if !slices.Equal(rows[i], fakeLogits([]Token{e.Token})) {
			t.Errorf("row %d is not slot %d's", i, e.Slot)
		}
	}
}
