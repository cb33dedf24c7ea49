package llm

import (
	"errors"
	"time"
)

// ErrUnavailable is wrapped by the error for a server that cannot be reached,
// or that fails even the simplest request.
var ErrUnavailable = errors.New("the server is unavailable")

// An Endpoint says where a server is, and how patient to be with it. Zero
// chooses each default.
type Endpoint struct {
	// URL is the only place that requests go: they pass through no proxy, and
	// follow no redirect.
	URL string
	// Key, if set, is sent as a bearer token. No error or warning contains it.
	Key string
	// Timeout is the longest pause within a reply, by default 2 minutes. A
	// reply may wait to begin for as long as others make progress, and then
	// for five times Timeout.
	Timeout time.Duration
	// Attempts is how often a request is sent before it fails, by default 9,
	// which waits about a minute in all.
	Attempts int
	// Warn, if set, receives problems that fail no request.
	Warn func(message string)
}
