//go:build cuda

package llama

// #include "cuda/glue.h"
import "C"

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// cudaBuild names the CUDA backend in this build.
func cudaBuild() string {
	name := fmt.Sprintf("CUDA %d.%d for", C.glue_toolkit()/1000, C.glue_toolkit()%1000/10)
	for code := range strings.SplitSeq(C.GoString(C.glue_architectures()), ",") {
		name += " sm_" + strings.TrimSuffix(strings.TrimSpace(code), "0")
	}
	return name
}

// startCUDA registers ggml's CUDA backend if it can run, and says what it found.
func startCUDA() (found cudaState) {
	var count C.int
	switch driver, failure := C.glue_driver(), C.glue_count(&count); {
	case driver == 0:
		return cudaState{problems: []string{"no NVIDIA driver was found"}}
	case driver/1000 < C.glue_toolkit()/1000:
		return cudaState{problems: []string{fmt.Sprintf("the NVIDIA driver is for CUDA %d, and this build for %s: update the driver, or build with an older toolkit", driver/1000, cudaBuild())}}
	case failure != nil:
		return cudaState{problems: []string{"the NVIDIA driver says: " + C.GoString(failure)}}
	}
	found.bandwidth = map[string]float64{}
	for i := range count {
		var gpu C.glue_gpu
		name, failure := "CUDA"+strconv.Itoa(int(i)), C.glue_try(i, &gpu)
		switch {
		case bool(gpu.lacks_code):
			found.problems = append(found.problems, fmt.Sprintf("%s cannot run this build, which has %s: run `make cuda CUDA_ARCH=%d`", name, cudaBuild(), gpu.architecture))
		case failure != nil:
			found.problems = append(found.problems, name+" cannot be used: "+C.GoString(failure))
		default:
			found.bandwidth[name] = float64(gpu.bandwidth)
		}
	}
	if len(found.bandwidth) > 0 {
		C.glue_register()
	}
	return found
}

// gpuUse is locked alone while a context is made: see glue_allow_dry_runs.
var gpuUse sync.RWMutex

func shareGPUs() (release func()) {
	gpuUse.RLock()
	return gpuUse.RUnlock
}

func ownGPUs() (release func()) {
	gpuUse.Lock()
	C.glue_allow_dry_runs(true)
	return func() {
		C.glue_allow_dry_runs(false)
		gpuUse.Unlock()
	}
}
