// Package run takes a set of questions through retrieval and a method, and
// leaves the results in a run's folder.
package run

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/progress"
	"cure/pipeline"
	"cure/retrieval"
)

// A Job says what to answer, and how.
type Job struct {
	Data    *dataset.Set
	Backend backend.Backend
	// Solver has every setting but its Generator.
	Solver pipeline.Solver
	// Neighbors is the number of other questions to practice on.
	Neighbors int
	// Output, if set, is a file that also gets the data's rows with their answers.
	Output  string
	Display *progress.Display
}

// A task is a question with its neighbors, most similar first.
type task struct {
	row          dataset.Row
	neighbors    []pipeline.Question
	similarities []float32
}

func (t *task) add(near dataset.Row, similarity float32) {
	t.neighbors, t.similarities = append(t.neighbors, near.Question), append(t.similarities, similarity)
}

// CheckPool reports whether the data has enough different questions to give
// each query its neighbors. It needs no model.
func CheckPool(data *dataset.Set, queries []string, neighbors int) error {
	if err := (retrieval.Search{Pool: data.Texts(), Queries: queries, K: neighbors}).Check(); err != nil {
		return badinput.Errorf("%s: %w; CURE practices on other questions of the same set, so add more, or give a second file", data.Source, err)
	}
	return nil
}

// retrieve gives the tasks their neighbors.
func (j Job) retrieve(ctx context.Context, tasks []*task) error {
	search := retrieval.Search{Pool: j.Data.Texts(), K: j.Neighbors}
	for _, t := range tasks {
		search.Queries = append(search.Queries, t.row.Text())
	}
	var embedded, total atomic.Int64
	search.Progress = func(done, of int) { embedded.Store(int64(done)); total.Store(int64(of)) }
	started := time.Now()
	name := fmt.Sprintf("Finding neighbors among %d questions with %s", len(search.Pool), j.Backend.Describe().Embedding.Name)
	defer j.Display.Start(name, func() progress.Status {
		done, of := float64(embedded.Load()), float64(total.Load())
		return progress.Status{
			Fraction: done / max(of, 1),
			Text:     fmt.Sprintf("%.0f/%.0f texts, %s", done, of, progress.Left(done, of-done, time.Since(started))),
		}
	})()
	found, err := j.Backend.Search(ctx, search)
	if err != nil {
		return err
	}
	for i, t := range tasks {
		for _, n := range found[i] {
			t.add(j.Data.Rows[n.Index], n.Similarity)
		}
	}
	return nil
}

// turns returns the number of replies in one conversation.
func (j Job) turns() int { return 2*j.Neighbors + 1 }

// start loads the chat model, with room for the longest conversation that the
// tasks can have. No token is shorter than a byte.
func (j Job) start(ctx context.Context, tasks []*task) (backend.Generator, error) {
	const perTurn = 256 // the template, the reward line and the model's own markup
	longest := 0
	for _, t := range tasks {
		size := len(j.Solver.System) + len(t.row.Text())
		for _, n := range t.neighbors {
			size += len(n.Text())
		}
		longest = max(longest, size)
	}
	defer j.Display.Start("Loading "+j.Backend.Describe().Chat.Name, nil)()
	return j.Backend.Start(ctx, longest+j.turns()*(j.Solver.Sampling.MaxTokens+perTurn))
}
