package softmax

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/seeded"
)

func TestPassesAgreeWithScalarArithmetic(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		logits := rapid.SliceOfN(rapid.Float32Range(-60, 60), 1, 40).Draw(t, "logits")
		logits = append(logits, float32(math.Inf(-1)))
		top, factor := Peak(logits), rapid.Float32Range(0.01, 4).Draw(t, "factor")
		weights := make([]float32, len(logits)+1)
		sum, moment := Weigh(weights, logits, top, factor)
		for i, logit := range logits {
			x := max(float64((logit-top)*factor), -80)
			if sum, moment = sum-math.Exp(x), moment-x*math.Exp(x); !(math.Abs(float64(weights[i])/math.Exp(x)-1) < 1e-5) {
				t.Fatalf("e^%g is not %g", x, weights[i])
			}
		}
		if top != slices.Max(logits) || !(math.Hypot(sum, moment) < 1e-4) || weights[len(logits)] != 0 {
			t.Fatalf("the peak is %g, the sums are off by %g and %g, and the weights are %g", top, sum, moment, weights)
		}
		logits[rapid.IntRange(0, len(logits)-1).Draw(t, "damaged")] = float32(math.NaN())
		if !math.IsNaN(float64(Peak(logits))) {
			t.Fatal("a NaN was overlooked")
		}
	})
}
