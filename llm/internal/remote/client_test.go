package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"cure/llm"
)

// These tests run on synctest's clock, so no time passes.

func TestPausesGrowUpToALimit(t *testing.T) {
	for _, c := range []struct {
		err         error
		attempts    int
		least, most time.Duration
	}{
		{io.ErrUnexpectedEOF, 9, 46 * time.Second, 78 * time.Second},
		{&StatusError{Code: http.StatusTooManyRequests, retryAfter: time.Hour}, 9, 16 * time.Minute, 16 * time.Minute},
		{&StatusError{Code: http.StatusBadRequest}, 1, 0, 0},
		{&StatusError{Code: http.StatusNotImplemented}, 1, 0, 0},
		{&StatusError{Code: http.StatusInternalServerError, Message: "input (602 tokens) is too large to process."}, 1, 0, 0},
		{&StatusError{Code: http.StatusInternalServerError, Message: "Context size has been exceeded."}, 9, 46 * time.Second, 78 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			started, attempts := time.Now(), 0
			err := testClient(llm.Endpoint{}).Do(t.Context(), func(context.Context, func()) error {
				attempts++
				return c.err
			})
			if waited := time.Since(started); !errors.Is(err, c.err) || attempts != c.attempts || waited < c.least || waited > c.most {
				t.Errorf("%v: %d attempts in %v", err, attempts, waited)
			}
		})
	}
}

func TestOnlySilenceIsAStall(t *testing.T) {
	for pieces, want := range map[int]time.Duration{0: 10 * time.Minute, 1: 3 * time.Minute, 60: 62 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			err := testClient(llm.Endpoint{Attempts: 1}).Do(t.Context(), func(ctx context.Context, progress func()) error {
				for range pieces {
					time.Sleep(time.Minute)
					progress()
				}
				<-ctx.Done()
				return ctx.Err()
			})
			if errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "raise --timeout") || time.Since(started) != want {
				t.Errorf("after %d pieces: %v at %v", pieces, err, time.Since(started))
			}
		})
	}
}

func TestCancelingEndsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		err := testClient(llm.Endpoint{}).Do(ctx, func(context.Context, func()) error { return io.EOF })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(started) != 20*time.Second {
			t.Errorf("%v at %v", err, time.Since(started))
		}
	})
}

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"node7:8000": "http://node7:8000", "https://node7/v1/": "https://node7/v1", "http://0.0.0.0:1": "http://127.0.0.1:1", "[::]:1": "http://127.0.0.1:1",
		"": "", "ftp://node7": "", "http://": "", "http://node7/?key=secret": "", "http://me:secret@node7:port": "",
	} {
		u, err := ParseURL(address)
		if err == nil && u.String() != want || err != nil && (want != "" || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%q: got %v, %v", address, u, err)
		}
	}
}
