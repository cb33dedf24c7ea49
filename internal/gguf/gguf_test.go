package gguf_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cure/internal/gguf"
	"cure/internal/testmodel"
)

func write(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tinyBytes(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile(testmodel.Tiny(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestFilesThatAreNoModel(t *testing.T) {
	for content, want := range map[string]string{
		"":                "is empty",
		"GG":              "is not a GGUF model",
		"<!DOCTYPE html>": "web page",
		"version https://git-lfs.github.com/spec/v1":        "git lfs pull",
		"\x10\x00\x00\x00\x00\x00\x00\x00{\"weight\":":      "safetensors",
		"GGUF\x01\x00\x00\x00":                              "version 1",
		"GGUF\x03\x00\x00\x00" + strings.Repeat("\xff", 16): "cut short",
	} {
		path := write(t, t.TempDir(), "m.gguf", []byte(content))
		_, err := gguf.Open(path)
		wantError(t, err, path, want)
	}
	_, err := gguf.Open(t.TempDir())
	wantError(t, err, "is not a file")
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	whole, dir := tinyBytes(t), t.TempDir()
	for size := len(whole) - 1; size >= 4; size -= 1 + size/40 {
		_, err := gguf.Open(write(t, dir, "m.gguf", whole[:size]))
		wantError(t, err, "cut short")
	}
}

func TestSplitModels(t *testing.T) {
	whole, dir := tinyBytes(t), t.TempDir()
	second := write(t, dir, "m-00002-of-00002.gguf", whole)
	_, err := gguf.Open(second)
	wantError(t, err, "m-00001-of-00002.gguf is missing")

	first := write(t, dir, "m-00001-of-00002.gguf", whole)
	if f, err := gguf.Open(second); err != nil || !slices.Equal(f.Parts, []string{first, second}) || f.Size != 2*int64(len(whole)) {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestKindsOfModel(t *testing.T) {
	for _, c := range []struct {
		metadata        map[string]any
		chat, embedding string // the errors wanted
	}{
		{nil, "", "is not an embedding model"},
		{map[string]any{"llama.pooling_type": uint32(3)}, "give it as --embed-model", ""},
		{map[string]any{"llama.pooling_type": uint32(4)}, "is an embedding model", "reranker"},
		{map[string]any{"llama.attention.causal": false}, "is an embedding model", "how to pool"},
		{map[string]any{"general.architecture": "qwen3", "general.name": "Qwen3 Embedding 0.6B", "qwen3.context_length": uint32(99)}, "is an embedding model", ""},
	} {
		f, err := gguf.Open(testmodel.Tiny(t, c.metadata))
		if err != nil {
			t.Fatal(err)
		}
		for want, err := range map[string]error{c.chat: f.CheckChat(), c.embedding: f.CheckEmbedding()} {
			if want != "" {
				wantError(t, err, want)
			} else if err != nil {
				t.Errorf("%v: %v", c.metadata, err)
			}
		}
	}
}

func TestCacheBytes(t *testing.T) {
	f, err := gguf.Open(testmodel.Chat(t))
	if want := int64(30 * 3 * 64 * 2 * 2); err != nil || f.CacheBytes != want { // layers, heads, width, K and V, bytes
		t.Errorf("got %+v, %v; want %d bytes a token", f, err, want)
	}
}
