package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"cure/internal/table"
)

const maxOptions = 26

var errOptions = errors.New(`give the options a column each, or one column that holds ["first", "second"], {"A": "first", "B": "second"} or first | second`)

func letter(option int) string { return string(rune('A' + option)) }

// options returns the texts of the options in a row's own columns, or nil if it has none.
func (r *reader) options(i int) ([]string, error) {
	options, commas, err := r.rawOptions(r.table.Rows[i])
	if err != nil {
		return nil, err
	}
	if commas {
		r.warnf(i, "the options are split at their commas, here into %s; if one has a comma of its own, put | between them", table.Excerpts(options))
	}
	for k := range options {
		options[k] = r.clean(options[k])
	}
	if r.known != nil && len(options) == len(r.each) { // MedMCQA's training set is large, and not to be edited
		return options, nil
	}
	return checkOptions(options)
}

func (c *columns) rawOptions(cells table.Row) (options []string, commas bool, _ error) {
	list, err := c.value(cells, c.list...)
	if err != nil {
		return nil, false, err
	}
	if slices.ContainsFunc(c.each, func(f field) bool { return f.filled(cells) }) {
		options = make([]string, len(c.each))
		for k, f := range c.each {
			cell, err := c.text(cells, f)
			if options[k] = cell.Text; err != nil {
				return nil, false, err
			}
		}
		return options, false, nil
	}
	if list.Text == "" || isPlaceholder(list.Text) {
		return nil, false, nil
	}
	if literal, ok := asJSON(list.Text); ok {
		options, err = nestedOptions(gjson.Parse(literal))
		return options, false, err
	}
	options, commas = splitOptions(list.Text)
	return options, commas, nil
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

// splitOptions reads options that share one text.
func splitOptions(text string) (options []string, commas bool) {
	if list, ok := findInline("?\n" + text); ok && list.stem == "?" {
		return list.options, false
	}
	for _, separator := range []string{"\n", " | ", "|", ";", " / ", ", ", ","} {
		if options = strings.Split(text, separator); len(options) > 1 {
			commas = separator[0] == ','
			break
		}
	}
	for k := range options {
		options[k] = table.Trim(options[k])
	}
	return options, commas
}

// nestedOptions reads a list of texts or of labeled objects, a map by label,
// or a pair of lists.
func nestedOptions(value gjson.Result) ([]string, error) {
	var labels, texts []gjson.Result
	if pair := member(value, "text", "content", "value"); pair.IsArray() {
		labels, texts = member(value, "label", "letter", "key").Array(), pair.Array()
	} else {
		value.ForEach(func(label, text gjson.Result) bool {
			if value.IsArray() {
				if label = member(text, "letter", "label", "key", "id"); text.IsObject() {
					if text = member(text, "content", "text", "value", "option"); !text.Exists() {
						text = value
					}
				}
			}
			if texts = append(texts, text); label.Exists() {
				labels = append(labels, label)
			}
			return true
		})
	}
	options := make([]string, len(texts))
	order, err := labelOrder(labels, len(texts))
	if err != nil {
		return nil, err
	}
	for k, text := range texts {
		var ok bool
		if options[order[k]], ok = scalar(text); !ok {
			return nil, fmt.Errorf("option %s is not a text: %w", letter(order[k]), errOptions)
		}
	}
	return options, nil
}

// member returns the first of an object's fields that has one of the names, in any letter case.
func member(object gjson.Result, names ...string) (found gjson.Result) {
	best := len(names)
	if object.IsObject() {
		object.ForEach(func(name, value gjson.Result) bool {
			if rank := slices.Index(names, strings.ToLower(name.Str)); rank >= 0 && rank < best {
				found, best = value, rank
			}
			return true
		})
	}
	return found
}

// labelOrder returns the place of each option, from labels that are letters or numbers.
func labelOrder(labels []gjson.Result, count int) ([]int, error) {
	order, base := make([]int, count), 1
	if slices.ContainsFunc(labels, func(l gjson.Result) bool { return l.String() == "0" }) {
		base = 0
	}
	seen := make([]bool, count)
	for k := range order {
		if order[k] = k; len(labels) == count {
			label := strings.TrimPrefix(strings.TrimPrefix(key(labels[k].String()), "option"), "choice")
			if number, err := strconv.Atoi(label); err == nil {
				order[k] = number - base
			} else if order[k] = -1; len(label) == 1 {
				order[k] = int(label[0]) - 'a'
			}
		}
		if order[k] >= 0 && order[k] < count {
			seen[order[k]] = true
		}
	}
	if k := slices.Index(seen, false); k >= 0 {
		return nil, fmt.Errorf("there is no option %s: label the options in order, from A or 1", letter(k))
	}
	return order, nil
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
