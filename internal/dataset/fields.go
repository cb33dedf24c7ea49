package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cure/extract"
	"cure/pipeline"
)

const maxOptions = 26

// fields are a row's values by lower-case name.
type fields map[string]any

func (f fields) row() (Row, error) {
	stem, err1 := f.text("question", "problem", "prompt")
	id, err2 := f.text("id", "unique_id", "question_id")
	options, err3 := f.options()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return Row{}, err
	}
	if stem == "" {
		return Row{}, fmt.Errorf(`the row has no question: put it in a field named "question" (its fields are %q)`, slices.Sorted(maps.Keys(f)))
	}
	r := Row{Question: pipeline.Question{ID: id, Kind: extract.Math, Stem: stem, Options: options}}
	if options != nil {
		err := f.choice(&r)
		return r, err
	}
	gold, err := f.text("answer", "gold")
	var worked bool
	if r.Gold, worked = afterWorking(gold); worked {
		r.system = pipeline.SystemMath
	}
	return r, err
}

// afterWorking returns the result of a worked answer in GSM8K's form, or else the gold itself.
func afterWorking(gold string) (result string, worked bool) {
	const mark = "#### "
	if i := strings.LastIndex(gold, mark); i >= 0 {
		return strings.TrimSpace(gold[i+len(mark):]), true
	}
	return gold, false
}

// choice completes a row that has options.
func (f fields) choice(r *Row) error {
	r.Kind = extract.Choice
	// Some files repeat the options at the end of the question.
	r.Stem = strings.TrimSpace(strings.TrimSuffix(r.Stem, pipeline.Question{Options: r.Options}.Text()))
	if f["answer_idx"] != nil && f["meta_info"] != nil { // MedQA
		r.system = pipeline.SystemMedical
	}
	gold, err := f.text("answer_idx", "label", "answer", "gold")
	if err != nil || gold == "" {
		return err
	}
	index := slices.Index(r.Options, gold)
	if letter := int(strings.ToUpper(gold)[0]) - 'A'; len(gold) == 1 && letter >= 0 && letter < len(r.Options) {
		if stated, _ := f.text("answer_idx", "label"); stated == "" && index >= 0 && index != letter {
			return fmt.Errorf(`the answer %s could be that letter, or the text of option %c: give the letter in a field named "label"`, gold, 'A'+index)
		}
		index = letter
	} else if index >= 0 && isIndex(gold, len(r.Options)) {
		return fmt.Errorf("the answer %s could be an option's text or its number: give the option's letter", gold)
	}
	if index < 0 {
		return fmt.Errorf("the answer %q is not one of the options: give a letter from A to %c, or an option's text", gold, 'A'+len(r.Options)-1)
	}
	r.Gold = string(rune('A' + index))
	return nil
}

func isIndex(text string, options int) bool {
	n, err := json.Number(text).Int64()
	return err == nil && n >= 0 && n <= int64(options)
}

// text returns the first of the named fields that has a value.
func (f fields) text(names ...string) (string, error) {
	for _, name := range names {
		text, ok := scalar(f[name])
		if !ok {
			return "", fmt.Errorf("the field %q must be text or a number", name)
		}
		if text != "" {
			return text, nil
		}
	}
	return "", nil
}

func scalar(value any) (text string, ok bool) {
	switch v := value.(type) {
	case nil:
		return "", true
	case string:
		return strings.TrimSpace(v), true
	case json.Number, bool:
		return fmt.Sprint(v), true
	}
	return "", false
}

var errOptions = errors.New(`give the options as "options": ["first", "second"], or as "options": {"A": "first", "B": "second"}`)

// options returns the texts of the options, or nil for an open question.
func (f fields) options() ([]string, error) {
	for _, name := range []string{"opa", "option_a", "a"} {
		if f[name] != nil && f[name[:len(name)-1]+"b"] != nil {
			return nil, fmt.Errorf("options in separate fields, such as %q, cannot be read: %w", name, errOptions)
		}
	}
	given := f["options"]
	if given == nil {
		given = f["choices"]
	}
	var values []any
	switch v := given.(type) {
	case nil:
	case []any:
		values = v
	case map[string]any:
		for i := range len(v) {
			value, ok := v[string(rune('A'+i))]
			if !ok {
				return nil, fmt.Errorf("there is no option %c: %w", 'A'+i, errOptions)
			}
			values = append(values, value)
		}
	default:
		return nil, errOptions
	}
	if len(values) == 1 || len(values) > maxOptions {
		return nil, fmt.Errorf("the row has %d options: give it from 2 to %d, or none", len(values), maxOptions)
	}
	var options []string
	for i, value := range values {
		text, _ := scalar(value)
		if text == "" {
			return nil, fmt.Errorf("option %c has no text: %w", 'A'+i, errOptions)
		}
		options = append(options, text)
	}
	return options, nil
}
