package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	w := newWorkplace(t, 40)
	const bench = "bench sums.csv -n 3 --trials 2 --methods cot,cure --limit 30 "
	w.cure(bench + "--run-dir whole")
	dirs := ""
	for i := range 3 {
		w.cure(fmt.Sprintf("%s--shard %d/3", bench, i+1))
		found, _ := filepath.Glob(fmt.Sprintf("%s/runs/sums-chat-latest-shard%dof3-*", w.dir, i+1))
		dirs += " " + found[0]
	}
	w.cure("report --answers merged.jsonl" + dirs)
	w.same("merged.jsonl", "whole/answers.jsonl")

	figures := func(dirs string) string {
		out, _ := w.command("report --json " + dirs).Output()
		return gjson.GetBytes(out, "groups.0.{pairs,methods.#.{name,accuracy,generations,generated_tokens,practice}}|@ugly").Raw
	}
	if got, want := figures(dirs), figures("whole"); got != want || !strings.Contains(got, "generated_tokens") {
		t.Errorf("merged, the figures are\n%s, and whole\n%s", got, want)
	}

	shards := strings.Fields(dirs)
	lacking := gjson.Get(w.read(strings.TrimPrefix(shards[1], w.dir)+"/answers.jsonl"), "id").Str
	w.expect(1, w.command("report "+shards[0]+" "+shards[2]), "Missing shards of sums: 2/3.", "questions: "+lacking+", ")
}

func TestAQuestionInNoShardOrInTwoIsNamed(t *testing.T) {
	w := newWorkplace(t, 12)
	const run = "run sums.csv -n 1 "
	w.cure(run + "--shard 1/2 --run-dir one")
	w.cure(run + "--shard 2/2 --run-dir two")
	first := gjson.Get(w.read("two/answers.jsonl"), "id").Str
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(w.read("two/journal.jsonl"))), func(line string) bool { return gjson.Get(line, "result.id").Str == first })
	if err := os.WriteFile(filepath.Join(w.dir, "two/journal.jsonl"), []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	w.expect(1, w.command("report one two"), "are 1 question: "+first+".", "--only ID")
	w.cure(run + "--shard 1/2 --run-dir one --only " + first)
	w.cure("report one two --csv", ",cure,1,12,12,")
	w.cure(run + "--shard 2/2 --run-dir two")
	w.cure("report one two", "In more than one shard, and counted once, from the first: "+first+".")

	w.cure(run+"--shard 7/9999 --run-dir empty", "0 answered")
	w.expect(2, w.command(run+"--shard 0/2"), "is no shard")
	w.expect(2, w.command(run+"--only 13"), `has the id "13"`)
}
