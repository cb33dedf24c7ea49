package pipeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"cure/llm"
)

// expansionTries is how often a node is sampled from before it counts as the end of a reply.
const expansionTries = 3

// A Search bounds the methods that score steps. Zero chooses each default.
type Search struct {
	// Width is the number of next steps that mcts samples (4), Depth the most
	// steps in a reply (10), and Paths the number of replies that vote (1).
	Width, Depth, Paths int
	// MaxTokens is the most tokens in a reply, by default as in Sampling.
	MaxTokens int
}

// A node is a reply up to the end of some step.
type node struct {
	path     []Sample // a step each
	steps    []string // their texts
	children []*node
	ended    llm.Stop // why the reply goes no further, if it does not

	prior, score, total float64
	visits              int
}

// treeSearch is Monte Carlo tree search over steps, as OpenR runs it.
func treeSearch(ctx context.Context, s *Solver, t Task) (Result, error) {
	root := &node{}
	var replies []Sample
	for range cmp.Or(s.Search.Paths, 1) {
		line := []*node{root}
		for at := root; ; line = append(line, at) {
			if err := s.expand(ctx, t.Question, at); err != nil {
				return Result{}, err
			}
			if at.ended != "" {
				break
			}
			at = at.best()
		}
		last := line[len(line)-1]
		for _, n := range line {
			n.visits++
			n.total += last.score
		}
		replies = append(replies, s.join(t.Question, last))
	}
	return Result{Vote: s.Count(t.Question, replies...)}, nil
}

// best returns the child with the highest upper confidence bound.
func (n *node) best() *node {
	c := 1.25 + math.Log(float64(n.visits+19653)/19652)
	bound := func(child *node) float64 {
		value := child.score
		if child.visits > 0 {
			value = child.total / float64(child.visits)
		}
		return value + c*child.prior*math.Sqrt(float64(n.visits))/float64(1+child.visits)
	}
	return slices.MaxFunc(n.children, func(a, b *node) int { return cmp.Compare(bound(a), bound(b)) })
}

// expand gives a node its scored children, or else marks it as ended.
func (s *Solver) expand(ctx context.Context, q Question, n *node) error {
	if n.ended != "" || n.children != nil {
		return nil
	}
	req := s.request(s.start(), s.Prompts.stepByStep(q))
	req.Until, req.LogProb, req.MaxTokens = stepEnd, true, cmp.Or(s.Search.MaxTokens, req.MaxTokens)
	for i, step := range n.path {
		req.Prefix += n.steps[i] + stepEnd
		req.MaxTokens -= step.Reply.GeneratedTokens
	}
	if len(n.path) == cmp.Or(s.Search.Depth, 10) || req.MaxTokens < 1 {
		n.ended = llm.StopLength
		return nil
	}
	width := cmp.Or(s.Search.Width, 4)
	for try := 0; try < expansionTries && n.children == nil; try++ {
		drawn, err := together(ctx, width, func(ctx context.Context, i int) (step Sample, err error) {
			step.Request = req
			step.Request.Seed = s.seed(q, stageStep+stage(req.Prefix), try*width+i)
			step.Reply, err = s.Generator.Generate(ctx, step.Request)
			return step, err
		})
		if err != nil {
			return err
		}
		for _, step := range drawn {
			n.adopt(step)
		}
	}
	if n.children == nil {
		n.ended = llm.StopEnd
		return nil
	}
	scores, err := together(ctx, len(n.children), func(ctx context.Context, i int) (float64, error) {
		return s.Scorer.Score(ctx, q, n.children[i].steps)
	})
	total := 0.0
	for _, child := range n.children {
		total += child.prior
	}
	for i, score := range scores {
		n.children[i].score, n.children[i].prior = score, n.children[i].prior/max(total, math.SmallestNonzeroFloat64)
	}
	return err
}

// adopt adds a step as a child, unless it is empty or repeats another.
func (n *node) adopt(step Sample) {
	text := strings.TrimSpace(step.Reply.Text)
	if text == "" || slices.ContainsFunc(n.children, func(c *node) bool { return c.steps[len(n.steps)] == text }) {
		return
	}
	child := &node{path: append(slices.Clip(n.path), step), steps: append(slices.Clip(n.steps), text), prior: math.Exp(step.Reply.MeanLogProb)}
	if step.Reply.Stop != llm.StopUntil {
		child.ended = step.Reply.Stop
	}
	n.children = append(n.children, child)
}

// join makes one sample of the steps that lead to a node.
func (s *Solver) join(q Question, n *node) Sample {
	whole := Sample{
		Request: s.request(s.start(), s.Prompts.stepByStep(q)), Steps: append([]Sample{}, n.path...), Weight: 1,
		Reply: llm.Reply{Text: strings.Join(n.steps, stepEnd), Stop: n.ended},
	}
	return s.read(q, whole)
}
