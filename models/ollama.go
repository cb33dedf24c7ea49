package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/types/model"
)

// OllamaPrefix starts the name of a model that Ollama has downloaded.
const OllamaPrefix = "ollama:"

// ollamaFolders returns where Ollama may keep its models: its own setting,
// or else the user's folder and the Linux service's.
func ollamaFolders() []string {
	if dir := os.Getenv("OLLAMA_MODELS"); dir != "" {
		return []string{dir}
	}
	service := "/usr/share/ollama/.ollama/models"
	if home, err := os.UserHomeDir(); err == nil {
		return []string{filepath.Join(home, ".ollama", "models"), service}
	}
	return []string{service}
}

// An ollamaManifest lists a model's layers, or a manifest for each program that can run it.
type ollamaManifest struct {
	Layers, Manifests []ollamaBlob
}

type ollamaBlob struct {
	MediaType, Digest, Runner string
	Size                      int64
}

var blobDigest = regexp.MustCompile(`^sha256[:-]([0-9a-f]{64})$`)

// openOllama describes the GGUF of a model in Ollama's folder, where it stays.
func (s *Store) openOllama(name string) (Model, error) {
	names := OllamaNames(name)
	var denied error
	for _, n := range names {
		parsed := model.ParseName(n)
		if !parsed.IsValid() {
			return Model{}, nameErrorf("%s is not the name of an Ollama model: give one from `ollama list`, as in ollama:qwen2.5:7b", name)
		}
		for _, root := range s.Ollama {
			path, err := findManifest(root, parsed)
			if errors.Is(err, fs.ErrPermission) {
				denied = err
			}
			if err != nil {
				continue
			}
			m, err := s.openLayers(name, root, path)
			if err != nil && !errors.Is(err, ErrName) {
				err = fmt.Errorf("%s: %w; repair it with: ollama pull %s", name, err, n)
			}
			return m, err
		}
	}
	if denied != nil {
		return Model{}, nameErrorf("%s: %w; join the group that owns Ollama's folder, or use --backend ollama", name, denied)
	}
	return Model{}, nameErrorf("%s is not in %s: set OLLAMA_MODELS if Ollama keeps its models elsewhere, or fetch it with: ollama pull %s",
		name, strings.Join(s.Ollama, " or "), names[0])
}

// findManifest tries the layout of Ollama 0.40, then the older one.
func findManifest(root string, n model.Name) (string, error) {
	newHost := n.Host
	if newHost == model.DefaultName().Host {
		newHost = "ollama.com"
	}
	path, err := findFolded(root, "manifests-v2", newHost, n.Namespace, n.Model, n.Tag)
	if err != nil {
		return findFolded(root, "manifests", n.Host, n.Namespace, n.Model, n.Tag)
	}
	return path, nil
}

// findFolded joins a path without regard to case, as Ollama compares names.
func findFolded(path string, names ...string) (string, error) {
	for _, name := range names {
		entries, err := os.ReadDir(path)
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
		if i < 0 {
			return "", fs.ErrNotExist
		}
		path = filepath.Join(path, entries[i].Name())
	}
	return path, nil
}

func (s *Store) openLayers(name, root, manifest string) (Model, error) {
	layers, err := readLayers(root, manifest)
	if err != nil {
		return Model{}, err
	}
	var paths []string
	var parts []part
	for _, layer := range layers {
		switch layer.MediaType {
		case "application/vnd.ollama.image.adapter":
			return Model{}, nameErrorf("%s has a LoRA adapter, which only Ollama can apply: use --backend ollama", name)
		case "application/vnd.ollama.image.model":
			path, sum, err := layer.find(root)
			if err != nil {
				return Model{}, err
			}
			paths, parts = append(paths, path), append(parts, part{SHA256: sum})
		}
	}
	if len(paths) == 0 {
		return Model{}, nameErrorf("%s has no GGUF weights on this machine: choose another tag of it, or use --backend ollama", name)
	}
	digest, path := digestOf(parts), paths[0]
	if len(paths) > 1 {
		if path, err = s.linkParts(strings.TrimPrefix(digest, "sha256:"), paths); err != nil {
			return Model{}, err
		}
	}
	m, err := describe(name, path)
	m.Digest = digest
	return m, err
}

func readLayers(root, path string) ([]ollamaBlob, error) {
	m, err := readOllamaManifest(path)
	if err != nil || len(m.Manifests) == 0 {
		return m.Layers, err
	}
	var missing error
	for _, runner := range []string{"llamacpp", "ggml"} {
		for _, child := range m.Manifests {
			if child.Runner != runner {
				continue
			}
			if path, _, err = child.find(root); err == nil {
				m, err := readOllamaManifest(path)
				return m.Layers, err
			}
			missing = cmp.Or(missing, err)
		}
	}
	return nil, missing
}

func readOllamaManifest(path string) (m ollamaManifest, _ error) {
	data, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(data, &m) != nil {
		err = fmt.Errorf("%s is damaged", path)
	}
	return m, err
}

// find returns a blob's file and its SHA-256, which Ollama checked on arrival.
func (b ollamaBlob) find(root string) (path, sum string, _ error) {
	m := blobDigest.FindStringSubmatch(b.Digest)
	if m == nil {
		return "", "", fmt.Errorf("its manifest has the digest %q", b.Digest)
	}
	path, err := filepath.Abs(filepath.Join(root, "blobs", "sha256-"+m[1]))
	if err != nil {
		return "", "", err
	}
	info, err := os.Stat(path)
	if err == nil && b.Size > 0 && info.Size() != b.Size {
		err = fmt.Errorf("%s has %d bytes, and should have %d", path, info.Size(), b.Size)
	}
	return path, m[1], err
}

// linkParts gives the parts of a split model the names by which llama.cpp
// finds them, and returns the first.
func (s *Store) linkParts(id string, paths []string) (first string, _ error) {
	dir := filepath.Join(s.Home, "links", id)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	for i, path := range slices.Backward(paths) {
		first = filepath.Join(dir, fmt.Sprintf("model-%05d-of-%05d.gguf", i+1, len(paths)))
		if target, _ := os.Readlink(first); target == path {
			continue
		}
		_ = os.Remove(first) // it leads to where the folder was before
		if err := os.Symlink(path, first); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return first, nil
}
