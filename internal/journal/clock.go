package journal

import "time"

// A clock divides the time that passes evenly among the generations in
// flight, so that their shares add up to the time that the model was at work.
type clock struct {
	flying int
	last   time.Time
	share  time.Duration // of one that had been in flight all along
}

// change counts a generation in or out, and returns the share so far.
func (c *clock) change(by int) time.Duration {
	now := time.Now()
	if c.flying > 0 {
		c.share += now.Sub(c.last) / time.Duration(c.flying)
	}
	c.flying, c.last = c.flying+by, now
	return c.share
}
