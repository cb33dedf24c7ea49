package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headerRows is how far down a header is looked for, in rows that are not empty.
const headerRows = 50

// A headerSearch is shown a file's first rows, and keeps the best as its header.
type headerSearch struct {
	score func([]string) int
	// seen counts the rows that are not empty.
	seen int
	// header is the best row so far, which was seen last at and has the score best.
	header   []string
	at, best int
	// settled says that data has followed it.
	settled bool
}

// better reports whether a row takes the place of the header so far. The first
// row always does. One that could be the header yields only if it is a title.
func (h *headerSearch) better(names []string) bool {
	if filled(names) == 0 {
		return false
	}
	h.seen++
	score := h.score(names)
	asks := slices.ContainsFunc(names, func(name string) bool { return isSentence(name) && strings.Contains(Trim(name), " ") })
	if h.seen == 1 || h.best == 0 && score > 0 || h.best > 0 && !h.settled && !asks && h.isTitleOf(names, score) {
		h.header, h.at, h.best = names, h.seen, score
		return true
	}
	h.settled = h.settled || h.best > 0 && asks && filled(names) >= filled(h.header)
	return false
}

// isTitleOf reports whether the header so far is rather a line such as
// "Questions" or "Questions, 25" above a later row.
func (h *headerSearch) isTitleOf(names []string, score int) bool {
	counts := slices.ContainsFunc(h.header, func(name string) bool { return strings.IndexFunc(Trim(name), unicode.IsDigit) == 0 })
	switch {
	case score < h.best:
		return false
	case filled(h.header) == 1:
		title, name := strings.ToLower(Trim(strings.Join(h.header, ""))), strings.ToLower(Trim(strings.Join(names, "")))
		return filled(names) > 1 || h.seen == h.at+1 && strings.HasPrefix(title, name)
	}
	return score > h.best && (counts || filled(names) > filled(h.header))
}

func filled(names []string) (count int) {
	for _, name := range names {
		if Trim(name) != "" {
			count++
		}
	}
	return count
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
	t.dropHeadings()
	t.unguard()
}

// dropHeadings removes the rows that are one cell merged across several columns.
func (t *Table) dropHeadings() {
	dropped := false
	t.Rows = slices.DeleteFunc(t.Rows, func(r Row) bool {
		heading := len(r.Cells) == 1 && t.spans[r.Line] >= len(t.Columns) && filled(t.Columns) > 1
		if heading && !dropped {
			dropped = true
			t.warnf(r.Line, "this cell is merged across the table, so it and any like it are passed over as headings")
		}
		return heading
	})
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
