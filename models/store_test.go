package models_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"cure/models"
)

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestFindNeverFetches(t *testing.T) {
	h := &hub{}
	s := h.store(t)
	for name, want := range map[string]string{
		"smollm2-135m:q4_0": "cure pull smollm2-135m:q4_0",
		"owner/repo":        "cure pull owner/repo",
		"a/b/c.gguf":        "no such file",
		"dir/m.gguf":        "no such file",
		"/m.gguf":           "no such file",
		"smol":              "cure models",
		t.TempDir():         "without safetensors",
	} {
		_, err := s.Find(t.Context(), name)
		wantError(t, err, want)
	}
	if len(h.requests) > 0 {
		t.Errorf("the hub got %v", h.requests[0].URL)
	}
}

func TestLooseFilesAreKnownByContent(t *testing.T) {
	model := tiny(t)
	s := (&hub{files: map[string][]byte{"m.gguf": model}}).store(t)
	pulled := pull(t, s, "o/r")
	t.Chdir(t.TempDir())
	write(t, "models/mine.gguf", model)
	for _, name := range []string{"mine", "mine.gguf", "models/mine.gguf", pulled.Path} {
		if m, err := s.Find(t.Context(), name); err != nil || m.Digest != pulled.Digest {
			t.Errorf("%s: got %v, %v", name, m, err)
		}
	}
	write(t, "models/mine.gguf", append(model, 0))
	if m, err := s.Find(t.Context(), "mine"); err != nil || m.Digest == pulled.Digest {
		t.Errorf("after a change: got %v, %v", m, err)
	}
	write(t, "models/bad.gguf", nil)
	if found, faults := s.List(); len(found) != 2 || len(faults) != 1 {
		t.Errorf("listed %v and %v", found, faults)
	}
}

func TestACatalogModelIsFoundByItsRepository(t *testing.T) {
	s := (&hub{files: map[string][]byte{"m-q8_0.gguf": tiny(t)}}).store(t)
	if pulled := pull(t, s, "Qwen/Qwen2.5-7B-Instruct-GGUF"); pulled != pull(t, s, models.DefaultChat) {
		t.Errorf("%v is not the default model", pulled)
	}
}

func TestACopiedStoreWorks(t *testing.T) {
	s := (&hub{files: map[string][]byte{"m.gguf": tiny(t)}}).store(t)
	pulled, copied := pull(t, s, "o/r"), &models.Store{Home: t.TempDir()}
	if err := errors.Join(os.CopyFS(copied.Home, os.DirFS(s.Home)), os.RemoveAll(s.Home)); err != nil {
		t.Fatal(err)
	}
	if m := pull(t, copied, "o/r"); m.Digest != pulled.Digest {
		t.Errorf("got %v", m)
	}
}

func TestPullRepairsADamagedModel(t *testing.T) {
	model := tiny(t)
	s := (&hub{files: map[string][]byte{"m.gguf": model}}).store(t)
	path := pull(t, s, "o/r").Path
	write(t, path, model[:100])
	_, err := s.Find(t.Context(), "o/r")
	wantError(t, err, "repair it with: cure pull o/r")
	if !bytes.Equal(read(t, pull(t, s, "o/r").Path), model) {
		t.Error("the file is still cut short")
	}
	write(t, path, append(bytes.Clone(model[:len(model)-4]), "rot!"...))
	if !bytes.Equal(read(t, pull(t, s, "o/r").Path), model) {
		t.Error("the weights are still damaged")
	}

	write(t, filepath.Join(filepath.Dir(path), "model.json"), []byte(`{"format": 2, "files": 0}`))
	_, err = s.Pull(t.Context(), "o/r")
	wantError(t, err, "newer version")
}
