package fakeserver

import (
	"fmt"
	"net/http"
	"strconv"
)

// ReplyFaults are the ways in which Fail can spoil a reply for a while.
var ReplyFaults = []string{"429", "500", "503", "hang-up", "cut", "no-end", "stall", "silence", "malformed", "wrong-type", "error"}

// EmbeddingFaults are the same for embeddings.
var EmbeddingFaults = []string{"503", "hang-up", "silence", "malformed", "too-few"}

// Fail returns a hook that spoils the requests that pass a test, with a fault
// from the lists above or with any HTTP status.
func Fail(fault string, when func(Request) bool) Hook {
	return func(w http.ResponseWriter, raw *http.Request, r Request) bool {
		if !when(r) {
			return false
		}
		if status, err := strconv.Atoi(fault); err == nil {
			Refuse(w, status, "not now, "+raw.Header.Get("Authorization"))
			return true
		}
		switch {
		case fault == "hang-up":
			panic(http.ErrAbortHandler)
		case fault == "silence":
			<-raw.Context().Done()
		case fault == "too-few":
			embed(w, r, 1)
		case r.Embeds():
			_, _ = fmt.Fprint(w, `{"embeddings": [[0.5, `)
		default:
			spoil(Stream{w, r}, raw, fault)
		}
		return true
	}
}

// spoil fails a reply that has begun. Where it can, it then ends it as usual.
func spoil(s Stream, raw *http.Request, fault string) {
	s.Piece("content", pieces(s.Request)[0])
	switch fault {
	case "cut":
		panic(http.ErrAbortHandler)
	case "no-end":
		return
	case "stall":
		<-raw.Context().Done()
		return
	case "malformed":
		s.Raw(`{"message": {"content": " No.`)
	case "wrong-type":
		s.Raw(`{"message": {"content": 7}, "choices": [{"delta": {"content": 7}}]}`)
	case "error":
		s.Raw(`{"error": "the runner crashed"}`)
	default:
		panic("no such fault: " + fault)
	}
	s.End("stop", 2)
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	write(w, object{"error": message})
}
