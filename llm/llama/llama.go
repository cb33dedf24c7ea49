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
	"runtime"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	_ "github.com/ollama/ollama/llama/llama.cpp/src" // llama.cpp itself
)

var start = sync.OnceFunc(func() { C.guard_init() })

// SetVerbose sends llama.cpp's own log to standard error, or silences it
// again. It is silent at first.
func SetVerbose(on bool) { C.guard_set_verbose(C.bool(on)) }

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
}

// Memory adds up all devices, since llama.cpp can spread a model over them.
func (s System) Memory() (bytes int64) {
	for _, d := range s.Devices {
		bytes += d.Memory
	}
	return bytes
}

// A Device is a processor with its memory.
type Device struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	GPU         bool   `json:"gpu"`
	// Memory is its size in bytes, used or not, within any container's limit.
	Memory int64 `json:"memory"`
}

// Describe reports on this build and this machine.
func Describe() System {
	s := System{Tuned: bool(C.guard_tuned()), Features: []string{}, Threads: threads(0), Devices: devices()}
	// The form is "CPU : SSE3 = 1 | AVX2 = 1 | ".
	for field := range strings.SplitSeq(systemInfo(), "|") {
		if name, ok := strings.CutSuffix(strings.TrimSpace(field), " = 1"); ok {
			s.Features = append(s.Features, name[strings.LastIndex(name, " ")+1:])
		}
	}
	if C.attention_built() {
		s.Features = append(s.Features, "GROUPED_ATTENTION")
	}
	return s
}

// systemInfo is called once, since llama.cpp returns a static buffer.
var systemInfo = sync.OnceValue(func() string {
	start()
	return C.GoString(C.llama_print_system_info())
})

func devices() []Device {
	start()
	var all []Device
	for i := range C.ggml_backend_dev_count() {
		d := C.ggml_backend_dev_get(i)
		var free, total C.size_t
		C.ggml_backend_dev_memory(d, &free, &total)
		if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 && C.ggml_backend_dev_type(d) == C.GGML_BACKEND_DEVICE_TYPE_CPU {
			total = min(total, C.size_t(limit))
		}
		all = append(all, Device{
			Name:        C.GoString(C.ggml_backend_dev_name(d)),
			Description: strings.TrimSpace(C.GoString(C.ggml_backend_dev_description(d))),
			GPU:         C.ggml_backend_dev_type(d) == C.GGML_BACKEND_DEVICE_TYPE_GPU,
			Memory:      int64(total),
		})
	}
	return all
}

// threads applies the default, which follows a container's CPU quota, and
// ggml's limit.
func threads(n int) int {
	const most = 512
	return min(cmp.Or(n, runtime.GOMAXPROCS(0)), most)
}

// reason returns what a guarded call reported.
func reason(r *C.guard_report) error {
	text := strings.TrimSpace(strings.ToValidUTF8(C.GoString(&r.error[0]), "?"))
	return errors.New(cmp.Or(text, "no reason given; --verbose shows llama.cpp's log"))
}
