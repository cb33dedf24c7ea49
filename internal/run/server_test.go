package run_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cure/internal/backend"
	"cure/internal/fakeserver"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/run"
	"cure/internal/testfiles"
	"cure/llm"
	"cure/models"
)

const sums = "id,question,answer\na,What is 1 + 2?,3\nb,What is 2 + 2?,4\nc,What is 30 + 40?,70\nd,What is 40 + 40?,80\ne,What is 500 + 77?,577"

// eachServer runs a test on both APIs, for each of some cases.
func eachServer(t *testing.T, cases []string, test func(t *testing.T, kind, name string)) {
	for _, kind := range []string{backend.Ollama, backend.OpenAI} {
		for _, name := range cases {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, kind, name)
			})
		}
	}
}

// served returns a job on a server. Only a stall has a short timeout, so a
// slow machine cannot cause one elsewhere.
func served(t *testing.T, kind, url, fault string, attempts int, log *strings.Builder) run.Job {
	t.Helper()
	j := jobOn(nil, sums)
	j.Display = progress.New(log, false)
	c := backend.Config{
		Chat:      backend.Place{Backend: kind, URL: url, Model: fakeserver.Chat},
		Embedding: backend.Place{Backend: kind, URL: url, Model: fakeserver.Embedding},
		Store:     &models.Store{Home: t.TempDir()},
		Attempts:  attempts,
	}
	c.Warn, c.Parallel, c.Timeout = j.Display.Warn, 4, map[string]time.Duration{"stall": 300 * time.Millisecond, "silence": 100 * time.Millisecond}[fault]
	var err error
	if j.Backend, err = backend.Open(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	j.Solver.Sampling = llm.Sampling{Temperature: 0.6, TopP: 0.8, MaxTokens: 50}
	return j
}

// wholeReplies counts the replies in a journal, and fails if any is partial.
func wholeReplies(t *testing.T, dir string) (n int) {
	t.Helper()
	for _, r := range testfiles.Lines[struct{ Generation *struct{ Reply llm.Reply } }](t, filepath.Join(dir, journal.FileName)) {
		if r.Generation == nil {
			continue
		}
		if n++; !strings.HasSuffix(r.Generation.Reply.Text, fakeserver.Ending) || strings.Count(r.Generation.Reply.Text, "Is it") != 1 {
			t.Errorf("stored the reply %q", r.Generation.Reply.Text)
		}
	}
	return n
}

func allRight(t *testing.T, j run.Job, dir string) *run.Outcome {
	t.Helper()
	outcome, err := in(j, dir, 0).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if score := outcome.Summary.Results[0]; score.Correct != 5 || wholeReplies(t, dir) != 26 {
		t.Errorf("got %+v from %d replies", score, wholeReplies(t, dir))
	}
	return outcome
}

func TestARunOutlastsPassingFaults(t *testing.T) {
	eachServer(t, fakeserver.ReplyFaults, func(t *testing.T, kind, fault string) {
		s := fakeserver.Start(t, fakeserver.Fail(fault, func(r fakeserver.Request) bool { return r.Chats() && slices.Contains([]int{0, 9, 20}, r.Number) }))
		var log strings.Builder
		allRight(t, served(t, kind, s.URL, fault, 6, &log), t.TempDir())
		if n := len(s.Requests(fakeserver.Request.Chats)); n < 29 || strings.Count(log.String(), "trying again") != 1 {
			t.Errorf("%d requests, and the log:\n%s", n, &log)
		}
	})
}

func TestALastingFaultFailsItsQuestionAlone(t *testing.T) {
	eachServer(t, append([]string{"400"}, fakeserver.ReplyFaults...), func(t *testing.T, kind, fault string) {
		var cured atomic.Bool
		s := fakeserver.Start(t, fakeserver.Fail(fault, func(r fakeserver.Request) bool { return strings.Contains(r.LastTurn(), "500 + 77") && !cured.Load() }))
		dir, j := t.TempDir(), served(t, kind, s.URL, fault, 2, &strings.Builder{})
		outcome, err := in(j, dir, 0).Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		failed, score := outcome.Answers[4], outcome.Summary.Results[0]
		if failed.Status != run.Failed || failed.Correct != nil || !strings.Contains(failed.Error, s.URL) || score.Graded != 4 || *score.Accuracy != 1 {
			t.Errorf("got %+v and %+v", failed, score)
		}
		stored := wholeReplies(t, dir)
		cured.Store(true)
		if again := allRight(t, j, dir); again.Summary.Generations != 26-stored {
			t.Errorf("%d replies were stored, and %d more generated", stored, again.Summary.Generations)
		}
	})
}

func TestARunStopsWhenEveryRequestFails(t *testing.T) {
	eachServer(t, []string{"401", "404", "503", "cut", "stall", "malformed", "error"}, func(t *testing.T, kind, fault string) {
		var cured atomic.Bool
		s := fakeserver.Start(t, fakeserver.Fail(fault, func(r fakeserver.Request) bool { return r.Chats() && !cured.Load() }))
		dir, j := t.TempDir(), served(t, kind, s.URL, fault, 2, &strings.Builder{})
		outcome, err := in(j, dir, 0).Run(t.Context())
		if !errors.Is(err, llm.ErrUnavailable) || !strings.Contains(err.Error(), "the same command carries on") {
			t.Fatal(err)
		}
		if score := outcome.Summary.Results[0]; score.Failed == 0 || score.Failed == 5 || score.Graded != 0 || wholeReplies(t, dir) != 0 {
			t.Errorf("got %+v", score)
		}
		cured.Store(true)
		allRight(t, j, dir)
	})
}

func TestFaultyEmbeddingsAreNeverUsed(t *testing.T) {
	eachServer(t, fakeserver.EmbeddingFaults, func(t *testing.T, kind, fault string) {
		s := fakeserver.Start(t, fakeserver.Fail(fault, func(r fakeserver.Request) bool { return r.Embeds() && r.Number < 3 }))
		dir, j := t.TempDir(), served(t, kind, s.URL, fault, 2, &strings.Builder{})
		_, err := in(j, dir, 0).Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), "finding neighbors with "+fakeserver.Embedding) || len(s.Requests(fakeserver.Request.Chats)) > 0 {
			t.Fatal(err)
		}
		if fault == "too-few" && !strings.Contains(err.Error(), "4 embeddings came for 5 texts") {
			t.Error(err)
		}
		for i, a := range allRight(t, j, dir).Answers {
			if want := "badcd"[i : i+1]; a.Neighbors[0] != want {
				t.Errorf("%s has the neighbor %s, want %s", a.ID, a.Neighbors[0], want)
			}
		}
	})
}

