package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"cure/internal/table"
)

const maxOptions = 26

var errOptions = errors.New(`give the options a column each, or one column that holds ["first", "second"], {"A": "first", "B": "second"} or first | second`)

func letter(option int) string { return string(rune('A' + option)) }

// options returns the texts of the options in a row's own columns, or nil if it
// has none. If they are labeled with numbers, first is the lowest, and else -1.
func (r *reader) options(i int) (options []string, first int, _ error) {
	given, err := r.rawOptions(r.table.Rows[i])
	if err != nil {
		return nil, -1, err
	}
	if options = given.texts; given.doubtful {
		r.warnf(i, "the options are split at their commas or the like, here into %s; if that is wrong, put each on a line of its own, or \" | \" between them", table.Excerpts(options))
	}
	for k := range options {
		options[k] = r.clean(options[k])
	}
	if r.known == nil || len(options) != len(r.each) { // an empty option must not stop a benchmark
		options, err = checkOptions(options)
	}
	return options, given.first, err
}

// givenOptions are a row's options as its cells have them.
type givenOptions struct {
	texts []string
	first int
	// doubtful says that they shared a text, which might be split otherwise.
	doubtful bool
}

func (c *columns) rawOptions(cells table.Row) (givenOptions, error) {
	given := givenOptions{first: -1}
	list, err := c.value(cells, c.list...)
	if err != nil {
		return given, err
	}
	if slices.ContainsFunc(c.each, func(f field) bool { return f.filled(cells) }) {
		given.texts = make([]string, len(c.each))
		for k, f := range c.each {
			cell, err := c.text(cells, f)
			if given.texts[k] = cell.Text; err != nil {
				return given, err
			}
		}
	} else if literal, ok := asJSON(list.Text); ok {
		given.texts, given.first, err = nestedOptions(gjson.Parse(literal))
	} else if list.Text != "" && !isPlaceholder(list.Text) {
		given.texts, given.doubtful = splitOptions(list.Text)
	}
	return given, err
}

// checkOptions drops the empty options at the end, and refuses any others.
func checkOptions(options []string) ([]string, error) {
	for len(options) > 0 && options[len(options)-1] == "" {
		options = options[:len(options)-1]
	}
	if !slices.ContainsFunc(options, func(o string) bool { return o != "" && !isPlaceholder(o) }) {
		return nil, nil
	}
	if len(options) == 1 || len(options) > maxOptions {
		return nil, fmt.Errorf("the row needs from 2 to %d options or none, and has %d (%s): %w", maxOptions, len(options), table.Excerpts(options), errOptions)
	}
	if k := slices.Index(options, ""); k >= 0 {
		return nil, fmt.Errorf("option %s has no text, though a later one has: fill it in, or move the later ones up", letter(k))
	}
	return options, nil
}

// removePadding drops the NA or dash that fills up a row with fewer options.
// Only a row that has it twice shows that it is no option itself.
func (r *reader) removePadding() {
	padding := map[string]bool{}
	for _, row := range r.rows {
		if n := len(row.Options); n > 2 && row.Options[n-1] == row.Options[n-2] && isPlaceholder(row.Options[n-1]) {
			padding[row.Options[n-1]] = true
		}
	}
	for i := range r.rows {
		options := &r.rows[i].Options
		for r.known == nil && len(*options) > 2 && isPlaceholder((*options)[len(*options)-1]) {
			last := (*options)[len(*options)-1]
			if !padding[last] {
				if !strings.EqualFold(last, "N/A") {
					r.warnf(i, "the last option is %s; if that stands for none, clear it", table.Excerpt(last))
				}
				break
			}
			*options = (*options)[:len(*options)-1]
		}
	}
}

// removeLabels takes "A. " and so on from the front of options, if that is the
// file's habit. In a lone row they may be names, such as "B. cereus".
func (r *reader) removeLabels() {
	var labeled []int
	choices := 0
	for i, row := range r.rows {
		if row.Options != nil {
			choices++
			if isLabeled(row.Options) {
				labeled = append(labeled, i)
			}
		}
	}
	for _, i := range labeled {
		if options := r.rows[i].Options; r.known == nil && (2*len(labeled) >= choices || options[0][1] != '.') {
			for k := range options {
				options[k] = table.Trim(options[k][labelAt(options[k], k):])
			}
		}
	}
}

func isLabeled(options []string) bool {
	for k, option := range options {
		if n := labelAt(option, k); n == 0 || table.Trim(option[n:]) == "" {
			return false
		}
	}
	return true
}
