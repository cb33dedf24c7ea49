package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/table"
)

// A Response is a saved reply, with what is needed to grade it.
type Response struct {
	// Place is its file and line.
	Place string
	Rule  extract.Rule
	Text  string
	// Finished is false for a reply that was cut off.
	Finished bool
	// Gold is empty if it is not known.
	Gold string
}

// responseColumns says where a file keeps each part of a response.
type responseColumns struct {
	*columns
	response, kind, stop []field
}

// ReadResponses reads a file of responses, and returns any warnings with them.
// Its errors are marked as bad input.
func ReadResponses(name string, opts Options) (_ []Response, warnings []string, _ error) {
	const example = `{"gold": "5", "response": "The answer is 5."}`
	src, err := open(name, opts, table.Options{LoneColumn: "text", Score: func(names []string) int {
		return map[bool]int{true: 1}[slices.Contains(keys(names), "response")]
	}})
	if err != nil {
		return nil, nil, badinput.Mark(err)
	}
	c := responseColumns{columns: &columns{table: src.Table, keys: keys(src.Columns)}}
	c.response, c.kind, c.stop = c.named([]string{"response"}), c.named([]string{"kind"}), c.named([]string{"stop", "finishreason"})
	c.question, c.gold, c.list = c.named([]string{"question"}), c.named([]string{"gold"}), c.named(optionsNames)
	all := make([]Response, len(src.Rows))
	for i, cells := range src.Rows {
		all[i], err = c.read(cells)
		if all[i].Place = src.Place(cells.Line); err != nil {
			return nil, nil, badinput.Errorf("%s: %w", all[i].Place, err)
		}
	}
	if !slices.ContainsFunc(all, func(r Response) bool { return r.Gold != "" }) {
		return nil, nil, badinput.Errorf("%s has no row with a gold answer: give it rows such as %s", src.Source, example)
	}
	return all, src.Warnings, nil
}

func (c responseColumns) read(cells table.Row) (Response, error) {
	// In JSON a row names its fields, even an empty one.
	present := func(cell table.Cell) bool { return slices.Contains(c.response[0], int(cell.Column)) }
	if c.response == nil || c.table.Keyed && !slices.ContainsFunc(cells.Cells, present) {
		return Response{}, errors.New(`the row has no field named "response": put the model's reply there`)
	}
	text, err0 := c.text(cells, c.response...)
	gold, err1 := c.text(cells, c.gold...)
	kind, err2 := c.text(cells, c.kind...)
	question, err3 := c.text(cells, c.question...)
	stop, err4 := c.text(cells, c.stop...)
	given, err5 := c.rawOptions(cells)
	options, err6 := checkOptions(given.texts)
	if err := cmp.Or(err0, err1, err2, err3, err4, err5, err6); err != nil {
		return Response{}, err
	}
	if text.Text != "" && text.Type != table.Nested { // a line break shows that a statement is whole
		text = cells.Cell(int(text.Column))
	}
	r := Response{Text: text.Text, Finished: stop.Text != "length", Gold: gold.Text,
		Rule: extract.Rule{Kind: extract.Kind(strings.ToLower(kind.Text)), Options: options, Question: question.Text}}
	isLetter := len(r.Gold) == 1 && 'A' <= r.Gold[0] && r.Gold[0] <= 'J'
	switch r.Rule.Kind {
	case extract.Math, extract.Choice, extract.Text:
	case "":
		if r.Rule.Kind = extract.Math; options != nil || isLetter {
			r.Rule.Kind = extract.Choice
		}
	default:
		return r, fmt.Errorf("the kind %q is unknown: make it math, choice or text", kind.Text)
	}
	if r.Gold = finalAnswer(r.Gold); r.Rule.Kind == extract.Choice && r.Gold != "" {
		if r.Gold = r.Rule.Answer(`\boxed{`+r.Gold+"}", true); r.Gold == "" {
			return r, fmt.Errorf(`the gold %q is not an option: give its letter, or list the texts under "options"`, gold.Text)
		}
	}
	return r, nil
}
