package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cure/internal/table"
)

// The ways in which the gold of a choice can name an option.
const (
	asText = iota
	asLetter
	from0
	from1
)

// ways has the option that a gold names in each of those ways, or -1.
type ways [4]int

var noWay = ways{-1, -1, -1, -1}

func readKey(gold string, options []string) ways {
	w := noWay
	if list, ok := asJSON(gold); ok && !slices.Contains(options, gold) {
		gold, _ = onlyItem(list)
	}
	if gold == "" {
		return w
	}
	if w[asText] = slices.Index(options, gold); w[asText] < 0 {
		for k, option := range options {
			if sameText(gold, option) && w[asText] >= 0 && option != options[w[asText]] { // as "co" is like both "CO" and "Co"
				w[asText] = -1
				break
			} else if sameText(gold, option) && w[asText] < 0 {
				w[asText] = k
			}
		}
	}
	bare := gold
	for _, word := range []string{"option", "choice", "answer"} {
		if len(bare) > len(word) && strings.EqualFold(bare[:len(word)], word) {
			bare = strings.TrimLeft(bare[len(word):], " _:")
		}
	}
	if number, err := strconv.Atoi(wholeNumber(bare)); err == nil {
		if number >= 0 && number < len(options) && bare == gold { // nobody calls the second "Option 1"
			w[from0] = number
		}
		if number >= 1 && number <= len(options) {
			w[from1] = number - 1
		}
		return w
	}
	for k, option := range options {
		if strings.EqualFold(strings.Trim(bare, "()[].: "), letter(k)) || len(bare) > len(option) && labels(bare, k, option) {
			w[asLetter] = k
		}
	}
	return w
}

// labels reports whether a gold has both an option's letter and its text.
func labels(gold string, k int, option string) bool {
	if size := labelAt(gold, k); size > 0 {
		return sameText(table.Trim(gold[size:]), option)
	}
	return sameText(gold, letter(k)+" - "+option) || sameText(gold, option+" ("+letter(k)+")")
}

func sameText(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(wholeNumber(a), "."), strings.TrimSuffix(wholeNumber(b), "."))
}

func (w ways) numbered() bool { return w[from0] >= 0 || w[from1] >= 0 }

// habits has, for each way, the first row that can be read in no other, or -1.
type habits struct {
	ways
	// anyIndex is the first whose gold is a number but not an option's text,
	// and numberAsText the first whose gold is that and no index.
	anyIndex, numberAsText int
}

// settleKeys turns the golds of choices into letters. A gold that could be read
// in two ways is read as the file's other rows show, or else refused.
func (r *reader) settleKeys() error {
	all, h := make([]ways, len(r.rows)), habits{noWay, -1, -1}
	for i, row := range slices.Backward(r.rows) {
		if row.Options != nil {
			all[i] = r.allowed(i, readKey(row.Gold, row.Options))
			h.learn(i, all[i], row.Gold)
		}
	}
	for i := range r.rows {
		row := &r.rows[i]
		if row.Options == nil || row.Gold == "" {
			continue
		}
		if all[i] == noWay && (wholeNumber(row.Gold) == "-1" || isPlaceholder(row.Gold) || row.Gold == "[]") {
			r.warnf(i, "the gold %s counts as no gold", table.Excerpt(row.Gold))
			row.Gold = ""
			continue
		}
		way, err := r.chooseWay(i, all[i], h)
		if err != nil {
			return r.errorf(i, "%w", err)
		}
		reading := "a choice's gold is " + [...]string{"an option's text", "a letter", "an index from 0", "an index from 1"}[way]
		if row.Gold = letter(all[i][way]); !slices.Contains(r.file.Readings, reading) {
			r.file.Readings = append(r.file.Readings, reading)
		}
	}
	return nil
}

