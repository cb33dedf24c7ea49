package llama

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"cure/internal/fit"
	"cure/internal/gguf"
)

var warnUntuned sync.Once

// weights is a loaded model file.
type weights struct {
	path  string
	c     *C.struct_llama_model
	vocab *vocabulary
	// Where it has layers.
	onGPU, onCPU bool
}

func loadWeights(ctx context.Context, file *gguf.File, opts Options, planned fit.Replica) (*weights, error) {
	start()
	defer shareGPUs()()
	onCPU := planned.Offloaded() <= len(file.Layers)
	if !tuned() && onCPU {
		warnUntuned.Do(func() {
			opts.warn("this build does not use the CPU's vector instructions and is several times slower: " + adviceIfUntuned)
		})
	}
	path := C.CString(file.Path())
	defer C.free(unsafe.Pointer(path))
	var pretokenizer *C.char
	if file.PreTokenizerInferred {
		pretokenizer = C.CString(file.PreTokenizer)
		defer C.free(unsafe.Pointer(pretokenizer))
	}
	stop := C.guard_flag_new()
	defer C.guard_flag_free(stop)

	var placement C.guard_placement
	for i, share := range planned.Shares[:min(len(planned.Shares), C.GUARD_MOST_GPUS)] {
		name := C.CString(share.GPU)
		placement.gpus[i], placement.shares[i] = C.ggml_backend_dev_by_name(name), C.float(share.Layers)
		C.free(unsafe.Pointer(name))
	}
	placement.layers = C.int32_t(planned.Offloaded())

	var report C.guard_report
	release := raiseWhenDone(ctx, stop)
	model := C.guard_load(path, pretokenizer, C.bool(!opts.NoRepack), &placement, stop, &report)
	release()
	if model == nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		err, advice := reason(&report), "it is damaged, or newer than this llama.cpp: "+adviceIfUnknown
		switch {
		case bool(report.out_of_memory):
			advice = "free some memory, or use a smaller quantization"
		case strings.Contains(err.Error(), "unknown model architecture"):
			return nil, fmt.Errorf("%s has the unknown model architecture %q: %s", file.Path(), file.Architecture, adviceIfUnknown)
		}
		return nil, fmt.Errorf("%s cannot be loaded (%w): %s", file.Path(), err, advice)
	}
	w := &weights{path: file.Path(), c: model, vocab: newVocabulary(C.llama_model_get_vocab(model)), onGPU: len(planned.Shares) > 0, onCPU: onCPU}
	if w.vocab.kind == C.LLAMA_VOCAB_TYPE_NONE || w.vocab.size() == 0 {
		w.free()
		return nil, fmt.Errorf("%s has no tokenizer: fetch or convert it again", file.Path())
	}
	if w.vocab.kind == C.LLAMA_VOCAB_TYPE_BPE && (bool(report.unknown_pretokenizer) || file.PreTokenizer == "default") {
		opts.warn(fmt.Sprintf("%s does not name a known pre-tokenizer, so text may be split wrongly and answers be worse: use a newer conversion of the model", file.Path()))
	}
	return w, nil
}

func (w *weights) free() { C.llama_model_free(w.c) }

// reusable reports whether the model's cache can be forked and rewound in
// conversations of up to so many tokens.
func (w *weights) reusable(tokens int) bool {
	reach := int(C.llama_model_n_swa(w.c))
	return !bool(C.llama_model_is_recurrent(w.c) || C.llama_model_is_hybrid(w.c)) && (reach == 0 || reach >= tokens)
}

// autoregressive reports whether the model writes a token at a time from its
// prompt alone.
func (w *weights) autoregressive() bool {
	return !bool(C.llama_model_has_encoder(w.c) || C.llama_model_is_diffusion(w.c))
}

func (w *weights) width() int { return int(C.llama_model_n_embd(w.c)) }

// raiseWhenDone raises the flag if ctx is done before release is called.
// Release lowers it again.
func raiseWhenDone(ctx context.Context, flag *C.guard_flag) (release func()) {
	raised := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		C.guard_flag_set(flag, true)
		close(raised)
	})
	return func() {
		if !stop() {
			<-raised
			C.guard_flag_set(flag, false)
		}
	}
}
