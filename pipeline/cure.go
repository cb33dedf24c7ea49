package pipeline

import (
	"context"
	"fmt"
	"slices"

	"cure/llm"
)

// A Round is the practice on one neighbor.
type Round struct {
	Neighbor Question
	// Label is the vote over the predictions, whose winner is the pseudo-label.
	// With a true label it has only that answer, and without rewards nothing.
	Label Vote
	// Lessons has an entry for each conversation that went on, in order.
	Lessons []Lesson
}

// A Lesson is what one conversation made of a neighbor.
type Lesson struct {
	Prediction Sample
	// Agreed says that the prediction equals the label, and Praised that it
	// was called correct. Only an ablation sets them apart.
	Agreed, Praised bool
	// Refinement is the reply to the reward line, or zero if there was none.
	Refinement Sample
}

// CURE answers q after practice on its neighbors, which are given most
// similar first. Each conversation predicts a neighbor's answer, is told
// whether that agrees with the majority, reflects, and then answers q.
func (s *Solver) CURE(ctx context.Context, q Question, neighbors []Question) (Result, error) {
	return s.Solve(ctx, "cure", Task{Question: q, Neighbors: neighbors})
}

// A variant is CURE, or one of its ablations.
type variant struct {
	noReward bool // the reward line and the reflection are left out
	noVote   bool // one conversation, chosen at random, answers
	spurious bool // the reward lines are swapped
	labeled  bool // the true answer stands in for the pseudo-label
}

func (v variant) solve(ctx context.Context, s *Solver, t Task) (result Result, err error) {
	var rounds []*practice
	var history opening = func(context.Context, int) ([]llm.Message, error) { return s.start(), nil }
	for k, near := range slices.Backward(t.Neighbors) {
		p := &practice{variant: v, solver: s, near: near, before: history, lessons: make([]*Lesson, s.Samples)}
		if v.labeled {
			p.label.Answer = t.Labels[k]
		} else if !v.noReward {
			if p.label, err = s.vote(ctx, near, p.predict); err != nil {
				return Result{}, fmt.Errorf("on its neighbor %s: %w", near.ID, err)
			}
		}
		rounds, history = append(rounds, p), p.refine
	}
	answer := func(ctx context.Context, i int) (Sample, error) {
		turns, err := history(ctx, i)
		if err != nil {
			return Sample{}, err
		}
		return s.say(ctx, turns, s.Prompts.stepByStep(t.Question), t.Question, stageCandidate, i)
	}
	if v.noVote {
		var one Sample
		one, err = answer(ctx, int(s.seed(t.Question, stageChoice, 0))%s.Samples)
		result.Vote = s.Count(t.Question, one)
	} else {
		result.Vote, err = s.vote(ctx, t.Question, answer)
	}
	if err != nil {
		return Result{}, err
	}
	for _, p := range rounds {
		result.Rounds = append(result.Rounds, p.round())
	}
	return result, nil
}

// An opening produces the turns of conversation i up to some point.
type opening func(ctx context.Context, i int) ([]llm.Message, error)

// A practice is a Round under way. A conversation passes through it only when
// a later vote asks for that conversation, which happens at most once.
type practice struct {
	variant
	solver  *Solver
	near    Question
	before  opening
	label   Vote
	lessons []*Lesson
}

func (p *practice) predict(ctx context.Context, i int) (Sample, error) {
	if i < len(p.label.Samples) {
		return p.label.Samples[i], nil
	}
	turns, err := p.before(ctx, i)
	if err != nil {
		return Sample{}, err
	}
	return p.solver.say(ctx, turns, p.solver.Prompts.stepByStep(p.near), p.near, stageSample, i)
}

// refine returns conversation i up to the end of this round.
func (p *practice) refine(ctx context.Context, i int) ([]llm.Message, error) {
	prediction, err := p.predict(ctx, i)
	if err != nil {
		return nil, err
	}
	lesson := &Lesson{Prediction: prediction, Agreed: p.solver.Rule(p.near).Equal(p.label.Answer, prediction.Answer)}
	if p.lessons[i] = lesson; p.noReward {
		return prediction.Conversation(), nil
	}
	lesson.Praised = lesson.Agreed != p.spurious
	lesson.Refinement, err = p.solver.say(ctx, prediction.Conversation(), p.solver.Prompts.reward(lesson.Praised), p.near, stageRefine, i)
	return lesson.Refinement.Conversation(), err
}

func (p *practice) round() Round {
	r := Round{Neighbor: p.near, Label: p.label}
	for _, lesson := range p.lessons {
		if lesson != nil {
			r.Lessons = append(r.Lessons, *lesson)
		}
	}
	return r
}
