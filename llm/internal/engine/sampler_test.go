package engine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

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

func TestNucleusEqualsAFullSort(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		logits := rapid.SliceOfN(rapid.Float32Range(-20, 20), 1, 300).Draw(t, "logits")
		p := llm.Sampling{Temperature: rapid.Float64Range(0.1, 3).Draw(t, "t"), TopP: rapid.Float64Range(0.01, 0.99).Draw(t, "p")}
		top := float64(slices.Max(logits))
		var want []candidate
		total := 0.0
		for i, l := range logits {
			want = append(want, candidate{Token(i), math.Exp((float64(l) - top) / p.Temperature)})
			total += want[i].weight
		}
		slices.SortStableFunc(want, func(a, b candidate) int { return cmp.Compare(b.weight, a.weight) })

		got := new(sampler).nucleus(logits, top, p)
		held := 0.0
		for _, c := range got {
			held += c.weight / total
		}
		const rounding = 1e-9
		if !slices.Equal(got, want[:len(got)]) || held < p.TopP-rounding || held-got[len(got)-1].weight/total > p.TopP+rounding {
			t.Fatalf("kept %v, which holds %v, of %v", got, held, want)
		}
	})
}

func TestDamagedLogitsAreAnError(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		if d := new(sampler).draw([]float32{1, float32(bad)}, llm.Sampling{Temperature: 1, TopP: 1}, 0); d.err == nil {
			t.Errorf("%v gave token %d", bad, d.token)
		}
	}
}

func BenchmarkDraw(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	logits := make([]float32, 151936)
	for i := range logits {
		logits[i] = float32(rng.NormFloat64() * 2.5)
	}
	logits[7] = 22
	var s sampler
	for b.Loop() {
		s.draw(logits, llm.Sampling{Temperature: 0.6, TopP: 0.8}, rng.Float64())
	}
}
