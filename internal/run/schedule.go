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

	gate := newGate(w.model.Parallel(), w.firstWave(arm), &w.asked)
	group, groupCtx := errgroup.WithContext(ctx)
	done := make([]finished, len(tasks))
	var outage atomic.Pointer[error] // after which no further question is begun
	for _, i := range w.byNeighbor(p, methodOf(arm), tasks) {
		if !gate.enter(groupCtx) {
			break
		}
		group.Go(func() error {
			defer gate.leave()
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
