package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cure/extract"
	"cure/internal/table"
)

// maxQuestion bounds a question with its options, and a gold, in bytes.
const maxQuestion = 1 << 20

// A reader turns one file's table into questions.
type reader struct {
	*columns
	opts Options
	// known is the benchmark that the file is from, or nil.
	known *known
	file  File
	rows  []Row
	// goldCells has each row's gold as the file has it.
	goldCells []table.Cell
	warnings  []*warning
}

// A warning is given once, at the first of the rows that it is true of.
type warning struct {
	format, text string
	rows         int
}

func (s *Set) add(src source, opts Options) error {
	if len(src.Rows) == 0 {
		return fmt.Errorf(`%s has no questions: give it one on each line, or a column of them under the heading "question"`, src.Source)
	}
	c, err := findColumns(src.Table, opts)
	if err != nil {
		return err
	}
	r := &reader{columns: c, opts: opts, file: File{Path: src.path, Table: src.Table}}
	c.describe(&r.file)
	if r.known = r.recognize(src.label); r.known != nil {
		r.file.Benchmark, r.file.system = r.known.title, r.known.system
	}
	if err := r.readRows(); err != nil {
		return err
	}
	s.Rows, s.Files, s.Warnings = append(s.Rows, r.rows...), append(s.Files, r.file), append(s.Warnings, src.Warnings...)
	for _, w := range r.warnings {
		if w.rows > 1 {
			w.text += fmt.Sprintf(" (%d rows are like this)", w.rows)
		}
		s.Warnings = append(s.Warnings, w.text)
	}
	if want := src.pulled.Rows; want != 0 && want != len(r.rows) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has %d questions, but the paper's had %d: its source may have changed", src.label, len(r.rows), want))
	}
	return nil
}

func (r *reader) place(row int) string { return r.table.Place(r.table.Rows[row].Line) }

func (r *reader) errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.place(row), fmt.Errorf(format, args...))
}

func (r *reader) warnf(row int, format string, args ...any) {
	if i := slices.IndexFunc(r.warnings, func(w *warning) bool { return w.format == format }); i >= 0 {
		r.warnings[i].rows++
		return
	}
	r.warnings = append(r.warnings, &warning{format: format, text: r.place(row) + ": " + fmt.Sprintf(format, args...), rows: 1})
}

func (r *reader) readRows() error {
	r.rows, r.goldCells = make([]Row, len(r.table.Rows)), make([]table.Cell, len(r.table.Rows))
	for i := range r.rows {
		if err := r.readRow(i); err != nil {
			return r.errorf(i, "%w", err)
		}
	}
	r.removeLabels()
	for i := range r.rows {
		r.settleInline(i)
	}
	if err := cmp.Or(r.settleKeys(), r.settleGolds(), r.settleKinds()); err != nil {
		return err
	}
	r.tidyIDs()
	r.noticeUnread()
	return nil
}

func (r *reader) readRow(i int) error {
	cells, row := r.table.Rows[i], &r.rows[i]
	stem, err1 := r.stem(cells)
	id, err2 := r.text(cells, r.id...)
	gold, err3 := r.text(cells, r.gold...)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if stem == "" {
		return fmt.Errorf("the row has no question under %s: fill it in, or delete the row", r.name(r.question[0][0]))
	}
	options, err := r.options(i)
	size := len(stem)
	for _, option := range options {
		size += len(option)
	}
	if max(size, len(gold.Text), len(id.Text)) > maxQuestion {
		return fmt.Errorf("the question, gold or id is over %d MiB, more than a model reads: shorten it, and check that rows have not run together", maxQuestion>>20)
	}
	row.ID, row.Stem, row.Options, row.Gold, r.goldCells[i] = id.Text, r.clean(stem), options, r.clean(gold.Text), gold
	if r.known != nil && r.known.adjust != nil {
		r.known.adjust(r.columns, cells, row)
	}
	return err
}

func (r *reader) stem(cells table.Row) (string, error) {
	if !r.joined {
		cell, err := r.text(cells, r.question...)
		return cell.Text, err
	}
	var parts []string
	for _, f := range r.question {
		cell, err := r.text(cells, f)
		if err != nil {
			return "", err
		}
		if cell.Text != "" {
			parts = append(parts, cell.Text)
		}
	}
	return strings.Join(parts, "\n\n"), nil
}

// clean undoes what a system or a web page did to a text unseen. A benchmark stays as published.
func (r *reader) clean(text string) string {
	if r.known != nil {
		return text
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " "))
}

// tidyIDs reads 1.0, 2.0 and so on as the whole numbers that they were.
func (r *reader) tidyIDs() {
	if slices.ContainsFunc(r.rows, func(row Row) bool { return strings.Contains(wholeNumber(row.ID), ".") }) {
		return
	}
	for i := range r.rows {
		r.rows[i].ID = wholeNumber(r.rows[i].ID)
	}
}

// noticeUnread warns of signs that the model would not get all of a question.
func (r *reader) noticeUnread() {
	if r.known != nil {
		return
	}
	for _, f := range r.named(contextNames) {
		if i := slices.IndexFunc(r.table.Rows, f.filled); i >= 0 && !r.joined {
			r.warnf(i, "the model is not shown %s; if the questions need it, give --question-column %q", r.name(f[0]),
				r.table.Columns[f[0]]+","+r.file.Question[0])
		}
	}
	var letters, golds, first int
	for i, row := range slices.Backward(r.rows) {
		if row.Kind != extract.Choice && row.Gold != "" {
			golds++
			if len(row.Gold) == 1 && 'A' <= row.Gold[0] && row.Gold[0] <= 'J' || slices.Contains(keyNames, r.keys[r.goldCells[i].Column]) {
				letters, first = letters+1, i
			}
		}
	}
	if 2*letters > golds && r.opts.Kind == "" {
		r.warnf(first, "the gold %s seems to name an option, but the row has none; if they are in other columns, name those with --options-column", table.Excerpt(r.rows[first].Gold))
	}
}
