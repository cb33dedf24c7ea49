package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"cure/extract"
	"cure/internal/dataset"
	"cure/internal/run"
)

type dataCommand struct {
	Data []string `arg:"" help:"${data}"`
	dataFlags
}

// A question is a line of "cure data --json".
type question struct {
	ID       string       `json:"id"`
	Question string       `json:"question"`
	Options  []string     `json:"options"`
	Gold     *string      `json:"gold"`
	Kind     extract.Kind `json:"kind"`
	// Ungradable marks a gold that only a reader can judge.
	Ungradable bool `json:"ungradable,omitempty"`
}

func (c *dataCommand) Run(ctx context.Context, e *env) error {
	set, err := c.read(ctx, e, c.Data)
	if err != nil {
		return err
	}
	if !e.json {
		return e.print(nil, func(p *page) { describeSet(p, set) })
	}
	return e.printLines(len(set.Rows), func(i int) any {
		r := set.Rows[i]
		return question{r.ID, r.Stem, append([]string{}, r.Options...), run.Optional(r.Gold), r.Kind, r.Ungradable}
	})
}

func describeSet(p *page, set *dataset.Set) {
	for _, f := range set.Files {
		describeFile(p, f)
	}
	kinds, graded, ungradable := map[extract.Kind]int{}, 0, 0
	var examples []dataset.Row
	for i, r := range set.Rows {
		if kinds[r.Kind]++; i < 3 || kinds[r.Kind] == 1 {
			examples = append(examples, r)
		}
		if r.Ungradable {
			ungradable++
		} else if r.Gold != "" {
			graded++
		}
	}
	var counts []string
	for _, kind := range []extract.Kind{extract.Math, extract.Choice, extract.Text} {
		if kinds[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", kinds[kind], kind))
		}
	}
	p.line("Questions:\t%d (%s)", len(set.Rows), strings.Join(counts, ", "))
	p.line("With gold:\t%d", graded)
	describeUngradable(p, ungradable)
	p.line("System line:\t%s", set.System)
	for _, r := range examples {
		p.line("\n[%s] %s, gold: %s\n  %s", cell(r.ID, 40), r.Kind, cell(cmp.Or(r.Gold, "(none)"), 60), cell(r.Stem, 300))
		for k, option := range r.Options {
			p.line("  (%c) %s", 'A'+k, cell(option, 100))
		}
	}
	if len(examples) < len(set.Rows) {
		p.line("\nand %d more; --json gives every question in full", len(set.Rows)-len(examples))
	}
}

func describeFile(p *page, f dataset.File) {
	p.line("File:\t%s (%s)", f.Table.Source, f.Table.Form)
	for _, part := range []struct{ label, text string }{
		{"Benchmark", f.Benchmark},
		{"Question from", strings.Join(f.Question, ", ")},
		{"Options from", strings.Join(f.Options, ", ")},
		{"Gold from", cmp.Or(strings.Join(f.Gold, ", "), "(no column)")},
		{"Id from", cmp.Or(strings.Join(f.ID, ", "), "(no column: rows are numbered)")},
		{"Not read", strings.Join(f.Unread, ", ")},
		{"Understood", strings.Join(f.Readings, "; ")},
	} {
		if part.text != "" {
			p.line("%s:\t%s", part.label, cell(part.text, 300))
		}
	}
	p.line("")
}

func describeUngradable(p *page, count int) {
	if count > 0 {
		p.line("Not gradable:\t%d, whose gold is a description; they are left out of the accuracy", count)
	}
}
