package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cure/llm"
)

// A Result is a method's answer, and how it came about.
type Result struct {
	// Vote is over the answers to the question itself.
	Vote Vote
	// Rounds are the practice before it, in the order of the conversations.
	Rounds []Round
}

// A Round is the practice on one neighbor.
type Round struct {
	Neighbor Question
	// Label is the vote over the predictions, whose winner is the pseudo-label.
	Label Vote
	// Lessons has an entry for each conversation that went on, by index from 0.
	Lessons []Lesson
}

// A Lesson is what one conversation made of a neighbor.
type Lesson struct {
	Prediction Sample
	// Agreed says that the prediction equals the pseudo-label, and so was called correct.
	Agreed     bool
	Refinement Sample
}

// CURE answers q after practice on its neighbors, which are given most
// similar first. Each conversation predicts a neighbor's answer, is told
// whether that agrees with the majority, reflects, and then answers q.
func (s *Solver) CURE(ctx context.Context, q Question, neighbors []Question) (Result, error) {
	if err := s.Validate(); err != nil {
		return Result{}, err
	}
	if len(neighbors) == 0 {
		return Result{}, errors.New("CURE needs at least one neighbor")
	}
	var rounds []*practice
	var history opening = func(context.Context, int) ([]llm.Message, error) { return s.start(), nil }
	for _, near := range slices.Backward(neighbors) {
		p := &practice{solver: s, near: near, before: history, lessons: make([]*Lesson, s.Samples)}
		var err error
		if p.label, err = s.vote(ctx, near, p.predict); err != nil {
			return Result{}, fmt.Errorf("on its neighbor %s: %w", near.ID, err)
		}
		rounds, history = append(rounds, p), p.refine
	}
	vote, err := s.vote(ctx, q, func(ctx context.Context, i int) (Sample, error) {
		turns, err := history(ctx, i)
		if err != nil {
			return Sample{}, err
		}
		return s.say(ctx, turns, stepByStep(q), q, stageCandidate, i)
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Vote: vote}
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
	return p.solver.say(ctx, turns, stepByStep(p.near), p.near, stageSample, i)
}

// refine returns conversation i up to the end of this round.
func (p *practice) refine(ctx context.Context, i int) ([]llm.Message, error) {
	prediction, err := p.predict(ctx, i)
	if err != nil {
		return nil, err
	}
	agreed := p.solver.Rule(p.near).Equal(p.label.Answer, prediction.Answer)
	refinement, err := p.solver.say(ctx, prediction.Conversation(), reward(agreed), p.near, stageRefine, i)
	if err != nil {
		return nil, err
	}
	p.lessons[i] = &Lesson{Prediction: prediction, Agreed: agreed, Refinement: refinement}
	return refinement.Conversation(), nil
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
