package engine

// A slot mirrors what the Decoder holds for one Slot.
type slot struct {
	id     Slot
	tokens []Token
	busy   bool
	used   uint64 // the cache's clock when the slot was last wanted
}

// A cache tracks the Decoder's slots. A slot keeps its tokens when its reply
// ends, so that the conversation's next turn finds them, until the room is
// needed. Forked tokens count once per slot, which never underestimates.
type cache struct {
	decoder Decoder
	slots   []*slot
	reuse   bool
	clock   uint64
}

func newCache(d Decoder, cfg Config) *cache {
	c := &cache{decoder: d, reuse: !cfg.NoReuse}
	for i := range cfg.Slots {
		c.slots = append(c.slots, &slot{id: Slot(i)})
	}
	return c
}

// match returns the slot that shares the longest prefix with tokens, and that
// prefix's length. Among equals it prefers a slot that can be continued.
func (c *cache) match(tokens []Token) (best *slot, n int) {
	if !c.reuse {
		return nil, 0
	}
	for _, s := range c.slots {
		if m := commonPrefix(s.tokens, tokens); m > n || m > 0 && m == n && s.continues(m) {
			best, n = s, m
		}
	}
	return best, n
}

// continues reports whether the slot is free and holds just n tokens.
func (s *slot) continues(n int) bool { return !s.busy && len(s.tokens) == n }

// acquire returns a slot that holds the first n tokens of src, or an empty one
// if n is 0. At least one slot must be free.
func (c *cache) acquire(src *slot, n int) *slot {
	dst := src
	if n == 0 || !src.continues(n) {
		dst = c.spare()
	}
	if dst == src {
		c.trim(dst, n)
	} else {
		c.trim(dst, 0)
		if n > 0 {
			c.decoder.Fork(src.id, dst.id, n)
			dst.tokens = append(dst.tokens, src.tokens[:n]...)
		}
	}
	dst.busy = true
	return dst
}

func (c *cache) release(s *slot) {
	s.busy = false
	c.touch(s)
	if !c.reuse {
		c.trim(s, 0)
	}
}

// touch puts a slot last in line for eviction.
func (c *cache) touch(s *slot) {
	c.clock++
	s.used = c.clock
}

// spare returns the free slot that is cheapest to overwrite.
func (c *cache) spare() *slot {
	for _, s := range c.slots {
		if s.continues(0) {
			return s
		}
	}
	return c.stalest()
}

// stalest returns the free slot with tokens that was wanted longest ago, or nil.
func (c *cache) stalest() *slot {
	var stalest *slot
	for _, s := range c.slots {
		if !s.busy && len(s.tokens) > 0 && (stalest == nil || s.used < stalest.used) {
			stalest = s
		}
	}
	return stalest
}

// shrink evicts from free slots until at most limit tokens are held, and
// reports whether that was enough. It takes no more than it must, and from
// the end, because the start of a conversation is useful without the rest.
func (c *cache) shrink(limit int) bool {
	excess := -limit
	for _, s := range c.slots {
		excess += len(s.tokens)
	}
	for excess > 0 {
		s := c.stalest()
		if s == nil {
			return false
		}
		drop := min(excess, len(s.tokens))
		c.trim(s, len(s.tokens)-drop)
		excess -= drop
	}
	return true
}

func (c *cache) trim(s *slot, keep int) {
	if keep < len(s.tokens) {
		c.decoder.Trim(s.id, keep)
		s.tokens = s.tokens[:keep]
	}
}

// reset empties every slot, whatever a failed step has left in it.
func (c *cache) reset() {
	for _, s := range c.slots {
		c.decoder.Trim(s.id, 0)
		s.tokens = s.tokens[:0]
	}
}

func commonPrefix(a, b []Token) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}
