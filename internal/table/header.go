package table

import (
	"slices"
	"strconv"
	"strings"
)

// headerRows is how far down a header is looked for, in rows that are not empty.
const headerRows = 50

// A headerSearch is shown a file's first rows, and keeps the best as its header.
type headerSearch struct {
	score func([]string) int
	// seen counts the rows that are not empty.
	seen int
	// The header so far has the best score, that many names, and was seen last at.
	best, width, at int
}

// better reports whether a row takes the place of the header so far. The first
// row always does. Of two that score alike, a title is the narrower or the upper.
func (h *headerSearch) better(names []string) bool {
	width := 0
	for _, name := range names {
		if Trim(name) != "" {
			width++
		}
	}
	if width == 0 {
		return false
	}
	h.seen++
	score := h.score(names)
	tie := score > 0 && score == h.best
	if h.seen > 1 && score <= h.best && (!tie || width < h.width || width == h.width && h.seen > h.at+1) {
		return false
	}
	h.best, h.width, h.at = score, width, h.seen
	return true
}

// takeHeader moves the best of the first rows to the columns, and returns its score.
func (t *Table) takeHeader(opts Options) int {
	if len(t.Rows) == 0 {
		return 0
	}
	if opts.NoHeader {
		t.Columns = numbered(t.width())
		return 1
	}
	search := headerSearch{score: opts.Score}
	for _, r := range t.Rows[:min(len(t.Rows), headerRows)] {
		search.better(r.texts())
	}
	header := t.Rows[search.at-1]
	t.Rows = t.Rows[search.at:]
	t.setHeader(header, search.at-1, opts)
	return search.best
}

// setHeader names the columns, once the rows below the header have been read.
func (t *Table) setHeader(header Row, skipped int, opts Options) {
	t.Columns = header.texts()
	t.Columns = append(t.Columns, make([]string, max(t.width()-len(t.Columns), 0))...)
	if opts.NoHeader {
		return
	}
	if len(header.Cells) == 1 && opts.Score(t.Columns) == 0 && isSentence(header.Cells[0].Text) && strings.HasSuffix(Trim(header.Cells[0].Text), "?") &&
		!slices.ContainsFunc(t.Rows, func(r Row) bool { return len(r.Cells) > 1 || r.Cells[0].Column != header.Cells[0].Column }) {
		t.Columns[header.Cells[0].Column], t.Rows = opts.LoneColumn, append([]Row{header}, t.Rows...)
		return // a lone column that opens with a question has no header
	}
	if skipped > 0 {
		t.warnf(header.Line, "this is read as the header, and what stands above it as a title")
	}
	repeats := 0
	t.Rows = slices.DeleteFunc(t.Rows, func(r Row) bool {
		same := slices.EqualFunc(r.Cells, header.Cells, func(a, b Cell) bool { return a.Column == b.Column && Trim(a.Text) == Trim(b.Text) })
		if same {
			if repeats++; repeats == 1 {
				t.warnf(r.Line, "the header is repeated here; its repeats are passed over")
			}
		}
		return same
	})
	t.unguard()
}

// width counts the columns up to the last that has a value.
func (t *Table) width() int {
	width := 0
	for _, r := range t.Rows {
		width = max(width, int(r.Cells[len(r.Cells)-1].Column)+1)
	}
	return width
}

// texts returns a row's cells by column. They must be in order.
func (r Row) texts() []string {
	if len(r.Cells) == 0 {
		return nil
	}
	texts := make([]string, r.Cells[len(r.Cells)-1].Column+1)
	for _, c := range r.Cells {
		texts[c.Column] = Trim(c.Text)
	}
	return texts
}

func numbered(columns int) []string {
	names := make([]string, columns)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

// isSentence tells a row's text from a column's name.
func isSentence(text string) bool {
	text = Trim(text)
	return strings.Count(text, " ") > 3 || strings.ContainsAny(text, "?？=") || strings.Contains(text, " ") && strings.HasSuffix(text, ".")
}
