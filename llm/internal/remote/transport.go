package remote

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// A transport has no proxy, and fails a redirect, so that private questions
// reach only the server that was named.
type transport struct {
	*http.Transport
	key string
}

func newTransport(key string) transport {
	return transport{key: key, Transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 1024,
		// Shorter than the 5 seconds after which vLLM and llama-server hang up.
		IdleConnTimeout: 3 * time.Second,
	}}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.key != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+t.key)
	}
	resp, err := t.Transport.RoundTrip(req)
	if err != nil || resp.StatusCode/100 == 2 {
		return resp, err
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16)) // the status says enough
	seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16)
	return nil, &StatusError{Code: resp.StatusCode, Message: Message(body), retryAfter: time.Duration(seconds) * time.Second}
}

// Message returns the text of an error, in whichever form a server wrote it.
func Message(body []byte) string {
	if gjson.ValidBytes(body) {
		for _, found := range gjson.GetManyBytes(body, "error.message", "error", "message", "detail") {
			if found.Type == gjson.String {
				return found.Str
			}
		}
	}
	return string(body)
}
