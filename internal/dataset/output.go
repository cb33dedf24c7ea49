package dataset

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"cure/internal/table"
)

// resultColumns follow the user's own in a table of results.
var resultColumns = []string{table.GuardedColumn, "cure_agreement", "cure_review"}

func isResultColumn(name string) bool {
	return slices.Contains(resultColumns, strings.ToLower(table.Trim(name)))
}

// A Result is what a run adds to a row.
type Result struct {
	// Answer is empty if there is none.
	Answer string
	// Agreement is the share of the samples that gave it.
	Agreement float64
	// Review says why the row needs a look, or is empty.
	Review string
}

// WithResults returns the set's first rows as its files have them, each followed
// by its result. Results of an earlier run are replaced.
func (s *Set) WithResults(results []Result) *table.Table {
	out := &table.Table{}
	places := make([][]int, len(s.Files))
	for i, f := range s.Files {
		places[i] = mergeColumns(out, f.Table.Columns)
	}
	first := int32(len(out.Columns))
	out.Columns = append(out.Columns, resultColumns...)
	for i, f := range s.Files {
		for _, r := range f.Table.Rows[:min(len(f.Table.Rows), len(results)-len(out.Rows))] {
			cells := make([]table.Cell, 0, len(r.Cells)+len(resultColumns))
			for _, c := range r.Cells {
				if c.Type == table.Plain && f.Table.Separator == ";" && commaNumber.MatchString(c.Text) && strings.Contains(c.Text, ".") {
					c.Type = table.String // 1.000 may be a thousand
				}
				if c.Column = int32(places[i][c.Column]); c.Column >= 0 {
					cells = append(cells, c)
				}
			}
			out.Rows = append(out.Rows, table.Row{Line: r.Line, Cells: append(cells, results[len(out.Rows)].cells(first)...)})
		}
	}
	return out
}

// mergeColumns adds a file's columns to those of earlier files, and returns
// the place of each, or -1 for one that is dropped.
func mergeColumns(out *table.Table, names []string) []int {
	free := map[string][]int{}
	for i, name := range out.Columns {
		free[name] = append(free[name], i)
	}
	places := make([]int, len(names))
	for i, name := range names {
		switch {
		case isResultColumn(name):
			places[i] = -1
		case len(free[name]) > 0:
			places[i], free[name] = free[name][0], free[name][1:]
		default:
			places[i], out.Columns = len(out.Columns), append(out.Columns, name)
		}
	}
	return places
}

func (r Result) cells(first int32) []table.Cell {
	cells := []table.Cell{{Column: first, Type: table.Null}, {Column: first + 1, Type: table.Null}, {Column: first + 2, Type: table.Null}}
	if r.Answer != "" {
		cells[0].Text, cells[0].Type = r.Answer, table.Plain
		cells[1].Text, cells[1].Type = strconv.FormatFloat(math.Round(r.Agreement*1000)/1000, 'f', -1, 64), table.Number
	}
	if r.Review != "" {
		cells[2].Text, cells[2].Type = r.Review, table.String
	}
	return cells
}
