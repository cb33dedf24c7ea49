package dataset

import (
	"regexp"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/table"
)

// An inlineList is the options that end a question's text.
type inlineList struct {
	stem    string
	options []string
	// announced says that words such as "Answer Choices:" come before it, and
	// sure that it is not the parts of a question or names in a sentence.
	announced, sure bool
}

// labelAt returns the length of an option's label at the start of a text, or
// 0. A label is like (B), [B], B), B. or B:, in either case.
func labelAt(text string, option int) int {
	is := func(i int) bool { return text[i] == byte('A'+option) || text[i] == byte('a'+option) }
	switch {
	case len(text) < 3:
	case is(1) && (text[0] == '(' && text[2] == ')' || text[0] == '[' && text[2] == ']'):
		return 3
	case is(0) && (text[1] == ')' || (text[1] == '.' || text[1] == ':') && text[2] <= ' '):
		return 2
	}
	return 0
}

func afterSpace(text string, i int) bool { return i > 0 && text[i-1] <= ' ' }

// findInline looks for the last label A that has a B after it, in the same style.
func findInline(text string) (inlineList, bool) {
	const attempts = 8
	for i, tried := len(text)-3, 0; i > 0 && tried < attempts; i-- {
		if !afterSpace(text, i) && (text[i] != '(' || text[i-1] != '?' && text[i-1] != ':') {
			continue
		}
		if n := labelAt(text[i:], 0); n > 0 {
			if list, ok := listFrom(text, i, n); ok {
				return list, true
			}
			tried++
		}
	}
	return inlineList{}, false
}

var (
	announcement = regexp.MustCompile(`(?i)(?:^|[\n.?!] *| {2,})((?:answer |possible )?(?:choices|options|answers)|choose (?:one|from)):$`)
	joiner       = regexp.MustCompile(`(?:[,;|]|[,;]? or)$`)
	task         = regexp.MustCompile(`(?i)^(?:what|which|why|how|find|compute|calculate|determine|show|prove|explain|describe|solve|state|give|evaluate|write|list|sketch)\b`)
)

func listFrom(text string, start, size int) (inlineList, bool) {
	label, at := []byte(text[start:start+size]), size-2
	ownLines := strings.HasSuffix(strings.TrimRight(text[:start], " \t"), "\n")
	var list inlineList
	rest := text[start+size:]
	for k := 1; k < maxOptions; k++ {
		label[at]++
		end := nextLabel(rest, string(label), k, ownLines)
		if end < 0 && k == 1 && ownLines {
			ownLines, end = false, nextLabel(rest, string(label), k, false)
		}
		if end < 0 {
			break
		}
		option := table.Trim(rest[:end])
		if !ownLines {
			option = table.Trim(strings.TrimSuffix(option, joiner.FindString(option[max(len(option)-4, 0):])))
		}
		list.options, rest = append(list.options, option), rest[end+size:]
	}
	last, after, _ := strings.Cut(table.Trim(rest), "\n")
	list.stem, list.announced = withoutAnnouncement(text[:start])
	if len(list.options) == 0 || list.stem == "" {
		return list, false
	}
	led := list.announced || strings.IndexByte("?:", list.stem[len(list.stem)-1]) >= 0
	if !led && !ownLines { // the question's own mark comes after its options
		last = strings.TrimSuffix(last, "?")
	}
	list.options = append(list.options, table.Trim(last))

	capital, bracketed := label[at] < 'a', label[size-1] == ')' || size == 3
	list.sure = list.announced || (capital || len(list.options) > 2 || led) && (led || ownLines || capital && bracketed && len(list.options) > 2 || capital && len(list.options) > 3)
	asks := func(o string) bool { return strings.Contains(o, "?") || task.MatchString(o[:min(len(o), 12)]) }
	if !list.announced && (slices.ContainsFunc(list.options, asks) || !led && strings.Contains(after, "?")) {
		list.sure = false
	}
	if after = table.Trim(after); after != "" && !strings.EqualFold(after, "Answer:") {
		list.stem += "\n" + after
	}
	return list, !slices.Contains(list.options, "")
}

// nextLabel returns where a label next stands by itself, or -1.
func nextLabel(text, label string, option int, ownLine bool) int {
	for from := 0; ; {
		i := strings.Index(text[from:], label)
		if i < 0 {
			return -1
		}
		i += from
		if afterSpace(text, i) && labelAt(text[i:], option) > 0 && (!ownLine || strings.HasSuffix(strings.TrimRight(text[:i], " \t"), "\n")) {
			return i
		}
		from = i + 1
	}
}

func withoutAnnouncement(stem string) (_ string, announced bool) {
	if stem = table.Trim(stem); !strings.HasSuffix(stem, ":") {
		return stem, false
	}
	from := max(len(stem)-32, 0)
	if m := announcement.FindStringSubmatchIndex(stem[from:]); m != nil && (m[2] > 0 || from == 0) {
		return table.Trim(stem[:from+m[2]]), true
	}
	return stem, false
}

// withoutOptions removes a row's options from the end of its question, if they are there.
func withoutOptions(text string, options []string) (string, bool) {
	for k, option := range slices.Backward(options) {
		before, found := strings.CutSuffix(text, option)
		if !found {
			before, found = strings.CutSuffix(strings.TrimRight(strings.TrimSuffix(text, " or"), ",;|. "), option)
		}
		before = table.Trim(before)
		size := 3
		if labelAt(before[max(len(before)-size, 0):]+" ", k) != size {
			size = 2
		}
		if !found || len(before) <= size || labelAt(before[len(before)-size:]+" ", k) != size {
			return "", false
		}
		text = table.Trim(before[:len(before)-size])
	}
	text, _ = withoutAnnouncement(text)
	return text, text != ""
}

// settleInline sees to it that a row's options are apart from its question, and there once.
func (r *reader) settleInline(i int) {
	row := &r.rows[i]
	if row.Options != nil {
		if stem, found := withoutOptions(row.Stem, row.Options); found {
			row.Stem = stem
		} else if list, found := findInline(row.Stem); found && slices.EqualFunc(list.options, row.Options, strings.EqualFold) {
			row.Stem = list.stem
		} else if found && list.announced {
			row.Stem = list.stem
			r.warnf(i, "the options in the question differ from those beside it, which are used")
		}
		return
	}
	if r.known != nil || r.opts.Kind == extract.Math || r.opts.Kind == extract.Text || slices.Equal(r.opts.OptionColumns, []string{"none"}) {
		return
	}
	list, found := findInline(row.Stem)
	if !found {
		return
	}
	ways, graded := readKey(row.Gold, list.options), row.Gold != "" && !isPlaceholder(row.Gold)
	switch {
	case r.opts.Kind == extract.Choice, ways[asLetter] >= 0, list.sure && (!graded || ways != noWay):
		row.Stem, row.Options = list.stem, list.options
	case list.sure:
		r.warnf(i, "the question seems to list options, but its gold %s is none of them, so it is read as an open question", table.Excerpt(row.Gold))
	}
}
