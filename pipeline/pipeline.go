// Package pipeline holds the methods that answer a question by sampling and
// voting. A method sees whole conversations and seeds, and nothing of
// backends, caches or its question's gold answer.
package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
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

// The first two give the same answer from the same samples.
const (
	Decided EarlyStop = "decided" // once the runner-up cannot reach the leader
	Never   EarlyStop = "never"   // after all samples
	Likely  EarlyStop = "likely"  // once decided, or the leader is 95% sure to be the likelier answer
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
	// Confidence weights each vote by its sample's probability per token. Such
	// a vote never ends early.
	Confidence bool
	// LogProb and NoThinking are set in every request for a reply. A server
	// needs the first for Confidence.
	LogProb, NoThinking bool
	Prompts             Prompts
	// Scorer and Search are for the methods that score steps.
	Scorer Scorer
	Search Search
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
	if !slices.Contains([]EarlyStop{"", Decided, Likely, Never}, s.EarlyStop) {
		return fmt.Errorf("early-stop must be %s, %s or %s", Decided, Likely, Never)
	}
	if s.Confidence && s.EarlyStop == Likely {
		return errors.New("early-stop likely counts votes, and so cannot end one that is weighted by confidence")
	}
	if b := s.Search; min(b.Width, b.Depth, b.Paths, b.MaxTokens) < 0 || max(b.Width, b.Depth, b.Paths) > MaxSamples {
		return fmt.Errorf("width, depth and paths must be from 1 to %d", MaxSamples)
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
	// Weight is what its vote counts for: 1, unless it is a confidence or a score.
	Weight float64
	// Steps is nil unless a search has put it together from these.
	Steps []Sample
}

// Conversation returns all turns up to and including this one.
func (s Sample) Conversation() []llm.Message {
	return append(slices.Clip(s.Request.Messages), llm.Message{Role: llm.Assistant, Content: s.Reply.Text})
}

// A stage separates the random streams that concern one question.
type stage string

const (
	stageSample     stage = "sample" // step by step, as a prediction or for a plain vote
	stageRefine     stage = "refine"
	stageCandidate  stage = "candidate"
	stageTie        stage = "tie"
	stageAnswerOnly stage = "answer-only"
	stageChoice     stage = "choice" // of the one conversation that answers
	stageStep       stage = "step "  // followed by the steps before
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

// request adds a user's turn to a conversation.
func (s *Solver) request(history []llm.Message, text string) llm.Request {
	return llm.Request{
		Messages: append(slices.Clip(history), llm.Message{Role: llm.User, Content: text}),
		Sampling: s.Sampling, LogProb: s.LogProb, NoThinking: s.NoThinking,
	}
}

// say gets the reply to a user's turn, and reads it as an answer to q.
func (s *Solver) say(ctx context.Context, history []llm.Message, text string, q Question, at stage, sample int) (Sample, error) {
	req := s.request(history, text)
	req.Seed = s.seed(q, at, sample)
	reply, err := s.Generator.Generate(ctx, req)
	if err != nil {
		return Sample{}, err
	}
	said := s.read(q, Sample{Request: req, Reply: reply, Weight: 1})
	if s.Observe != nil && at != stageRefine {
		s.Observe(q, said)
	}
	return said, nil
}

func (s *Solver) read(q Question, sample Sample) Sample {
	sample.Answer = s.Rule(q).Answer(sample.Reply.Text, sample.Reply.Stop == llm.StopEnd)
	return sample
}
