package models

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/ollama/ollama/convert"

	"cure/llm/llama"
)

const convertedName = "model.gguf"

// convert writes the safetensors model in folder to dir, as quantized GGUF.
func (s *Store) convert(ctx context.Context, src source, folder, dir string) ([]part, error) {
	files, err := converterView(folder)
	if err != nil {
		return nil, err
	}
	plan, err := planConversion(src, files)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp(dir, "work")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work) //nolint:errcheck // the next try clears it too

	full, quantized := filepath.Join(work, "full.gguf"), filepath.Join(work, convertedName)
	if err := s.await(ctx, "Converting "+src.name, func() error { return writeGGUF(files, full) }); err != nil {
		return nil, err
	}
	// Even f16 takes this step: it adds the metadata, and the converter leaves
	// bf16 tensors in a file that it calls f16.
	if err := s.await(ctx, "Quantizing to "+plan.quantization, func() error {
		return cmp.Or(llama.Quantize(full, quantized, plan.quantization, plan.metadata), syncFile(quantized))
	}); err != nil {
		return nil, err
	}
	p, err := s.hash(ctx, quantized)
	if err != nil {
		return nil, err
	}
	return []part{p}, os.Rename(quantized, filepath.Join(dir, convertedName))
}

// await runs work that cannot be interrupted, and leaves it behind if ctx is done.
func (s *Store) await(ctx context.Context, task string, work func() error) error {
	defer s.begin(task, 0, nil)()
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func writeGGUF(files fs.FS, path string) (err error) {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() {
		if r := recover(); r != nil { // the converter trusts its input
			err = fmt.Errorf("%v", r)
		}
		if err = cmp.Or(err, out.Close()); err != nil {
			err = fmt.Errorf("convert: %w; check that the model's files are complete and the disk has room", err)
		}
	}()
	return convert.ConvertModel(files, out)
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}

// A view is a model's folder as the converter needs it.
type view struct {
	fs.FS
	replaced fstest.MapFS
}

func (v view) Open(name string) (fs.File, error) {
	if v.replaced[name] != nil {
		return v.replaced.Open(name)
	}
	return v.FS.Open(name)
}

// converterView checks the weights' headers, and moves a chat template that
// has its own file into tokenizer_config.json, where the converter looks.
func converterView(folder string) (fs.FS, error) {
	v := view{FS: os.DirFS(folder), replaced: fstest.MapFS{}}
	weights, err := fs.Glob(v.FS, "*.safetensors")
	if err != nil {
		return nil, err
	}
	for _, name := range weights {
		if err := checkSafetensors(filepath.Join(folder, name)); err != nil {
			return nil, err
		}
	}
	template, err := fs.ReadFile(v.FS, "chat_template.jinja")
	if errors.Is(err, fs.ErrNotExist) {
		return v, nil
	}
	const configName = "tokenizer_config.json"
	config := map[string]any{}
	if err := cmp.Or(err, readJSON(v.FS, configName, &config)); err != nil {
		return nil, err
	}
	config["chat_template"] = string(template)
	data, err := json.Marshal(config)
	v.replaced[configName] = &fstest.MapFile{Data: data}
	return v, err
}

func checkSafetensors(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	const maxHeader = 100 << 20 // the format's own limit
	var header uint64
	if binary.Read(f, binary.LittleEndian, &header) != nil || header > maxHeader {
		return nameErrorf("%s holds no weights: if it is a Git LFS pointer, run `git lfs pull`; if not, download it again", path)
	}
	return nil
}
