// Package softmax has the sampler's passes over all logits. They are in C++,
// since Go's vector libraries make a pass for each operation.
package softmax

// #cgo CXXFLAGS: -std=c++17
// #include "softmax.h"
import "C"

import "unsafe"

// Peak returns the largest logit, or NaN if any is.
func Peak(logits []float32) float32 {
	return float32(C.softmax_peak(first(logits), C.int(len(logits))))
}

// Weigh takes e to the power x = (logit-top)*factor, for logits up to top, with
// -80 for any lower x. It returns the sum of those weights and of each times
// its x, and stores them in weights unless that is nil.
func Weigh(weights, logits []float32, top, factor float32) (sum, moment float64) {
	if weights != nil {
		weights = weights[:len(logits)]
	}
	sums := C.softmax_weigh(first(weights), first(logits), C.int(len(logits)), C.float(top), C.float(factor))
	return float64(sums.sum), float64(sums.moment)
}

func first(values []float32) *C.float { return (*C.float)(unsafe.SliceData(values)) }
