package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cure/internal/journal"
	"cure/internal/stats"
)

// closeCost is how far the two costs may lie apart and still be called the same.
const closeCost = 0.1

// judge puts CURE against matched voting in one sentence. It is one of so many such tests.
func (g Group) judge(tests int) (Outcome, string) {
	if len(g.Pairs) == 0 || !g.Pairs[0].Primary {
		if !slices.ContainsFunc(g.Methods, func(m Method) bool { return m.Method == journal.CURE && m.Finished > 0 }) && g.failed() > 0 {
			return NoVerdict, "No verdict: CURE failed on every question; the errors are in answers.jsonl."
		}
		return NoVerdict, "No verdict: that takes both cure and vote-matched on the same questions, as `cure bench` runs them."
	}
	p := g.Pairs[0]
	cure := "CURE" + strings.TrimPrefix(p.A, journal.CURE)
	voting := "plain voting for the same tokens"
	if math.Abs(p.TokenRatio-1) > closeCost {
		voting = fmt.Sprintf("plain voting at the nearest cost (CURE took %.2f times its tokens)", p.TokenRatio)
	}
	if p.Test == nil {
		return NoVerdict, fmt.Sprintf("No verdict without gold answers: %s and %s gave the same answer on %s of %s.", cure, voting, percent(p.SameAnswer), questions(p.Questions))
	}
	d := p.Difference
	figures := fmt.Sprintf("%s points on %s (95%% interval %s to %s, %s", points(d.Estimate), questions(p.Questions), points(d.Low), points(d.High), pEquals(p.Adjusted))
	if tests > 1 {
		figures += fmt.Sprintf(" after correcting for %d data sets", tests)
	}
	if p.Adjusted > stats.Alpha && (d.Low > 0 || d.High < 0) {
		figures += "; the test decides, and is stricter than the interval"
	}
	if n := g.failed(); n > 0 {
		figures += fmt.Sprintf("; %d on which CURE failed are left out", n)
	}
	figures += ")"
	switch {
	case p.Adjusted <= stats.Alpha && d.Estimate > 0:
		return Better, fmt.Sprintf("%s beats %s: %s.", cure, voting, figures)
	case p.Adjusted <= stats.Alpha:
		return Worse, fmt.Sprintf("%s loses to %s: %s.", cure, voting, figures)
	case p.Needed <= p.Questions:
		return NoDifference, fmt.Sprintf("No measurable difference between %s and %s: %s, which were enough to see 2 points.", cure, voting, figures)
	}
	return NoDifference, fmt.Sprintf("No measurable difference between %s and %s: %s; about %s would be needed to see 2 points.", cure, voting, figures, questions(roughly(p.Needed)))
}

// failed counts the trials that the verdict's CURE failed.
func (g Group) failed() int {
	if focus := g.set.focus(); focus.Method == journal.CURE {
		return g.Methods[slices.Index(g.set.series, focus)].Failed
	}
	return 0
}

// roughly rounds up to two digits.
func roughly(n int) int {
	unit := 1
	for n > 100*unit {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}
