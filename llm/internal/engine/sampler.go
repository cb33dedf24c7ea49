package engine

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"cure/llm"
)

// negligible is the log of a weight, relative to the likeliest token's, that
// is left out of sums: a million such tokens would weigh under 1e-7 together.
const negligible = -30

var errBadLogits = fmt.Errorf("%w: its output is not a number, so its weights are damaged; pull or copy it again", llm.ErrUnusable)

// A draw is one sampled token, described by the model's own distribution.
type draw struct {
	token            Token
	logProb, entropy float64
	err              error
}

type candidate struct {
	token  Token
	weight float64
}

// A sampler holds the scratch space of one goroutine.
type sampler struct{ candidates []candidate }

// draw samples a token, given a uniform number u in [0, 1).
func (s *sampler) draw(logits []float32, p llm.Sampling, u float64) draw {
	var token Token
	for i, l := range logits {
		if l != l {
			return draw{err: errBadLogits}
		}
		if l > logits[token] {
			token = Token(i)
		}
	}
	top := float64(logits[token])
	if math.IsInf(top, 0) {
		return draw{err: errBadLogits}
	}
	if p.Temperature > 0 {
		token = pick(s.nucleus(logits, top, p), u)
	}

	var sum, moment float64
	for _, l := range logits {
		if d := float64(l) - top; d > negligible {
			w := math.Exp(d)
			sum += w
			moment += w * d
		}
	}
	logSum := math.Log(sum)
	return draw{token: token, logProb: float64(logits[token]) - top - logSum, entropy: logSum - moment/sum}
}

// nucleus applies the temperature and returns the fewest tokens that hold
// TopP of the probability.
func (s *sampler) nucleus(logits []float32, top float64, p llm.Sampling) []candidate {
	// The total weight is at least 1, so the tokens below this floor weigh
	// less than 1-TopP of it together. They are counted but need no sorting.
	floor := (1 - p.TopP) / float64(len(logits))
	kept, total := s.candidates[:0], 0.0
	for i, l := range logits {
		if d := (float64(l) - top) / p.Temperature; d > negligible {
			w := math.Exp(d)
			total += w
			if w >= floor {
				kept = append(kept, candidate{Token(i), w})
			}
		}
	}
	s.candidates = kept
	if p.TopP == 1 {
		return kept
	}
	slices.SortFunc(kept, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.token, b.token))
	})
	missing := p.TopP * total
	for i, c := range kept {
		if missing -= c.weight; missing <= 0 {
			return kept[:i+1]
		}
	}
	return kept
}

func pick(candidates []candidate, u float64) Token {
	total := 0.0
	for _, c := range candidates {
		total += c.weight
	}
	left := u * total
	for _, c := range candidates {
		if left -= c.weight; left < 0 {
			return c.token
		}
	}
	return candidates[len(candidates)-1].token
}

// share is a softmax over only some tokens, summed over the first of them.
func share(logits []float32, some, others []Token) float64 {
	top := math.Inf(-1)
	for _, t := range slices.Concat(some, others) {
		top = max(top, float64(logits[t]))
	}
	weigh := func(tokens []Token) (sum float64) {
		for _, t := range tokens {
			sum += math.Exp(float64(logits[t]) - top)
		}
		return sum
	}
	if math.IsInf(top, 0) {
		return 0.5
	}
	return weigh(some) / (weigh(some) + weigh(others))
}

// A samplerPool samples the sequences of a step on all cores.
type samplerPool []sampler

func newSamplerPool() samplerPool { return make(samplerPool, runtime.GOMAXPROCS(0)) }

func (p samplerPool) drawAll(seqs []*sequence, logits [][]float32) []draw {
	draws := make([]draw, len(seqs))
	var wg sync.WaitGroup
	for w := range min(len(p), len(seqs)) {
		wg.Go(func() {
			for i := w; i < len(seqs); i += len(p) {
				draws[i] = p[w].draw(logits[i], seqs[i].req.Sampling, seqs[i].rng.Float64())
				if req := seqs[i].req; len(req.For) > 0 && seqs[i].generated() == 0 {
					seqs[i].share = share(logits[i], req.For, req.Against)
				}
			}
		})
	}
	wg.Wait()
	return draws
}
