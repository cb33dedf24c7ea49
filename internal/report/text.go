package report

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Text writes the report for a terminal, where what comes last stays in sight.
func (r *Report) Text() string {
	var b strings.Builder
	for _, s := range slices.Concat(r.sections()) {
		fmt.Fprintf(&b, "== %s\n\n", s.Title)
		for _, t := range s.Tables {
			fmt.Fprintf(&b, "%s\n%s\n", t.Title, t.aligned())
		}
		for _, note := range s.Notes {
			fmt.Fprintf(&b, "Note: %s\n", note)
		}
		if s.Verdict != "" {
			b.WriteString(s.Verdict + "\n")
		}
		b.WriteString("\n")
	}
	return strings.ReplaceAll(strings.TrimRight(b.String(), "\n"), "\n\n\n", "\n\n") + "\n"
}

func (t table) aligned() string {
	rows, widths := append([][]string{t.Head}, t.Rows...), make([]int, len(t.Head))
	for _, row := range rows {
		for c, cell := range row {
			widths[c] = max(widths[c], runewidth.StringWidth(oneLine(cell)))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := ""
		for c, cell := range row {
			if c < t.Labels {
				line += "  " + runewidth.FillRight(oneLine(cell), widths[c])
			} else {
				line += "  " + runewidth.FillLeft(cell, widths[c])
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var markup = strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "$", `\$`, "\n", " ")

// Markdown writes the report with the overview first.
func (r *Report) Markdown() string {
	var b strings.Builder
	details, overview := r.sections()
	for _, s := range append(overview, details...) {
		fmt.Fprintf(&b, "## %s\n\n", markup.Replace(s.Title))
		if s.Verdict != "" {
			fmt.Fprintf(&b, "**%s**\n\n", markup.Replace(s.Verdict))
		}
		for _, t := range s.Tables {
			fmt.Fprintf(&b, "### %s\n\n", markup.Replace(t.Title))
			rule := slices.Concat(slices.Repeat([]string{"---"}, t.Labels), slices.Repeat([]string{"---:"}, len(t.Head)-t.Labels))
			for _, row := range append([][]string{t.Head, rule}, t.Rows...) {
				for _, cell := range row {
					b.WriteString("| " + markup.Replace(cell) + " ")
				}
				b.WriteString("|\n")
			}
			b.WriteString("\n")
		}
		for _, note := range s.Notes {
			b.WriteString(markup.Replace(note) + "\n\n")
		}
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

// CSV writes a row for each method of each group, with the figures of its pair
// with CURE, or with whichever method is in focus.
func (r *Report) CSV() string {
	rows := [][]string{strings.Fields(`dataset run name method n questions finished unanswered failed graded correct accuracy accuracy_low accuracy_high
		agreement drawn no_answer cut_off generations generated_tokens prompt_tokens seconds versus difference difference_low difference_high p p_adjusted`)}
	for _, g := range r.Groups {
		for _, m := range g.Methods {
			accuracy := []any{"", "", ""}
			if a := m.Accuracy; a != nil {
				accuracy = []any{a.Estimate, a.Low, a.High}
			}
			var row []string
			for _, value := range slices.Concat(
				[]any{g.Dataset, g.Run, m.Name, m.Method, m.Samples, m.Questions, m.Finished, m.Unanswered, m.Failed, m.Graded, m.Correct}, accuracy,
				[]any{m.Agreement, m.Drawn, m.NoAnswer, m.CutOff, m.Generations, m.GeneratedTokens, m.PromptTokens, m.Seconds}, g.versusFocus(m),
			) {
				row = append(row, csvCell(value))
			}
			rows = append(rows, row)
		}
	}
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll(rows) // a Builder does not fail
	return b.String()
}

func (g Group) versusFocus(m Method) []any {
	if test := g.against(m); test != nil {
		return []any{g.set.focus().name, test.Difference.Estimate, test.Difference.Low, test.Difference.High, test.P, test.Adjusted}
	}
	return slices.Repeat([]any{""}, 6)
}

// against returns the test of a method less the one in focus, or nil.
func (g Group) against(m Method) *Test {
	focus := g.set.focus().name
	for _, p := range g.Pairs {
		if p.A == m.Name && p.B == focus {
			return p.Test
		}
		if p.B == m.Name && p.A == focus && p.Test != nil {
			turned, d := *p.Test, p.Difference
			turned.Difference.Estimate, turned.Difference.Low, turned.Difference.High = 0-d.Estimate, 0-d.High, 0-d.Low
			return &turned
		}
	}
	return nil
}

// csvCell keeps a spreadsheet from taking a name for a formula.
func csvCell(value any) string {
	switch v := value.(type) {
	case float64:
		return fmt.Sprintf("%.6g", v)
	case string:
		if v != "" && strings.ContainsRune("=+-@", rune(v[0])) {
			return "'" + v
		}
	}
	return fmt.Sprint(value)
}
