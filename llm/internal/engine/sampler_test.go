package engine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"cure/internal/seeded"
	"cure/llm"
)

func logs(probs ...float64) []float32 {
	var logits []float32
	for _, p := range probs {
		logits = append(logits, float32(math.Log(p)+7))
	}
	return logits
}

// With top-p applied first, these probabilities would keep two tokens.
func TestTemperatureComesBeforeTopP(t *testing.T) {
	var s sampler
	if d := s.draw(logs(0.2, 0.7, 0.1), llm.Sampling{Temperature: 0.6, TopP: 0.8}, 0.999); d.token != 1 {
		t.Errorf("drew token %d, want only token 1 to be kept", d.token)
	}
}

func TestDrawDescribesTheModelsOwnDistribution(t *testing.T) {
	var s sampler
	entropy := -(0.2*math.Log(0.2) + 0.7*math.Log(0.7) + 0.1*math.Log(0.1))
	for _, temperature := range []float64{0, 0.3, 5e-324} {
		d := s.draw(logs(0.2, 0.7, 0.1, 0), llm.Sampling{Temperature: temperature, TopP: 0.5}, 0.5)
		if d.token != 1 || math.Abs(d.logProb-math.Log(0.7)) > 1e-6 || math.Abs(d.entropy-entropy) > 1e-6 {
			t.Errorf("temperature %v: %+v", temperature, d)
		}
	}
}

func TestDrawsFollowTheNucleus(t *testing.T) {
	var s sampler
	counts := make([]int, 4)
	for i := range 900 {
		counts[s.draw(logs(0.3, 0.1, 0.4, 0.2), llm.Sampling{Temperature: 1, TopP: 0.8}, (float64(i)+0.5)/900).token]++
	}
	if want := []int{300, 0, 400, 200}; !slices.Equal(counts, want) {
		t.Errorf("counts %v, want %v", counts, want)
	}
}

// sorted is the plain sampler: the tokens that it keeps, likeliest first, and their probabilities.
func sorted(logits []float32, p llm.Sampling) (tokens []Token, probs []float64) {
	for i := range logits {
		tokens = append(tokens, Token(i))
	}
	slices.SortStableFunc(tokens, func(a, b Token) int { return cmp.Compare(logits[b], logits[a]) })
	for _, t := range tokens {
		probs = append(probs, math.Exp((float64(logits[t])-float64(logits[tokens[0]]))/p.Temperature))
	}
	n, held := 0, 0.0
	for wanted := p.TopP * floats.Sum(probs); n < len(probs) && held < wanted; n++ {
		held += probs[n]
	}
	floats.Scale(1/held, probs)
	return tokens[:n], probs[:n]
}

// noisy returns logits like a model's: a bell of unlikely tokens, and some that stand out by lead.
func noisy(seed uint64, size, leaders int, lead float64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 1))
	logits := make([]float32, size)
	for i := range logits {
		logits[i] = float32(rng.NormFloat64() * 2.5)
	}
	for range leaders {
		logits[rng.IntN(size)] = float32(lead + rng.NormFloat64())
	}
	return logits
}

// Pearson's test, which must also tell the sampler from one with slightly other settings.
func TestDrawsHaveTheDistributionOfASortedSampler(t *testing.T) {
	const draws = 20_000
	for name, c := range map[string]struct {
		logits []float32
		llm.Sampling
	}{
		"the paper's settings": {noisy(1, 3001, 40, 14), llm.Sampling{Temperature: 0.6, TopP: 0.8}},
		"a wide nucleus":       {noisy(2, 3001, 0, 0), llm.Sampling{Temperature: 1.3, TopP: 0.95}},
		"no top-p":             {noisy(3, 3001, 5, 10), llm.Sampling{Temperature: 1, TopP: 1}},
		"ties at the edge":     {slices.Repeat([]float32{2, 1, 1, float32(math.Inf(-1))}, 300), llm.Sampling{Temperature: 0.7, TopP: 0.8}},
	} {
		var s sampler
		rng, counts := rand.New(rand.NewPCG(4, 4)), map[Token]float64{}
		for range draws {
			counts[s.draw(c.logits, c.Sampling, rng.Float64()).token]++
		}
		fit := func(p llm.Sampling) float64 {
			var seen, expected []float64
			tokens, probs := sorted(c.logits, p)
			for i, token := range tokens {
				if i == 0 || expected[len(expected)-1] >= 20 { // rare tokens are counted together
					seen, expected = append(seen, 0), append(expected, 0)
				}
				seen[len(seen)-1] += counts[token]
				expected[len(seen)-1] += probs[i] * draws
			}
			if floats.Sum(seen) < draws {
				return 0 // a token from outside the nucleus
			}
			return distuv.ChiSquared{K: float64(len(seen) - 1)}.Survival(stat.ChiSquare(seen, expected))
		}
		right := fit(c.Sampling)
		warmer := fit(llm.Sampling{Temperature: c.Temperature * 1.1, TopP: c.TopP})
		narrower := fit(llm.Sampling{Temperature: c.Temperature, TopP: c.TopP - 0.05})
		t.Logf("%s: p = %.2f; %.1g against a warmer sampler and %.1g against a narrower", name, right, warmer, narrower)
		if right < 0.01 || max(warmer, narrower) > 0.001 {
			t.Errorf("%s: wrong distribution, or a test without power", name)
		}
	}
}

