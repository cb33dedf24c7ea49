package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

func (t *Table) checkWorkbook() error {
	if len(t.Rows) >= excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return fmt.Errorf("a workbook holds at most %d rows and %d columns", excelize.TotalRows, excelize.MaxColumns)
	}
	for i, r := range t.Rows {
		for _, c := range r.Cells {
			if len(c.Text) > excelize.TotalCellChars && len(utf16.Encode([]rune(c.Text))) > excelize.TotalCellChars {
				return fmt.Errorf("a workbook's cell holds at most %d characters, and %s of row %d has more", excelize.TotalCellChars, Excerpt(t.Columns[c.Column]), i+1)
			}
		}
	}
	return nil
}

// A sheetWriter remembers the styles that it has made.
type sheetWriter struct {
	file   *excelize.File
	styles map[string]int
	err    error
}

func (t *Table) encodeWorkbook() ([]byte, error) {
	const name = "Answers"
	w := sheetWriter{file: excelize.NewFile(), styles: map[string]int{"": 0}}
	defer w.file.Close() //nolint:errcheck // it only removes temporary files
	if err := w.file.SetSheetName("Sheet1", name); err != nil {
		return nil, err
	}
	stream, err := w.file.NewStreamWriter(name)
	if err != nil {
		return nil, err
	}
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	w.err = cmp.Or(err, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	values := make([]any, len(t.Columns))
	for i, width := range t.widths() {
		values[i] = excelize.Cell{Value: visible(t.Columns[i]), StyleID: bold}
		w.err = cmp.Or(w.err, stream.SetColWidth(i+1, i+1, float64(width)))
	}
	w.err = cmp.Or(w.err, stream.SetRow("A1", values))
	for i, r := range t.Rows {
		clear(values)
		for _, c := range r.Cells {
			values[c.Column] = w.value(c)
		}
		if err := stream.SetRow("A"+strconv.Itoa(i+2), values); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(w.err, stream.Flush()); err != nil {
		return nil, err
	}
	out, err := w.file.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// widths suits each column to its first cells.
func (t *Table) widths() []int {
	const least, most, margin = 6, 60, 2
	widths := make([]int, len(t.Columns))
	for i, name := range t.Columns {
		widths[i] = min(max(len(name), least), most) + margin
	}
	for _, r := range t.Rows[:min(len(t.Rows), 100)] {
		for _, c := range r.Cells {
			widths[c.Column] = max(widths[c.Column], min(len(c.Text), most)+margin)
		}
	}
	return widths
}

func (w *sheetWriter) value(c Cell) any {
	switch {
	case c.Text == "":
		return nil
	case c.stored != nil:
		return w.styled(c.stored.value, c.stored.format)
	case c.Type == Bool:
		return strings.EqualFold(c.Text, "true")
	case c.Type == Number || c.Type == Plain && plainNumber.MatchString(c.Text):
		if value, format, exact := asNumber(c.Text); exact {
			return w.styled(value, format)
		}
	}
	if needsGuard(c.Text) { // so that it stays text when it is edited
		return w.styled(visible(c.Text), "@")
	}
	return visible(c.Text)
}

// asNumber refuses what a spreadsheet would round, such as an id of 20 digits.
func asNumber(text string) (value float64, format string, exact bool) {
	value, err := strconv.ParseFloat(text, 64)
	mantissa, _, scientific := strings.Cut(strings.ToLower(text), "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	if strings.HasSuffix(decimals, "0") && !scientific {
		format = "0." + strings.Repeat("0", len(decimals))
	}
	digits := len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "-0"))
	isFloat := decimals != "" && (scientific || strconv.FormatFloat(value, 'f', -1, 64) == text)
	return value, format, err == nil && (digits <= 15 || isFloat) && len(decimals) <= 30 && (value != 0 || digits == 0)
}

func (w *sheetWriter) styled(value any, format string) excelize.Cell {
	style, known := w.styles[format]
	if !known {
		var err error
		style, err = w.file.NewStyle(&excelize.Style{CustomNumFmt: &format})
		w.styles[format], w.err = style, cmp.Or(w.err, err)
	}
	return excelize.Cell{Value: value, StyleID: style}
}

// visible replaces the control characters that XML cannot hold with their symbols, such as ␋.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return '␀' + r
		}
		return r
	}, text)
}
