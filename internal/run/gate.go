package run

import (
	"context"
	"sync/atomic"
	"time"

	"cure/llm"
)

const (
	// glance is how often a gate looks whether the model has room.
	glance = 50 * time.Millisecond
	// mostOpen bounds the questions under way, as a multiple of the fewest.
	mostOpen = 3
)

// A gate starts just enough questions to fill the model's batch. More would
// push each other's conversations out of the cache between turns.
type gate struct {
	parallel, fewest int
	asked            *atomic.Int64 // requests that the models have not answered yet
	open             chan struct{} // an element for each question under way
	left             chan struct{}
}

// newGate is for questions that begin with a wave of so many requests.
func newGate(parallel, wave int, asked *atomic.Int64) *gate {
	fewest := (parallel+wave-1)/wave + 1
	return &gate{parallel, fewest, asked, make(chan struct{}, mostOpen*fewest), make(chan struct{}, 1)}
}

// enter waits until another question may start. Beyond the fewest that could
// fill the batch, one starts only if they do not: questions share turns, and a
// vote's later waves are small.
func (g *gate) enter(ctx context.Context) bool {
	for room := false; len(g.open) >= g.fewest && !room && ctx.Err() == nil; {
		select {
		case <-g.left:
		case <-ctx.Done():
		case <-time.After(glance):
			room = len(g.open) < cap(g.open) && g.asked.Load() < int64(g.parallel)
		}
	}
	if ctx.Err() != nil {
		return false
	}
	g.open <- struct{}{}
	return true
}

func (g *gate) leave() {
	<-g.open
	select {
	case g.left <- struct{}{}:
	default:
	}
}

// counted keeps the number of requests that a model has not answered yet.
type counted struct {
	llm.Generator
	asked *atomic.Int64
}

func (c counted) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	c.asked.Add(1)
	defer c.asked.Add(-1)
	return c.Generator.Generate(ctx, req)
}
