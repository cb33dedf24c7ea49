package remote

import (
	"sync"
	"time"
)

const (
	// enoughWaits is how many replies must have kept another waiting.
	enoughWaits = 3
	// A shorter reply may have come in one packet, or while others read their prompts.
	shortestReply = 20 * time.Millisecond
	fewestPieces  = 8
	// recountAfter is how many replies a count holds for. Others may have had some of the slots.
	recountAfter = 256
)

// A census finds how many replies a server generates at once, from how their
// streams overlap.
type census struct {
	mu      sync.Mutex // guards the rest
	streams map[*stream]bool
	most    int // that were flowing at once
	waits   int
	replies int // since the count began
}

type stream struct {
	sent, begun time.Time
	pieces      int
}

func (c *census) open() *stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams == nil {
		c.streams = map[*stream]bool{}
	}
	s := &stream{sent: time.Now()}
	c.streams[s] = true
	return s
}

// hear counts a piece. A stream flows from its third, since its first may
// overtake the end of the one before.
func (c *census) hear(s *stream) {
	const flowing = 3
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s.pieces++; s.pieces {
	case 1:
		s.begun = time.Now()
	case flowing:
		n := 0
		for other := range c.streams {
			if other.pieces >= flowing {
				n++
			}
		}
		c.most = max(c.most, n)
	}
}

// close returns the server's number of slots when that becomes known, else 0,
// and says when the count begins again.
func (c *census) close(s *stream, complete bool) (slots int, again bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.streams, s)
	if c.replies++; c.replies == recountAfter {
		c.replies, c.waits, c.most = 0, 0, 0
		return 0, true
	}
	if !complete || s.pieces < fewestPieces || time.Since(s.begun) < shortestReply {
		return 0, false
	}
	for other := range c.streams {
		if other.pieces == 0 && other.sent.Before(s.begun) {
			if c.waits++; c.waits == enoughWaits {
				return c.most, false
			}
			break
		}
	}
	return 0, false
}
