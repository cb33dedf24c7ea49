// Package dataset reads files of questions, and of saved responses.
package dataset

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cure/internal/badinput"
	"cure/pipeline"
)

// SampleName names the four easy questions that ship in the binary.
const SampleName = "sample"

//go:embed sample.jsonl
var sample []byte

// A Row is a question and what is known about it.
type Row struct {
	pipeline.Question
	// Gold is the right answer, or empty if it is not known. For a choice it is a letter.
	Gold string

	system string // the system line for its benchmark, if it is from one
	place  string // file:line
}

// A Set is the questions of one or more files, in order, with unique ids.
type Set struct {
	// Name is for results and folders, Source lists the files for errors.
	Name, Source string
	Rows         []Row
	// System is the paper's system line for a benchmark, or else a general one.
	System   string
	Warnings []string
}

// Read joins files into one set. Its errors are marked as bad input.
func Read(paths ...string) (*Set, error) {
	set := &Set{Source: strings.Join(paths, ", ")}
	var names []string
	for _, path := range paths {
		rows, err := readFile(path)
		if err != nil {
			return nil, badinput.Mark(err)
		}
		set.Rows = append(set.Rows, rows...)
		names = append(names, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	set.Name = strings.Join(names, "+")
	set.settleIDs()
	set.settleSystem()
	return set, nil
}

// Texts returns each question with its options.
func (s *Set) Texts() []string {
	texts := make([]string, len(s.Rows))
	for i, r := range s.Rows {
		texts[i] = r.Text()
	}
	return texts
}

// Digest identifies the set's rows.
func (s *Set) Digest() string {
	sum := sha256.New()
	for _, r := range s.Rows {
		sum.Write(fmt.Appendf(nil, "%q %q %q %q %q\n", r.ID, r.Kind, r.Stem, r.Options, r.Gold))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

func readFile(path string) ([]Row, error) {
	var r io.Reader
	switch info, err := os.Stat(path); {
	case path == SampleName && (err != nil || info.IsDir()):
		r = bytes.NewReader(sample)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file; name a JSON Lines file of questions, or %q for the built-in ones", path, SampleName)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name the files in it", path)
	default:
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		r = f
	}
	const example = `{"question": "What is 2 + 3?", "answer": "5"}`
	var rows []Row
	err := readLines(path, r, example, func(place string, f fields) error {
		row, err := f.row()
		row.place = place
		rows = append(rows, row)
		return err
	})
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%s has no questions: give it one on each line, as in %s", path, example)
	}
	return rows, err
}

// settleIDs numbers the rows from 1, unless each has an id of its own.
func (s *Set) settleIDs() {
	seen, fault := map[string]string{}, ""
	for _, r := range s.Rows {
		if first, ok := seen[r.ID]; ok && r.ID != "" && fault == "" {
			fault = fmt.Sprintf("%s: the id %q is also at %s", r.place, r.ID, first)
		} else if !ok {
			seen[r.ID] = r.place
		}
	}
	place, missing := seen[""]
	if missing && len(seen) > 1 && fault == "" {
		fault = place + ": this row has no id, though others do"
	}
	if fault != "" {
		s.Warnings = append(s.Warnings, fault+"; rows are numbered from 1 instead")
	}
	if fault != "" || missing {
		for i := range s.Rows {
			s.Rows[i].ID = strconv.Itoa(i + 1)
		}
	}
}

func (s *Set) settleSystem() {
	s.System = pipeline.SystemGeneral
	for _, r := range s.Rows {
		if r.system == "" || r.system != s.Rows[0].system {
			return
		}
	}
	if len(s.Rows) > 0 {
		s.System = s.Rows[0].system
	}
}
