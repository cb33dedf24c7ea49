// Package vector holds what all embedders do to a model's output.
package vector

import "math"

// Unit returns a copy of v with length 1, or nil if there is none.
func Unit(v []float32) []float32 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if !(sum > 0) || math.IsInf(sum, 0) {
		return nil
	}
	scaled, length := make([]float32, len(v)), math.Sqrt(sum)
	for i, x := range v {
		scaled[i] = float32(float64(x) / length)
	}
	return scaled
}
