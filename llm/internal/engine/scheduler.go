package engine

import (
	"fmt"
	"slices"

	"cure/llm"
)

const (
	// headroom is the most room for its reply that a sequence must find to be
	// admitted. Reserving MaxTokens would leave the cache nearly empty, and
	// reserving nothing would preempt at once.
	headroom = 256
	// worthWaiting is the fewest tokens for which a sequence waits to fork
	// from one that is still evaluating them, unless they are all it lacks.
	worthWaiting = 8
)

// A scheduler decides what each step evaluates. The oldest running sequence
// is never preempted and fits the cache alone, so every request finishes.
type scheduler struct {
	cfg     Config
	decoder Decoder
	cache   *cache
	sampler *samplerPool
	waiting []*sequence // in order of admission
	running []*sequence // oldest first
	// places is the most that may be running.
	places int
	// next, if set, takes the conversations that outgrow the window.
	next *scheduler

	// The current step: its entries, and the sequences that get logits.
	batch []Entry
	ready []*sequence
	// rested counts the times that a reply has sat out a step.
	rested int
}

func newScheduler(d Decoder, cfg Config) *scheduler {
	return &scheduler{cfg: cfg, decoder: d, cache: newCache(d, cfg), sampler: newSamplerPool(cfg.Threads), places: cfg.Parallel}
}

func (s *scheduler) idle() bool { return len(s.waiting)+len(s.running) == 0 }

func (s *scheduler) enqueue(seq *sequence) {
	if s.next != nil && len(seq.tokens) >= s.cfg.Window {
		s.next.enqueue(seq)
		return
	}
	if src, n := s.cache.match(seq.reusable()); n > 0 {
		s.cache.touch(src)
	}
	i := len(s.waiting)
	for i > 0 && s.waiting[i-1].req.Priority < seq.req.Priority && s.waiting[i-1].generated() == 0 {
		i--
	}
	s.waiting = slices.Insert(s.waiting, i, seq)
}

// step runs one batch, and counts the prompt tokens that it evaluated and the
// tokens that it generated.
func (s *scheduler) step() (prefilled, generated int) {
	s.dropCanceled()
	s.admit()
	for s.plan(); !s.cache.shrink(s.cfg.Capacity - len(s.batch)); s.plan() {
		s.preempt()
	}
	if len(s.batch) == 0 {
		return 0, 0
	}
	logits, err := s.decoder.Step(s.batch)
	if err != nil {
		for len(s.running) > 0 {
			s.finish(s.running[0], outcome{err: err})
		}
		s.cache.reset()
		return 0, 0
	}
	for _, e := range s.batch {
		slot := s.cache.slots[e.Slot]
		slot.tokens = append(slot.tokens, e.Token)
	}
	prefilled = len(s.batch)
	for i, d := range s.sampler.drawAll(s.ready, logits) {
		if s.ready[i].generated() > 0 {
			prefilled--
		}
		s.advance(s.ready[i], d)
	}
	return prefilled, len(s.ready)
}

func (s *scheduler) dropCanceled() {
	canceled := func(seq *sequence) bool { return seq.ctx.Err() != nil }
	s.waiting = slices.DeleteFunc(s.waiting, canceled)
	for _, seq := range slices.Clone(s.running) {
		if canceled(seq) {
			s.stop(seq)
		}
	}
}

// admit gives slots to waiting sequences, in order, while there is room.
func (s *scheduler) admit() {
	for i := 0; i < len(s.waiting) && len(s.running) < s.places; {
		seq := s.waiting[i]
		if !s.fits(seq) {
			return
		}
		src, n := s.cache.match(seq.reusable())
		if soon := s.soonCached(seq); s.cache.reuse && soon > n && (soon >= n+worthWaiting || soon == len(seq.reusable())) {
			i++
			continue
		}
		seq.slot = s.cache.acquire(src, n)
		seq.cached = min(seq.cached, n)
		s.waiting = slices.Delete(s.waiting, i, i+1)
		s.running = append(s.running, seq)
	}
}

