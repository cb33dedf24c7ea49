package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cure/internal/atomicfile"
)

const (
	manifestName   = "model.json"
	manifestFormat = 1
)

var (
	errNotStored   = errors.New("not in the store")
	errNewerFormat = errors.New("was written by a newer version of cure: upgrade to use it")
)

// A manifest describes a pulled model, in that model's folder.
type manifest struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Source is the repository or folder that it came from.
	Source string `json:"source"`
	Files  []part `json:"files"`
}

type part struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (m manifest) write(dir string) error {
	m.Format = manifestFormat
	return atomicfile.WriteJSON(filepath.Join(dir, manifestName), m, 0o644)
}

func (s *Store) openStored(id string) (Model, error) {
	dir := filepath.Join(s.dir(), id)
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Model{}, errNotStored
	}
	if err != nil {
		return Model{}, err
	}
	var m manifest
	err = json.Unmarshal(data, &m)
	if m.Format > manifestFormat {
		return Model{}, fmt.Errorf("%s %w", path, errNewerFormat)
	}
	if err != nil || len(m.Files) == 0 {
		return Model{}, fmt.Errorf("%s is damaged", path)
	}
	for _, p := range m.Files {
		info, err := os.Stat(filepath.Join(dir, p.Name))
		if err != nil {
			return Model{}, err
		}
		if info.Size() != p.Size {
			return Model{}, fmt.Errorf("%s has %d bytes, but had %d when it was pulled", filepath.Join(dir, p.Name), info.Size(), p.Size)
		}
	}
	model, err := describe(m.Name, filepath.Join(dir, m.Files[0].Name))
	model.Digest = digestOf(m.Files)
	return model, err
}
