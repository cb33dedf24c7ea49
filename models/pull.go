package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cure/internal/atomicfile"
	"cure/internal/gguf"
	"cure/internal/hub"
)

// A model is put together in a folder with this suffix, which outlives a
// failure so that the next try resumes. Its subfolder "model" is then renamed
// into the store.
const stagingSuffix = ".partial"

// Pull returns a model, after downloading or converting it if it is missing
// or damaged. A model appears in the store whole or not at all.
func (s *Store) Pull(ctx context.Context, name string) (Model, error) {
	if strings.HasPrefix(name, OllamaPrefix) {
		return s.openOllama(name)
	}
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
	unlock, err := s.hub().Lock(ctx, s.Home, src.id)
	if err != nil {
		return Model{}, err
	}
	defer unlock()
	if m, err := s.openVerified(ctx, src.id); err == nil {
		return m, nil // pulled by the process that held the lock
	}
	if err := s.install(ctx, src); err != nil {
		if errors.Is(err, hub.ErrNotFound) {
			err = nameError{err}
		}
		return Model{}, fmt.Errorf("pull %s: %w", name, err)
	}
	return s.openStored(src.id)
}

func (s *Store) hub() hub.Client {
	return hub.Client{Endpoint: s.Endpoint, Token: s.Token, Progress: s.Progress}
}

// download shows its progress only for weights, since the other files are small.
func (s *Store) download(ctx context.Context, src source, f hub.File, dst string) (string, error) {
	client := s.hub()
	if !strings.HasSuffix(f.Path, ".gguf") && !isSafetensors(f.Path) {
		client.Progress = nil
	}
	return client.Download(ctx, hub.Repo{Name: src.repo, Revision: src.revision}, f, dst)
}

func (s *Store) install(ctx context.Context, src source) (err error) {
	final := filepath.Join(s.dir(), src.id)
	staging := final + stagingSuffix
	dir := filepath.Join(staging, "model")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	defer func() {
		if err == nil || errors.Is(err, ErrName) {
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
	listing, err := s.hub().List(ctx, hub.Repo{Name: src.repo, Revision: src.revision})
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

func (s *Store) fetchAndConvert(ctx context.Context, src source, listing []hub.File, folder, dir string) ([]part, error) {
	settings, weights := chooseSafetensors(listing)
	if len(weights) == 0 {
		return nil, nameErrorf("%s has neither GGUF nor safetensors weights: look for a GGUF conversion of it", src.repo)
	}
	downloadAll := func(files []hub.File) error {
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
