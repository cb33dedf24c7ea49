package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"cure/llm"
)

// A gate bounds the requests in flight. It gives each place that comes free
// to the request that has most in common with the last one there, since the
// server still has that conversation in its cache.
type gate struct {
	mu      sync.Mutex // guards the rest
	limit   int
	taken   int // places in use or kept
	waiting []*waiter
	kept    []*keeping
}

type waiter struct {
	turns []llm.Message
	ready chan struct{}
}

// A keeping holds a place for the next turn of a conversation.
type keeping struct {
	turns []llm.Message
	timer *time.Timer
}

// enter waits for a place. Unless it fails, the caller must leave.
func (g *gate) enter(ctx context.Context, turns []llm.Message) error {
	w := &waiter{turns, make(chan struct{})}
	g.mu.Lock()
	if i := slices.IndexFunc(g.kept, func(k *keeping) bool { return shared(k.turns, turns) == len(k.turns) }); i >= 0 {
		g.kept[i].timer.Stop()
		g.kept = slices.Delete(g.kept, i, i+1)
		close(w.ready)
	} else if g.taken < g.limit {
		g.taken++
		close(w.ready)
	} else {
		g.waiting = append(g.waiting, w)
	}
	g.mu.Unlock()

	select {
	case <-w.ready:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !remove(&g.waiting, w) {
		g.pass(turns)
	}
	return ctx.Err()
}

// leave frees the place of a conversation, which ends with its new reply. Its
// next turn, if it has one, is asked for only once that reply is stored, so
// the place is kept for a while, unless another sample of the same prompt waits.
func (g *gate) leave(turns []llm.Message, keep time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	sibling := slices.ContainsFunc(g.waiting, func(w *waiter) bool { return shared(w.turns, turns) >= len(turns)-1 })
	if keep == 0 || sibling || len(g.waiting) == 0 || g.taken > g.limit {
		g.pass(turns)
		return
	}
	k := &keeping{turns: turns}
	g.kept = append(g.kept, k)
	k.timer = time.AfterFunc(keep, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if remove(&g.kept, k) {
			g.pass(turns)
		}
	})
}

// pass hands a place on. Among equals, the longest conversation goes first,
// so that questions are finished before others begin. It needs mu.
func (g *gate) pass(last []llm.Message) {
	if len(g.waiting) == 0 || g.taken > g.limit {
		g.taken--
		return
	}
	best, most := g.waiting[0], -1
	for _, w := range g.waiting {
		if n := shared(w.turns, last); n > most || n == most && len(w.turns) > len(best.turns) {
			best, most = w, n
		}
	}
	remove(&g.waiting, best)
	close(best.ready)
}

// resize changes the limit. Requests in flight keep their places.
func (g *gate) resize(limit int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.limit = limit; g.taken < limit && len(g.waiting) > 0; {
		g.taken++
		g.pass(nil)
	}
}

// halve lowers the limit, once for all the requests that failed together. One
// beyond the new limit must give up its place before it tries again.
func (g *gate) halve() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.taken <= g.limit {
		g.limit = max(g.limit/2, 1)
	}
}

// requeue gives up a place, and waits for another. The wait ends even if the
// caller is canceled, since every holder of a place leaves.
func (g *gate) requeue(turns []llm.Message) {
	g.leave(turns, 0)
	_ = g.enter(context.Background(), turns)
}

// shared counts the turns with which two conversations both begin.
func shared(a, b []llm.Message) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func remove[T comparable](list *[]T, item T) bool {
	i := slices.Index(*list, item)
	if i >= 0 {
		*list = slices.Delete(*list, i, i+1)
	}
	return i >= 0
}
