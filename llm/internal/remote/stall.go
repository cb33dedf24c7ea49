package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// firstTokenFactor stretches the timeout while a server may be loading the
// model or reading a long prompt.
const firstTokenFactor = 5

var errSilent = errors.New("nothing arrived")

// watch makes one attempt, and ends it if it stalls. A reply that has not
// begun may be in the server's queue, so it stalls only once all others have.
func (c *Client) watch(ctx context.Context, try func(context.Context, func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var last moment
	var begun atomic.Bool
	last.set()
	go func() {
		for {
			limit, silent := c.endpoint.Timeout, last.since()
			if !begun.Load() {
				limit, silent = limit*firstTokenFactor, min(silent, c.heard.since())
			}
			if silent >= limit {
				cancel(fmt.Errorf("%w for %s", errSilent, limit))
			}
			select {
			case <-time.After(min(limit-silent, c.endpoint.Timeout)):
			case <-ctx.Done():
				return
			}
		}
	}()
	err := try(ctx, func() {
		last.set()
		begun.Store(true)
		c.heard.set()
	})
	if err == nil {
		c.heard.set()
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Heard notes that the server is at work, which requests that have not begun wait for.
func (c *Client) Heard() { c.heard.set() }
