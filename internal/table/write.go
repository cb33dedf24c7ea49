package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

var encoders = map[string]func(*Table) ([]byte, error){
	".csv":   (*Table).encodeCSV,
	".jsonl": (*Table).encodeJSONL,
	".xlsx":  (*Table).encodeWorkbook,
}

// CheckEncoding reports why Encode would fail, without doing the work.
func (t *Table) CheckEncoding(name string) error {
	ext := strings.ToLower(filepath.Ext(name))
	if encoders[ext] == nil {
		return fmt.Errorf("%s: end the name in .csv, .xlsx or .jsonl", name)
	}
	if ext == ".xlsx" {
		if err := t.checkWorkbook(); err != nil {
			return fmt.Errorf("%s: %w: write .csv or .jsonl instead", name, err)
		}
	}
	return nil
}

// Encode returns the table as a file of that name: CSV, a workbook or JSON Lines.
func (t *Table) Encode(name string) ([]byte, error) {
	if err := t.CheckEncoding(name); err != nil {
		return nil, err
	}
	return encoders[strings.ToLower(filepath.Ext(name))](t)
}

// GuardedColumn marks a CSV file as written by Encode. In such a file, Read
// takes away the apostrophes that keep a spreadsheet from running text as a formula.
const GuardedColumn = "cure_answer"

var (
	plainNumber    = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	negativeAmount = regexp.MustCompile(`^-[$€£]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?$`)
)

// needsGuard is also true of text that would be mistaken for guarded text.
func needsGuard(text string) bool {
	bare := strings.TrimLeft(text, "' \t\r\n")
	return bare != "" && strings.IndexByte("=+-@", bare[0]) >= 0 && !negativeAmount.MatchString(bare)
}

func guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

func (t *Table) unguard() {
	if !slices.Contains(t.Columns, GuardedColumn) || t.Separator == "" {
		return
	}
	bare := func(text string) string {
		if needsGuard(text) {
			return strings.TrimPrefix(text, "'")
		}
		return text
	}
	for i, name := range t.Columns {
		t.Columns[i] = bare(name)
	}
	for _, r := range t.Rows {
		for i, c := range r.Cells {
			r.Cells[i].Text = bare(c.Text)
		}
	}
}

func (t *Table) encodeCSV() ([]byte, error) {
	const mark = "\ufeff" // without which Excel takes UTF-8 for Windows-1252
	out := bytes.NewBufferString(mark)
	w := csv.NewWriter(out)
	fields := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		fields[i] = guard(name)
	}
	_ = w.Write(fields) // Error reports it
	for _, r := range t.Rows {
		clear(fields)
		for _, c := range r.Cells {
			fields[c.Column] = guard(c.Text)
		}
		_ = w.Write(fields)
	}
	w.Flush()
	if ascii := out.Bytes()[len(mark):]; utf8.RuneCount(ascii) == len(ascii) {
		return ascii, w.Error()
	}
	return out.Bytes(), w.Error()
}

func (t *Table) encodeJSONL() ([]byte, error) {
	keys, used := make([][]byte, len(t.Columns)), map[string]bool{}
	for i, name := range t.Columns {
		for name == "" || used[name] {
			name = strings.TrimSpace(fmt.Sprintf("%s column %d", name, i+1))
		}
		keys[i], used[name] = append(appendString(nil, name), ':'), true
	}
	var out []byte
	for _, r := range t.Rows {
		out = append(out, '{')
		for i, c := range r.Cells {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(out, keys[c.Column]...), c)
		}
		out = append(out, "}\n"...)
	}
	return out, nil
}

func appendJSON(out []byte, c Cell) []byte {
	switch c.Type {
	case Null:
		return append(out, "null"...)
	case Number:
		return append(out, c.Text...)
	case Bool:
		return append(out, strings.ToLower(c.Text)...)
	case Nested:
		return append(out, gjson.Get(c.Text, "@ugly").Raw...)
	}
	return appendString(out, c.Text)
}

// appendString leaves < and & as they are, which encoding/json does only through an Encoder.
func appendString(out []byte, text string) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be
	return buffer.Bytes()[:buffer.Len()-1]
}
