package llama

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unsafe"
)

var fileTypes = map[string]C.enum_llama_ftype{
	"f32":    C.LLAMA_FTYPE_ALL_F32,
	"f16":    C.LLAMA_FTYPE_MOSTLY_F16,
	"bf16":   C.LLAMA_FTYPE_MOSTLY_BF16,
	"q8_0":   C.LLAMA_FTYPE_MOSTLY_Q8_0,
	"q6_k":   C.LLAMA_FTYPE_MOSTLY_Q6_K,
	"q5_0":   C.LLAMA_FTYPE_MOSTLY_Q5_0,
	"q5_1":   C.LLAMA_FTYPE_MOSTLY_Q5_1,
	"q5_k_s": C.LLAMA_FTYPE_MOSTLY_Q5_K_S,
	"q5_k_m": C.LLAMA_FTYPE_MOSTLY_Q5_K_M,
	"q4_0":   C.LLAMA_FTYPE_MOSTLY_Q4_0,
	"q4_1":   C.LLAMA_FTYPE_MOSTLY_Q4_1,
	"q4_k_s": C.LLAMA_FTYPE_MOSTLY_Q4_K_S,
	"q4_k_m": C.LLAMA_FTYPE_MOSTLY_Q4_K_M,
	"q3_k_m": C.LLAMA_FTYPE_MOSTLY_Q3_K_M,
}

// CheckQuantization reports whether Quantize can write this quantization, and
// names those that it can if not.
func CheckQuantization(name string) error {
	if _, ok := fileTypes[name]; !ok {
		return fmt.Errorf("cannot quantize to %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(fileTypes)), ", "))
	}
	return nil
}

// Quantize writes a copy of a GGUF model in a quantization such as "q8_0".
// The copy's metadata also gets the given strings and uint32 values.
func Quantize(from, to, quantization string, metadata map[string]any) error {
	if err := CheckQuantization(quantization); err != nil {
		return err
	}
	overrides := make([]C.struct_llama_model_kv_override, 0, len(metadata))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		o, ok := override(key, metadata[key])
		if !ok {
			return fmt.Errorf("cannot write %v under the key %q", metadata[key], key)
		}
		overrides = append(overrides, o)
	}
	start()
	params := C.llama_model_quantize_default_params()
	params.ftype, params.nthread = fileTypes[quantization], C.int32_t(threads(0))
	cFrom, cTo := C.CString(from), C.CString(to)
	defer C.free(unsafe.Pointer(cFrom))
	defer C.free(unsafe.Pointer(cTo))
	var report C.guard_report
	if !C.guard_quantize(cFrom, cTo, params, unsafe.SliceData(overrides), C.size_t(len(overrides)), &report) {
		return fmt.Errorf("quantize to %s: %w", quantization, reason(&report))
	}
	return nil
}

func override(key string, value any) (o C.struct_llama_model_kv_override, ok bool) {
	name := unsafe.Slice((*byte)(unsafe.Pointer(&o.key[0])), len(o.key))
	if key == "" || copy(name, key) == len(name) {
		return o, false
	}
	switch v := value.(type) {
	case string:
		o.tag = C.LLAMA_KV_OVERRIDE_TYPE_STR
		return o, copy(o.anon0[:], v) < len(o.anon0)
	case uint32:
		o.tag = C.LLAMA_KV_OVERRIDE_TYPE_INT
		*(*int64)(unsafe.Pointer(&o.anon0[0])) = int64(v)
		return o, true
	}
	return o, false
}
