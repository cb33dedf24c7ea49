// Package fakeserver is a deterministic server for tests, with faults on
// demand. It speaks Ollama's API and OpenAI's, and can add whole numbers.
package fakeserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// The server's models, in both APIs.
const (
	Chat      = "chat:latest"
	Embedding = "embedding:latest"
)

// Ending closes every complete reply.
const Ending = "That is all."

// A Request is one that the server has received.
type Request struct {
	// Number counts the requests to the same path, from 0.
	Number int
	Path   string
	Header http.Header
	Body   gjson.Result
}

// Chats reports whether the request asks for a reply.
func (r Request) Chats() bool { return strings.Contains(r.Path, "/chat") }

// Embeds reports whether the request asks for embeddings.
func (r Request) Embeds() bool { return strings.Contains(r.Path, "/embed") }

// LastTurn returns the text to be replied to.
func (r Request) LastTurn() string { return r.Body.Get("messages|@reverse|0.content").Str }

func (r Request) ollama() bool { return strings.HasPrefix(r.Path, "/api/") }

// A Hook sees each request first, and returns true if it has answered it.
type Hook func(http.ResponseWriter, *http.Request, Request) bool

// A Server runs on loopback until its test ends.
type Server struct {
	*httptest.Server
	hook Hook

	mu       sync.Mutex // guards the rest
	requests []Request
	counts   map[string]int
}

// Start starts a server. The hook may be nil.
func Start(t testing.TB, hook Hook) *Server {
	s := &Server{hook: hook, counts: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	return s
}

// Requests returns those so far that pass a test, such as Request.Chats.
func (s *Server) Requests(keep func(Request) bool) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !keep(r) })
}

func (s *Server) serve(w http.ResponseWriter, raw *http.Request) {
	body, _ := io.ReadAll(raw.Body)
	s.mu.Lock()
	r := Request{Number: s.counts[raw.URL.Path], Path: raw.URL.Path, Header: raw.Header, Body: gjson.ParseBytes(body)}
	s.requests = append(s.requests, r)
	s.counts[r.Path]++
	s.mu.Unlock()
	if s.hook != nil && s.hook(w, raw, r) {
		return
	}
	switch r.Path {
	case "/api/version":
		write(w, object{"version": "0.24.0"})
	case "/api/tags":
		write(w, object{"models": []object{{"name": Chat, "digest": "c1"}, {"name": Embedding, "digest": "e1"}}})
	case "/api/show":
		can := map[string]string{Chat: "completion", Embedding: "embedding"}[r.Body.Get("model").Str]
		write(w, object{"capabilities": []string{can}, "model_info": object{"general.architecture": "llama", "llama.context_length": 32768}})
	case "/v1/models":
		write(w, object{"data": []object{{"id": Chat, "owned_by": "vllm", "max_model_len": 32768}, {"id": Embedding, "owned_by": "vllm"}}})
	case "/api/embed", "/v1/embeddings":
		embed(w, r, 0)
	case "/api/chat", "/v1/chat/completions":
		Stream{w, r}.Reply(pieces(r)...)
	default:
		http.NotFound(w, raw)
	}
}

type object = map[string]any

func write(w io.Writer, value any) { _ = json.NewEncoder(w).Encode(value) }

var number = regexp.MustCompile(`\d+`)

func sum(text string) (total int) {
	for _, digits := range number.FindAllString(text, -1) {
		n, _ := strconv.Atoi(digits)
		total += n
	}
	return total
}

// pieces begin with a wrong answer, so that a part of a reply votes wrongly.
func pieces(r Request) []string {
	seed := r.Body.Get("seed").Int() + r.Body.Get("options.seed").Int()
	return []string{`Is it \boxed{0}?`, " No.", fmt.Sprintf(" Sample %d says", seed), fmt.Sprintf(` \boxed{%d}. `, sum(r.LastTurn())), Ending}
}

// embed puts texts with like sums near each other, and leaves out the last few.
func embed(w io.Writer, r Request, missing int) {
	texts := r.Body.Get("input").Array()
	vectors, items := [][]float32{}, []object{}
	for i, text := range texts[:len(texts)-missing] {
		v := []float32{float32(sum(text.Str)), 50}
		vectors, items = append(vectors, v), slices.Insert(items, 0, object{"index": i, "embedding": v})
	}
	if r.ollama() {
		write(w, object{"embeddings": vectors})
	} else {
		write(w, object{"data": items})
	}
}
