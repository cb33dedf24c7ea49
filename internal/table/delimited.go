package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	separators    = []string{"\t", ",", ";", "|"}
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^\n])"?[,;\t]*\n`)
	markdownRule  = regexp.MustCompile(`^\s*\|?(\s*:?-{2,}:?\s*\|?)+\s*$`)
)

// A layout is a way to split a text, and the header that comes of it.
type layout struct {
	splitter // just after the header
	names    []string
	// headerLine has skipped lines above it that are not empty.
	headerLine, skipped int
	score               int
}

// findLayout tries each separator on the first records.
func findLayout(text string, opts Options) layout {
	start := splitter{rest: text, line: 1}
	candidates := separators
	if m := separatorLine.FindStringSubmatch(text[:min(len(text), 1000)]); m != nil {
		start, candidates = splitter{rest: text[len(m[0]):], line: 2}, m[1:]
	}
	if opts.Separator != "" {
		candidates = []string{opts.Separator}
	}
	var best layout
	for i, separator := range candidates {
		start.separator = separator
		l := findHeader(start, opts)
		if i == 0 || l.score > best.score || l.score == best.score && len(l.names) > len(best.names) {
			best = l
		}
	}
	if len(best.names) == 1 && len(candidates) > 1 {
		best.separator = ""
	}
	if opts.NoHeader {
		start.separator = best.separator
		return layout{splitter: start, names: numbered(len(best.names))}
	}
	return best
}

func findHeader(s splitter, opts Options) layout {
	best, search := layout{splitter: s}, headerSearch{score: opts.Score}
	for s.rest != "" && search.seen < headerRows {
		line, before := s.line, s.rest
		names, err := s.record(nil)
		if err != nil { // a title need not be well quoted
			first, rest, _ := strings.Cut(before, "\n")
			s.rest, s.line, names = rest, line+1, []string{first}
		}
		if search.better(names) {
			best = layout{splitter: s, names: names, headerLine: line, skipped: search.seen - 1, score: search.best}
		}
		if opts.NoHeader && search.seen > 0 {
			break
		}
	}
	return best
}

func (t *Table) readDelimited(text string, opts Options) error {
	return t.readLayout(findLayout(text, opts), opts)
}

func (t *Table) readLayout(l layout, opts Options) error {
	t.Separator = l.separator
	t.Form = cmp.Or(map[string]string{"": "one column of text", ",": "CSV", "\t": "tab-separated text"}[l.separator], "text separated by "+l.separator)
	var (
		fields       []string
		err          error
		short, extra []int // lines with fewer or more fields than the header
		unnamed      []int // those with a value beyond its last name
	)
	named := len(plainRow(0, l.names).texts())
	for l.rest != "" {
		line, before := l.line, l.rest
		if fields, err = l.record(fields[:0]); err != nil {
			return t.errorf(l.line, "%w", err)
		}
		if l.separator == "|" && len(t.Rows) == 0 && markdownRule.MatchString(before[:len(before)-len(l.rest)]) {
			continue
		}
		row := plainRow(line, fields)
		if len(row.Cells) == 0 {
			continue
		}
		if int(row.Cells[len(row.Cells)-1].Column) >= len(l.names) && l.score > 0 || opts.NoHeader && len(fields) > len(l.names) {
			return t.tooManyFields(line, l)
		}
		if int(row.Cells[len(row.Cells)-1].Column) >= named {
			unnamed = append(unnamed, line)
		}
		if len(fields) > len(l.names) {
			extra = append(extra, line)
		} else if len(fields) < len(l.names) && Trim(l.names[len(fields)]) != "" {
			short = append(short, line)
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	// An empty field too many is a habit if every row has it. On only some
	// rows, it may be an empty last column that a stray separator pushed out.
	if len(extra) > 0 && len(extra) < len(t.Rows) && l.score > 0 {
		return t.tooManyFields(extra[0], l)
	}
	if len(short) > 0 && l.score > 0 {
		t.warnf(short[0], "this row has fewer fields than the header (%d rows do), and the rest count as empty; if a line break cut it in two, put that field in quotes", len(short))
	}
	if len(unnamed) > 0 && l.score > 0 {
		t.warnf(unnamed[0], "this row has a value beyond the last heading (%d rows do); if a field that holds %q was cut in two, put it in quotes", len(unnamed), l.separator)
	}
	t.setHeader(plainRow(l.headerLine, l.names), l.skipped, opts)
	return nil
}

func (t *Table) tooManyFields(line int, l layout) error {
	return t.errorf(line, "this row has more fields than the %d of the first: put a field that holds %q in double quotes, or remove the extra one", len(l.names), l.separator)
}

func plainRow(line int, fields []string) Row {
	row := Row{Line: line}
	if !slices.ContainsFunc(fields, func(f string) bool { return Trim(f) != "" }) {
		return row
	}
	last := len(fields) - 1
	for Trim(fields[last]) == "" {
		last--
	}
	row.Cells = make([]Cell, 0, last+1)
	for i, field := range fields[:last+1] {
		if field != "" {
			row.Cells = append(row.Cells, Cell{Text: field, Column: int32(i)})
		}
	}
	return row
}
