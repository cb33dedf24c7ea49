//go:build !system_llama

package llama

// #include "guard.h"
import "C"

import _ "github.com/ollama/ollama/llama/llama.cpp/src" // llama.cpp itself

const (
	adviceIfUntuned = "build it with `make build`"
	adviceIfUnknown = "the built-in llama.cpp is from December 2025; link a newer one with `make build LLAMA=system`, or use --backend ollama"
)

func version() string { return "ec98e2002, built in, from Ollama v0.17.4" }

func tuned() bool { return bool(C.guard_tuned()) }
