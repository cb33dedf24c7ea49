package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"cure/internal/atomicfile"
	"cure/internal/gguf"
)

// A model is put together in a folder with this suffix, which outlives a
// failure so that the next try resumes. Its subfolder "model" is then renamed
// into the store.
const stagingSuffix = ".partial"

// Pull returns a model, after downloading or converting it if it is missing
// or damaged. A model appears in the store whole or not at all.
func (s *Store) Pull(ctx context.Context, name string) (Model, error) {
	src, err := s.parse(name)
	if err != nil {
		return Model{}, err
	}
	if src.path != "" {
		m, err := s.openLoose(ctx, src)
		if err != nil && ctx.Err() == nil {
			err = nameError{err}
		}
		return m, err
	}
	if m, err := s.openVerified(ctx, src.id); err == nil || errors.Is(err, errNewerFormat) || ctx.Err() != nil {
		return m, err
	}
	unlock, err := s.lock(ctx, src)
	if err != nil {
		return Model{}, err
	}
	defer unlock()
	if m, err := s.openVerified(ctx, src.id); err == nil {
		return m, nil // pulled by the process that held the lock
	}
	if err := s.install(ctx, src); err != nil {
		return Model{}, fmt.Errorf("pull %s: %w", name, err)
	}
	return s.openStored(src.id)
}

func (s *Store) lock(ctx context.Context, src source) (unlock func(), err error) {
	dir := filepath.Join(s.Home, "locks")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("%w: set CURE_HOME to a folder that you can write to", err)
	}
	lock := flock.New(filepath.Join(dir, src.id))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		defer s.begin("Waiting for another pull of "+src.name, 0, nil)()
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}

func (s *Store) install(ctx context.Context, src source) (err error) {
	final := filepath.Join(s.dir(), src.id)
	staging := final + stagingSuffix
	dir := filepath.Join(staging, "model")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	defer func() {
		if err == nil || errors.Is(err, ErrName) && !errors.Is(err, errNotOnHub) {
			_ = os.RemoveAll(staging)
		} else if os.Remove(dir) == nil { // nothing to resume from
			_ = os.Remove(staging)
		}
	}()

	m := manifest{Name: src.name, Source: src.repo + src.folder}
	if src.folder != "" {
		m.Files, err = s.convert(ctx, src, src.folder, dir)
	} else {
		m.Files, err = s.fetch(ctx, src, staging, dir)
	}
	if err != nil {
		return err
	}
	if _, err := gguf.Open(filepath.Join(dir, m.Files[0].Name)); err != nil {
		return nameError{err}
	}
	if err := m.write(dir); err != nil {
		return err
	}
	if err := os.RemoveAll(final); err != nil {
		return err
	}
	return atomicfile.Rename(dir, final)
}

// fetch leaves a repository's model in dir, as GGUF.
func (s *Store) fetch(ctx context.Context, src source, staging, dir string) ([]part, error) {
	listing, err := s.list(ctx, src)
	if err != nil {
		return nil, err
	}
	files, err := chooseGGUF(src, listing)
	if err != nil {
		return nil, err
	}
	if files == nil {
		return s.fetchAndConvert(ctx, src, listing, filepath.Join(staging, "source"), dir)
	}
	parts := make([]part, len(files))
	for i, f := range files {
		parts[i] = part{Name: path.Base(f.Path), Size: f.Size}
		if parts[i].SHA256, err = s.download(ctx, src, f, filepath.Join(dir, parts[i].Name)); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (s *Store) fetchAndConvert(ctx context.Context, src source, listing []hubFile, folder, dir string) ([]part, error) {
	settings, weights := chooseSafetensors(listing)
	if len(weights) == 0 {
		return nil, nameErrorf("%s has neither GGUF nor safetensors weights: look for a GGUF conversion of it", src.repo)
	}
	downloadAll := func(files []hubFile) error {
		for _, f := range files {
			if _, err := s.download(ctx, src, f, filepath.Join(folder, filepath.FromSlash(f.Path))); err != nil {
				return err
			}
		}
		return nil
	}
	if err := downloadAll(settings); err != nil {
		return nil, err
	}
	// Refuse what cannot be converted before fetching gigabytes of it.
	if _, err := planConversion(src, os.DirFS(folder)); err != nil {
		return nil, err
	}
	if err := downloadAll(weights); err != nil {
		return nil, err
	}
	return s.convert(ctx, src, folder, dir)
}
