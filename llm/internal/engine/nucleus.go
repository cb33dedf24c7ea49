package engine

// A candidate is a token with its weight, to which its probability is proportional.
type candidate struct {
	token  Token
	weight float32
}

func (a candidate) before(b candidate) bool {
	return a.weight > b.weight || a.weight == b.weight && a.token < b.token
}

// reach returns the fewest of the heaviest candidates that weigh mass, or else
// all, and what they weigh. It reorders them as a quickselect does, in linear
// time: the lightest of those returned is the last, and the rest are in no order.
func reach(all []candidate, mass float64) (_ []candidate, held float64) {
	lo, hi := 0, len(all) // the last one is among these, and held weighs those before
	for {
		all[(lo+hi)/2], all[hi-1] = all[hi-1], all[(lo+hi)/2]
		pivot, at, heavier := all[hi-1], lo, held
		for i := lo; i < hi-1; i++ {
			if all[i].before(pivot) {
				heavier += float64(all[i].weight)
				all[at], all[i] = all[i], all[at]
				at++
			}
		}
		all[at], all[hi-1] = pivot, all[at]
		if at > lo && heavier >= mass {
			hi = at
			continue
		}
		if lo, held = at+1, heavier+float64(pivot.weight); held >= mass || lo == hi {
			return all[:lo], held
		}
	}
}
