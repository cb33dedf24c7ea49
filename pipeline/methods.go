package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Task is a question, with the others that a method may practice on.
type Task struct {
	Question
	// Neighbors are given most similar first.
	Neighbors []Question
	// Labels are the right answers to the Neighbors, for a method whose Source is Labeled.
	Labels []string
}

// A Result is a method's answer, and how it came about.
type Result struct {
	// Vote is over the answers to the question itself.
	Vote Vote
	// Rounds are any practice before it, in the order of the conversations.
	Rounds []Round
}

// A Source says which neighbors a method wants.
type Source int

// The sources of neighbors.
const (
	None    Source = iota
	Similar        // the most similar others of the same set
	Random         // any others of the same set
	Labeled        // the most similar of a pool with known answers
)

// A Method is a way to answer a question.
type Method struct {
	Name      string
	Neighbors Source
	// Votes says that it draws up to Solver.Samples samples at some point.
	Votes bool
	// Scores says that it needs a Solver.Scorer, and Continues that its
	// requests have a Prefix.
	Scores, Continues bool

	solve func(context.Context, *Solver, Task) (Result, error)
}

var methods = []Method{
	{Name: "zero-shot", solve: zeroShot},
	{Name: "cot", solve: chainOfThought},
	{Name: "vote", Votes: true, solve: selfConsistency},
	{Name: "best-of-n", Votes: true, Scores: true, solve: bestOfN},
	{Name: "mcts", Scores: true, Continues: true, solve: treeSearch},
	{Name: "cure", Neighbors: Similar, Votes: true, solve: variant{}.solve},
	{Name: "cure-random", Neighbors: Random, Votes: true, solve: variant{}.solve},
	{Name: "cure-no-reward", Neighbors: Similar, Votes: true, solve: variant{noReward: true}.solve},
	{Name: "cure-no-vote", Neighbors: Similar, Votes: true, solve: variant{noVote: true}.solve},
	{Name: "cure-spurious", Neighbors: Similar, Votes: true, solve: variant{spurious: true}.solve},
	{Name: "cure-labeled", Neighbors: Labeled, Votes: true, solve: variant{labeled: true}.solve},
}

// Methods lists all methods.
func Methods() []Method { return slices.Clone(methods) }

// Lookup finds a method by its name.
func Lookup(name string) (Method, bool) {
	i := slices.IndexFunc(methods, func(m Method) bool { return m.Name == name })
	if i < 0 {
		return Method{}, false
	}
	return methods[i], true
}

// Solve answers a question by the method with that name.
func (s *Solver) Solve(ctx context.Context, method string, t Task) (Result, error) {
	m, ok := Lookup(method)
	switch err := s.Validate(); {
	case err != nil:
		return Result{}, err
	case !ok:
		return Result{}, fmt.Errorf("there is no method %q", method)
	case m.Neighbors != None && len(t.Neighbors) == 0:
		return Result{}, errors.New(method + " needs at least one neighbor")
	case m.Neighbors == Labeled && len(t.Labels) != len(t.Neighbors):
		return Result{}, errors.New(method + " needs a label for each neighbor")
	case m.Scores && s.Scorer == nil:
		return Result{}, errors.New(method + " needs a scorer")
	}
	return m.solve(ctx, s, t)
}
