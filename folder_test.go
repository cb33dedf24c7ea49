package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"cure/internal/fakeserver"
)

func TestAFullDiskLosesNothingThatWasStored(t *testing.T) {
	w := newWorkplace(t, 12)
	const run = "run sums.csv -n 3 --run-dir "
	w.cure(run + "whole")
	// A limit on the size of a file fails a write half-way, as a full disk does.
	cmd := w.command(run + "full")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 40; exec "$@"`, "sh"}, cmd.Args...)
	w.expect(1, cmd, "cannot write the journal", "make room on the disk")
	stored := len(w.generations("full", "key"))
	if out := w.cure(run+"full", fmt.Sprintf(" %d reused", stored)); stored == 0 || strings.Contains(out, "damaged") {
		t.Errorf("%d replies were stored:\n%s", stored, out)
	}
	w.same("full/answers.jsonl", "whole/answers.jsonl")
}

func TestAReadOnlyFolderIsRefusedButCanBeReported(t *testing.T) {
	w := newWorkplace(t, 3)
	w.cure("run sums.csv -n 1 --run-dir out")
	before := w.read("out/journal.jsonl")
	chmodAll := func(folders, files fs.FileMode) {
		_ = filepath.WalkDir(filepath.Dir(w.dir), func(path string, d fs.DirEntry, _ error) error {
			return os.Chmod(path, map[bool]fs.FileMode{true: folders, false: files}[d.IsDir()])
		})
	}
	chmodAll(0o555, 0o444)
	defer chmodAll(0o755, 0o644)
	unprivileged := func(args string) *exec.Cmd {
		cmd := w.command(args)
		if os.Getuid() == 0 { // who may write anywhere
			cmd.Path, cmd.SysProcAttr = "/proc/self/exe", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	for _, dir := range []string{"out", "new"} {
		sent := w.during(fakeserver.Request.Chats, func() {
			w.expect(2, unprivileged("run sums.csv -n 2 --run-dir "+dir), "permission denied", "choose another with --run-dir")
		})
		if len(sent) > 0 || w.read("out/journal.jsonl") != before {
			t.Errorf("%s: %d requests were sent", dir, len(sent))
		}
	}
	w.expect(1, unprivileged("report out"), "No verdict", "choose another place with --html")
}

func TestASecondWriterIsRefused(t *testing.T) {
	w := newWorkplace(t, 3)
	const run = "run sums.csv -n 1 --run-dir out"
	var refused atomic.Bool
	w.before.Store(new(func(_ *http.Request, r fakeserver.Request) {
		if r.Chats() && r.Number == 0 {
			out, _ := w.command(run).CombinedOutput()
			refused.Store(bytes.Contains(out, []byte("another process is writing to out")))
		}
	}))
	if w.cure(run, "3 answered"); !refused.Load() || strings.Count(w.read("out/journal.jsonl"), `{"settings"`) != 1 {
		t.Error(w.read("out/journal.jsonl"))
	}
}

func TestOnlyTheOwnerCanReadWhatARunLeaves(t *testing.T) {
	w, files := newWorkplace(t, 3), 0
	w.cure("run sums.csv -n 1")
	for _, root := range []string{"runs", "home/embeddings"} {
		_ = filepath.Walk(filepath.Join(w.dir, root), func(path string, info fs.FileInfo, err error) error {
			if files++; err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s: %v, %v", path, info, err)
			}
			return nil
		})
	}
	if files != 9 {
		t.Errorf("found %d files and folders", files)
	}
}

// Every release must pass this test as it stands, on this folder as it is.
func TestAFolderOfFormat1OpensWhole(t *testing.T) {
	w := newWorkplace(t, 0)
	if err := os.CopyFS(filepath.Join(w.dir, "v1"), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	stored := w.read("v1/answers.jsonl")
	out, _ := w.command("report v1 --json --answers again.jsonl").Output()
	const figures = "groups.0.{outcome,methods.#.{method,n,correct,generations,generated_tokens}}|@ugly"
	if got, want := gjson.GetBytes(out, figures).Raw, gjson.Get(w.read("v1/summary.json"), "report."+figures).Raw; got != want || !strings.Contains(got, "best-of-n") {
		t.Errorf("got %s, want %s", got, want)
	}
	const fields = "..#.{id,method,n,trial,status,answer,gold,correct,votes,neighbors}|@ugly"
	lines := func(text string) (all []string) {
		for _, line := range gjson.Get(text, fields).Array() {
			all = append(all, line.Raw)
		}
		return slices.Sorted(slices.Values(all))
	}
	if got := lines(w.read("again.jsonl")); !slices.Equal(got, lines(stored)) || len(got) != 15 {
		t.Errorf("got %q", got)
	}
	w.cure("report v1 --question 2", "[reward]\nWell done! Your answer is correct.", fakeserver.Ending)

	w.cure("bench v1/sums.csv -n 2 --methods cot,vote,cure,vote-matched,best-of-n --run-dir v1", "Replies: 0 new", "0 of 15 earlier answers changed")
	if sent := w.server.Requests(fakeserver.Request.Embeds); len(sent) > 0 {
		t.Errorf("its neighbors were not found: %v", sent)
	}
}
