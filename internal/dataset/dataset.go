// Package dataset reads files of questions, and of saved responses.
package dataset

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"cure/internal/badinput"
	"cure/internal/table"
	"cure/pipeline"
)

// A Row is a question and what is known about it.
type Row struct {
	pipeline.Question
	// Gold is the right answer, or empty if it is not known. For a choice it is a letter.
	Gold string
	// Ungradable says that Gold is a description, which only a reader can judge.
	Ungradable bool
}

// A Set is the questions of one or more files, in order, with unique ids.
type Set struct {
	// Name is for results and folders, Source lists the files for errors.
	Name, Source string
	Rows         []Row
	Files        []File
	// System is the paper's system line for a benchmark, or else a general one.
	System   string
	Warnings []string
}

// A File says how one file of a set was understood.
type File struct {
	// Path is empty unless it is a file on disk.
	Path string
	// Table has a row for each of the file's questions.
	Table *table.Table
	// Benchmark is the title of the one that it was recognized as, if any.
	Benchmark string
	// The names of the columns that were read for each purpose, and of the rest.
	Question, Options, Gold, ID, Unread []string
	// Readings says what else had to be worked out, such as the base of an index.
	Readings []string

	system string
}

// Read joins files, benchmarks, standard input ("-") and the sample into one
// set. Its errors are marked as bad input.
func Read(opts Options, names ...string) (*Set, error) {
	set := &Set{}
	var labels, sources []string
	for _, name := range names {
		src, err := open(name, opts, opts.table())
		if err == nil {
			err = set.add(src, opts)
		}
		if err != nil {
			return nil, badinput.Mark(err)
		}
		labels, sources = append(labels, src.label), append(sources, src.Source)
	}
	set.Name, set.Source = strings.Join(labels, "+"), strings.Join(sources, ", ")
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

// Place returns the file and line of a row.
func (s *Set) Place(row int) string {
	for _, f := range s.Files {
		if row < len(f.Table.Rows) {
			return f.Table.Place(f.Table.Rows[row].Line)
		}
		row -= len(f.Table.Rows)
	}
	return s.Source
}

// settleIDs numbers the rows from 1, unless each has an id of its own.
func (s *Set) settleIDs() {
	seen, fault := map[string]int{}, ""
	for i, r := range s.Rows {
		first, repeated := seen[r.ID]
		if repeated && r.ID != "" {
			fault = fmt.Sprintf("%s: the id %s is also at %s", s.Place(i), table.Excerpt(r.ID), s.Place(first))
			break
		} else if !repeated {
			seen[r.ID] = i
		}
	}
	first, missing := seen[""]
	if missing && len(seen) > 1 && fault == "" {
		fault = s.Place(first) + ": this row has no id, though others do"
	}
	if fault != "" {
		s.Warnings = append(s.Warnings, fault+"; rows are numbered from 1 instead, and the file's own ids stay in answers.csv")
	}
	if fault != "" || missing {
		for i := range s.Rows {
			s.Rows[i].ID = strconv.Itoa(i + 1)
		}
	}
}

func (s *Set) settleSystem() {
	for _, f := range s.Files {
		if s.System = f.system; f.system == "" || f.system != s.Files[0].system {
			s.System = pipeline.SystemGeneral
			return
		}
	}
}
