package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func (t *Table) readLines(text string, opts Options) error {
	t.Form, t.Columns = "text, a row a line", []string{opts.LoneColumn}
	n := 0
	for line := range strings.Lines(text) {
		if n++; Trim(line) == "" {
			continue
		}
		if err := t.add(Row{Line: n, Cells: []Cell{{Text: strings.TrimSuffix(line, "\n")}}}); err != nil {
			return err
		}
	}
	return nil
}

var optionLine = regexp.MustCompile(`^\s*\(?(?i:([abq])|(a)nswer|(q)uestion)[.):]\s`)

// readLinesOrTable reads a text whose name does not say which it is.
func (t *Table) readLinesOrTable(text string, opts Options) error {
	const orLines = "; or give --format text if each line is one question"
	l := findLayout(text, opts)
	// A sentence may well have "problem" between two commas.
	named := !slices.ContainsFunc(l.names, isSentence) || l.separator == "\t"
	if l.score > 1 || l.score == 1 && named && (l.skipped == 0 || l.separator == "\t") {
		return t.readLayout(l, opts)
	}
	if err := t.readLines(text, opts); err != nil {
		return err
	}
	if l.skipped == 0 && len(l.names) > 1 && t.isGrid(l) {
		return t.errorf(l.headerLine, "this looks like a table, but no column is known to hold the questions (the first row has %s): "+
			"name it with --question-column, after --no-header if the first row is data"+orLines, Excerpts(l.names))
	}
	previous := ""
	for i, r := range t.Rows {
		label := ""
		if m := optionLine.FindStringSubmatch(r.Cells[0].Text[:min(len(r.Cells[0].Text), 20)]); m != nil {
			label = strings.ToLower(m[1] + m[2] + m[3])
		}
		if previous+label == "ab" && !strings.HasSuffix(Trim(r.Cells[0].Text), "?") {
			return t.errorf(t.Rows[i-1].Line, `this looks like an option on a line of its own: put the options on their question's line, as in "Which? (A) this (B) that"`+orLines)
		}
		if previous+label == "qa" {
			return t.errorf(r.Line, `this looks like the answer to the line above: make a table with the headings "question" and "answer"`+orLines)
		}
		previous = label
	}
	return nil
}

// isGrid reports whether the first lines all split as the first one does, and
// that is no accident of their punctuation.
func (t *Table) isGrid(l layout) bool {
	if l.separator != "\t" && slices.ContainsFunc(l.names, func(name string) bool {
		return isSentence(name) || name != "" && !strings.ContainsFunc(name, unicode.IsLetter)
	}) {
		return false
	}
	if Trim(l.names[0]) == "" && l.separator == "\t" && isSentence(l.names[len(l.names)-1]) { // indented
		return false
	}
	for seen := 0; l.rest != "" && seen < headerRows; seen++ {
		fields, err := l.record(nil)
		if err != nil || len(fields) != len(l.names) && Trim(strings.Join(fields, "")) != "" {
			return false
		}
	}
	return len(t.Rows) > 1
}
