// Package table reads and writes files of rows and columns: JSON, delimited
// text, workbooks and Parquet. It knows nothing of what the rows mean.
package table

import (
	"fmt"
	"strings"
)

// The limits on one file. MaxBytes holds both before and after decompression.
const (
	MaxBytes   = 1 << 30
	maxRows    = 5_000_000
	maxColumns = 16_384
	maxCells   = 50_000_000
)

// A Table is the rows of a file, without those that are empty.
type Table struct {
	// Source names the file in messages, and Form says how it was read.
	Source, Form string
	// Workbook says that it is a sheet, and Keyed that each row names its fields.
	Workbook, Keyed bool
	// Separator is the one between the fields of delimited text.
	Separator string
	// Columns are the header's names, which may repeat or be empty.
	Columns  []string
	Rows     []Row
	Warnings []string

	cells int
	// spans has, by row, the last column of a workbook's merged cells.
	spans map[int]int
}

// A Row holds only the cells that the file has, so a sparse file stays small.
type Row struct {
	// Line is where it starts in a text file, or else its row number.
	Line  int
	Cells []Cell
}

// A Type says what a cell's text stands for.
type Type uint8

// The types of cell.
const (
	Plain  Type = iota // from a text file, where a number looks like any text
	String             // text, even if it spells a number
	Number
	Bool
	Null
	Nested // a list or an object, as JSON
	Fault  // a spreadsheet's error, or a formula that has no saved result
)

// A Cell is one value. The zero Cell is empty.
type Cell struct {
	Text   string
	stored *stored
	Column int32
	Type   Type
}

// stored is the number behind a workbook's date, price or percentage.
type stored struct {
	value  float64
	format string
}

// Cell returns the row's cell in a column, or an empty one.
func (r Row) Cell(column int) Cell {
	if column < len(r.Cells) && int(r.Cells[column].Column) == column {
		return r.Cells[column]
	}
	for _, c := range r.Cells {
		if int(c.Column) == column {
			return c
		}
	}
	return Cell{}
}

// Place returns the file and line, as errors give them.
func (t *Table) Place(line int) string { return fmt.Sprintf("%s:%d", t.Source, line) }

func (t *Table) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %w", t.Place(line), fmt.Errorf(format, args...))
}

func (t *Table) warnf(line int, format string, args ...any) {
	t.Warnings = append(t.Warnings, t.Place(line)+": "+fmt.Sprintf(format, args...))
}

// add appends a row, unless it is empty.
func (t *Table) add(r Row) error {
	empty := true
	for _, c := range r.Cells {
		if c.Column >= maxColumns {
			return t.errorf(r.Line, "the file has more than %d columns: remove those that are not needed", maxColumns)
		}
		empty = empty && c.Type != Fault && Trim(c.Text) == ""
	}
	if empty {
		return nil
	}
	if t.cells += len(r.Cells); len(t.Rows) == maxRows || t.cells > maxCells {
		return t.errorf(r.Line, "the file has more than %d rows or %d cells: split it", maxRows, maxCells)
	}
	t.Rows = append(t.Rows, r)
	return nil
}

// Trim removes the white space and the invisible marks around a text.
func Trim(text string) string {
	for {
		trimmed := strings.TrimSpace(text)
		for _, mark := range [...]string{"\ufeff", "\u200b", "\u200e", "\u200f"} {
			trimmed = strings.TrimSuffix(strings.TrimPrefix(trimmed, mark), mark)
		}
		if len(trimmed) == len(text) {
			return text
		}
		text = trimmed
	}
}

// Excerpt quotes the start of a text for a message.
func Excerpt(text string) string {
	const most = 60
	count := 0
	for i := range text {
		if count++; count > most {
			return fmt.Sprintf("%q", text[:i]+"…")
		}
	}
	return fmt.Sprintf("%q", text)
}

// Excerpts lists the first of some names for a message.
func Excerpts(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Excerpt(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
