package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/llm"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var settings = journal.Settings{Model: journal.Model{Name: "m", Digest: "sha256:1"}, Sampling: llm.Sampling{Temperature: 0.6, TopP: 0.8, MaxTokens: 9}}

// A model never gives the same reply twice.
type model struct {
	calls atomic.Int32
	// before, if set, may block or fail each call.
	before func(context.Context) error
}

func (m *model) Generate(ctx context.Context, _ llm.Request) (llm.Reply, error) {
	n := m.calls.Add(1)
	if m.before != nil {
		if err := m.before(ctx); err != nil {
			return llm.Reply{}, err
		}
	}
	return llm.Reply{Text: fmt.Sprintf("<reply %d>", n), Stop: llm.StopEnd, GeneratedTokens: 3, MeanLogProb: -0.1}, nil
}

func open(t *testing.T, dir string) (j *journal.Journal, warnings []string) {
	t.Helper()
	j, err := journal.Open(dir, settings, func(w string) { warnings = append(warnings, w) })
	if err == nil {
		_, err = j.Begin(settings)
	}
	if err != nil {
		t.Fatal(err)
	}
	return j, warnings
}

// converse holds a conversation of that many turns in one invocation.
func converse(t *testing.T, dir string, m *model, turns int) (last llm.Reply, usage journal.Usage, warnings []string) {
	t.Helper()
	j, warnings := open(t, dir)
	defer j.Close()
	req := llm.Request{Sampling: settings.Sampling}
	for i := range turns {
		req.Messages = append(req.Messages, llm.Message{Role: llm.User, Content: fmt.Sprintf("<turn %d>", i)})
		var err error
		if last, err = j.Wrap(m).Generate(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Content: last.Text})
	}
	return last, j.Usage(), warnings
}

