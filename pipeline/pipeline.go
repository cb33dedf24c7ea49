// Package pipeline holds the methods that answer a question by sampling and
// voting. A method sees whole conversations and seeds, and nothing of
// backends, caches or gold answers.
package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"cure/extract"
	"cure/llm"
)

// MaxSamples bounds Solver.Samples.
const MaxSamples = 1024

// A Question is all that a method may know of a question.
type Question struct {
	// ID names the question in errors. It changes no request.
	ID   string
	Kind extract.Kind
	// Stem is the question without its options.
	Stem string
	// Options are the texts of a choice's options, from A on.
	Options []string
}

// An EarlyStop says when a vote ends.
type EarlyStop string

// Both of these give the same answer from the same samples.
const (
	Decided EarlyStop = "decided" // once the runner-up cannot reach the leader
	Never   EarlyStop = "never"   // after all samples
)

// A Solver answers questions. It is safe for concurrent use, and a Generator
// that remembers its replies lets questions share work.
type Solver struct {
	Generator llm.Generator
	Sampling  llm.Sampling
	// Samples is the number of conversations that may vote, the paper's N.
	Samples int
	// EarlyStop is Decided if left empty.
	EarlyStop EarlyStop
	// Match is extract.Meaning if left empty.
	Match extract.Match
	// System is the system turn. There is none if it is empty.
	System string
	// Seed and Trial choose all samples and tie-breaks.
	Seed  int64
	Trial int
	// Observe, if set, is shown each reply that was asked for an answer, with
	// its question, as it arrives. It is called concurrently.
	Observe func(Question, Sample)
}

// Rule returns the rule that reads and compares the answers to a question.
func (s *Solver) Rule(q Question) extract.Rule {
	return extract.Rule{Kind: q.Kind, Match: s.Match, Options: q.Options, Question: q.Stem}
}

// Validate reports the first setting that is out of range.
func (s *Solver) Validate() error {
	if s.Samples < 1 || s.Samples > MaxSamples {
		return fmt.Errorf("samples must be from 1 to %d", MaxSamples)
	}
	if !slices.Contains([]EarlyStop{"", Decided, Never}, s.EarlyStop) {
		return fmt.Errorf("early-stop must be %s or %s", Decided, Never)
	}
	if !slices.Contains([]extract.Match{"", extract.Meaning, extract.Paper}, s.Match) {
		return fmt.Errorf("match must be %s or %s", extract.Meaning, extract.Paper)
	}
	return s.Sampling.Validate()
}

// A Sample is one generated turn.
type Sample struct {
	Request llm.Request
	Reply   llm.Reply
	// Answer is the reply's final answer, or empty if it has none.
	Answer string
}

// Conversation returns all turns up to and including this one.
func (s Sample) Conversation() []llm.Message {
	return append(slices.Clip(s.Request.Messages), llm.Message{Role: llm.Assistant, Content: s.Reply.Text})
}

// A stage separates the random streams that concern one question.
type stage string

const (
	stageSample    stage = "sample" // step by step, as a prediction or for a plain vote
	stageRefine    stage = "refine"
	stageCandidate stage = "candidate"
	stageTie       stage = "tie"
)

// seed depends on the question's text and not its row, so that no request
// depends on order or scheduling. It has 31 bits, which every backend takes.
func (s *Solver) seed(q Question, at stage, sample int) int32 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s %d %s", s.Seed, s.Trial, at, sample, q.Text()))
	return int32(binary.BigEndian.Uint32(sum[:]) >> 1)
}

// start returns the turns that open every conversation.
func (s *Solver) start() []llm.Message {
	if s.System == "" {
		return nil
	}
	return []llm.Message{{Role: llm.System, Content: s.System}}
}

// say adds a user's turn to a conversation, and reads the reply as an answer to q.
func (s *Solver) say(ctx context.Context, history []llm.Message, text string, q Question, at stage, sample int) (Sample, error) {
	req := llm.Request{
		Messages: append(slices.Clip(history), llm.Message{Role: llm.User, Content: text}),
		Sampling: s.Sampling,
		Seed:     s.seed(q, at, sample),
	}
	reply, err := s.Generator.Generate(ctx, req)
	if err != nil {
		return Sample{}, err
	}
	said := Sample{Request: req, Reply: reply, Answer: s.Rule(q).Answer(reply.Text, reply.Stop == llm.StopEnd)}
	if s.Observe != nil && at != stageRefine {
		s.Observe(q, said)
	}
	return said, nil
}
