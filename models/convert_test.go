package models_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cure/internal/gguf"
	"cure/internal/testmodel"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
)

// tinyRepository is a Llama of one layer, as transformers saves it.
func tinyRepository(t *testing.T) map[string][]byte {
	encode := func(v any) []byte {
		data, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	vocab := map[string]int{"ab": 256}
	for id, token := range testmodel.ByteTokens() {
		vocab[token] = id
	}
	shapes := map[string][]int{"embed_tokens": {259, 32}, "norm": {32}, "layers.0.input_layernorm": {32}, "layers.0.post_attention_layernorm": {32}}
	for _, name := range []string{"self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		shapes["layers.0."+name+"_proj"] = []int{32, 32}
	}
	header, rng := map[string]any{}, rand.New(rand.NewPCG(1, 1))
	var weights []byte
	for name, shape := range shapes {
		from := len(weights)
		weights = append(weights, testmodel.Weights(rng, shape[0]*append(shape, 1)[1])...)
		header["model."+name+".weight"] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{from, len(weights)}}
	}
	return map[string][]byte{
		"model.safetensors": slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(encode(header)))), encode(header), weights),
		"config.json": []byte(`{"architectures": ["LlamaForCausalLM"], "vocab_size": 259, "hidden_size": 32, "intermediate_size": 32,
			"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "max_position_embeddings": 512, "rms_norm_eps": 1e-5}`),
		"tokenizer.json": []byte(`{"model": {"type": "BPE", "merges": ["a b"], "vocab": ` + string(encode(vocab)) + `},
			"added_tokens": [{"id": 257, "content": "<|im_start|>", "special": true}, {"id": 258, "content": "<|im_end|>", "special": true}],
			"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": true}, {"type": "ByteLevel"}]}}`),
		"tokenizer_config.json": []byte(`{"eos_token": "<|im_end|>"}`),
		"chat_template.jinja":   []byte(testmodel.ChatML),
		"onnx/model.onnx":       []byte("not needed"),
	}
}

func folderOf(t *testing.T, files map[string][]byte) string {
	dir := t.TempDir()
	for name, data := range files {
		write(t, filepath.Join(dir, name), data)
	}
	return dir
}

func TestPullConvertsARepository(t *testing.T) {
	h := &hub{files: tinyRepository(t)}
	s := h.store(t)
	m := pull(t, s, "smollm2-135m:q4_0")
	f, err := gguf.Open(m.Path)
	if err != nil || f.Quantization != "q4_0" || f.PreTokenizer != "smollm" || f.Template != testmodel.ChatML {
		t.Fatalf("got %+v, %v", f, err)
	}
	kept, _ := filepath.Glob(filepath.Join(s.Home, "models", "*", "*"))
	if len(kept) != 2 || slices.Contains(h.downloads(), "onnx/model.onnx") {
		t.Errorf("downloaded %q and kept %q", h.downloads(), kept)
	}

	g, err := llama.NewGenerator(t.Context(), m.Path, llama.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	reply, err := g.Generate(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "ab"}}, Sampling: llm.Sampling{TopP: 1, MaxTokens: 1}})
	if want := 4 + len("user\n\nassistant\n"); err != nil || reply.PromptTokens != want {
		t.Errorf("got %+v, %v; want %d prompt tokens", reply, err, want)
	}
}

func TestAChangedFolderIsConvertedAgain(t *testing.T) {
	s, dir := &models.Store{Home: t.TempDir()}, folderOf(t, tinyRepository(t))
	first := pull(t, s, dir)
	if m, err := s.Find(t.Context(), dir); err != nil || m != first || m.Quantization != "q8_0" {
		t.Errorf("got %v, %v", m, err)
	}
	write(t, filepath.Join(dir, "chat_template.jinja"), []byte("changed"))
	_, err := s.Find(t.Context(), dir)
	wantError(t, err, "cure pull "+dir)
	if pull(t, s, dir).Digest == first.Digest {
		t.Error("the old conversion was used")
	}
	if _, err := os.Stat(filepath.Join(dir, "model.safetensors")); err != nil {
		t.Error(err)
	}
}

func TestUnconvertibleModelsAreRefusedBeforeTheirWeights(t *testing.T) {
	for _, c := range []struct{ name, config, want string }{
		{"o/r", `{"architectures": ["GPT2LMHeadModel"]}`, "is GPT2LMHeadModel"},
		{"o/r", `{"architectures": ["BertModel"]}`, "uncased WordPiece"},
		{"o/r", `{"architectures": ["LlamaForCausalLM"], "quantization_config": {}}`, "already quantized"},
		{"o/r", `{`, "config.json is damaged"},
		{"o/r:q9", `{"architectures": ["LlamaForCausalLM"]}`, "choose from"},
	} {
		h := &hub{files: tinyRepository(t)}
		h.files["config.json"] = []byte(c.config)
		_, err := h.store(t).Pull(t.Context(), c.name)
		wantError(t, err, c.want)
		if !errors.Is(err, models.ErrName) || strings.Contains(strings.Join(h.downloads(), " "), "safetensors") {
			t.Errorf("%v came after downloading %q", err, h.downloads())
		}
	}
}

func TestDamagedWeightsAreRefused(t *testing.T) {
	files := tinyRepository(t)
	whole := files["model.safetensors"]
	for weights, want := range map[string]string{
		"version https://git-lfs.github.com/spec/v1": "git lfs pull",
		string(whole[:100]):                          "files are complete",
		string(whole[:len(whole)-100]):               "files are complete",
	} {
		files["model.safetensors"] = []byte(weights)
		_, err := (&models.Store{Home: t.TempDir()}).Pull(t.Context(), folderOf(t, files))
		wantError(t, err, want)
	}
}
