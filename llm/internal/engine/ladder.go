package engine

import "slices"

// A Rung is one of a model's KV caches.
type Rung struct {
	Decoder
	Config
}

// A ladder has a scheduler for each rung, with ever longer windows. A
// conversation that outgrows one is evaluated again on the next, and goes on
// with the same tokens and random stream. The first rung's Parallel holds for
// all together.
type ladder []*scheduler

func newLadder(rungs ...Rung) (l ladder) {
	for i, r := range rungs {
		if l = append(l, newScheduler(r.Decoder, r.Config)); i > 0 {
			l[i-1].next = l[i]
		}
	}
	return l
}

func (l ladder) idle() bool {
	return !slices.ContainsFunc(l, func(s *scheduler) bool { return !s.idle() })
}

// step goes from the top, so that long conversations get any places that are free.
func (l ladder) step() (prefilled, generated int) {
	for _, s := range slices.Backward(l) {
		s.places = l[0].cfg.Parallel
		for _, other := range l {
			if other != s {
				s.places -= len(other.running)
			}
		}
		s.places = min(s.places, s.cfg.Parallel)
		p, g := s.step()
		prefilled, generated = prefilled+p, generated+g
	}
	return prefilled, generated
}

func (l ladder) failAll(err error) {
	for _, s := range l {
		s.failAll(err)
	}
}
