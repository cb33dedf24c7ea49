package dataset

import (
	"cmp"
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
	// broken says that a label is out of order.
	broken bool
	// key is what a closing line "Answer:" says.
	key string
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

// findInline looks for a label A that has a B after it, in the same style. Of
// several it takes the one that is announced, or has most options, or is last.
func findInline(text string) (best inlineList, found bool) {
	const attempts = 8
	for i, tried := len(text)-3, 0; i > 0 && tried < attempts && !best.announced; i-- {
		if !afterSpace(text, i) && (text[i] != '(' || text[i-1] != '?' && text[i-1] != ':') {
			continue
		}
		if n := labelAt(text[i:], 0); n > 0 {
			if list, ok := listFrom(text, i, n); ok && (list.announced || len(list.options) > len(best.options)) {
				best, found = list, true
			}
			tried++
		}
	}
	return best, found
}

var (
	announcement = regexp.MustCompile(`(?i)(?:^|[\n.?!] *| {2,})((?:answer |possible )?(?:choices|options|answers)|choose (?:one|from)):$`)
	joiner       = regexp.MustCompile(`(?:[,;]| \||[,;]? or)$`)
	statedKey    = regexp.MustCompile(`(?i)(?:^|\n)\s*(?:correct )?answer: *(.*?)\s*$`)
	task         = regexp.MustCompile(`(?i)^(?:find|compute|calculate|determine|show|prove|explain|describe|solve|state|give|evaluate|write|list|sketch)\b`)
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
	last, after := cutLastOption(table.Trim(rest))
	list.stem, list.announced = withoutAnnouncement(text[:start])
	if len(list.options) == 0 || list.stem == "" {
		return list, false
	}
	asked := strings.HasSuffix(list.stem, "?")
	led := list.announced || asked || strings.HasSuffix(list.stem, ":")
	if !led && !ownLines { // the question's own mark comes after its options
		last = strings.TrimSuffix(last, "?")
	}
	list.options = append(list.options, table.Trim(last))
	label[at] = text[start+at] + byte(len(list.options)) // which would be next
	for range 2 {
		list.broken = list.broken || nextLabel(text[start:], string(label), int(label[at]-text[start+at]), false) >= 0
		label[at]++
	}

	count, bracketed := len(list.options), label[size-1] == ')' || size == 3
	if text[start+at] < 'a' {
		list.sure = led || ownLines || bracketed && count > 2 || count > 3
	} else { // small letters also number the parts of a question
		list.sure = asked || count > 2 && (led || ownLines) && !isTask(list.stem) && table.Trim(after) == ""
	}
	isPart := func(o string) bool { return strings.Contains(o, "?") || !asked && isTask(o) }
	list.sure = list.announced || list.sure && !slices.ContainsFunc(list.options, isPart) && (led || !strings.Contains(after, "?"))

	if m := statedKey.FindStringSubmatchIndex(after); m != nil {
		after, list.key = after[:m[0]], after[m[2]:m[3]]
	}
	if after = table.Trim(after); after != "" {
		list.stem += "\n" + after
	}
	return list, !slices.Contains(list.options, "")
}

// cutLastOption ends it at a line break, unless a small letter shows that the line was wrapped.
func cutLastOption(text string) (option, after string) {
	for i := range len(text) - 1 {
		if text[i] == '\n' && (text[i+1] < 'a' || text[i+1] > 'z') {
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

func isTask(text string) bool { return task.MatchString(text[:min(len(text), 12)]) }

// nextLabel returns where a label next stands by itself, or -1.
func nextLabel(text, label string, option int, ownLine bool) int {
	for from := 0; ; {
		i := strings.Index(text[from:], label)
		if i < 0 {
			return -1
		}
		i += from
		twice := strings.HasPrefix(text[i+len(label):], " "+label+" ") // as in "A. Vitamin B. B. Iron"
		if afterSpace(text, i) && labelAt(text[i:], option) > 0 && (!ownLine && !twice || strings.HasSuffix(strings.TrimRight(text[:i], " \t"), "\n")) {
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

var ornateLabel = regexp.MustCompile(`\n(?:\*\*([A-Z])[.):]\*\*|([A-Z])(?: [-–] |、))`)

// plainLabels respells the rarer labels that open a line.
func plainLabels(text string) string {
	if !slices.ContainsFunc([]string{"\n**A", "\nA -", "\nA –", "\nA、"}, func(label string) bool { return strings.Contains(text, label) }) {
		return text
	}
	return ornateLabel.ReplaceAllString(text, "\n$1$2. ")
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
	list, found := findInline(plainLabels(row.Stem))
	if !found {
		return
	}
	gold := cmp.Or(row.Gold, list.key)
	ways, graded := readKey(gold, list.options), gold != "" && !isPlaceholder(gold)
	switch {
	case list.broken && (list.sure || ways[asLetter] >= 0):
		r.warnf(i, "the question seems to list options, but their labels are out of order, so it is read as an open question")
	case r.opts.Kind == extract.Choice, ways[asLetter] >= 0, list.sure && (!graded || ways != noWay):
		row.Stem, row.Options, row.Gold = list.stem, list.options, gold
	case list.sure:
		r.warnf(i, "the question seems to list options, but its gold %s is none of them, so it is read as an open question", table.Excerpt(gold))
	}
}
