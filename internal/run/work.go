package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/llm"
	"cure/pipeline"
)

// maxFailuresShown keeps a run in which everything fails from flooding the terminal.
const maxFailuresShown = 5

// A work is a Job with its models.
type work struct {
	Job
	model                 engine
	chat, judge, shepherd source
	judging               pipeline.Judge
	replayed              func() int // replies that an earlier command paid for
	close                 func()

	watch    watch
	sameness sameness
	failures atomic.Int64
}

// An engine is the chat model as the scheduling and the progress see it.
type engine interface {
	Parallel() int
	Tokens() (prefilled, generated int64)
}

// A source is a model with the digest that goes into its keys.
type source struct {
	llm.Generator
	digest string
}

func (j Job) newWork(judging pipeline.Judge) *work {
	d := j.Backend.Describe()
	return &work{
		Job: j, judging: judging, replayed: func() int { return 0 }, watch: watch{job: j},
		chat: source{digest: d.Chat.Digest}, judge: source{digest: d.Chat.Digest}, shepherd: source{digest: d.Scorer.Digest},
	}
}

// remember puts a journal before the models.
func (w *work) remember(book *journal.Journal) {
	w.chat.Generator = book.Wrap(w.chat.Generator)
	w.judge.Generator = book.WrapScorer(w.judge.Generator, w.judge.digest)
	w.shepherd.Generator = book.WrapScorer(w.shepherd.Generator, w.shepherd.digest)
	w.replayed = func() int { return book.Usage().Replayed }
}

// conclude gives the warnings for which a short run had too few replies.
func (w *work) conclude() {
	w.watch.judge()
	w.sameness.judge(w.Job)
}

// A task is a question in one trial.
type task struct {
	index int // of its row
	row   *dataset.Row
	trial int
}

func (p *part) tasks() (all []task) {
	for trial := range p.Trials {
		for _, i := range p.chosen {
			all = append(all, task{i, &p.rows[i], trial + 1})
		}
	}
	return all
}

// isMatched reports whether a vote is to be given the arm's cost.
func (p *part) isMatched(arm journal.Arm) bool {
	return arm.Method == journal.CURE && slices.Contains(p.Arms, journal.Arm{Method: journal.VoteMatched, Matches: arm.Samples})
}

// A finished task has an answer, none, or an error.
type finished struct {
	task
	answer Answer
	record journal.Result
	tokens map[journal.Key]int // of each generation that it needed
}

// answerPart returns the answers that were finished, by question, method and trial.
func (w *work) answerPart(ctx context.Context, p *part) (answers []Answer, err error) {
	cure := map[int][]finished{}
	for _, arm := range p.Arms {
		var done []finished
		if arm.Method == journal.VoteMatched {
			done, err = w.match(ctx, p, arm, cure[arm.Matches])
		} else {
			done, err = w.answerAll(ctx, p, arm, p.tasks(), true)
		}
		if p.isMatched(arm) {
			cure[arm.Samples] = done
		}
		for _, f := range done {
			answers = append(answers, f.answer)
		}
		if err != nil {
			break
		}
	}
	slices.SortStableFunc(answers, func(a, b Answer) int { return cmp.Or(cmp.Compare(a.index, b.index), a.Compare(b.Arm)) })
	return answers, err
}

func (w *work) neighbors(p *part, m pipeline.Method, t task) []neighbor {
	switch m.Neighbors {
	case pipeline.None:
		return nil
	case pipeline.Random:
		return draw(p.distinct, t.row, w.Neighbors, w.Solver.Seed, t.trial)
	}
	return p.found[m.Neighbors][t.index]
}

