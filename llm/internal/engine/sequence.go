package engine

import (
	"context"
	"math/rand/v2"
	"slices"

	"cure/llm"
)

// A sequence is one request on its way through the engine. It keeps its
// tokens and its random stream when it loses its slot, so that it resumes
// with the reply it would have given anyway.
type sequence struct {
	ctx  context.Context
	req  Request
	done chan outcome // buffered: the caller may have left

	tokens []Token // the prompt, then the reply so far
	slot   *slot   // nil while waiting
	rng    *rand.Rand

	cached           int
	logProb, entropy float64 // sums over the reply
	share            float64
}

type outcome struct {
	result Result
	err    error
}

func newSequence(ctx context.Context, req Request) *sequence {
	const stream = 0x9e3779b97f4a7c15 // spreads neighbouring seeds apart
	seed := uint64(uint32(req.Seed))
	return &sequence{
		ctx:    ctx,
		req:    req,
		done:   make(chan outcome, 1),
		tokens: slices.Clone(req.Prompt),
		rng:    rand.New(rand.NewPCG(seed, seed*stream)),
		cached: len(req.Prompt),
	}
}

func (s *sequence) generated() int { return len(s.tokens) - len(s.req.Prompt) }

// pending counts the tokens of a running sequence that are not cached yet.
func (s *sequence) pending() int { return len(s.tokens) - len(s.slot.tokens) }

// reusable is the part that may come from the cache. The last token is always
// evaluated, since its logits are needed.
func (s *sequence) reusable() []Token { return s.tokens[:len(s.tokens)-1] }

func (s *sequence) push(d draw) {
	s.tokens = append(s.tokens, d.token)
	s.logProb += d.logProb
	s.entropy += d.entropy
}

func (s *sequence) result(stop llm.Stop) Result {
	n := float64(s.generated())
	return Result{
		Tokens:      s.tokens[len(s.req.Prompt):],
		Stop:        stop,
		Cached:      s.cached,
		MeanLogProb: s.logProb / n,
		MeanEntropy: s.entropy / n,
		Share:       s.share,
	}
}
