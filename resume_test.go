package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cure/internal/fakeserver"
	"cure/internal/testmodel"
)

func TestAKilledRunResumesToTheSameAnswers(t *testing.T) {
	w, rng := newWorkplace(t, 12), rand.New(rand.NewPCG(8, 8))
	const bench = "bench sums.csv -n 3 --parallel 4 --run-dir "
	all := len(w.during(fakeserver.Request.Chats, func() { w.cure(bench + "whole") }))
	for i := range 20 {
		dir := fmt.Sprint("killed", i)
		w.signalAt(1+rng.IntN(all), os.Kill, w.command(bench+dir))
		stored := w.generations(dir, "seed") // which here is one request's alone
		// A key tells this command's requests from stragglers of the killed one.
		resumed := w.command(bench + dir)
		resumed.Env = append(resumed.Env, "OPENAI_API_KEY="+dir)
		w.expect(0, resumed)
		sent := w.server.Requests(func(r fakeserver.Request) bool { return r.Chats() && r.Header.Get("Authorization") == "Bearer "+dir })
		if len(stored)+len(sent) != all || slices.ContainsFunc(sent, func(r fakeserver.Request) bool { return slices.Contains(stored, r.Body.Get("seed").Raw) }) {
			t.Errorf("%d replies were stored, and %d of %d asked for after that", len(stored), len(sent), all)
		}
		w.same(dir+"/answers.jsonl", "whole/answers.jsonl")
	}
}

func TestAKilledRunInProcessKeepsEveryStoredReply(t *testing.T) {
	w := newWorkplace(t, 2)
	args := fmt.Sprintf("run sums.csv -n 2 --max-tokens 12 --run-dir out --model %s --embed-model %s", testmodel.Chat(t), testmodel.Embedding(t))
	cmd := w.command(args)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(5 * time.Minute); len(w.generations("out", "key")) < 3 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	stored := w.generations("out", "reply")
	w.cure(args, fmt.Sprintf("%d new in", 12-len(stored)), fmt.Sprintf("%d reused", len(stored)))
	keys := slices.Compact(slices.Sorted(slices.Values(w.generations("out", "key"))))
	if after := w.generations("out", "reply"); len(stored) == 12 || len(keys) != 12 || len(after) != 12 || !slices.Equal(after[:len(stored)], stored) {
		t.Errorf("%d replies were stored, and then %d under %d keys", len(stored), len(after), len(keys))
	}
}

func TestASignalLeavesPartialResults(t *testing.T) {
	w := newWorkplace(t, 12)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		args := "run sums.csv -n 1 --parallel 1 --run-dir " + signal.String()
		cmd := w.command(args)
		out := w.signalAt(15, signal, cmd)
		lines := strings.Count(w.read(signal.String()+"/answers.jsonl"), "\n")
		if cmd.ProcessState.ExitCode() != 130 || !strings.Contains(out, "To resume, run the same command again") || lines < 1 || lines > 11 {
			t.Errorf("%v left %d answers:\n%s", cmd.ProcessState, lines, out)
		}
		w.cure(args, fmt.Sprintf("0 of %d earlier answers changed", lines))
	}
}

func TestAGrownFileSendsOnlyWhatIsNew(t *testing.T) {
	w := newWorkplace(t, 40)
	const run = "run sums.csv -n 3 --json --run-dir "
	bodies := func(do func()) (all []string) {
		for _, r := range w.during(fakeserver.Request.Chats, do) {
			all = append(all, r.Body.Raw)
		}
		return slices.Sorted(slices.Values(all))
	}
	first := bodies(func() { w.cure(run + "grown") })
	earlier := strings.Split(w.read("grown/answers.jsonl"), "\n")
	w.write(44)
	var second []string
	embedded := w.during(fakeserver.Request.Embeds, func() { second = bodies(func() { w.cure(run + "grown") }) })
	if len(embedded) != 1 || embedded[0].Body.Get("input.#").Int() != 4 {
		t.Errorf("embedded %v", embedded)
	}
	var fresh []string
	if embedded := w.during(fakeserver.Request.Embeds, func() { fresh = bodies(func() { w.cure(run + "fresh") }) }); len(embedded) > 0 {
		t.Errorf("a second run on the same data embedded %v", embedded)
	}
	w.same("grown/answers.jsonl", "fresh/answers.jsonl")
	if want := slices.DeleteFunc(fresh, func(body string) bool { return slices.Contains(first, body) }); !slices.Equal(second, want) || len(want) == 0 {
		t.Errorf("sent %d requests, and %d were new", len(second), len(want))
	}

	changed := 0
	for i, line := range strings.Split(w.read("grown/answers.jsonl"), "\n")[:40] {
		if gjson.Get(line, "answer").Str != gjson.Get(earlier[i], "answer").Str {
			changed++
		}
	}
	var summary struct {
		Earlier int `json:"earlier_answers"`
		Changed int `json:"changed_answers"`
	}
	if err := json.Unmarshal([]byte(w.read("grown/summary.json")), &summary); err != nil || summary.Earlier != 40 || summary.Changed != changed {
		t.Errorf("%d answers changed, and the summary has %+v: %v", changed, summary, err)
	}
}

func TestACorrectedRowCountsAsAChangedAnswer(t *testing.T) {
	w := newWorkplace(t, 6)
	w.cure("run sums.csv --method vote -n 9 --run-dir out")
	corrected := strings.Replace(w.read("sums.csv"), "What is 0 + 0?", "What is 7 + 7?", 1)
	if err := os.WriteFile(filepath.Join(w.dir, "sums.csv"), []byte(corrected), 0o600); err != nil {
		t.Fatal(err)
	}
	w.cure("run sums.csv --method vote -n 9 --run-dir out", "1 of 6 earlier answers changed")
	w.cure("run sums.csv --method vote -n 11 --trials 2 --run-dir out", " of 6 earlier answers changed")
	w.cure("report out", "an earlier version of sums are left out")
}