func edit(t *testing.T, dir string, change func([]byte) []byte) []byte {
	t.Helper()
	path := filepath.Join(dir, journal.FileName)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, change(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestResumingStoresEachTextOnce(t *testing.T) {
	dir, m := t.TempDir(), &model{}
	first, _, _ := converse(t, dir, m, 2)
	if again, usage, _ := converse(t, dir, m, 2); again != first || usage.Reused != 2 || usage.Generations != 0 {
		t.Errorf("got %v with %+v, want %v", again, usage, first)
	}
	if _, usage, _ := converse(t, dir, m, 4); usage.Generations != 2 || usage.GeneratedTokens != 6 {
		t.Errorf("got %+v", usage)
	}
	data := edit(t, dir, bytes.Clone)
	for _, text := range []string{"<turn 0>", "<reply 1>", "<turn 1>", "<reply 2>", "<reply 3>"} {
		if n := bytes.Count(data, []byte(text)); n != 1 {
			t.Errorf("%s is stored %d times", text, n)
		}
	}
}

func TestATornLastLineIsDoneAgain(t *testing.T) {
	dir, m := t.TempDir(), &model{}
	converse(t, dir, m, 3)
	edit(t, dir, func(data []byte) []byte { return data[:len(data)-20] })
	for _, want := range []int{1, 0} {
		if _, usage, warnings := converse(t, dir, m, 3); usage.Generations != want || warnings != nil {
			t.Errorf("got %+v and %q, want %d generations", usage, warnings, want)
		}
	}
}

func TestDamageIsReportedAndTheRestKept(t *testing.T) {
	dir, m := t.TempDir(), &model{}
	converse(t, dir, m, 3)
	edit(t, dir, func(data []byte) []byte { return bytes.Replace(data, []byte("<turn 0>"), []byte("\x00"), 1) })
	m.calls.Store(0) // the first reply comes out as before, so the others still apply
	if _, usage, warnings := converse(t, dir, m, 3); usage.Reused != 2 || len(warnings) != 1 || !strings.Contains(warnings[0], "journal.jsonl:2:") {
		t.Errorf("got %+v and %q", usage, warnings)
	}
}

func TestDamageCostsOnlyTheRecordThatItHits(t *testing.T) {
	for name, c := range map[string]struct {
		old, new string
		reused   int
	}{
		"another letter":      {"<reply 2>", "<reply 7>", 2},
		"a lost end of line":  {"}\n{\"generation\"", "}\x00{\"generation\"", 3},
		"a tear, and then on": {"<reply 1>", "", 2},
	} {
		dir, m := t.TempDir(), &model{}
		converse(t, dir, m, 3)
		edit(t, dir, func(data []byte) []byte {
			before, after, _ := bytes.Cut(data, []byte(c.old))
			if c.new == "" {
				_, after, _ = bytes.Cut(after, []byte("\n"))
			}
			return slices.Concat(before, []byte(c.new), after)
		})
		m.calls.Store(map[bool]int32{false: 1}[c.new == ""]) // the lost reply comes out as before
		if last, usage, warnings := converse(t, dir, m, 3); usage.Reused != c.reused || last.Text != "<reply 3>" || len(warnings) != 1 {
			t.Errorf("%s: got %q, %+v and %q", name, last.Text, usage, warnings)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	refuse := func(s journal.Settings, want string) {
		t.Helper()
		before := edit(t, dir, bytes.Clone)
		_, err := journal.Open(dir, s, nil)
		if err == nil || !strings.Contains(err.Error(), want) || badinput.Is(err) == strings.Contains(want, "process") {
			t.Errorf("got %v, want %q", err, want)
		}
		if !bytes.Equal(before, edit(t, dir, bytes.Clone)) {
			t.Errorf("%s: the file was changed", want)
		}
	}
	j, _ := open(t, dir)
	refuse(settings, "another process")
	if err := j.Close(); err != nil {
		t.Fatal(err)
	}

	other := settings
	other.Model.Digest, other.Seed, other.Sampling.TopP = "sha256:2", 5, 1
	refuse(other, "--model m [sha256:1] (now m [sha256:2]), --seed 0 (now 5), --top-p 0.8 (now 1):")
	if other.Fingerprint() == settings.Fingerprint() {
		t.Error("other settings have the same fingerprint")
	}
	edit(t, dir, func(data []byte) []byte {
		return bytes.Replace(data, []byte(`"format":1`), []byte(`"format":2,"seed":"of another type"`), 1)
	})
	refuse(settings, "upgrade cure")
	edit(t, dir, func([]byte) []byte { return []byte("{\"diary\": 1}\nmy notes") })
	refuse(settings, "is not a journal")
	edit(t, dir, func([]byte) []byte { return []byte(`{"diary": 1}`) })
	refuse(settings, "is not a journal")
	edit(t, dir, func([]byte) []byte { return []byte(`{"sett`) })
	converse(t, dir, &model{}, 1)
}

func TestKeysAreStable(t *testing.T) {
	key := journal.KeyOf(settings.Model.Digest, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "hi"}}, Sampling: settings.Sampling, Seed: 2147483647})
	if got := fmt.Sprintf("%x", key[:]); got != "e8b18d84a5f010c1bf3f8d7bc21e37f6" {
		t.Errorf("got %s: stored runs would not be found", got)
	}
}

func TestRequestsInFlightAreJoined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, _ := open(t, t.TempDir())
		defer j.Close()
		release := make(chan error)
		m := &model{before: func(ctx context.Context) error {
			select {
			case err := <-release:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}}
		ask := func() (context.CancelFunc, chan error) {
			ctx, cancel := context.WithCancel(t.Context())
			done := make(chan error, 1)
			go func() {
				_, err := j.Wrap(m).Generate(ctx, llm.Request{})
				done <- err
			}()
			synctest.Wait()
			return cancel, done
		}
		check := func(done chan error, want error, calls int32) {
			t.Helper()
			if err := <-done; !errors.Is(err, want) || m.calls.Load() != calls {
				t.Fatalf("got %v after %d calls, want %v after %d", err, m.calls.Load(), want, calls)
			}
		}

		// The last waiter to leave cancels the generation.
		leave, done := ask()
		leave()
		check(done, context.Canceled, 1)
		// An error reaches every waiter, and is not stored.
		_, first := ask()
		_, second := ask()
		release <- llm.ErrTooLong
		check(first, llm.ErrTooLong, 2)
		check(second, llm.ErrTooLong, 2)
		// The one who started it may leave while another waits.
		leave, first = ask()
		_, second = ask()
		leave()
		check(first, context.Canceled, 3)
		release <- nil
		check(second, nil, 3)
		_, done = ask()
		check(done, nil, 3)
	})
}
