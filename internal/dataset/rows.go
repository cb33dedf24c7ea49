package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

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
	r.dropLeftovers()
	if err := r.readRows(); err != nil {
		return err
	}
	if opts.Table.NoHeader {
		c.nameNumbered()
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

// dropLeftovers passes over what a sheet has below its last question, such as
// ids that were filled in ahead, or a note at the side.
func (r *reader) dropLeftovers() {
	parts, end := slices.Concat(r.question, r.list, r.each, r.gold), len(r.table.Rows)
	for r.table.Workbook && end > 1 && !slices.ContainsFunc(parts, func(f field) bool { return f.filled(r.table.Rows[end-1]) }) {
		end--
	}
	if end < len(r.table.Rows) {
		r.warnf(end, "from here on the rows have no question, options or gold, and are passed over")
		r.table.Rows = r.table.Rows[:end]
	}
}

func (r *reader) readRows() error {
	r.rows, r.goldCells = make([]Row, len(r.table.Rows)), make([]table.Cell, len(r.table.Rows))
	for i := range r.rows {
		if err := r.readRow(i); err != nil {
			return r.errorf(i, "%w", err)
		}
	}
	r.removePadding()
	r.removeLabels()
	for i := range r.rows {
		r.settleInline(i)
	}
	if err := cmp.Or(r.settleKeys(), r.settleGolds(), r.settleKinds()); err != nil {
		return err
	}
	r.tidyIDs()
	if r.known == nil {
		r.noticeUnread()
		r.noticeRivals()
		r.noticeDamage()
	}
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
	options, first, err := r.options(i)
	size := len(stem)
	for _, option := range options {
		size += len(option)
	}
	if max(size, len(gold.Text), len(id.Text)) > maxQuestion {
		return fmt.Errorf("the question, gold or id is over %d MiB, more than a model reads: shorten it, and check that rows have not run together", maxQuestion>>20)
	}
	row.ID, row.Stem, row.Options, row.Gold, r.goldCells[i] = id.Text, r.clean(stem), options, r.clean(gold.Text), gold
	// Options that are labeled with numbers say what a number means.
	if number, notOne := strconv.Atoi(row.Gold); notOne == nil && first >= 0 && number >= first && number-first < len(options) && r.opts.GoldAs != "text" && !slices.Contains(options, row.Gold) {
		row.Gold = letter(number - first)
	}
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
