package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// readSheet reads all rows of a sheet, the header among them.
func (w *workbook) readSheet(t *Table, part string) error {
	data, err := w.read(part)
	if err != nil {
		return t.damagedWorkbook(err)
	}
	var (
		line, column   int
		cells          []Cell
		hidden, closed bool
		hiddenLines    []int
	)
	for x := newElements(data); x.next() && err == nil; {
		switch {
		case x.opens("row"):
			number, _ := strconv.Atoi(string(x.attribute("r")))
			line, column, cells = cmp.Or(number, line+1), 0, cells[:0]
			hidden, _ = strconv.ParseBool(cmp.Or(string(x.attribute("hidden")), "0"))
		case x.opens("c"):
			stated, _ := coordinates(x.attribute("r"))
			column = cmp.Or(stated, column+1)
			c, err := w.readCell(x)
			if err != nil {
				return t.damagedWorkbook(fmt.Errorf("row %d: %w", line, err))
			}
			if c.Column = int32(min(column-1, maxColumns)); c.Text != "" || c.Type == Fault {
				cells = append(cells, c)
			}
		case x.closes("row"):
			before := len(t.Rows)
			slices.SortStableFunc(cells, byColumn)
			if err = t.add(Row{Line: line, Cells: slices.Clone(cells)}); hidden && len(t.Rows) > before {
				hiddenLines = append(hiddenLines, line)
			}
		case x.opens("mergeCell"):
			err = t.fillDown(string(x.attribute("ref")))
		case x.closes("worksheet"):
			closed = true
		}
	}
	if err == nil && !closed {
		err = t.damagedWorkbook(errors.New("the sheet breaks off"))
	}
	if hiddenLines != nil {
		t.warnf(hiddenLines[0], "this row is hidden or filtered out (%d are), but is read like any other; delete the rows that are not wanted", len(hiddenLines))
	}
	return err
}

func byColumn(a, b Cell) int { return cmp.Compare(a.Column, b.Column) }

// coordinates reads a reference such as B7. Both count from 1, and are 0 if missing.
func coordinates(ref []byte) (column, row int) {
	for _, c := range ref[:min(len(ref), 12)] {
		if 'A' <= c && c <= 'Z' {
			column = column*26 + int(c-'A') + 1
		} else if '0' <= c && c <= '9' {
			row = row*10 + int(c-'0')
		}
	}
	return column, row
}

// readCell reads the cell that has just opened.
func (w *workbook) readCell(x *elements) (Cell, error) {
	kind := x.attribute("t")
	style, _ := strconv.Atoi(cmp.Or(string(x.attribute("s")), "0"))
	value, formula, saved := "", "", false
	for !x.closes("c") && x.next() {
		switch {
		case x.opens("v"):
			value = x.text()
			saved = value != "" || string(kind) == "str"
		case x.opens("is"):
			value, saved = x.richText("is"), true
		case x.opens("f"):
			formula = "=" + x.text()
		}
	}
	if !saved && formula != "" {
		return Cell{Text: formula, Type: Fault}, nil
	}
	switch string(kind) {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if value == "" {
			return Cell{}, nil
		} else if err != nil || index < 0 || index >= len(w.strings) {
			return Cell{}, fmt.Errorf("there is no text number %s", Excerpt(value))
		}
		return Cell{Text: w.strings[index], Type: String}, nil
	case "b":
		return Cell{Text: map[string]string{"0": "FALSE", "1": "TRUE", "false": "FALSE", "true": "TRUE"}[value], Type: Bool}, nil
	case "e":
		return Cell{Text: value, Type: Fault}, nil
	case "", "n":
		if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			var format numberFormat
			if style >= 0 && style < len(w.formats) {
				format = w.formats[style]
			}
			return format.cell(value, number, w.from1904), nil
		}
	}
	return Cell{Text: value, Type: String}, nil
}

// fillDown gives the value of some merged cells to each row that they span.
func (t *Table) fillDown(area string) error {
	from, to, _ := strings.Cut(area, ":")
	column, top := coordinates([]byte(from))
	last, bottom := coordinates([]byte(to))
	if last > column {
		t.spans[top] = last
	}
	i := sort.Search(len(t.Rows), func(i int) bool { return t.Rows[i].Line >= top })
	if i == len(t.Rows) || t.Rows[i].Line != top || column < 1 {
		return nil
	}
	value := t.Rows[i].Cell(column - 1)
	for i++; value.Text != "" && i < len(t.Rows) && t.Rows[i].Line <= bottom; i++ {
		if at, filled := slices.BinarySearchFunc(t.Rows[i].Cells, value, byColumn); !filled {
			t.Rows[i].Cells = slices.Insert(t.Rows[i].Cells, at, value)
		}
		if t.cells++; t.cells > maxCells {
			return t.errorf(top, "the file has more than %d cells: split it", maxCells)
		}
	}
	return nil
}
