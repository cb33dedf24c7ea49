package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"cure/llm"
)

// longestMessage is how much of a server's own words an error repeats.
const longestMessage = 400

// A StatusError is a response other than success.
type StatusError struct {
	Code       int
	Message    string
	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Code, http.StatusText(e.Code), strings.TrimSpace(e.Message)), ": ")
}

// Status returns the code of the StatusError that err wraps, or 0.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

type final struct{ error }

func (f final) Unwrap() error { return f.error }

// Final marks an error that another attempt would only repeat.
func Final(err error) error { return final{err} }

// overflow matches how Ollama, llama-server, vLLM and SGLang refuse a request
// for its length. They agree on no status or code for it.
var overflow = regexp.MustCompile(`(?i)(exceeds|exceeded|longer than|larger than)[^.]*(context|model length|allowed length)|maximum context length|than max_model_len|tokens'? is too large|too large to process`)

// crowded is how llama-server fails all requests once its slots have filled the context that they share.
var crowded = regexp.MustCompile(`Context size has been exceeded`)

// Overflows reports whether a server has refused a request as too long.
func Overflows(err error) bool {
	return err != nil && (Status(err) == http.StatusRequestEntityTooLarge || overflow.MatchString(err.Error()))
}

// isTransient holds for all that is not known to be final, such as a broken
// connection, malformed JSON or an error in mid-stream.
func isTransient(err error) bool {
	if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted || errors.As(err, &final{}) || errors.Is(err, llm.ErrUnsupported) || Overflows(err) {
		return false
	}
	status := Status(err)
	return status == 0 || status > http.StatusNotImplemented ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError}, status)
}

// isAbsent reports whether no connection could be made.
func isAbsent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.Is(err, http.ErrSchemeMismatch)
}

// An explained error has a text that is safe to show and to store.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.cause }

// explain names the server in a request's last error, and what the user can do.
func (c *Client) explain(err error, attempts int) error {
	text := c.Address() + ": " + c.describe(err)
	if attempts > 1 {
		text += fmt.Sprintf(" (%d attempts)", attempts)
	}
	switch status := Status(err); {
	case isAbsent(err):
		text += "; " + c.start
	case errors.Is(err, errSilent):
		text += "; see the server's log, and raise --timeout if it is only slow"
	case status == http.StatusTooManyRequests:
		text += "; lower --parallel"
	case status/100 == 3:
		text += "; redirects are not followed, so give the server's own URL"
	}
	return explained{text, err}
}

// describe makes one short line of an error, without the key, which some
// servers repeat when they refuse it.
func (c *Client) describe(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	text := []rune(strings.Join(strings.Fields(c.hideKey(err.Error())), " "))
	if len(text) > longestMessage {
		text = append(text[:longestMessage], '…')
	}
	return string(text)
}

func (c *Client) hideKey(text string) string {
	password, _ := c.URL.User.Password()
	for _, secret := range []string{c.endpoint.Key, password} {
		if len(secret) >= 4 { // a shorter one is a placeholder, and part of many words
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}