func (s *scheduler) fits(seq *sequence) bool {
	room := func(seq *sequence) int {
		return len(seq.tokens) + min(seq.req.MaxTokens-seq.generated(), headroom, s.cfg.Capacity/16)
	}
	need := room(seq)
	for _, r := range s.running {
		need += room(r)
	}
	return need <= s.cfg.Capacity || len(s.running) == 0
}

// soonCached returns the longest prefix of seq that a running sequence has
// still to evaluate.
func (s *scheduler) soonCached(seq *sequence) int {
	longest := 0
	for _, r := range s.running {
		if r.pending() > 1 {
			longest = max(longest, commonPrefix(r.tokens, seq.reusable()))
		}
	}
	return longest
}

// plan fills the batch: one token of every reply under way, then as much of
// the prompts as there is room for.
func (s *scheduler) plan() {
	s.batch, s.ready = s.batch[:0], s.ready[:0]
	resting := s.resting()
	for _, prefill := range []bool{false, true} {
		for _, seq := range s.running {
			if (seq.pending() > 1) != prefill || slices.Contains(resting, seq) {
				continue
			}
			for pos := len(seq.slot.tokens); pos < len(seq.tokens) && len(s.batch) < s.cfg.Batch; pos++ {
				last := pos == len(seq.tokens)-1
				s.batch = append(s.batch, Entry{Slot: seq.slot.id, Token: seq.tokens[pos], Pos: pos, Logits: last})
				if last {
					s.ready = append(s.ready, seq)
				}
			}
		}
	}
}

// resting returns the replies that sit out this step, each in its turn, so
// that the batch is made of whole tiles.
func (s *scheduler) resting() (resting []*sequence) {
	var replies []*sequence
	size := 0
	for _, seq := range s.running {
		if size += seq.pending(); seq.pending() == 1 {
			replies = append(replies, seq)
		}
	}
	over := s.cfg.leftOver(size)
	if size > s.cfg.Batch || over > len(replies) {
		return nil
	}
	for range over {
		resting, s.rested = append(resting, replies[s.rested%len(replies)]), s.rested+1
	}
	return resting
}

// preempt sends the youngest sequence back to the head of the queue. What is
// evicted from its slot meanwhile is evaluated again when it returns.
func (s *scheduler) preempt() {
	seq := s.running[len(s.running)-1]
	s.stop(seq)
	s.waiting = slices.Insert(s.waiting, 0, seq)
}

func (s *scheduler) advance(seq *sequence, d draw) {
	if d.err != nil {
		s.finish(seq, outcome{err: d.err})
		return
	}
	seq.push(d)
	switch {
	case s.cfg.Ends(d.token):
		s.finish(seq, outcome{result: seq.result(llm.StopEnd)})
	case seq.req.Until != nil && seq.req.Until(d.token):
		s.finish(seq, outcome{result: seq.result(llm.StopUntil)})
	case seq.generated() == seq.req.MaxTokens:
		s.finish(seq, outcome{result: seq.result(llm.StopLength)})
	case len(seq.tokens) == s.cfg.Window && s.next != nil:
		s.stop(seq)
		s.next.enqueue(seq)
	case len(seq.tokens) == s.cfg.Window:
		s.finish(seq, outcome{err: fmt.Errorf("%w: its %d tokens and an unfinished reply of %d fill a context of %d",
			llm.ErrTooLong, len(seq.req.Prompt), seq.generated(), s.cfg.Window)})
	}
}

func (s *scheduler) finish(seq *sequence, out outcome) {
	s.stop(seq)
	seq.done <- out
}

func (s *scheduler) stop(seq *sequence) {
	s.cache.release(seq.slot)
	seq.slot = nil
	s.running = slices.DeleteFunc(s.running, func(r *sequence) bool { return r == seq })
}

func (s *scheduler) failAll(err error) {
	for len(s.running) > 0 {
		s.finish(s.running[0], outcome{err: err})
	}
	for _, seq := range s.waiting {
		seq.done <- outcome{err: err}
	}
	s.waiting = nil
}
