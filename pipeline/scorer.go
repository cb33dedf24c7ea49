package pipeline

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"cure/llm"
)

// stepEnd is the blank line that ends a step.
const stepEnd = "\n\n"

var blankLine = regexp.MustCompile(`\n\s*\n`)

func splitSteps(reply string) (steps []string) {
	for _, step := range blankLine.Split(reply, -1) {
		if step = strings.TrimSpace(step); step != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// A Scorer rates the steps of a reply.
type Scorer interface {
	// Score rates the last step, given those before it, from 0 to 1. It is
	// safe for concurrent use.
	Score(ctx context.Context, q Question, steps []string) (float64, error)
}

// oneToken reads a distribution and samples nothing.
var oneToken = llm.Sampling{TopP: 1, MaxTokens: 1}

// Shepherd is a reward model in the format of Math-Shepherd.
type Shepherd struct {
	// Generator must take llm.Plain texts.
	Generator llm.Generator
}

// Score implements Scorer: it is the share of + against - at the step's tag.
// The text for one step begins that for the next, so a cache evaluates it once.
func (s Shepherd) Score(ctx context.Context, q Question, steps []string) (float64, error) {
	const tag = " ки"
	text := q.Text() + " " + strings.Join(steps, tag+"\n") + tag
	reply, err := s.Generator.Generate(ctx, llm.Request{
		Messages: []llm.Message{{Role: llm.Plain, Content: text}}, Sampling: oneToken, Weigh: llm.Words{For: "+", Against: "-"},
	})
	return reply.Share, err
}

// A Judge asks a chat model whether the steps so far are right.
type Judge struct {
	Generator llm.Generator
	Prompts   Prompts
	// NoThinking is as in an llm.Request.
	NoThinking bool
	// Stated, if not 0, asks for a number in a reply of up to so many tokens.
	// It is for a model that gives no probabilities, or that thinks first.
	Stated int
	// Unreadable, if set, is told of each reply that states no number. That scores 0.5.
	Unreadable func()
}

var statedNumber = regexp.MustCompile(`\d*\.?\d+ ?%?`)

// Score implements Scorer: it is the share of yes against no, or the stated number.
func (j Judge) Score(ctx context.Context, q Question, steps []string) (float64, error) {
	p, template := j.Prompts, cmp.Or(j.Prompts.JudgeNumber, defaults.JudgeNumber)
	req := llm.Request{Sampling: llm.Sampling{TopP: 1, MaxTokens: j.Stated}, NoThinking: j.NoThinking}
	if j.Stated == 0 {
		template = cmp.Or(p.Judge, defaults.Judge)
		req.Sampling, req.Weigh = oneToken, llm.Words{For: cmp.Or(p.Yes, defaults.Yes), Against: cmp.Or(p.No, defaults.No)}
	}
	req.Messages = []llm.Message{{Role: llm.User, Content: p.fill(template, q, steps...)}}
	reply, err := j.Generator.Generate(ctx, req)
	if err != nil || j.Stated == 0 {
		return reply.Share, err
	}
	// One number alone: among several, the score cannot be told from a quoted step.
	if found := statedNumber.FindAllString(reply.Text, 2); len(found) == 1 {
		digits, percent := strings.CutSuffix(found[0], "%")
		score, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if percent {
			score /= 100
		}
		if err == nil && score <= 1 {
			return score, nil
		}
	}
	if j.Unreadable != nil {
		j.Unreadable()
	}
	return 0.5, nil
}
