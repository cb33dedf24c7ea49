package run_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"cure/internal/backend"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/run"
	"cure/internal/testfiles"
	"cure/llm"
	"cure/pipeline"
	"cure/retrieval"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A parrot replies with the question's stem. Everything's neighbor is the
// first row, whose own neighbor is the second.
type parrot struct {
	backend.Backend // for what no test asks of it

	searched, generated atomic.Int32
	hook                func(stem string) error
	// replies, if set, has the replies to each stem, given in turn.
	replies map[string][]string
	mu      sync.Mutex
}

func (*parrot) Describe() backend.Description {
	return backend.Description{Chat: journal.Model{Name: "some/parrot:q4.gguf", Digest: "1"}}
}

func (p *parrot) Search(_ context.Context, s retrieval.Search) (found [][]retrieval.Neighbor, _ error) {
	for _, q := range s.Queries {
		p.searched.Add(1)
		found = append(found, []retrieval.Neighbor{{Index: map[bool]int{true: 1}[q == s.Pool[0]]}})
	}
	return found, nil
}

func (p *parrot) Start(context.Context, int) (backend.Generator, error) { return p, nil }
func (*parrot) Parallel() int                                           { return 1 }
func (*parrot) Tokens() (int64, int64)                                  { return 0, 0 }
func (*parrot) Close()                                                  {}

func (p *parrot) Generate(_ context.Context, req llm.Request) (llm.Reply, error) {
	stem, _, _ := strings.Cut(strings.TrimPrefix(req.Messages[len(req.Messages)-1].Content, "Q: "), "\n")
	if p.hook != nil {
		if err := p.hook(stem); err != nil {
			return llm.Reply{}, err
		}
	}
	p.generated.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if list := p.replies[stem]; list != nil {
		stem, p.replies[stem] = list[0], append(list[1:], list[0])
	}
	return llm.Reply{Text: stem, Stop: llm.StopEnd, GeneratedTokens: 2}, nil
}

func job(p *parrot) run.Job {
	return jobOn(p, "id,question,answer\nq0,10,20/2\nq1,20,21\nq2,none,3\nq3,40,\nq4,50,50")
}

func jobOn(p *parrot, content string) run.Job {
	data, err := dataset.Read(dataset.Options{Stdin: strings.NewReader(content)}, "-")
	if err != nil {
		panic(err)
	}
	data.Name = "my data"
	return run.Job{
		Parts: []run.Part{{Data: data, Arms: run.Arms([]string{"cure"}, []int{3}, 1), Trials: 1}}, Backend: p, Neighbors: 1,
		Display: progress.New(io.Discard, false), Solver: pipeline.Solver{Sampling: llm.Sampling{TopP: 1, MaxTokens: 5}},
	}
}

func in(j run.Job, dir string, limit int) run.Job {
	j.Dir, j.Limit = dir, limit
	return j
}

func answers(t *testing.T, dir string) (lines []string) {
	for _, a := range testfiles.Lines[map[string]any](t, filepath.Join(dir, run.AnswersFile)) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(a["id"], a["status"], a["answer"], a["gold"], a["correct"], a["votes"], a["neighbors"])))
	}
	return lines
}

func TestAFailedQuestionIsNotScoredAndIsRetried(t *testing.T) {
	t.Chdir(t.TempDir())
	p := &parrot{hook: func(stem string) error { return map[string]error{"50": llm.ErrTooLong}[stem] }}
	outcome, err := in(job(p), "", 0).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dir := outcome.Summary.Dir
	want := []string{
		"q0 answered 10 20/2 true map[10:2] [q1]",
		"q1 answered 20 21 false map[20:2] [q0]",
		"q2 unanswered <nil> 3 false map[] [q0]",
		"q3 answered 40 <nil> <nil> map[40:2] [q0]",
		"q4 failed <nil> 50 <nil> map[] [q0]",
	}
	if got := answers(t, dir); !slices.Equal(got, want) || *outcome.Summary.Accuracy != 1.0/3 || !strings.HasPrefix(dir, "runs/my-data-parrot-q4-") {
		t.Errorf("got %q and %+v", got, outcome.Summary)
	}
	// Four questions share q0's predictions and refinements.
	if n := outcome.Summary.Generations; n != (2+2)+(3+3)+(2+2+3+2) || int32(n) != p.generated.Load() {
		t.Errorf("%d generations, and the model made %d", n, p.generated.Load())
	}

	p = &parrot{}
	if outcome, err = in(job(p), "", 0).Run(t.Context()); err != nil || outcome.Summary.Dir != dir {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	want[4] = "q4 answered 50 50 true map[50:2] [q0]"
	if got := answers(t, dir); !slices.Equal(got, want) || p.generated.Load() != 2 || p.searched.Load() != 0 {
		t.Errorf("got %q after %d generations and %d searches", got, p.generated.Load(), p.searched.Load())
	}
}

func TestAnInterruptedRunKeepsWhatIsFinished(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	p := &parrot{hook: func(stem string) error {
		if stem == "50" {
			cancel()
		}
		return ctx.Err()
	}}
	outcome, err := in(job(p), dir, 0).Run(ctx)
	if got := answers(t, dir); !errors.Is(err, context.Canceled) || len(got) < 3 || len(got) > 4 || outcome.Summary.Results[0].Failed != 0 {
		t.Fatalf("got %q, %v", got, err)
	}
	p.hook = nil
	if _, err := in(job(p), dir, 0).Run(t.Context()); err != nil || len(answers(t, dir)) != 5 || p.generated.Load() != 21 {
		t.Errorf("%d generations in all, want 21: %v", p.generated.Load(), err)
	}
}

func TestAnUnusableModelEndsTheRunAndKeepsEarlierAnswers(t *testing.T) {
	dir := t.TempDir()
	if _, err := in(job(&parrot{}), dir, 0).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	broken := job(&parrot{hook: func(string) error { return llm.ErrUnusable }})
	broken.System = new("new requests")
	if _, err := in(broken, dir, 0).Run(t.Context()); !errors.Is(err, llm.ErrUnusable) || len(answers(t, dir)) != 5 {
		t.Errorf("got %v, and the answers %q", err, answers(t, dir))
	}
}

func TestResultsNameStoredRecords(t *testing.T) {
	dir, p := t.TempDir(), &parrot{}
	for _, limit := range []int{1, 3} {
		if _, err := in(job(p), dir, limit).Run(t.Context()); err != nil || len(answers(t, dir)) != limit || p.searched.Load() != int32(limit) {
			t.Fatalf("limit %d: %q after %d searches: %v", limit, answers(t, dir), p.searched.Load(), err)
		}
	}
	path := filepath.Join(dir, journal.FileName)
	stored, questions, results := map[journal.Key]bool{}, 0, 0
	for _, r := range testfiles.Lines[struct {
		Question   *journal.Question
		Generation *struct{ Key journal.Key }
		Result     *journal.Result
	}](t, path) {
		switch {
		case r.Question != nil:
			if questions++; len(stored) > 0 {
				t.Error("a question follows a generation")
			}
		case r.Generation != nil:
			stored[r.Generation.Key] = true
		case r.Result != nil:
			results++
			round := r.Result.Rounds[0]
			for _, s := range slices.Concat(r.Result.Vote.Samples, round.Label.Samples, []journal.Sample{round.Lessons[0].Refinement}) {
				if !stored[s.Key] {
					t.Errorf("%s names an unknown generation", r.Result.ID)
				}
			}
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || questions != 5 || results != 4 {
		t.Errorf("%d questions and %d results in %v: %v", questions, results, info.Mode(), err)
	}
}
