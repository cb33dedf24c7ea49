package report

import (
	"fmt"
	"maps"
	"slices"
)

// A section is what the terminal, Markdown and the page all show of one topic.
type section struct {
	Title   string
	Tables  []table
	Notes   []string
	Verdict string
	group   *Group // nil for the overview and for a contrast
}

// A table has text in its first Labels columns, and figures in the rest.
type table struct {
	Title  string
	Labels int
	Head   []string
	Rows   [][]string
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// tidy drops the columns in which no row has anything to say.
func (t table) tidy() table {
	for c := len(t.Head) - 1; c >= t.Labels; c-- {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[c] != "-" }) {
			t.Head = slices.Delete(t.Head, c, c+1)
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, c, c+1)
			}
		}
	}
	return t
}

func newSection(title string, tables ...table) section {
	s := section{Title: title}
	for _, t := range tables {
		if len(t.Rows) > 0 {
			s.Tables = append(s.Tables, t.tidy())
		}
	}
	return s
}

// sections returns the groups and contrasts, and for several groups an overview.
func (r *Report) sections() (details, overview []section) {
	for i, g := range r.Groups {
		s := newSection(g.title(), g.methodTable(), pairTable(g.Pairs), g.practiceTable(), g.binTable())
		s.Notes, s.Verdict, s.group = g.Notes, g.Verdict, &r.Groups[i]
		details = append(details, s)
	}
	for _, c := range r.Contrasts {
		differences := table{Title: "Settings that differ", Labels: 3, Head: []string{"setting", "A", "B"}}
		for _, key := range slices.Sorted(maps.Keys(c.Differences)) {
			differences.add(key, c.Differences[key][0], c.Differences[key][1])
		}
		s := newSection(fmt.Sprintf("%s: %s (A) against %s (B)", c.Dataset, c.A, c.B), differences, pairTable(c.Pairs))
		if len(c.Differences) == 0 {
			s.Notes = []string{"No setting differs."}
		}
		details = append(details, s)
	}
	if len(r.Groups) > 1 {
		verdicts := table{Title: "Verdicts", Labels: 3, Head: []string{"data", "run", "verdict"}}
		for _, g := range r.Groups {
			if len(g.Pairs) > 0 && g.Pairs[0].Primary {
				verdicts.add(g.Dataset, g.Run, g.Verdict)
			}
		}
		overview = []section{newSection("Overview", r.accuracyTable(), verdicts)}
	}
	return details, overview
}

func (g Group) methodTable() table {
	t := table{Title: "Methods", Labels: 1, Head: []string{
		"method", "n", "questions", "accuracy", "95% interval", "agreement", "tokens", "prompt tokens", "time", "unanswered", "failed", "samples", "no answer", "cut off",
	}}
	for _, m := range g.Methods {
		accuracy, interval, agreement, size := "-", "-", "-", whole(m.Questions)
		if m.Accuracy != nil {
			accuracy, interval = percent(m.Accuracy.Estimate), bounds(*m.Accuracy)
		}
		if m.ByAgreement != nil {
			agreement = percent(m.Agreement)
		}
		if trials := (m.Finished + m.Failed + m.Questions - 1) / m.Questions; trials > 1 {
			size += fmt.Sprintf(" × %d", trials)
		}
		if m.Failed > 0 {
			size = whole(m.Finished) + " of " + size
		}
		t.add(m.Name, whole(m.Samples), size, accuracy, interval, agreement, whole(m.GeneratedTokens), whole(m.PromptTokens), duration(m.Seconds),
			whole(m.Unanswered), whole(m.Failed), whole(m.Drawn), whole(m.NoAnswer), whole(m.CutOff))
	}
	return t
}

func pairTable(pairs []Pair) table {
	t := table{Title: "Pairs", Labels: 2, Head: []string{
		"A", "B", "questions", "A - B", "95% interval", "only A right", "only B right", "p", "p (Holm)", "same answer", "tokens A / B",
	}}
	for _, p := range pairs {
		test := slices.Repeat([]string{"-"}, 6)
		if p.Test != nil {
			d := p.Difference
			test = []string{points(d.Estimate), points(d.Low) + " to " + points(d.High), whole(p.OnlyA), whole(p.OnlyB), pValue(p.P), pValue(p.Adjusted)}
		}
		if p.Primary {
			p.B += " (the verdict)"
		}
		t.add(slices.Concat([]string{p.A, p.B, whole(p.Questions)}, test, []string{percent(p.SameAnswer), fmt.Sprintf("%.2f", p.TokenRatio)})...)
	}
	return t
}

func (g Group) practiceTable() table {
	t := table{Title: "Practice on neighbors", Labels: 1, Head: []string{"method", "pseudo-label was right", "reflection changed the answer"}}
	for _, m := range g.Methods {
		if p := m.Practice; p != nil && p.Labels+p.Refinements > 0 {
			t.add(m.Name, outOf(p.LabelsRight, p.Labels), outOf(p.Changed, p.Refinements))
		}
	}
	return t
}

// binTable says where the method in focus does well.
func (g Group) binTable() table {
	focus, control := g.set.focus(), ""
	if c := g.set.control(focus); c != nil {
		control = c.name
	}
	t := table{Title: "Where " + focus.name + " is right", Labels: 1, Head: []string{"questions with", "count", focus.name, control}}
	m := g.Methods[slices.Index(g.set.series, focus)]
	bins := m.ByAgreement
	if m.Accuracy == nil {
		t.Title = "Agreement under " + focus.name
	} else if m.Practice != nil {
		bins = slices.Concat(bins, m.Practice.ByLabel, m.Practice.BySimilarity)
	}
	for _, b := range bins {
		t.add(b.Name, whole(b.Count), outOf(b.Correct, b.Graded), outOf(b.ControlCorrect, b.ControlGraded))
	}
	return t
}
