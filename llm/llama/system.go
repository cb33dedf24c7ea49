//go:build system_llama

package llama

// #cgo pkg-config: llama
// #cgo CPPFLAGS: -DCURE_SYSTEM_LLAMA
// #include "guard.h"
import "C"

import (
	"fmt"
	"slices"
)

const (
	adviceIfUntuned = "install a llama.cpp that is compiled for this CPU, or build in the bundled one with `make build`"
	adviceIfUnknown = "update the installed llama.cpp and run `make build LLAMA=system` again, or use --backend ollama"
)

func version() string {
	return fmt.Sprintf("%s, installed, with ggml %s", C.GoString(C.ggml_commit()), C.GoString(C.ggml_version()))
}

func tuned() bool {
	return slices.ContainsFunc(features(), func(name string) bool { return name == "AVX2" || name == "NEON" })
}
