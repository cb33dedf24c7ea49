package run_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"cure/internal/backend"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/report"
	"cure/internal/run"
	"cure/llm"
	"cure/pipeline"
	"cure/retrieval"
)

// A gambler's replies and their lengths follow from the whole request.
type gambler struct {
	parrot
	fail func(llm.Request) bool

	mu       sync.Mutex
	requests map[string]int
}

func (g *gambler) Start(context.Context, int) (backend.Generator, error) { return g, nil }
func (*gambler) Supports(context.Context, llm.Request, int) error        { return nil }

func (g *gambler) Generate(_ context.Context, req llm.Request) (llm.Reply, error) {
	if g.fail != nil && g.fail(req) {
		return llm.Reply{}, llm.ErrTooLong
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	text := fmt.Sprintf("%#v", req)
	g.requests[text]++
	luck := int(crc32.ChecksumIEEE([]byte(text)))
	return llm.Reply{Text: fmt.Sprintf(`\boxed{%d}`, max(luck%5, 2)), Stop: llm.StopEnd, GeneratedTokens: 10 + luck%23, Share: float64(luck%7) / 7}, nil
}

func numbered(count int, gold func(i int) int) string {
	content := "question,answer\n"
	for i := range count {
		content += fmt.Sprintf("Question %d?,%d\n", i, gold(i))
	}
	return content
}

func gamble(content string, samples int, methods ...string) (run.Job, *gambler) {
	j, g := jobOn(nil, content), &gambler{requests: map[string]int{}}
	j.Backend, j.Parts[0].Arms, j.Solver.Sampling.MaxTokens = g, run.Arms(methods, []int{samples}, 1), 100
	return j, g
}

var twos = numbered(12, func(int) int { return 2 })

func finish(t *testing.T, j run.Job, dir string) map[string]report.Method {
	t.Helper()
	outcome, err := in(j, dir, 0).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	methods := map[string]report.Method{}
	for _, m := range outcome.Summary.Report.Groups[0].Methods {
		methods[m.Method] = m
	}
	return methods
}

func TestGoldAnswersChangeNoRequest(t *testing.T) {
	all := []string{journal.VoteMatched}
	for _, m := range pipeline.Methods() {
		all = append(all, m.Name)
	}
	requests := func(data, pool string) map[string]int {
		j, g := gamble(data, 3, all...)
		j.Parts[0].Pool, j.Parts[0].Trials = jobOn(nil, strings.ReplaceAll(pool, "Question", "Exercise")).Parts[0].Data, 2
		if methods := finish(t, j, t.TempDir()); len(methods) != len(all) {
			t.Fatalf("got %v", slices.Collect(maps.Keys(methods)))
		}
		return g.requests
	}
	other := numbered(12, func(i int) int { return 3 + i%2 })
	first := requests(twos, twos)
	if !maps.Equal(first, requests(other, twos)) {
		t.Error("other gold answers gave other requests")
	}
	if maps.Equal(first, requests(twos, other)) {
		t.Error("the pool's labels made no difference")
	}
}

func TestAMethodPaysOnlyForWhatIsNewButIsChargedForAll(t *testing.T) {
	alone, lone := gamble(twos, 5, "vote")
	want := finish(t, alone, t.TempDir())["vote"]

	dir := t.TempDir()
	cure, _ := gamble(twos, 5, "cure")
	finish(t, cure, dir)
	added, g := gamble(twos, 5, "cure", "vote", "cot")
	got := finish(t, added, dir)["vote"]
	if got.GeneratedTokens != want.GeneratedTokens || got.Generations != len(lone.requests) || got.Correct != want.Correct {
		t.Errorf("got %+v, and alone %+v", got, want)
	}
	// The first two questions were neighbors, and so have been sampled.
	if n := len(g.requests); n > len(lone.requests)-6 || slices.Max(slices.Collect(maps.Values(g.requests))) > 1 {
		t.Errorf("%d requests were sent, and %d alone", n, len(lone.requests))
	}
}

func TestMatchedVotingHasTheNearestCost(t *testing.T) {
	for _, stop := range []pipeline.EarlyStop{pipeline.Decided, pipeline.Never, pipeline.Likely} {
		j, _ := gamble(twos, 4, "cure", journal.VoteMatched)
		j.Solver.EarlyStop, j.Neighbors, j.Parts[0].Trials = stop, 1, 2
		j.Backend = scattered{j.Backend.(*gambler)}
		dir := t.TempDir()
		got := finish(t, j, dir)
		distance := func(m report.Method) float64 {
			return math.Abs(float64(m.GeneratedTokens - got["cure"].GeneratedTokens))
		}
		matched := got[journal.VoteMatched]
		for _, n := range []int{1, matched.Samples - 1, matched.Samples, matched.Samples + 1, 3 * matched.Samples} {
			j.Parts[0].Arms = run.Arms([]string{"vote"}, []int{n}, 1)
			if vote := finish(t, j, dir)["vote"]; distance(vote) < distance(matched) || n == matched.Samples && vote.Correct != matched.Correct {
				t.Errorf("%s: CURE cost %d, %d samples %d, and %d samples %d", stop, got["cure"].GeneratedTokens, matched.Samples, matched.GeneratedTokens, n, vote.GeneratedTokens)
			}
		}
	}
}

// scattered gives each question a neighbor of its own.
type scattered struct{ *gambler }

func (scattered) Search(_ context.Context, s retrieval.Search) (found [][]retrieval.Neighbor, _ error) {
	for _, q := range s.Queries {
		found = append(found, []retrieval.Neighbor{{Index: (slices.Index(s.Pool, q) + 1) % len(s.Pool)}})
	}
	return found, nil
}

func TestAQuestionThatEitherMethodFailsIsInNoPair(t *testing.T) {
	j, g := gamble(twos, 3, "cure", journal.VoteMatched)
	g.fail = func(req llm.Request) bool {
		last := req.Messages[len(req.Messages)-1].Content
		return strings.Contains(last, "Question 7?") && len(req.Messages) == 6 || strings.Contains(last, "Question 8?") && len(req.Messages) == 2
	}
	outcome, err := in(j, t.TempDir(), 0).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	group := outcome.Summary.Report.Groups[0]
	if m := group.Methods; group.Pairs[0].Questions != 10 || m[0].Failed != 1 || m[0].Graded != 10 || m[1].Failed != 1 || m[1].Graded != 11 {
		t.Errorf("got %+v", group)
	}
}

func TestRandomNeighborsDoNotDependOnTheOrderOfRows(t *testing.T) {
	neighbors := func(reverse bool) (map[string]string, map[string]bool) {
		j, _ := gamble(twos, 1, "cure-random")
		if j.Parts[0].Trials, j.Neighbors = 2, 2; reverse {
			j.Parts[0].Data = &dataset.Set{Rows: slices.Clone(j.Parts[0].Data.Rows), Files: j.Parts[0].Data.Files}
			slices.Reverse(j.Parts[0].Data.Rows)
		}
		outcome, err := in(j, t.TempDir(), 0).Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		found, different := map[string]string{}, map[string]bool{}
		for _, a := range outcome.Answers {
			if slices.Contains(a.Neighbors, a.ID) || a.Neighbors[0] == a.Neighbors[1] {
				t.Errorf("%s has the neighbors %q", a.ID, a.Neighbors)
			}
			found[fmt.Sprint(a.ID, " ", a.Trial)], different[fmt.Sprint(a.Neighbors)] = fmt.Sprint(a.Neighbors), true
		}
		return found, different
	}
	first, different := neighbors(false)
	if second, _ := neighbors(true); !maps.Equal(first, second) || len(different) < 18 {
		t.Errorf("got %v and %v", first, second)
	}
}

func TestAnEstimateBoundsTheRunAndThenFindsItDone(t *testing.T) {
	j, g := gamble(twos, 8, "cure", "zero-shot")
	j.Backend, j.Dir, j.Home = scattered{g}, t.TempDir(), t.TempDir()
	before, err := j.Estimate(t.Context())
	if err != nil || before.Needed != (run.Range{Fewest: 12 * 16, Most: 12 * 25}) || before.Hours != nil || len(g.requests) > 0 {
		t.Fatalf("got %+v, %v", before, err)
	}
	finish(t, j, j.Dir)
	after, err := j.Estimate(t.Context())
	if n := len(g.requests); err != nil || n < before.Needed.Fewest || n > before.Needed.Most || after.Needed.Most != 0 || after.Stored != n {
		t.Errorf("after %d requests, got %+v, %v", n, after, err)
	}
	j.Parts[0].Trials = 2
	if more, err := j.Estimate(t.Context()); err != nil || more.Needed != before.Needed || more.Hours == nil || more.Hours[0] >= more.Hours[1] {
		t.Errorf("got %+v, %v", more, err)
	}
}
