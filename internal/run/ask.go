package run

import (
	"context"

	"cure/internal/dataset"
	"cure/pipeline"
)

// Ask answers one question, with the job's data as the pool of neighbors, and
// stores nothing. The similarities are those of the result's rounds.
func (j Job) Ask(ctx context.Context, q pipeline.Question) (_ pipeline.Result, similarities []float32, _ error) {
	tasks := []*task{{row: dataset.Row{Question: q}}}
	if err := j.retrieve(ctx, tasks); err != nil {
		return pipeline.Result{}, nil, err
	}
	model, err := j.start(ctx, tasks)
	if err != nil {
		return pipeline.Result{}, nil, err
	}
	defer model.Close()

	m := j.newMeter(1, model, func() int { return 0 })
	defer j.Display.Start("Answering", m.status)()
	solver := j.Solver
	solver.Generator = m.count(model)
	result, err := solver.CURE(ctx, q, tasks[0].neighbors)
	var same sameness
	same.observe(j, result)
	same.judge(j)
	for i := range tasks[0].similarities {
		similarities = append(similarities, tasks[0].similarities[j.Neighbors-1-i])
	}
	return result, similarities, err
}
