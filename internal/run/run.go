package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"cure/internal/backend"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/llm"
)

// method is the one method that a Job runs.
const method = "cure"

// maxFailuresShown keeps a run in which everything fails from flooding the terminal.
const maxFailuresShown = 5

// A folder is a Job at work in a run's folder.
type folder struct {
	Job
	journal  *journal.Journal
	failures atomic.Int64
	sameness sameness
	// outage is the failure after which no further question is begun.
	outage atomic.Pointer[error]
}

// Run answers the first limit questions, or all if limit is 0, in the folder
// dir, or in one named for the job if dir is empty. Once it has begun to
// answer, it returns what is finished along with any error.
func (j Job) Run(ctx context.Context, dir string, limit int) (_ *Outcome, err error) {
	started, settings := time.Now(), j.settings()
	dir = cmp.Or(dir, defaultDir(settings))
	rows := j.Data.Rows[:min(cmp.Or(limit, len(j.Data.Rows)), len(j.Data.Rows))]
	if err := j.checkOutputs(dir, len(rows)); err != nil {
		return nil, err
	}
	f := &folder{Job: j}
	if f.journal, err = journal.Open(dir, settings, j.Display.Warn); err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, f.journal.Close()) }()

	tasks, err := f.plan(ctx, rows)
	if err != nil {
		return nil, err
	}
	model, err := j.start(ctx, tasks)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	w := &watch{job: j}
	f.Solver.Observe = w.observe
	answers, err := f.answerAll(ctx, model, tasks)
	w.judge()
	f.sameness.judge(j)

	outcome := &Outcome{Answers: answers, Summary: j.summarize(len(rows), answers, f.journal.Usage())}
	outcome.Summary.Dir, outcome.Summary.Seconds = dir, time.Since(started).Round(time.Millisecond).Seconds()
	if _, missing := os.Stat(filepath.Join(dir, AnswersFile)); len(answers) == 0 && missing == nil {
		return outcome, err // an earlier command's answers are worth more than none
	}
	return outcome, errors.Join(err, j.write(outcome, sheet(rows, answers)))
}

func (j Job) settings() journal.Settings {
	b := j.Backend.Describe()
	return journal.Settings{
		Backend: b.Name, Model: b.Chat, Seed: j.Solver.Seed, Sampling: j.Solver.Sampling, Deviations: b.Deviations,
		EmbedBackend: b.EmbedName, EmbedModel: b.Embedding, Dataset: j.Data.Name, Data: j.Data.Digest(),
		Method: method, Samples: j.Solver.Samples, Neighbors: j.Neighbors,
		EarlyStop: string(j.Solver.EarlyStop), Match: string(j.Solver.Match), System: j.Solver.System,
	}
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._+]+`)

func defaultDir(s journal.Settings) string {
	short := func(name string) string {
		name = strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-.")
		return strings.ToValidUTF8(name[:min(len(name), 80)], "")
	}
	model := strings.TrimSuffix(filepath.Base(s.Model.Name), ".gguf")
	return filepath.Join("runs", short(s.Dataset)+"-"+short(model)+"-"+s.Fingerprint())
}

// plan stores the questions, and gives each row the neighbors that the
// journal has for it, or else new ones.
func (f *folder) plan(ctx context.Context, rows []dataset.Row) ([]*task, error) {
	byID := make(map[string]*dataset.Row, len(f.Data.Rows))
	questions := make([]journal.Question, len(f.Data.Rows))
	for i, r := range f.Data.Rows {
		byID[r.ID] = &f.Data.Rows[i]
		questions[i] = journal.Question{ID: r.ID, Kind: string(r.Kind), Stem: r.Stem, Options: r.Options, Gold: r.Gold, Ungradable: r.Ungradable}
	}
	if err := f.journal.AddQuestions(questions); err != nil {
		return nil, err
	}

	var tasks, fresh []*task
	for _, r := range rows {
		t, known := &task{row: r}, f.journal.Neighbors(r.ID)
		tasks = append(tasks, t)
		if len(known) < f.Neighbors || slices.ContainsFunc(known, func(n journal.Neighbor) bool { return byID[n.ID] == nil }) {
			fresh = append(fresh, t)
			continue
		}
		for _, n := range known[:f.Neighbors] {
			t.add(*byID[n.ID], n.Similarity)
		}
	}
	if len(fresh) == 0 {
		return tasks, nil
	}
	if err := f.retrieve(ctx, fresh); err != nil {
		return nil, err
	}
	found := make([]journal.Neighbors, len(fresh))
	for i, t := range fresh {
		found[i].ID = t.row.ID
		for k, n := range t.neighbors {
			found[i].Found = append(found[i].Found, journal.Neighbor{ID: n.ID, Similarity: t.similarities[k]})
		}
	}
	return tasks, f.journal.AddNeighbors(found)
}

// answerAll returns the answers that were finished, in the order of the tasks.
func (f *folder) answerAll(ctx context.Context, model backend.Generator, tasks []*task) ([]Answer, error) {
	m := f.newMeter(len(tasks), model, func() int { return f.journal.Usage().Replayed })
	defer f.Display.Start(fmt.Sprintf("Answering %d of %d questions", len(tasks), len(f.Data.Rows)), m.status)()

	// Just enough questions start to fill the batch. More would push each
	// other's conversations out of the cache between turns.
	firstWave := f.Solver.Samples/2 + 1
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit((model.Parallel()+firstWave-1)/firstWave + 1)
	answers := make([]Answer, len(tasks))
	for _, i := range byNeighbor(tasks) {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			if f.outage.Load() == nil {
				answers[i], err = f.answer(groupCtx, m.count(f.journal.Wrap(model)), tasks[i])
			}
			return err
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	if outage := f.outage.Load(); outage != nil && err == nil {
		err = fmt.Errorf("%w\nFinished replies are kept: the same command carries on", *outage)
	}
	return slices.DeleteFunc(answers, func(a Answer) bool { return a.Status == "" }), err
}

// byNeighbor orders the tasks so that those whose conversations open alike
// run together, while the turns that they share are cached.
func byNeighbor(tasks []*task) []int {
	opening := func(i int) string { return tasks[i].neighbors[len(tasks[i].neighbors)-1].ID }
	order, first := make([]int, len(tasks)), map[string]int{}
	for i := range slices.Backward(order) {
		order[i], first[opening(i)] = i, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(first[opening(a)], first[opening(b)]) })
	return order
}

// answer returns an error only for what ends the whole run. Any other is the
// failure of this question alone.
func (f *folder) answer(ctx context.Context, model *counter, t *task) (Answer, error) {
	solver := f.Solver
	solver.Generator = model
	result, err := solver.CURE(ctx, t.row.Question, t.neighbors)
	if errors.Is(err, journal.ErrWrite) || errors.Is(err, llm.ErrUnusable) || err != nil && ctx.Err() != nil {
		return Answer{}, cmp.Or(ctx.Err(), err)
	}
	model.finish()
	f.sameness.observe(f.Job, result)
	if errors.Is(err, llm.ErrUnavailable) {
		f.outage.CompareAndSwap(nil, new(fmt.Errorf("stopped at question %s: %w", t.row.ID, err)))
	} else if err != nil {
		if n := f.failures.Add(1); n <= maxFailuresShown {
			f.Display.Warn(fmt.Sprintf("question %s failed: %v", t.row.ID, err))
		} else if n == maxFailuresShown+1 {
			f.Display.Warn("more questions failed: their errors are in " + AnswersFile)
		}
	}
	a := f.grade(t, result.Vote, err)
	return a, f.journal.AddResult(f.record(a, result))
}
