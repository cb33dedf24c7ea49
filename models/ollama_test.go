package models_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cure/internal/gguf"
	"cure/internal/testmodel"
	"cure/models"
)

func TestCatalogNamesOnOllama(t *testing.T) {
	for name, want := range map[string]string{
		"qwen2.5-7b": "qwen2.5:7b-instruct-q8_0", "Llama3.1-8B:Q4_K_M": "llama3.1:8b-instruct-q4_K_M", "qwen3-8b:fp16": "qwen3:8b-fp16",
		"smollm2-1.7b:q6_k": "smollm2:1.7b-instruct-q6_K", "minilm": "all-minilm:22m-l6-v2-fp16", "ollama:deepseek-r1-8b": "deepseek-r1:8b-0528-qwen3-q8_0",
		"qwen2.5:7b": "qwen2.5:7b", "minilm:latest": "minilm:latest",
	} {
		if got := models.OllamaNames(name)[0]; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestCatalogNamesOnOtherServers(t *testing.T) {
	for pair, want := range map[string]bool{
		"qwen2.5-7b Qwen/Qwen2.5-7B-Instruct":                             true,
		"qwen2.5-7b:fp16 /m/qwen2.5-7b-instruct-fp16-00001-of-00004.gguf": true,
		"llama3.1-8b meta-llama/Llama-3.1-8B-Instruct":                    true,
		"llama3.1-8b bartowski/Meta-Llama-3.1-8B-Instruct-GGUF:Q4_K_M":    true,
		"minilm /home/models/minilm-f16/model.gguf":                       true,
		"qwen2.5-7b Qwen/Qwen2.5-7B":                                      false,
		"qwen2.5-7b Qwen2.5-7B-Q8_0.gguf":                                 false,
		"qwen2.5-7b Qwen/Qwen2.5-7B-Instruct-AWQ":                         false,
		"qwen3-8b deepseek-ai/DeepSeek-R1-0528-Qwen3-8B":                  false,
		"qwen3-8b:q8_0 Qwen3-8B-Q4_K_M.gguf":                              false,
	} {
		if name, served, _ := strings.Cut(pair, " "); models.ServedAs(name, served) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

// An ollamaFolder is laid out as Ollama's.
type ollamaFolder struct {
	*testing.T
	root string
}

func (f ollamaFolder) write(path string, data []byte) {
	path = filepath.Join(f.root, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		f.Fatal(err)
	}
}

// blob returns the fields that refer to it.
func (f ollamaFolder) blob(data []byte) string {
	f.write(fmt.Sprintf("blobs/sha256-%x", sha256.Sum256(data)), data)
	return fmt.Sprintf(`"digest":"sha256:%x","size":%d`, sha256.Sum256(data), len(data))
}

func (f ollamaFolder) manifest(kind string, files ...string) []byte {
	layers := []string{`{"mediaType":"application/vnd.ollama.image.template","digest":"sha256:00"}`}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		layers = append(layers, fmt.Sprintf(`{"mediaType":"application/vnd.ollama.image.%s",%s}`, kind, f.blob(data)))
	}
	return []byte(`{"layers":[` + strings.Join(layers, ",") + `]}`)
}

func TestOllamasOwnFilesAreOpenedInPlace(t *testing.T) {
	const v1, v2 = "manifests/registry.ollama.ai/library/", "manifests-v2/ollama.com/library/"
	f, whole, split := ollamaFolder{t, t.TempDir()}, testmodel.Tiny(t, nil), testmodel.TinySplit(t)
	f.write(v1+"old/latest", f.manifest("model", whole))
	f.write(v1+"qwen2.5/7b-instruct-q4_K_M", f.manifest("model", whole))
	f.write("manifests/hf.co/someone/Some-GGUF/Q8_0", f.manifest("model", whole))
	f.write(v1+"new/latest", []byte("outdated"))
	f.write(v2+"new/latest", fmt.Appendf(nil, `{"manifests":[{"runner":"mlx","digest":"sha256:00"},{"runner":"ggml",%s}]}`, f.blob(f.manifest("model", whole))))
	f.write(v1+"split/latest", f.manifest("model", gguf.Parts(split)...))
	f.write(v1+"tuned/latest", f.manifest("adapter", whole))
	f.write(v2+"apple/latest", []byte(`{"manifests":[{"runner":"mlx"}]}`))
	f.write(v1+"torn/latest", []byte(`{"layers":`))
	f.write(v1+"short/latest", []byte(strings.Replace(string(f.manifest("model", whole)), `"size":`, `"size":1`, 1)))
	store := &models.Store{Home: t.TempDir(), Ollama: []string{t.TempDir(), f.root}}

	for name, file := range map[string]string{"old": whole, "qwen2.5-7b:q4_k_m": whole, "hf.co/someone/some-gguf:q8_0": whole, "new": whole, "split": split} {
		m, err := store.Find(t.Context(), "ollama:"+name)
		same, _ := store.Find(t.Context(), file)
		if target, _ := filepath.EvalSymlinks(m.Path); err != nil || m.Digest != same.Digest || m.Size != same.Size || filepath.Base(filepath.Dir(target)) != "blobs" {
			t.Errorf("%s: got %+v, %v", name, m, err)
		}
	}
	for name, want := range map[string]string{
		"qwen2.5-7b": "fetch it with: ollama pull qwen2.5:7b-instruct-q8_0", "tuned": "LoRA", "apple": "no GGUF weights",
		"torn": "is damaged; repair it with: ollama pull torn", "short": "and should have", "../old": "not the name", "": "not the name",
	} {
		if _, err := store.Find(t.Context(), "ollama:"+name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
