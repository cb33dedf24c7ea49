package models_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"cure/models"
)

func TestPullChoosesTheFiles(t *testing.T) {
	model, files := tiny(t), map[string][]byte{}
	for _, name := range []string{
		"m-q8_0-00001-of-00002.gguf", "m-q8_0-00002-of-00002.gguf", "M.Q4_K_M.gguf", "M-IQ4_K_M.gguf", "big/m-fp16.gguf", "m-bf16.gguf",
		"mmproj-m-f16.gguf", "m-q5_0.gguf", "m-q5_0-00001-of-00002.gguf", "m-q5_0-00002-of-00002.gguf", "../m-q4_k_m.gguf", "README.md",
	} {
		files[name] = model
	}
	for name, want := range map[string][]string{
		"qwen2.5-7b":         {"m-q8_0-00001-of-00002.gguf", "m-q8_0-00002-of-00002.gguf"},
		"Qwen2.5-7B:Q4_K_M":  {"M.Q4_K_M.gguf"},
		"owner/repo:f16":     {"big/m-fp16.gguf"},
		"hf.co/o/repo:q5_0":  {"m-q5_0.gguf"},
		"o/repo/m-bf16.gguf": {"m-bf16.gguf"},
		"https://huggingface.co/o/repo/resolve/main/m-q8_0-00002-of-00002.gguf?download=true": {"m-q8_0-00001-of-00002.gguf", "m-q8_0-00002-of-00002.gguf"},
	} {
		h := &hub{files: files}
		s := h.store(t)
		m := pull(t, s, name)
		found, err := s.Find(t.Context(), name)
		listed, _ := s.List()
		if err != nil || found != m || pull(t, s, name) != m || !slices.Equal(listed, []models.Model{m}) {
			t.Errorf("%s: pulled %v, found %v (%v), listed %v", name, m, found, err, listed)
		}
		if !slices.Equal(h.downloads(), want) || filepath.Base(m.Path) != filepath.Base(want[0]) {
			t.Errorf("%s: downloaded %q to %s, want %q", name, h.downloads(), m.Path, want)
		}
	}
}

func TestPullRefusals(t *testing.T) {
	model := tiny(t)
	for _, c := range []struct {
		name  string
		files map[string][]byte
		want  string
	}{
		{"o/r:q3_k_m", map[string][]byte{"m-q8_0.gguf": model}, "its GGUF files are: m-q8_0.gguf"},
		{"o/r", map[string][]byte{"a-q8_0.gguf": model, "b-q8_0.gguf": model}, "cure pull o/r/a-q8_0.gguf"},
		{"o/r", map[string][]byte{"m-q8_0-00001-of-00002.gguf": model}, "lacks the part m-q8_0-00002-of-00002.gguf"},
		{"o/r", map[string][]byte{"pytorch_model.bin": model}, "neither GGUF nor safetensors"},
		{"o/r", map[string][]byte{"m.gguf": []byte("text")}, "is not a GGUF model"},
		{"o/r", nil, "set HF_TOKEN"},
		{"qwen", nil, "unknown model"},
	} {
		s := (&hub{files: c.files}).store(t)
		_, err := s.Pull(t.Context(), c.name)
		wantError(t, err, c.want)
		if left, _ := os.ReadDir(filepath.Join(s.Home, "models")); len(left) > 0 {
			t.Errorf("%s: %v is left behind", c.want, left)
		}
	}
}

// breakAfter sends n bytes of a whole file and hangs up.
func breakAfter(w http.ResponseWriter, data []byte, n int) {
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = w.Write(data[:n])
	w.(http.Flusher).Flush()
}

func TestPullSurvivesFaults(t *testing.T) {
	model := tiny(t)
	h := &hub{files: map[string][]byte{"m.gguf": model}}
	h.meddle = func(w http.ResponseWriter, _ *http.Request, data []byte) bool {
		switch len(h.downloads()) {
		case 1:
			breakAfter(w, data, 1000)
		case 2:
			http.Error(w, "", http.StatusServiceUnavailable)
		case 3: // the range is ignored
			breakAfter(w, data, 3000)
		default:
			return false
		}
		return true
	}
	s := h.store(t)
	s.Token = "secret"
	m := pull(t, s, "o/r")
	if want := []string{"m.gguf", "m.gguf bytes=1000-", "m.gguf bytes=1000-", "m.gguf bytes=3000-"}; !slices.Equal(h.downloads(), want) {
		t.Errorf("downloaded %q", h.downloads())
	}
	if !bytes.Equal(read(t, m.Path), model) || m.Digest != fmt.Sprintf("sha256:%x", sha256.Sum256(model)) {
		t.Errorf("%v is not the hub's file", m)
	}
	for _, r := range h.requests {
		if r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("%s had no token", r.URL)
		}
	}
}

func TestInterruptedPullResumes(t *testing.T) {
	for damaged, want := range map[bool][]string{
		false: {"m.gguf", "m.gguf bytes=5000-"},
		true:  {"m.gguf", "m.gguf bytes=5000-", "m.gguf"},
	} {
		model := tiny(t)
		ctx, cancel := context.WithCancel(t.Context())
		h := &hub{files: map[string][]byte{"m.gguf": model}}
		s := h.store(t)
		progress := make(chan func() int64, 2)
		s.Progress = func(_ string, _ int64, done func() int64) func() { progress <- done; return func() {} }
		h.meddle = func(w http.ResponseWriter, r *http.Request, data []byte) bool {
			if ctx.Err() != nil {
				return false
			}
			if data = slices.Clone(data); damaged {
				data[4000]++
			}
			breakAfter(w, data, 5000)
			for done := <-progress; done() < 5000; {
				time.Sleep(time.Millisecond)
			}
			cancel()
			<-r.Context().Done()
			return true
		}
		if _, err := s.Pull(ctx, "o/r"); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		_, err := s.Find(t.Context(), "o/r")
		wantError(t, err, "cure pull o/r")
		if m := pull(t, s, "o/r"); !bytes.Equal(read(t, m.Path), model) || !slices.Equal(h.downloads(), want) {
			t.Errorf("downloaded %q, want %q and the hub's file", h.downloads(), want)
		}
	}
}

func TestPullChecksDigests(t *testing.T) {
	for _, size := range []int{100, 20_000} { // git's digest, then LFS's
		h := &hub{files: map[string][]byte{"m.gguf": make([]byte, size)}}
		h.meddle = func(w http.ResponseWriter, _ *http.Request, data []byte) bool {
			_, _ = w.Write(bytes.Repeat([]byte{1}, len(data)))
			return true
		}
		_, err := h.store(t).Pull(t.Context(), "o/r")
		wantError(t, err, "does not match the digest")
	}
}

func TestConcurrentPullsDownloadOnce(t *testing.T) {
	h := &hub{files: map[string][]byte{"m.gguf": tiny(t)}}
	s := h.store(t)
	var pulls sync.WaitGroup
	for range 3 {
		pulls.Go(func() {
			if _, err := s.Pull(t.Context(), "o/r"); err != nil {
				t.Error(err)
			}
		})
	}
	pulls.Wait()
	if len(h.downloads()) != 1 {
		t.Errorf("downloaded %q", h.downloads())
	}
}
