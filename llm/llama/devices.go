package llama

// #include "guard.h"
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"cure/internal/fit"
)

// A Device is a processor with its memory.
type Device struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	GPU         bool   `json:"gpu"`
	// Memory is its size in bytes, used or not, within any container's limit.
	Memory int64 `json:"memory"`
	// Free is the part of a GPU's memory that is unused.
	Free int64 `json:"free,omitzero"`
	// Bandwidth is the peak of a CUDA device's memory, in bytes a second.
	Bandwidth float64 `json:"bandwidth,omitzero"`
}

// A Target is a kind of device to run on.
type Target string

// The targets.
const (
	// Auto is the GPUs, or the CPU if there is none.
	Auto Target = "auto"
	// CPU leaves any GPU alone.
	CPU Target = "cpu"
	// CUDA is NVIDIA's GPUs, and an error if there is none.
	CUDA Target = "cuda"
)

// Check says why this build or this machine lacks the target, if it does.
func (t Target) Check() error {
	if t == CUDA && !slices.ContainsFunc(devices(t), func(d Device) bool { return family(d.Name) == "CUDA" }) {
		return fmt.Errorf("--device cuda: %s", cmp.Or(gpuProblem(), "this build has no CUDA backend; build it with `make cuda`"))
	}
	return nil
}

type cudaState struct {
	// bandwidth has each device that can be used. It is nil if CUDA was not started here.
	bandwidth map[string]float64
	problems  []string
}

// cuda is put off until a GPU is wanted, since it takes memory on each.
var cuda = sync.OnceValue(func() cudaState {
	start()
	return startCUDA()
})

func gpuProblem() string { return strings.Join(cuda().problems, "; ") }

// family is the name of a device's backend.
func family(name string) string { return strings.TrimRight(name, "0123456789") }

// devices lists the CPU, and the usable GPUs of one backend: two might offer the same card.
func devices(t Target) (all []Device) {
	start()
	var usable map[string]float64
	if t != CPU {
		usable = cuda().bandwidth
	}
	backend := ""
	for i := range C.ggml_backend_dev_count() {
		handle := C.ggml_backend_dev_get(i)
		kind := C.ggml_backend_dev_type(handle)
		d := Device{
			Name: C.GoString(C.ggml_backend_dev_name(handle)), GPU: kind == C.GGML_BACKEND_DEVICE_TYPE_GPU,
			Description: strings.TrimSpace(C.GoString(C.ggml_backend_dev_description(handle))),
		}
		var tried bool
		d.Bandwidth, tried = usable[d.Name]
		wanted := d.GPU && t != CPU && (tried || usable == nil) && cmp.Or(backend, family(d.Name)) == family(d.Name)
		if !wanted && kind != C.GGML_BACKEND_DEVICE_TYPE_CPU {
			continue
		}
		var free, total C.size_t
		C.ggml_backend_dev_memory(handle, &free, &total)
		if d.Memory = int64(total); d.GPU {
			d.Free, backend = int64(free), family(d.Name)
		} else if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
			d.Memory = int64(min(uint64(total), limit))
		}
		all = append(all, d)
	}
	return all
}

var warnOfGPU sync.Once

// machine describes the memory that these options may use.
func (o Options) machine() (m fit.Machine, _ error) {
	if err := o.Device.Check(); err != nil {
		return m, err
	}
	for _, d := range devices(o.Device) {
		if d.GPU {
			m.GPUs = append(m.GPUs, fit.GPU{Name: d.Name, Free: max(d.Free-o.Reserve, d.Free/2)})
		} else {
			m.Memory = d.Memory
		}
	}
	if o.Device != CPU && gpuProblem() != "" {
		warnOfGPU.Do(func() {
			o.warn(gpuProblem() + map[bool]string{true: ", so models run on the CPU"}[m.GPUs == nil])
		})
	}
	return m, nil
}
