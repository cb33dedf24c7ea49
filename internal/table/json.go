package table

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A jsonReader makes rows of a stream of JSON values.
type jsonReader struct {
	*Table
	opts    Options
	text    string
	columns map[string]int32
	// lastRow has, for each column, the last row that named it, counted from 1.
	lastRow  []int
	rows     int
	buffer   []Cell
	sawEmpty bool
	// offset is a place in text whose line is known.
	offset, line int
}

// checked takes any valid JSON value, and keeps none of it.
type checked struct{}

func (*checked) UnmarshalJSON([]byte) error { return nil }

func (t *Table) readJSON(text string, opts Options) error {
	text = strictJSON(text)
	r := &jsonReader{Table: t, opts: opts, text: text, columns: map[string]int32{}, line: 1}
	t.Form, t.Keyed = "JSON Lines", true
	decoder := json.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\n"))
		if err := decoder.Decode(&checked{}); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.syntaxError(start)
		}
		value := gjson.Parse(text[start:decoder.InputOffset()])
		value.Index = start
		var err error
		switch alone := first && strings.TrimSpace(text[decoder.InputOffset():]) == ""; {
		case value.IsArray() && !alone && value.Get("0").Type == gjson.String:
			err = r.row(value) // which says that it is none
		case value.IsArray():
			t.Form, err = "JSON", r.list(value)
		case alone && value.IsObject():
			t.Form, err = "JSON", r.document(value)
		default:
			err = r.row(value)
		}
		if err != nil {
			return err
		}
	}
}

func (r *jsonReader) syntaxError(start int) error {
	rest, line := r.text[start:], r.lineAt(start)
	err := json.Unmarshal([]byte(rest), &checked{})
	firstLine, _, _ := strings.Cut(rest, "\n")
	// A line of JSON Lines that lacks its end shows only on the next line.
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && (rest[0] == '[' || !strings.Contains(firstLine, ":") || strings.HasSuffix(firstLine, "[")) {
		line = r.lineAt(start + len(strings.TrimRight(rest[:max(syntax.Offset-1, 0)], "\n")))
		if int(syntax.Offset) < len(rest) {
			line = r.lineAt(start + int(syntax.Offset) - 1)
		}
	}
	return r.errorf(line, `this is not valid JSON (%w): mend it, so that each row is a whole object with "double quotes", and a backslash is written \\`, err)
}

func (r *jsonReader) lineAt(offset int) int {
	if offset < r.offset {
		r.offset, r.line = 0, 1
	}
	r.line += strings.Count(r.text[r.offset:offset], "\n")
	r.offset = offset
	return r.line
}

func (r *jsonReader) list(list gjson.Result) (err error) {
	list.ForEach(func(_, value gjson.Result) bool {
		err = r.row(value)
		return err == nil
	})
	return err
}

func (r *jsonReader) row(value gjson.Result, first ...Cell) (err error) {
	line, cells := r.lineAt(value.Index), r.buffer[:0]
	cells = append(cells, first...)
	r.rows++
	switch {
	case value.Type == gjson.Null:
	case value.Type == gjson.String && len(r.Columns) <= 1:
		cells = append(cells, jsonCell(r.column(r.opts.LoneColumn), value))
	case value.IsObject():
		value.ForEach(func(name, field gjson.Result) bool {
			column := r.column(name.Str)
			if r.lastRow[column] == r.rows {
				err = r.errorf(line, "two fields are named %s: rename or remove one", Excerpt(name.Str))
			}
			r.lastRow[column], cells = r.rows, append(cells, jsonCell(column, field))
			return err == nil && column < maxColumns
		})
	default:
		err = r.errorf(line, "%s is not a row: make each row an object with named fields", Excerpt(value.Raw))
	}
	if r.buffer = cells; err != nil {
		return err
	}
	before := len(r.Rows)
	if err = r.add(Row{Line: line, Cells: slices.Clone(cells)}); err == nil && len(r.Rows) == before && !r.sawEmpty {
		r.sawEmpty = true
		r.warnf(line, "this row has no values; it and any like it are passed over")
	}
	return err
}

func (r *jsonReader) column(name string) int32 {
	column, known := r.columns[name]
	if !known {
		column = int32(len(r.Columns))
		r.columns[name], r.Columns, r.lastRow = column, append(r.Columns, name), append(r.lastRow, 0)
	}
	return column
}

func jsonCell(column int32, value gjson.Result) Cell {
	c := Cell{Column: column, Text: value.Raw}
	switch value.Type {
	case gjson.String:
		c.Text, c.Type = value.Str, String
	case gjson.Number:
		c.Type = Number
	case gjson.True, gjson.False:
		c.Type = Bool
	case gjson.Null:
		c.Text, c.Type = "", Null
	case gjson.JSON:
		c.Type = Nested
	}
	return c
}
