package remote

import (
	"fmt"
	"math"
	"slices"

	"cure/llm"
	"cure/llm/internal/chat"
)

// Alternatives is how many of the likeliest tokens a server is asked for when
// words are weighed: the most that all of them allow.
const Alternatives = 20

// A Token is one that was generated or considered, in the form that both APIs use.
type Token struct {
	Token   string
	LogProb float64
	// Top lists the likeliest tokens at this place.
	Top []Token `json:"top_logprobs"`
}

type probabilities struct {
	sum   float64
	count int
	first []Token
}

// Note takes the probability of a generated token.
func (p *probabilities) Note(t Token) {
	if p.count == 0 {
		p.first = t.Top
	}
	p.sum += t.LogProb
	p.count++
}

// fill gives a reply the probabilities that its request asked for.
func (p *probabilities) fill(req llm.Request, r *llm.Reply) error {
	weighs := req.Weigh != llm.Words{}
	// Servers give no probability for the token that ends a turn.
	if empty := r.Text == "" && r.Thinking == ""; !empty && (req.LogProb && p.count == 0 || weighs && len(p.first) == 0) {
		return fmt.Errorf("%w: the server gives no probabilities of tokens", llm.ErrUnsupported)
	}
	if req.LogProb {
		r.MeanLogProb = p.sum / float64(max(p.count, 1))
	}
	if weighs {
		r.Share = 0.5 // if neither is among the likeliest
		if some, others := p.weigh(req.Weigh.For), p.weigh(req.Weigh.Against); some+others > 0 {
			r.Share = some / (some + others)
		}
	}
	return nil
}

func (p *probabilities) weigh(word string) (sum float64) {
	spellings := chat.Spellings(word)
	for _, t := range p.first {
		if slices.Contains(spellings, t.Token) {
			sum += math.Exp(t.LogProb)
		}
	}
	return sum
}
