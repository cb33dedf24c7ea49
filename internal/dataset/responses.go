package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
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

// ReadResponses reads a JSON Lines file of responses. Its errors are marked as bad input.
func ReadResponses(path string) ([]Response, error) {
	const example = `{"gold": "5", "response": "The answer is 5."}`
	file, err := os.Open(path)
	if err != nil {
		return nil, badinput.Errorf("%w: name a JSON Lines file with rows such as %s", err, example)
	}
	defer file.Close()
	var all []Response
	hasGold := false
	err = readLines(path, file, example, func(place string, f fields) error {
		r, err := f.response()
		r.Place = place
		all, hasGold = append(all, r), hasGold || r.Gold != ""
		return err
	})
	if err == nil && !hasGold {
		err = fmt.Errorf("%s has no row with a gold answer: give it rows such as %s", path, example)
	}
	return all, badinput.Mark(err)
}

func (f fields) response() (Response, error) {
	text, isText := f["response"].(string)
	if _, present := f["response"]; !present {
		return Response{}, errors.New(`the row has no field named "response": put the model's reply there`)
	}
	var err0 error
	if !isText {
		text, err0 = f.text("response")
	}
	gold, err1 := f.text("gold")
	kind, err2 := f.text("kind")
	question, err3 := f.text("question")
	stop, err4 := f.text("stop", "finish_reason")
	options, err5 := f.options()
	if err := cmp.Or(err0, err1, err2, err3, err4, err5); err != nil {
		return Response{}, err
	}
	r := Response{Text: text, Finished: stop != "length", Gold: gold,
		Rule: extract.Rule{Kind: extract.Kind(strings.ToLower(kind)), Options: options, Question: question}}
	isLetter := len(gold) == 1 && 'A' <= gold[0] && gold[0] <= 'J'
	switch r.Rule.Kind {
	case extract.Math, extract.Choice, extract.Text:
	case "":
		if r.Rule.Kind = extract.Math; options != nil || isLetter {
			r.Rule.Kind = extract.Choice
		}
	default:
		return r, fmt.Errorf("the kind %q is unknown: make it math, choice or text", kind)
	}
	if r.Gold, _ = afterWorking(gold); r.Rule.Kind == extract.Choice && gold != "" {
		if r.Gold = r.Rule.Answer(`\boxed{`+gold+"}", true); r.Gold == "" {
			return r, fmt.Errorf(`the gold %q is not an option: give its letter, or list the texts under "options"`, gold)
		}
	}
	return r, nil
}
