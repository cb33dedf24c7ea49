package engine

import (
	"fmt"
	"math"
	"slices"

	"cure/llm"
	"cure/llm/internal/softmax"
)

const (
	// chunk is the number of logits that are skipped or summed together, few
	// enough for a sum of 32 bits.
	chunk = 1024
	// negligible is the log of a weight, relative to the likeliest token's,
	// that no uniform number of 53 bits can reach.
	negligible = -40
	// rounding is the error of the likeliest token's weight in 32 bits. Chunks
	// that together weigh less are left out.
	rounding = 0x1p-24
)

var errBadLogits = fmt.Errorf("%w: its output is not a number, so its weights are damaged; pull or copy it again", llm.ErrUnusable)

// A draw is one sampled token, described by the model's own distribution.
type draw struct {
	token            Token
	logProb, entropy float64
	err              error
}

// A sampler holds the scratch space of one goroutine. It draws the token that
// a sampler which sorts all logits would, and allocates nothing once it is warm.
type sampler struct {
	top        float32   // the largest logit
	peaks      []float32 // the largest of each chunk
	sums       []float64 // each chunk's weight before the temperature
	weights    []float32 // after the temperature, with 1 for the top; stale in chunks that are left out
	candidates []candidate
}

// draw samples a token, given a uniform number u in [0, 1).
func (s *sampler) draw(logits []float32, p llm.Sampling, u float64) draw {
	if !s.survey(logits) {
		return draw{err: errBadLogits}
	}
	var sum, moment float64
	s.sums = s.sums[:0]
	for some := range slices.Chunk(logits, chunk) {
		itsSum, itsMoment := softmax.Weigh(nil, some, s.top, 1)
		s.sums, sum, moment = append(s.sums, itsSum), sum+itsSum, moment+itsMoment
	}

	var token Token
	if p.Temperature == 0 {
		from := slices.Index(s.peaks, s.top) * chunk
		token = Token(from + slices.Index(logits[from:], s.top))
	} else {
		token = s.pick(logits, p, u)
	}

	logSum := math.Log(sum)
	return draw{token: token, logProb: float64(logits[token]-s.top) - logSum, entropy: logSum - moment/sum}
}

// survey finds the peaks, and reports whether the logits are sound.
func (s *sampler) survey(logits []float32) bool {
	s.peaks = s.peaks[:0]
	for some := range slices.Chunk(logits, chunk) {
		s.peaks = append(s.peaks, softmax.Peak(some))
	}
	s.top = slices.Max(s.peaks) // NaN if any is
	return s.top > -math.MaxFloat32 && s.top < math.MaxFloat32
}

// pick applies the temperature, keeps the fewest tokens that hold TopP of the
// probability, and takes the one that lies u of the way through them.
func (s *sampler) pick(logits []float32, p llm.Sampling, u float64) Token {
	factor := float32(min(1/p.Temperature, 1e30))
	s.weights = slices.Grow(s.weights[:0], len(logits))[:len(logits)]
	total := 0.0
	for c, peak := range s.peaks {
		// A low temperature shrinks no weight of a chunk less than that of its peak.
		if most := s.sums[c] * math.Exp(float64((peak-s.top)*(factor-1))); factor >= 1 && most < rounding/float64(len(s.peaks)) {
			s.peaks[c] = float32(math.Inf(-1))
			continue
		}
		sum, _ := softmax.Weigh(s.weights[c*chunk:], logits[c*chunk:min((c+1)*chunk, len(logits))], s.top, factor)
		total += sum
	}
	var nucleus []candidate
	if p.TopP == 1 {
		nucleus = s.likeliest(u*total, factor)
	} else {
		nucleus, total = reach(s.likeliest(p.TopP*total, factor), p.TopP*total)
	}
	passed, _ := reach(nucleus, u*total)
	return passed[len(passed)-1].token
}

// likeliest returns all tokens down to some weight, lowering that until they
// weigh mass together. Most chunks have no such token and are not read.
func (s *sampler) likeliest(mass float64, factor float32) []candidate {
	const stride = 3.0 // in the log of the weight
	for floor := -1.0; ; floor -= stride {
		s.candidates = s.candidates[:0]
		least, held := float32(math.Exp(floor)), 0.0
		for c, peak := range s.peaks {
			if float64((peak-s.top)*factor) < floor-stride/100 { // with room for rounding
				continue
			}
			for i, w := range s.weights[c*chunk : min((c+1)*chunk, len(s.weights))] {
				if w >= least {
					s.candidates, held = append(s.candidates, candidate{Token(c*chunk + i), w}), held+float64(w)
				}
			}
		}
		if held >= mass || floor-stride <= negligible {
			return s.candidates
		}
	}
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
