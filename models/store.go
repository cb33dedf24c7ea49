// Package models turns a model's name into a verified GGUF file on disk.
//
// A name is one from the Catalog, a Hugging Face repository (OWNER/REPO), a
// file in one (OWNER/REPO/FILE.gguf, or its URL), or the path of a GGUF file
// or of a safetensors folder. A suffix such as ":q4_0" picks the quantization.
// "ollama:NAME" is a model that Ollama has downloaded.
// Only Store.Pull uses the network.
package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cure/internal/gguf"
)

// ErrName matches the errors that another name would cure: an unknown model,
// or one that cannot be converted.
var ErrName = errors.New("unusable model name")

type nameError struct{ error }

func (nameError) Is(target error) bool { return target == ErrName }

func (e nameError) Unwrap() error { return e.error }

func nameErrorf(format string, args ...any) error { return nameError{fmt.Errorf(format, args...)} }

// A Model is a GGUF model on disk.
type Model struct {
	Name string `json:"name"`
	// Path is its file, or the first of its parts.
	Path string `json:"path"`
	// Digest identifies its contents, wherever they lie. List leaves it empty
	// for a file that was not pulled.
	Digest       string `json:"digest,omitempty"`
	Size         int64  `json:"size"`
	Quantization string `json:"quantization"`
	// Embedding is true for an embedding model, false for a chat model.
	Embedding bool `json:"embedding"`
}

// A Store keeps models under one folder, which can be copied to another machine.
type Store struct {
	// Home is that folder.
	Home string
	// Endpoint is the URL of Hugging Face or a mirror, and Token an access
	// token for it, if one is needed.
	Endpoint, Token string
	// Ollama lists the folders in which Ollama may keep its models.
	Ollama []string
	// Progress, if set, is called at the start of each slow task, and the
	// function it returns at the end. The task has done() of total bytes
	// behind it; total is 0 if that is not known.
	Progress func(task string, total int64, done func() int64) (end func())
}

// FromEnvironment returns the store that CURE_HOME, HF_ENDPOINT, HF_TOKEN and
// OLLAMA_MODELS describe.
func FromEnvironment() (*Store, error) {
	home := os.Getenv("CURE_HOME")
	if home == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for models (%w): set CURE_HOME", err)
		}
		home = filepath.Join(cache, "cure")
	}
	home, err := filepath.Abs(home)
	if err != nil {
		return nil, err
	}
	return &Store{
		Home:     home,
		Endpoint: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
		Token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
		Ollama:   ollamaFolders(),
	}, nil
}

// Find returns a model that is on disk. For one that is not, the error gives
// the command that fetches it.
func (s *Store) Find(ctx context.Context, name string) (Model, error) {
	if strings.HasPrefix(name, OllamaPrefix) {
		return s.openOllama(name)
	}
	src, err := s.parse(name)
	if err != nil {
		return Model{}, err
	}
	if src.path != "" {
		return s.openLoose(ctx, src)
	}
	m, err := s.openStored(src.id)
	switch {
	case errors.Is(err, errNotStored) && src.file != "" && !hubPrefix.MatchString(name):
		return m, fmt.Errorf("%s: no such file; if it is on Hugging Face, fetch it with: %s", name, pullCommand(name))
	case errors.Is(err, errNotStored) && src.folder != "":
		return m, fmt.Errorf("%s has not been converted as it is now; do that with: %s", name, pullCommand(name))
	case errors.Is(err, errNotStored):
		return m, fmt.Errorf("the model %s is not on this machine; fetch it with: %s", name, pullCommand(name))
	case err != nil && !errors.Is(err, errNewerFormat):
		return m, fmt.Errorf("%w; repair it with: %s", err, pullCommand(name))
	}
	return m, err
}

// List returns the usable models that have been pulled or are found by name,
// and an error for each that is not usable.
func (s *Store) List() (found []Model, faults []error) {
	add := func(m Model, err error) {
		if err == nil {
			found = append(found, m)
		} else if !errors.Is(err, errNotStored) {
			faults = append(faults, err)
		}
	}
	for _, dir := range s.looseDirs() {
		entries, err := os.ReadDir(dir)
		if err != nil && dir == s.dir() && !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		for _, e := range entries {
			name, loose := strings.CutSuffix(e.Name(), ".gguf")
			if loose && gguf.Parts(e.Name())[0] == e.Name() {
				add(describe(name, filepath.Join(dir, e.Name())))
			} else if dir == s.dir() && e.IsDir() && !strings.HasSuffix(name, stagingSuffix) {
				add(s.openStored(e.Name()))
			}
		}
	}
	slices.SortFunc(found, func(a, b Model) int { return cmp.Compare(a.Name, b.Name) })
	// The two folders are one when Home is the working directory.
	return slices.Compact(found), faults
}

func (s *Store) dir() string { return filepath.Join(s.Home, "models") }

func (s *Store) begin(task string, total int64, done func() int64) (end func()) {
	if s.Progress == nil {
		return func() {}
	}
	return s.Progress(task, total, done)
}

func describe(name, path string) (Model, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Model{}, err
	}
	f, err := gguf.Open(path)
	if err != nil {
		return Model{}, err
	}
	return Model{Name: name, Path: f.Path(), Size: f.Size, Quantization: f.Quantization, Embedding: f.Embeds()}, nil
}

func pullCommand(name string) string {
	if strings.ContainsAny(name, " '\"$&?*()") {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return "cure pull " + name
}