func TestEachDrawIsThatOfASortedSampler(t *testing.T) {
	var s sampler
	seeded.Check(t, 300, func(t *rapid.T) {
		logits := noisy(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 5000).Draw(t, "size"), rapid.IntRange(0, 9).Draw(t, "leaders"), rapid.Float64Range(0, 110).Draw(t, "lead"))
		p := llm.Sampling{Temperature: rapid.Float64Range(0.05, 100).Draw(t, "t"), TopP: min(rapid.Float64Range(0.01, 1.2).Draw(t, "p"), 1)}
		u := rapid.Float64Range(0, math.Nextafter(1, 0)).Draw(t, "u")
		got := s.draw(logits, p, u)

		const rounding = 1e-5
		fits := func(topP float64) bool {
			tokens, probs := sorted(logits, llm.Sampling{Temperature: p.Temperature, TopP: topP})
			// Logits that are nearly equal may have one weight, and so change places.
			above, through := 0.0, 0.0
			for i, token := range tokens {
				gap := float64(logits[token]-logits[got.token]) / p.Temperature
				if gap > rounding {
					above += probs[i]
				}
				if gap > -rounding {
					through += probs[i]
				}
			}
			return through > above && above-rounding <= u && u <= through+rounding
		}
		if !fits(p.TopP) && !fits(p.TopP-rounding) && !fits(p.TopP+rounding) {
			t.Fatalf("drew token %d", got.token)
		}
		tokens, probs := sorted(logits, llm.Sampling{Temperature: 1, TopP: 2})
		logProb, entropy := math.Log(probs[slices.Index(tokens, got.token)]), stat.Entropy(probs)
		if math.Abs(got.logProb-logProb) > 1e-4 || math.Abs(got.entropy-entropy) > 1e-4 {
			t.Fatalf("got %+v, want a log-probability of %v and an entropy of %v", got, logProb, entropy)
		}
	})
}

func TestDamagedLogitsAreAnError(t *testing.T) {
	p := llm.Sampling{Temperature: 1, TopP: 1}
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		for _, at := range []int{0, 77, 1500, 2050} {
			logits := noisy(1, 2051, 0, 0)
			if logits[at] = float32(bad); new(sampler).draw(logits, p, 0).err == nil {
				t.Errorf("%v at %d gave a token", bad, at)
			}
		}
	}
	if new(sampler).draw(slices.Repeat([]float32{float32(math.Inf(-1))}, 100), p, 0).err == nil {
		t.Error("logits that allow no token gave one")
	}
}

func TestADrawAllocatesNothing(t *testing.T) {
	s, logits := new(sampler), noisy(1, 5000, 9, 12)
	if n := testing.AllocsPerRun(10, func() { s.draw(logits, llm.Sampling{Temperature: 0.6, TopP: 0.8}, 0.9) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// The vocabulary is Qwen's.
func BenchmarkDraw(b *testing.B) {
	for _, c := range []struct {
		name    string
		leaders int
		lead    float64
	}{{"sure", 1, 36}, {"unsure", 10, 22}, {"noise", 0, 0}} {
		s, logits, p := new(sampler), noisy(1, 151936, c.leaders, c.lead), llm.Sampling{Temperature: 0.6, TopP: 0.8}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for u := 0.0; b.Loop(); u = math.Mod(u+math.Phi, 1) {
				s.draw(logits, p, u)
			}
		})
	}
	b.Run("sorted", func(b *testing.B) {
		for logits := noisy(1, 151936, 10, 22); b.Loop(); {
			sorted(logits, llm.Sampling{Temperature: 0.6, TopP: 0.8})
		}
	})
}