func TestARunOutlastsARestart(t *testing.T) {
	eachServer(t, []string{"restart"}, func(t *testing.T, kind, _ string) {
		halfway := make(chan struct{})
		s := fakeserver.Start(t, fakeserver.Fail("stall", func(r fakeserver.Request) bool {
			if r.Chats() && r.Number == 12 {
				close(halfway)
			}
			return r.Chats() && r.Number == 12
		}))
		first, second := &http.Server{Handler: s.Config.Handler}, &http.Server{Handler: s.Config.Handler}
		defer func() { _ = second.Close() }()
		l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() { _ = first.Serve(l) }()
		go func() {
			<-halfway
			_ = first.Close()
			time.Sleep(500 * time.Millisecond)
			if l, err := new(net.ListenConfig).Listen(context.WithoutCancel(t.Context()), "tcp", l.Addr().String()); err == nil {
				_ = second.Serve(l)
			}
		}()
		allRight(t, served(t, kind, "http://"+l.Addr().String(), "", 0, &strings.Builder{}), t.TempDir())
	})
}

func TestTheKeyIsSentButNeverKept(t *testing.T) {
	const key = "sk-0123456789"
	t.Setenv("OPENAI_API_KEY", key)
	s := fakeserver.Start(t, fakeserver.Fail("503", func(r fakeserver.Request) bool { return strings.Contains(r.LastTurn(), "500 + 77") }))
	var log strings.Builder
	dir := t.TempDir()
	if _, err := in(served(t, backend.OpenAI, strings.Replace(s.URL, "//", "//me:password@", 1)+"/password/../v1", "", 2, &log), dir, 0).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if bare := s.Requests(func(r fakeserver.Request) bool { return r.Header.Get("Authorization") != "Bearer "+key }); len(bare) > 0 {
		t.Errorf("%s was asked for without the key", bare[0].Path)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		log.Write(data)
	}
	if all := log.String(); strings.Contains(all, key) || strings.Contains(all, "password") || strings.Count(all, "Bearer [hidden]") != 5 {
		t.Error(all)
	}
}

func TestIdenticalSamplesGetOneWarning(t *testing.T) {
	for _, ignoresSeeds := range []bool{false, true} {
		s := fakeserver.Start(t, func(w http.ResponseWriter, _ *http.Request, r fakeserver.Request) bool {
			if r.Chats() && ignoresSeeds {
				fakeserver.Stream{Writer: w, Request: r}.Reply(`\boxed{1}`)
			}
			return r.Chats() && ignoresSeeds
		})
		var log strings.Builder
		_, err := in(served(t, backend.OpenAI, s.URL, "", 1, &log), t.TempDir(), 0).Run(t.Context())
		if n := strings.Count(log.String(), "come back identical"); err != nil || n != map[bool]int{true: 1}[ignoresSeeds] {
			t.Errorf("%v: %v, and the log:\n%s", ignoresSeeds, err, &log)
		}
	}
}

func TestAFolderRefusesAnotherBackend(t *testing.T) {
	s, dir := fakeserver.Start(t, nil), t.TempDir()
	outcome := allRight(t, served(t, backend.Ollama, s.URL, "", 1, &strings.Builder{}), dir)
	stored := testfiles.Lines[struct{ Settings journal.Settings }](t, filepath.Join(dir, journal.FileName))[0].Settings
	if !strings.Contains(fmt.Sprint(stored.Deviations), "top-p before temperature") || !slices.Equal(outcome.Summary.Deviations, stored.Deviations) {
		t.Errorf("recorded %q and %q", stored.Deviations, outcome.Summary.Deviations)
	}
	if _, err := in(served(t, backend.OpenAI, s.URL, "", 1, &strings.Builder{}), dir, 0).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "--backend ollama (now openai)") {
		t.Error(err)
	}
}
