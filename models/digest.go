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
	"sync/atomic"

	"cure/internal/atomicfile"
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
	m, file, err := describe(src.name, src.path)
	if err != nil {
		return m, err
	}
	parts := make([]part, len(file.Parts))
	for i, path := range file.Parts {
		if parts[i], err = s.hashOnce(ctx, path); err != nil {
			return m, err
		}
	}
	m.Digest = digestOf(parts)
	return m, nil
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
	sum, read := sha256.New(), &meter{ctx: ctx}
	defer s.begin("Checking "+filepath.Base(path), info.Size(), read.Load)()
	n, err := io.Copy(io.MultiWriter(read, sum), f)
	return part{Name: filepath.Base(path), Size: n, SHA256: hex.EncodeToString(sum.Sum(nil))}, err
}

// A meter counts the bytes of a copy, and ends it when ctx is done.
type meter struct {
	ctx context.Context
	atomic.Int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.Add(int64(len(p)))
	return len(p), m.ctx.Err()
}
