package testmodel

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"
)

// TinyStateful writes a random model of two layers whose cache cannot be
// rewound: "mamba" is recurrent, "jamba" is hybrid, and "gemma2" has a sliding
// window of 16 tokens. The metadata is as for Tiny.
func TinyStateful(t testing.TB, architecture string, metadata map[string]any) string {
	t.Helper()
	const w = Width
	type shapes = map[string][]uint64
	base, _ := tiny(nil)
	kv, vocabulary := ggml.KV{}, uint64(len(base["tokenizer.ggml.tokens"].([]string)))
	for key, value := range base {
		kv[strings.Replace(key, "llama.", architecture+".", 1)] = value
	}
	kv["general.architecture"], kv[architecture+".block_count"] = architecture, uint32(2)
	attention := shapes{"attn_q": {w, w}, "attn_k": {w, w}, "attn_v": {w, w}, "attn_output": {w, w}}
	dense := shapes{"attn_norm": {w}, "ffn_norm": {w}, "ffn_gate": {w, w}, "ffn_up": {w, w}, "ffn_down": {w, w}}
	outer := shapes{"token_embd": {w, vocabulary}, "output_norm": {w}}
	state := shapes{
		"ssm_in": {w, 4 * w}, "ssm_conv1d": {4, 2 * w}, "ssm_conv1d.bias": {2 * w}, "ssm_x": {2 * w, 36},
		"ssm_dt": {4, 2 * w}, "ssm_dt.bias": {2 * w}, "ssm_a": {16, 2 * w}, "ssm_d": {2 * w}, "ssm_out": {2 * w, w},
	}
	for key, value := range map[string]uint32{"conv_kernel": 4, "inner_size": 2 * w, "state_size": 16, "time_step_rank": 4} {
		if architecture != "gemma2" {
			kv[architecture+".ssm."+key] = value
		}
	}
	var layers [2][]shapes
	switch architecture {
	case "mamba":
		layers[0] = []shapes{state, {"attn_norm": {w}}}
		layers[1] = layers[0]
	case "jamba":
		kv["jamba.attention.head_count_kv"] = []uint32{0, 2}
		layers[0] = []shapes{dense, state, {"ssm_dt_norm": {4}, "ssm_b_norm": {16}, "ssm_c_norm": {16}}}
		layers[1] = []shapes{dense, attention}
	case "gemma2":
		kv["gemma2.attention.sliding_window"] = uint32(16)
		layers[0] = []shapes{dense, attention, {"post_attention_norm": {w}, "post_ffw_norm": {w}}}
		layers[1] = layers[0]
	}
	for key, value := range metadata {
		if kv[key] = value; value == nil {
			delete(kv, key)
		}
	}
	var tensors []*ggml.Tensor
	for prefix, groups := range map[string][]shapes{"": {outer}, "blk.0.": layers[0], "blk.1.": layers[1]} {
		for _, group := range groups {
			for name, shape := range group {
				tensors = append(tensors, statefulTensor(prefix+name, shape))
			}
		}
	}
	return write(t, kv, tensors)
}

func statefulTensor(name string, shape []uint64) *ggml.Tensor {
	made := &ggml.Tensor{Name: name, Shape: shape}
	data := Weights(rand.New(rand.NewChaCha8(sha256.Sum256([]byte(name)))), int(made.Elements()))
	switch {
	case strings.HasSuffix(name, "ssm_a"): // a state must decay
		data = bytes.Repeat(binary.LittleEndian.AppendUint32(nil, math.Float32bits(-0.1)), len(data)/4)
	case !strings.HasSuffix(name, "ssm_d") && !strings.HasSuffix(name, ".bias"):
		made.Name += ".weight"
	}
	made.WriterTo = bytes.NewBuffer(data)
	return made
}