// answerAll returns the tasks that one method finished, in order, and stores them if asked to.
func (w *work) answerAll(ctx context.Context, p *part, arm journal.Arm, tasks []task, store bool) ([]finished, error) {
	m, title := w.newMeter(len(tasks), arm), fmt.Sprintf("Answering %d of %d questions", len(p.chosen), len(p.Data.Rows))
	if len(w.Parts) > 1 {
		title += " of " + p.Data.Name
	}
	if p.Trials > 1 {
		title += fmt.Sprintf(", %d times,", p.Trials)
	}
	if title += fmt.Sprintf(" by %s, n = %d", arm.Method, arm.Samples); !store {
		title = fmt.Sprintf("Looking for the vote that costs what CURE did: n = %d", arm.Samples)
	}
	defer w.Display.Start(title, m.status)()

	// Just enough questions start to fill the batch. More would push each
	// other's conversations out of the cache between turns.
	wave := w.firstWave(arm)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit((w.model.Parallel()+wave-1)/wave + 1)
	done := make([]finished, len(tasks))
	var outage atomic.Pointer[error] // after which no further question is begun
	for _, i := range w.byNeighbor(p, methodOf(arm), tasks) {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			if outage.Load() != nil {
				return nil
			}
			f, err := w.answer(groupCtx, p, arm, tasks[i], m)
			if errors.Is(err, llm.ErrUnavailable) && f.row != nil {
				outage.CompareAndSwap(nil, new(fmt.Errorf("stopped at question %s: %w\nFinished replies are kept: the same command carries on", f.row.ID, err)))
			} else if err != nil {
				return err
			}
			if done[i] = f; store && !p.isMatched(arm) {
				done[i].tokens = nil
			}
			if !failed(f) {
				done[i].record = journal.Result{} // it is large, and needed no further
			}
			if !store || p.journal == nil {
				return nil
			}
			return p.journal.AddResult(f.record)
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	if outage := outage.Load(); outage != nil {
		err = cmp.Or(err, *outage)
	}
	return slices.DeleteFunc(done, func(f finished) bool { return f.row == nil }), err
}

// firstWave returns the number of requests with which a question begins.
func (w *work) firstWave(arm journal.Arm) int {
	s := w.Solver
	s.Samples = arm.Samples
	return s.FirstWave()
}

// byNeighbor orders the tasks so that those whose conversations open alike
// run together, while the turns that they share are cached.
func (w *work) byNeighbor(p *part, m pipeline.Method, tasks []task) []int {
	type opening struct {
		row   *dataset.Row
		trial int
	}
	order, group, first := make([]int, len(tasks)), make([]int, len(tasks)), map[opening]int{}
	for i, t := range tasks {
		o := opening{t.row, t.trial}
		if near := w.neighbors(p, m, t); near != nil {
			o.row = near[len(near)-1].Row
		}
		if _, known := first[o]; !known {
			first[o] = i
		}
		order[i], group[i] = i, first[o]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(group[a], group[b]) })
	return order
}

// answer returns an error for what ends the whole run: with the task finished,
// as a failure, if that is an outage. Any other error fails this task alone.
func (w *work) answer(ctx context.Context, p *part, arm journal.Arm, t task, m *meter) (finished, error) {
	l, near := m.newLedger(), w.neighbors(p, methodOf(arm), t)
	solver := w.solver(p, arm, t.trial, l)
	result, err := solver.Solve(ctx, methodOf(arm).Name, solverTask(t.row.Question, near, methodOf(arm)))
	if errors.Is(err, journal.ErrWrite) || errors.Is(err, llm.ErrUnusable) || errors.Is(err, llm.ErrUnsupported) || err != nil && ctx.Err() != nil {
		return finished{}, cmp.Or(ctx.Err(), err)
	}
	l.finish()
	w.sameness.observe(w.Job, t.row.Question, result)
	f := finished{task: t, tokens: l.tokens}
	f.record = recorder{solver, w.chat.digest, p.settings.Pool}.result(f, arm, near, result, err)
	f.answer = p.answer(f, solver, result.Vote)
	if err == nil || errors.Is(err, llm.ErrUnavailable) {
		return f, err
	}
	if n := w.failures.Add(1); n <= maxFailuresShown {
		w.Display.Warn(fmt.Sprintf("question %s failed: %v", t.row.ID, err))
	} else if n == maxFailuresShown+1 {
		w.Display.Warn("more questions failed: their errors are in " + AnswersFile)
	}
	return f, nil
}

func (w *work) solver(p *part, arm journal.Arm, trial int, l *ledger) *pipeline.Solver {
	s, judge := w.Solver, w.judging
	s.Samples, s.Trial, s.Match, s.System, s.Prompts = arm.Samples, trial, p.Match, p.settings.System, w.Prompts.Prompts
	s.Generator, s.Observe = l.of(w.chat), w.watch.observe
	// In this process, every reply has its probability, so a vote by
	// confidence can share the samples of a plain one.
	s.LogProb = s.Confidence && p.settings.Model.Server != ""
	judge.Generator = l.of(w.judge)
	if s.Scorer = judge; p.Shepherd {
		s.Scorer = pipeline.Shepherd{Generator: l.of(w.shepherd)}
	}
	return &s
}

// solverTask is all that a method learns. Only a labeled pool's gold answers are in it.
func solverTask(q pipeline.Question, near []neighbor, m pipeline.Method) pipeline.Task {
	t := pipeline.Task{Question: q}
	for _, n := range near {
		if t.Neighbors = append(t.Neighbors, n.Question); m.Neighbors == pipeline.Labeled {
			t.Labels = append(t.Labels, n.Gold)
		}
	}
	return t
}
