package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"cure/internal/fakeserver"
)

// A workplace is a folder with a file of sums, and a server whose samples are
// sometimes wrong, but always the same for the same request.
type workplace struct {
	*testing.T
	dir    string
	server *fakeserver.Server
	// before, if set, sees each request first.
	before atomic.Pointer[func(*http.Request, fakeserver.Request)]
}

func newWorkplace(t *testing.T, questions int) *workplace {
	w := &workplace{T: t, dir: t.TempDir()}
	w.server = fakeserver.Start(t, func(out http.ResponseWriter, raw *http.Request, r fakeserver.Request) bool {
		if before := w.before.Load(); before != nil {
			(*before)(raw, r)
		}
		slip := r.Chats() && (r.Body.Get("seed").Int()+int64(len(r.Body.Get("messages").Raw)))%5 < 2
		if slip {
			fakeserver.Stream{Writer: out, Request: r}.Reply(`\boxed{1}`)
		}
		return slip
	})
	w.write(questions)
	return w
}

// write makes a file whose rows are the first of any longer one's.
func (w *workplace) write(questions int) {
	rows := "question,answer\n"
	for i := range questions {
		n := i*i*37%211 + 2*i
		rows += fmt.Sprintf("What is %d + %d?,%d\n", n, i, n+i)
	}
	if err := os.WriteFile(filepath.Join(w.dir, "sums.csv"), []byte(rows), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *workplace) command(args string) *exec.Cmd {
	if !strings.HasPrefix(args, "report") && !strings.Contains(args, "--model") {
		args += fmt.Sprintf(" --backend openai --url %s --model %s --embed-model %s", w.server.URL, fakeserver.Chat, fakeserver.Embedding)
	}
	cmd := exec.CommandContext(w.Context(), "cure", strings.Fields(args)...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "CURE_HOME="+filepath.Join(w.dir, "home"))
	return cmd
}

// expect returns all that a command printed.
func (w *workplace) expect(code int, cmd *exec.Cmd, texts ...string) string {
	w.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !bytes.Contains(out, []byte(text)) }) {
		w.Fatalf("%s: want exit code %d and %q, got %v:\n%s", cmd, code, texts, cmd.ProcessState, out)
	}
	return string(out)
}

func (w *workplace) cure(args string, texts ...string) string {
	w.Helper()
	return w.expect(0, w.command(args), texts...)
}

func (w *workplace) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(w.dir, path))
	return string(data)
}

func (w *workplace) same(path, want string) {
	w.Helper()
	if got := w.read(path); got != w.read(want) || got == "" {
		w.Errorf("%s has\n%s\nand %s has\n%s", path, got, want, w.read(want))
	}
}

// generations returns a field of each whole generation record in a folder.
func (w *workplace) generations(dir, field string) (values []string) {
	for line := range strings.Lines(w.read(dir + "/journal.jsonl")) {
		if value := gjson.Get(line, "generation."+field); value.Exists() && strings.HasSuffix(line, "\n") {
			values = append(values, value.Raw)
		}
	}
	return values
}

// during returns the requests of some kind that arrive while a function runs.
func (w *workplace) during(kind func(fakeserver.Request) bool, do func()) []fakeserver.Request {
	before := len(w.server.Requests(kind))
	do()
	return w.server.Requests(kind)[before:]
}

// signalAt starts a command, and signals it when the server gets so many more requests.
func (w *workplace) signalAt(requests int, signal os.Signal, cmd *exec.Cmd) string {
	var seen atomic.Int64
	var out bytes.Buffer
	started := make(chan struct{})
	w.before.Store(new(func(raw *http.Request, _ fakeserver.Request) {
		if n := int(seen.Add(1)); n == requests {
			<-started
			_ = cmd.Process.Signal(signal)
			<-raw.Context().Done()
		}
	}))
	defer w.before.Store(nil)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	close(started)
	if cmd.Wait() == nil {
		w.Fatalf("%s ended before request %d", cmd, requests)
	}
	return out.String()
}
