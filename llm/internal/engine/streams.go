package engine

import (
	"cmp"
	"slices"
)

// Streams adapts a Decoder that makes one pass through the model for each run
// of consecutive slots in a batch. It sorts each batch by slot, and closes the
// gaps that finished replies leave with tokens that it drops again. So d must
// take Batch+Slots entries in a step, and hold Window tokens in every slot.
func Streams(d Decoder, cfg Config) Decoder {
	return &streams{Decoder: d, held: make([]int, cfg.Slots), pads: !cfg.NoReuse, gap: Slot(cfg.Gap)}
}

type streams struct {
	Decoder
	held []int // tokens in each slot
	pads bool
	gap  Slot

	order   []int // of the batch's entries, by slot
	sorted  []Entry
	fillers []Slot
}

func (s *streams) Step(batch []Entry) ([][]float32, error) {
	s.arrange(batch)
	rows, err := s.Decoder.Step(s.sorted)
	for _, slot := range s.fillers {
		s.Decoder.Trim(slot, s.held[slot])
	}
	if err != nil {
		return nil, err
	}
	byEntry := make([][]float32, len(batch))
	for _, i := range s.order {
		if s.held[batch[i].Slot]++; batch[i].Logits {
			byEntry[i], rows = rows[0], rows[1:]
		}
	}
	return slices.DeleteFunc(byEntry, func(row []float32) bool { return row == nil }), nil
}

func (s *streams) arrange(batch []Entry) {
	s.order, s.sorted, s.fillers = s.order[:0], s.sorted[:0], s.fillers[:0]
	for i := range batch {
		s.order = append(s.order, i)
	}
	slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(batch[a].Slot, batch[b].Slot) })
	for k, i := range s.order {
		e := batch[i]
		if idle := batch[s.order[max(k-1, 0)]].Slot + 1; s.pads && e.Slot-idle <= s.gap {
			for ; idle < e.Slot; idle++ {
				s.sorted, s.fillers = append(s.sorted, Entry{Slot: idle, Token: e.Token, Pos: s.held[idle]}), append(s.fillers, idle)
			}
		}
		s.sorted = append(s.sorted, e)
	}
}

func (s *streams) Fork(from, to Slot, n int) {
	s.held[to] = n
	s.Decoder.Fork(from, to, n)
}

func (s *streams) Trim(slot Slot, keep int) {
	s.held[slot] = keep
	s.Decoder.Trim(slot, keep)
}
