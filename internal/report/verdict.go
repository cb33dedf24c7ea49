package report

import (
	"fmt"
	"math"

	"cure/internal/stats"
)

// closeCost is how far the two costs may lie apart and still be called the same.
const closeCost = 0.1

// judge puts CURE against matched voting in one sentence. It is one of so many such tests.
func (g Group) judge(tests int) (Outcome, string) {
	if len(g.Pairs) == 0 || !g.Pairs[0].Primary {
		return NoVerdict, "No verdict: that takes both cure and vote-matched on the same questions, as `cure bench` runs them."
	}
	p := g.Pairs[0]
	voting := "plain voting for the same tokens"
	if math.Abs(p.TokenRatio-1) > closeCost {
		voting = fmt.Sprintf("plain voting at the nearest cost (CURE took %.2f times its tokens)", p.TokenRatio)
	}
	if p.Test == nil {
		return NoVerdict, fmt.Sprintf("No verdict without gold answers: CURE and %s gave the same answer on %s of %s.", voting, percent(p.SameAnswer), questions(p.Questions))
	}
	d := p.Difference
	figures := fmt.Sprintf("%s points on %s (95%% interval %s to %s, %s", points(d.Estimate), questions(p.Questions), points(d.Low), points(d.High), pEquals(p.Adjusted))
	if tests > 1 {
		figures += fmt.Sprintf(" after correcting for %d data sets", tests)
	}
	figures += ")"
	switch {
	case p.Adjusted <= stats.Alpha && d.Estimate > 0:
		return Better, fmt.Sprintf("CURE beats %s: %s.", voting, figures)
	case p.Adjusted <= stats.Alpha:
		return Worse, fmt.Sprintf("CURE loses to %s: %s.", voting, figures)
	case p.Needed <= p.Questions:
		return NoDifference, fmt.Sprintf("No measurable difference between CURE and %s: %s, which were enough to see 2 points.", voting, figures)
	}
	return NoDifference, fmt.Sprintf("No measurable difference between CURE and %s: %s; about %s would be needed to see 2 points.", voting, figures, questions(roughly(p.Needed)))
}

// roughly rounds up to two digits.
func roughly(n int) int {
	unit := 1
	for n > 100*unit {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}
