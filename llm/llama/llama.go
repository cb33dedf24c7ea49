// Package llama runs GGUF models inside the process, on llama.cpp. No other
// package calls that.
package llama

// #cgo CXXFLAGS: -std=c++17
// #include "attention.h"
// #include "guard.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"cure/internal/fit"
)

var start = sync.OnceFunc(func() { C.guard_init() })

// SetVerbose sends llama.cpp's own log to standard error, or silences it
// again. It is silent at first.
func SetVerbose(on bool) { C.guard_set_verbose(C.bool(on)) }

// Version says which llama.cpp is linked.
func Version() string { return version() }

// Backends names the kinds of device that this build can use, present or not.
func Backends() (names []string) {
	start()
	for i := range C.ggml_backend_reg_count() {
		names = append(names, C.GoString(C.ggml_backend_reg_name(C.ggml_backend_reg_get(i))))
	}
	if cudaBuild() != "" {
		names = append(slices.DeleteFunc(names, func(name string) bool { return name == "CUDA" }), cudaBuild())
	}
	return names
}

// A System describes what this build of llama.cpp can use.
type System struct {
	// Tuned is false for a build without the Makefile's compiler flags, which
	// is several times slower.
	Tuned bool `json:"tuned"`
	// Features are the instruction sets and kernels in use, such as "AVX2".
	Features []string `json:"features"`
	// Threads is the default number of compute threads.
	Threads int      `json:"threads"`
	Devices []Device `json:"devices"`
	// GPUProblem says why a CUDA build cannot use some GPU, or has none.
	GPUProblem string `json:"gpu_problem,omitempty"`
}

// Memory adds up all devices, since llama.cpp can spread a model over them.
func (s System) Memory() (bytes int64) {
	for _, d := range s.Devices {
		bytes += d.Memory
	}
	return bytes
}

// Describe reports on this build and this machine.
func Describe() System {
	return System{Tuned: tuned(), Features: slices.Clone(features()), Threads: threads(0), Devices: devices(Auto), GPUProblem: gpuProblem()}
}

// features is found once, since llama.cpp returns a static buffer.
var features = sync.OnceValue(func() []string {
	start()
	// The form is "CUDA : ARCHS = 800 | CPU : SSE3 = 1 | AVX2 = 1 | ".
	_, info, _ := strings.Cut(C.GoString(C.llama_print_system_info()), "CPU : ")
	info, _, _ = strings.Cut(info, " : ")
	names := []string{}
	for field := range strings.SplitSeq(info, "|") {
		if name, ok := strings.CutSuffix(strings.TrimSpace(field), " = 1"); ok {
			names = append(names, name)
		}
	}
	if C.attention_built() {
		names = append(names, "GROUPED_ATTENTION")
	}
	return names
})

// threads applies the default, which follows a container's CPU quota, and
// ggml's limit.
func threads(n int) int {
	const most = 512
	return min(cmp.Or(n, runtime.GOMAXPROCS(0)), most)
}

// reason returns what a guarded call reported.
func reason(r *C.guard_report) error {
	text := strings.TrimSpace(strings.ToValidUTF8(C.GoString(&r.error[0]), "?"))
	if r.out_of_memory {
		return fmt.Errorf("%w: %s", fit.ErrMemory, text)
	}
	return errors.New(cmp.Or(text, "no reason given; --verbose shows llama.cpp's log"))
}
