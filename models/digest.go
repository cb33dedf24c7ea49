package models

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cure/internal/atomicfile"
	"cure/internal/gguf"
	"cure/internal/hub"
)

// digestOf is the SHA-256 of a model's one file, or else of its parts' sums.
func digestOf(parts []part) string {
	if len(parts) == 1 {
		return "sha256:" + parts[0].SHA256
	}
	sum := sha256.New()
	for _, p := range parts {
		sum.Write([]byte(p.SHA256))
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// openLoose describes a GGUF file that was not pulled.
func (s *Store) openLoose(ctx context.Context, src source) (Model, error) {
	m, err := describe(src.name, src.path)
	if err == nil {
		m.Digest, err = digestWith(ctx, m, s.hashOnce)
	}
	return m, err
}

// openVerified reads all of a stored model, to be sure that it is as it was pulled.
func (s *Store) openVerified(ctx context.Context, id string) (Model, error) {
	m, err := s.openStored(id)
	if err != nil {
		return m, err
	}
	digest, err := digestWith(ctx, m, s.hash)
	if err == nil && digest != m.Digest {
		err = fmt.Errorf("%s has changed since it was pulled", m.Path)
	}
	return m, err
}

func digestWith(ctx context.Context, m Model, hash func(context.Context, string) (part, error)) (string, error) {
	var parts []part
	for _, path := range gguf.Parts(m.Path) {
		p, err := hash(ctx, path)
		if err != nil {
			return "", err
		}
		parts = append(parts, p)
	}
	return digestOf(parts), nil
}

// hashOnce remembers a file's sum for as long as its size and time stay the same.
func (s *Store) hashOnce(ctx context.Context, path string) (part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return part{}, err
	}
	state := sha256.Sum256(fmt.Appendln(nil, path, info.Size(), info.ModTime().UnixNano()))
	memo := filepath.Join(s.Home, "digests", hex.EncodeToString(state[:16])+".json")
	var p part
	if data, err := os.ReadFile(memo); err == nil && json.Unmarshal(data, &p) == nil && p.SHA256 != "" {
		return p, nil
	}
	if p, err = s.hash(ctx, path); err == nil && os.MkdirAll(filepath.Dir(memo), 0o755) == nil {
		_ = atomicfile.WriteJSON(memo, p, 0o644) // a read-only store only costs time
	}
	return p, err
}

func (s *Store) hash(ctx context.Context, path string) (part, error) {
	f, err := os.Open(path)
	if err != nil {
		return part{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return part{}, err
	}
	sum, read := sha256.New(), &hub.Meter{Context: ctx}
	defer s.begin("Checking "+path, info.Size(), read.Load)()
	n, err := io.Copy(io.MultiWriter(read, sum), f)
	return part{Name: filepath.Base(path), Size: n, SHA256: hex.EncodeToString(sum.Sum(nil))}, err
}
