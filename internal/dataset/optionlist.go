package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"cure/internal/table"
)

// splitOptions reads options that share one text.
func splitOptions(text string) (options []string, doubtful bool) {
	if list, ok := findInline("?\n" + text); ok && list.stem == "?" {
		return list.options, false
	}
	if inner := text[min(1, len(text)-1) : len(text)-1]; text == "["+inner+"]" && !strings.ContainsAny(inner, "[]") {
		text = inner
	}
	for i, separator := range []string{"\n", " | ", "|", ";", ", ", ",", " / "} {
		if options = splitOutsideBrackets(text, separator); len(options) > 1 {
			doubtful = i > 1 && strings.Contains(text, ",")
			break
		}
	}
	return options, doubtful
}

func splitOutsideBrackets(text, separator string) (parts []string) {
	start, depth := 0, 0
	for i := range len(text) {
		if strings.IndexByte("([{", text[i]) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", text[i]) >= 0 {
			depth = max(depth-1, 0)
		}
		if i >= start && (depth == 0 || separator == "\n" || separator == " | ") && strings.HasPrefix(text[i:], separator) {
			parts, start = append(parts, table.Trim(text[start:i])), i+len(separator)
		}
	}
	return append(parts, table.Trim(text[start:]))
}

// nestedOptions reads a list of texts or of labeled objects, a map by label,
// or a pair of lists.
func nestedOptions(value gjson.Result) (options []string, first int, _ error) {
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
	options = make([]string, len(texts))
	order, first, err := labelOrder(labels, len(texts))
	if err != nil {
		return nil, first, err
	}
	for k, text := range texts {
		var ok bool
		if options[order[k]], ok = scalar(text); !ok {
			return nil, first, fmt.Errorf("option %s is not a text: %w", letter(order[k]), errOptions)
		}
	}
	return options, first, nil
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
func labelOrder(labels []gjson.Result, count int) (order []int, first int, _ error) {
	order, first = make([]int, count), -1
	base := 1
	if slices.ContainsFunc(labels, func(l gjson.Result) bool { return l.String() == "0" }) {
		base = 0
	}
	seen := make([]bool, count)
	for k := range order {
		if order[k] = k; len(labels) == count {
			label := strings.TrimPrefix(strings.TrimPrefix(key(labels[k].String()), "option"), "choice")
			if number, err := strconv.Atoi(label); err == nil {
				order[k], first = number-base, base
			} else if order[k] = -1; len(label) == 1 {
				order[k] = int(label[0]) - 'a'
			}
		}
		if order[k] >= 0 && order[k] < count {
			seen[order[k]] = true
		}
	}
	if k := slices.Index(seen, false); k >= 0 {
		return nil, first, fmt.Errorf("there is no option %s: label the options in order, from A or 1", letter(k))
	}
	return order, first, nil
}
