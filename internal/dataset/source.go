package dataset

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cure/extract"
	"cure/internal/benchmark"
	"cure/internal/table"
)

const (
	// SampleName names the four easy questions that ship in the binary.
	SampleName = "sample"
	// StdinName names standard input.
	StdinName = "-"
)

//go:embed sample.jsonl
var sample string

// Options settle what a file leaves open. The zero value leaves all to the file.
type Options struct {
	// Home is where pulled benchmarks are.
	Home  string
	Stdin io.Reader

	// Table's Score and LoneColumn are filled in.
	Table table.Options
	// Columns are given by name, or by number from 1. Several QuestionColumns are joined.
	QuestionColumns, OptionColumns []string
	GoldColumn, IDColumn           string

	Kind extract.Kind
	// GoldAs is "letter", "index" or "text": how a choice's gold names its option.
	GoldAs string
	// IndexBase is the index of the first option, "0" or "1".
	IndexBase string
	// Decimal is "comma" or "point": what comes before the decimals of a gold.
	Decimal string
}

func (o Options) table() table.Options {
	opts := o.Table
	opts.Score, opts.LoneColumn = o.scoreHeader, "question"
	return opts
}

// A source is a table, and where it came from.
type source struct {
	*table.Table
	label, path string
	// pulled is the benchmark that was asked for by name, if one was.
	pulled benchmark.Entry
}

// open reads what a name stands for. A file on disk comes before a built-in name.
func open(name string, opts Options, form table.Options) (src source, err error) {
	info, statErr := os.Stat(name)
	isFile := statErr == nil && !info.IsDir()
	entry, isBenchmark := benchmark.Lookup(name)
	switch {
	case name == StdinName && opts.Stdin != nil:
		src.label = "stdin"
		src.Table, err = table.Read("standard input", opts.Stdin, form)
		return src, err
	case name == SampleName && !isFile:
		src.label, form.Format = name, table.JSON
		src.Table, err = table.Read(name, strings.NewReader(sample), form)
		return src, err
	case isBenchmark && !isFile:
		if src.path, err = entry.Find(opts.Home); err != nil {
			return src, err
		}
		src.label, src.pulled = entry.Name, entry
	case errors.Is(statErr, fs.ErrNotExist):
		return src, fmt.Errorf("%s: no such file; name a file, %s for standard input, a benchmark from `cure models`, or %s", name, StdinName, SampleName)
	case statErr == nil && !isFile:
		return src, fmt.Errorf("%s is a folder: name the files in it", name)
	default:
		base := strings.TrimSuffix(filepath.Base(name), ".gz")
		src.label, src.path = cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base), name
	}
	f, err := os.Open(src.path)
	if err != nil {
		return src, fmt.Errorf("%w: check the file's permissions", err)
	}
	defer f.Close()
	src.Table, err = table.Read(src.path, f, form)
	return src, err
}
