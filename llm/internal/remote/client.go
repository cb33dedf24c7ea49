// Package remote holds what the HTTP backends share: retries and timeouts,
// the order of requests, and the checks that a reply is whole.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cure/llm"
)

const (
	defaultTimeout  = 2 * time.Minute
	defaultAttempts = 9

	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
	// longestRetryAfter bounds the pause that a server may ask for.
	longestRetryAfter = 2 * time.Minute
	// checkTimeout bounds a question that needs no model to answer.
	checkTimeout = 20 * time.Second
	// noticeEvery keeps a burst of retries to one warning.
	noticeEvery = time.Minute
)

// A Client sends requests to one server.
type Client struct {
	// HTTP turns each status but success into a *StatusError.
	HTTP *http.Client
	URL  *url.URL

	endpoint llm.Endpoint
	start    string
	heard    moment // when any request last made progress
	noticed  moment // when a retry was last reported
	warned   sync.Map
}

// ParseURL checks a server's address, and gives it the scheme http if it has
// none. Its errors do not repeat the address, which may hold a password.
func ParseURL(address string) (*url.URL, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the server's URL must have the form http://HOST:PORT or https://HOST:PORT, with any path but no query")
	}
	// A server that listens on all addresses is reached on this machine's.
	if ip := net.ParseIP(u.Hostname()); ip != nil && ip.IsUnspecified() {
		u.Host = strings.TrimSuffix(net.JoinHostPort("127.0.0.1", u.Port()), ":")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, nil
}

// NewClient returns a client for the server at u. The advice start says how
// to start that server.
func NewClient(u *url.URL, e llm.Endpoint, start string) *Client {
	e.Key = strings.TrimSpace(e.Key)
	e.Timeout, e.Attempts = cmp.Or(e.Timeout, defaultTimeout), cmp.Or(e.Attempts, defaultAttempts)
	return &Client{HTTP: &http.Client{Transport: newTransport(e.Key)}, URL: u, endpoint: e, start: start}
}

// Address returns the server's URL without a user or a password, and without
// an unusual path, where a gateway may carry a secret.
func (c *Client) Address() string {
	path := c.URL.Path
	if path != "" && path != "/v1" {
		path = "/…"
	}
	return c.URL.Scheme + "://" + c.URL.Host + path
}

// WarnOnce passes a warning on, unless it has done so before.
func (c *Client) WarnOnce(message string) {
	if _, again := c.warned.LoadOrStore(message, true); !again {
		c.warn(message)
	}
}

func (c *Client) warn(message string) {
	if c.endpoint.Warn != nil {
		c.endpoint.Warn(message)
	}
}

// Do calls try until it succeeds, fails for good, or has used its attempts.
// Try must make its request with the context that it is given, and call
// progress for each piece of a streamed reply.
func (c *Client) Do(ctx context.Context, try func(ctx context.Context, progress func()) error) error {
	return c.retry(ctx, isTransient, func() error { return c.watch(ctx, try) })
}

// Check is Do for a quick question before any work. It waits for a server
// that says it is busy, but not for one that is not there. An error without a
// status wraps llm.ErrUnavailable.
func (c *Client) Check(ctx context.Context, try func(context.Context) error) error {
	limit := min(checkTimeout, c.endpoint.Timeout*firstTokenFactor)
	err := c.retry(ctx, func(err error) bool { return isTransient(err) && !isAbsent(err) }, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w for %s", errSilent, limit))
		defer cancel()
		err := try(ctx)
		if err != nil && ctx.Err() != nil {
			return Final(context.Cause(ctx))
		}
		return err
	})
	if status := Status(err); err != nil && ctx.Err() == nil && (status == 0 || isTransient(err)) {
		return fmt.Errorf("%w: %w", llm.ErrUnavailable, err)
	}
	return err
}

func (c *Client) retry(ctx context.Context, again func(error) bool, try func() error) error {
	for n := 1; ; n++ {
		err := try()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !again(err) || n >= c.endpoint.Attempts:
			return c.explain(err, n)
		}
		if c.noticed.claim(noticeEvery) {
			c.warn(fmt.Sprintf("%s: %s; trying again", c.Address(), c.describe(err)))
		}
		select {
		case <-time.After(pause(n, err)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pause doubles with each failure, and varies so that requests that failed
// together do not return together.
func pause(failures int, err error) time.Duration {
	d := min(firstPause<<min(failures-1, 10), longestPause)
	d += rand.N(d/2) - d/4
	if status, ok := errors.AsType[*StatusError](err); ok {
		d = max(d, min(status.retryAfter, longestRetryAfter))
	}
	return d
}

// A moment is a time that goroutines share. The zero moment is long ago.
type moment struct{ at atomic.Pointer[time.Time] }

func (m *moment) set() { m.at.Store(new(time.Now())) }

func (m *moment) since() time.Duration {
	if at := m.at.Load(); at != nil {
		return time.Since(*at)
	}
	return 1 << 62
}

// claim sets the moment, and returns true, if it is at least so long ago.
func (m *moment) claim(ago time.Duration) bool {
	at := m.at.Load()
	return (at == nil || time.Since(*at) >= ago) && m.at.CompareAndSwap(at, new(time.Now()))
}
