package run

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"cure/internal/backend"
	"cure/internal/progress"
	"cure/llm"
)

// A meter follows a run by its replies, which finish far more often than its questions.
type meter struct {
	questions int
	model     backend.Generator
	replayed  func() int // replies that an earlier invocation paid for
	guess     float64    // replies per question, until one has finished
	started   time.Time

	replies                   atomic.Int64
	finished, finishedReplies atomic.Int64
}

func (j Job) newMeter(questions int, model backend.Generator, replayed func() int) *meter {
	return &meter{questions: questions, model: model, replayed: replayed,
		guess: float64(j.turns() * j.Solver.Samples), started: time.Now()}
}

// A counter is the Generator of one question.
type counter struct {
	meter   *meter
	model   llm.Generator
	replies atomic.Int64
}

func (m *meter) count(model llm.Generator) *counter { return &counter{meter: m, model: model} }

func (c *counter) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := c.model.Generate(ctx, req)
	if err == nil {
		c.replies.Add(1)
		c.meter.replies.Add(1)
	}
	return reply, err
}

func (c *counter) finish() {
	c.meter.finishedReplies.Add(c.replies.Load())
	c.meter.finished.Add(1)
}

func (m *meter) status() progress.Status {
	finished, finishedReplies := float64(m.finished.Load()), float64(m.finishedReplies.Load())
	replies, elapsed := float64(m.replies.Load()), time.Since(m.started)
	each := (finishedReplies + m.guess) / (finished + 1)
	expected := max(finishedReplies+each*(float64(m.questions)-finished), replies+1)
	_, generated := m.model.Tokens()
	return progress.Status{
		Fraction: replies / expected,
		Text: fmt.Sprintf("%.0f/%d questions, %.0f replies, %.0f tokens/s, %s", finished, m.questions, replies,
			float64(generated)/elapsed.Seconds(), progress.Left(replies-float64(m.replayed()), expected-replies, elapsed)),
	}
}
