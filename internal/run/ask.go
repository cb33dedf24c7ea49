package run

import (
	"context"
	"slices"

	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/pipeline"
)

// Ask answers one question by the first method of the job's first part, with
// that part's data as the pool, and keeps no journal. The similarities are those
// of the result's rounds, and nil for a random neighbor.
func (j Job) Ask(ctx context.Context, q pipeline.Question) (_ pipeline.Result, similarities []*float32, _ error) {
	first := j.Parts[0]
	p, arm := j.newPart(first, []dataset.Row{{Question: q}}), first.Arms[0]
	// The context must have room for this question, as well as for the pool's.
	first.Data, first.Pool = &dataset.Set{Rows: p.rows, System: first.Data.System}, first.Data
	j.Parts = []Part{first}

	judge, err := j.checkAbilities(ctx)
	if err != nil {
		return pipeline.Result{}, nil, err
	}
	for _, source := range p.searched() {
		missing := j.recall(p, source, func(journal.Search, string) []journal.Neighbor { return nil })
		if _, err := j.retrieve(ctx, p, source, missing); err != nil {
			return pipeline.Result{}, nil, err
		}
	}
	w, err := j.start(ctx, judge)
	if err != nil {
		return pipeline.Result{}, nil, err
	}
	defer w.close()

	m, method := w.newMeter(1, arm), methodOf(arm)
	defer j.Display.Start("Answering", m.status)()
	near := w.neighbors(p, method, task{row: &p.rows[0], trial: 1})
	solver := w.solver(p, arm, 1, m.newLedger())
	solver.Observe = nil
	result, err := solver.Solve(ctx, method.Name, solverTask(q, near, method))
	w.sameness.observe(j, q, result)
	w.conclude()
	for _, n := range slices.Backward(near) {
		similarities = append(similarities, n.similarity)
	}
	return result, similarities, err
}