// allowed keeps the ways that the flags and the column's name leave open.
func (r *reader) allowed(i int, w ways) ways {
	as := r.opts.GoldAs
	if as == "letter" || as == "text" {
		w[from0], w[from1] = -1, -1
	}
	if as == "index" || as == "text" {
		w[asLetter] = -1
	}
	isKey := slices.Contains(keyNames, r.keys[r.goldCells[i].Column])
	if as == "index" || as == "letter" || as == "" && (isKey && w[asLetter] >= 0 || (isKey || r.opts.IndexBase != "") && w.numbered()) {
		w[asText] = -1
	}
	switch r.opts.IndexBase {
	case "0":
		w[from1] = -1
	case "1":
		w[from0] = -1
	}
	return w
}

func (h *habits) learn(row int, w ways, gold string) {
	switch {
	case w[asText] >= 0 && w[asLetter] < 0 && !w.numbered():
		if h.ways[asText] = row; isDigits(gold) {
			h.numberAsText = row
		}
	case w[asText] >= 0:
	case w[asLetter] >= 0:
		h.ways[asLetter] = row
	case w.numbered():
		if h.anyIndex = row; w[from1] < 0 {
			h.ways[from0] = row
		} else if w[from0] < 0 {
			h.ways[from1] = row
		}
	}
}

func (r *reader) chooseWay(i int, w ways, h habits) (int, error) {
	row := r.rows[i]
	gold, other, habit := table.Excerpt(row.Gold), "letter", h.ways[asLetter]
	if w.numbered() {
		other, habit = "index", h.anyIndex
	}
	switch {
	case w == noWay && (r.opts.GoldAs != "" || r.opts.IndexBase != ""):
		return 0, fmt.Errorf("the gold %s names none of the %d options in the way that --gold-as or --index-base says: mend it, or change the flag", gold, len(row.Options))
	case w == noWay:
		return 0, fmt.Errorf("the gold %s is not one of the options (%s): give one letter from A to %s, an index or an option's text",
			gold, table.Excerpts(row.Options), letter(len(row.Options)-1))
	case w[asText] < 0 && w.numbered() && h.numberAsText >= 0 && r.opts.IndexBase == "":
		return 0, fmt.Errorf("the gold %s is not the text of an option, as the one at %s is: mend it; if it is an index, give --index-base 0 or 1", gold, r.place(h.numberAsText))
	case w[asText] < 0:
	case w[asLetter] == w[asText]:
		return asLetter, nil
	case w[asLetter] < 0 && !w.numbered(), h.ways[asText] >= 0 && habit < 0:
		return asText, nil
	case h.ways[asText] < 0 && !w.numbered() && slices.Contains([]string{"label", "answerkey"}, r.keys[r.goldCells[i].Column]):
	case habit < 0 || h.ways[asText] >= 0:
		return 0, fmt.Errorf("the gold %s could be the text of option %s, or another option's %s: say which with --gold-as text or --gold-as %[3]s", gold, letter(w[asText]), other)
	}
	if !w.numbered() {
		return asLetter, nil
	}
	return r.chooseBase(i, w, h)
}

func (r *reader) chooseBase(i int, w ways, h habits) (int, error) {
	// Columns such as option1 number the options, though a program's index may not follow them.
	gold, firstColumn := table.Excerpt(r.rows[i].Gold), ""
	if len(r.each) > 0 && !slices.Contains(keyNames, r.keys[r.goldCells[i].Column]) {
		firstColumn = r.keys[r.each[0][0]]
	}
	zero, one := h.ways[from0], h.ways[from1]
	way := from0
	switch {
	case zero >= 0 && one >= 0:
		return 0, fmt.Errorf("the golds are indexes, but count from 0 at %s and from 1 at %s: mend one of them (--index-base 0 or 1 finds each that is wrong)", r.place(zero), r.place(one))
	case zero >= 0:
	case one >= 0, strings.HasSuffix(firstColumn, "1"):
		way = from1
	case !strings.HasSuffix(firstColumn, "0"):
		return 0, fmt.Errorf("the gold %s is an index, and no row shows whether the first option is 0 or 1: say which with --index-base 0 or --index-base 1", gold)
	}
	if w[way] < 0 {
		return 0, fmt.Errorf("the gold %s is no index from %d, as the other golds are: give its letter", gold, way-from0)
	}
	return way, nil
}
