package benchmark

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"cure/internal/atomicfile"
	"cure/internal/hub"
)

// A benchmark's file has its checksum beside it, as sha256sum writes one.
const sumSuffix = ".sha256"

func (e Entry) path(home string) string {
	return filepath.Join(home, "benchmarks", e.Name+path.Ext(e.Files[0]))
}

func sumLine(file string, data []byte) []byte {
	return fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(data), filepath.Base(file))
}

// Find returns the benchmark's file under home, if it is as it was pulled.
// Otherwise the error gives the command that fetches it.
func (e Entry) Find(home string) (string, error) {
	file := e.path(home)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the benchmark %s is not on this machine; fetch it with: cure pull %[1]s", e.Name)
	}
	if err != nil {
		return "", err
	}
	if sum, _ := os.ReadFile(file + sumSuffix); !bytes.Equal(sum, sumLine(file, data)) {
		return "", fmt.Errorf("%s has changed since it was pulled; name it by its path to use it as it is, or restore it with: cure pull %s", file, e.Name)
	}
	return file, nil
}

// Pull returns the benchmark's file, after downloading it if it is missing or
// damaged. The file appears whole or not at all.
func (e Entry) Pull(ctx context.Context, client hub.Client, home string) (string, error) {
	if file, err := e.Find(home); err == nil {
		return file, nil
	}
	unlock, err := client.Lock(ctx, home, e.Name)
	if err != nil {
		return "", err
	}
	defer unlock()
	if file, err := e.Find(home); err == nil {
		return file, nil // pulled by the process that held the lock
	}
	file := e.path(home)
	staging := file + ".partial" // outlives a failure, so that the next try resumes
	data, err := e.fetch(ctx, client, staging)
	if err == nil {
		err = atomicfile.Write(file+sumSuffix, sumLine(file, data), 0o644)
	}
	if err == nil {
		err = atomicfile.Write(file, data, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("pull %s: %w", e.Name, err)
	}
	return file, os.RemoveAll(staging)
}

func (e Entry) fetch(ctx context.Context, client hub.Client, staging string) (data []byte, _ error) {
	repo := hub.Repo{Name: e.Repository, Revision: "main", Dataset: true}
	listing, err := client.List(ctx, repo)
	if err != nil {
		return nil, err
	}
	for _, name := range e.Files {
		i := slices.IndexFunc(listing, func(f hub.File) bool { return f.Path == name })
		if i < 0 {
			return nil, fmt.Errorf("%s no longer has %s: download the benchmark's file yourself, and name it by its path", e.Repository, name)
		}
		local := filepath.Join(staging, path.Base(name))
		if _, err := client.Download(ctx, repo, listing[i], local); err != nil {
			return nil, err
		}
		part, err := os.ReadFile(local)
		if err != nil {
			return nil, err
		}
		if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, '\n')
		}
		data = append(data, part...)
	}
	return data, nil
}
