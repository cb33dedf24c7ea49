package report

import (
	"cmp"
	"slices"

	"cure/internal/journal"
	"cure/internal/stats"
)

const (
	// gap is the difference in accuracy for which the questions needed are given.
	gap = 0.02
	// allPairsUpTo is the most methods of which every pair is tested. Each test
	// weakens the others, so among more, only the pairs with CURE are.
	allPairsUpTo = 4
)

// A side is a series with the set that it is in.
type side struct {
	*set
	*series
}

// pairs returns the verdict's pair, if there is one, and then the family of the others.
func (s *set) pairs() []Pair {
	primary, others := []Pair{}, []Pair{}
	focus := s.focus()
	for i, b := range s.series {
		for _, a := range s.series[i+1:] {
			if len(s.series) > allPairsUpTo && a != focus && b != focus && s.matched(a) != b {
				continue
			}
			p, ok := compare(side{s, a}, side{s, b}, func(id string) string { return id })
			if p.Primary = a == focus && s.matched(a) == b; ok && p.Primary {
				primary = append(primary, p)
			} else if ok {
				others = append(others, p)
			}
		}
	}
	adjust(others)
	return append(primary, others...)
}

// adjust corrects the tests of a family of pairs for each other.
func adjust(family []Pair) {
	var tests []*Test
	var p []float64
	for _, pair := range family {
		if pair.Test != nil {
			tests, p = append(tests, pair.Test), append(p, pair.P)
		}
	}
	for i, adjusted := range stats.Holm(p) {
		tests[i].Adjusted = adjusted
	}
}

// compare returns false if the two have finished no trial in common. The
// function other gives b's id for a question of a.
func compare(a, b side, other func(id string) string) (Pair, bool) {
	var ofA, ofB []*result
	var both, differences tally
	test, same := &Test{}, 0
	for _, x := range a.trials(a.series) {
		y := b.results[trial{other(x.ID), x.Trial}]
		if y == nil || x.Status == journal.Failed || y.Status == journal.Failed {
			continue
		}
		ofA, ofB = append(ofA, x), append(ofB, y)
		both.add(x.ID, 0)
		same += one(a.sameAnswer(x, y))
		if x.Correct != nil && y.Correct != nil {
			d := one(*x.Correct) - one(*y.Correct)
			test.OnlyA, test.OnlyB = test.OnlyA+max(d, 0), test.OnlyB+max(-d, 0)
			differences.add(x.ID, d)
		}
	}
	if len(ofA) == 0 {
		return Pair{}, false
	}
	p := Pair{
		A: a.series.name, B: b.series.name, Questions: len(both.counts), SameAnswer: float64(same) / float64(len(ofA)),
		TokenRatio: float64(cost(ofA).GeneratedTokens) / float64(max(cost(ofB).GeneratedTokens, 1)),
	}
	if d := differences.counts; len(d) > 0 {
		test.Difference, test.P, test.Needed = stats.Difference(d), stats.Test(d), stats.Needed(d, gap)
		p.Questions, p.Test, test.Adjusted = len(d), test, test.P
	}
	return p, true
}

func (s *set) sameAnswer(x, y *result) bool {
	return x.Vote.Answer == y.Vote.Answer || s.solver(x.Trial).Rule(asked(s.question(x.ID))).Equal(x.Vote.Answer, y.Vote.Answer)
}

// contrasts holds each set against the first that has some of its questions.
func (r *Runs) contrasts() (found []Contrast) {
	for i, s := range r.sets {
		for _, first := range r.sets[:i] {
			if first.label == s.label && first.from.dir == s.from.dir {
				continue // one run on two data sets
			}
			if c := contrast(s, first); len(c.Pairs) > 0 {
				found = append(found, c)
				break
			}
		}
	}
	return found
}

func contrast(a, b *set) Contrast {
	c := Contrast{Dataset: a.name, A: a.label, B: b.label, Differences: map[string][2]string{}}
	note := func(x, y map[string]string) {
		for _, key := range differing([]map[string]string{x, y}) {
			c.Differences[key] = [2]string{cmp.Or(x[key], "default"), cmp.Or(y[key], "default")}
		}
	}
	note(a.shared, b.shared)
	other := a.counterparts(b)
	for _, x := range a.series {
		y := counterpart(x, a, b)
		if y == nil {
			continue
		}
		if p, ok := compare(side{a, x}, side{b, y}, other); ok {
			c.Pairs = append(c.Pairs, p)
			note(x.settings(), y.settings())
		}
	}
	if a.settings.Data != b.settings.Data {
		c.Differences["data"] = [2]string{a.name + " [" + a.settings.Data + "]", b.name + " [" + b.settings.Data + "]"}
	}
	adjust(c.Pairs)
	return c
}

// counterpart returns the series of b that is most like one of a: of the same
// method, or else the only one, if each has only one.
func counterpart(x *series, a, b *set) *series {
	distance := func(y *series) int {
		return 100*one(x.Method != y.Method) + len(differing([]map[string]string{x.settings(), y.settings()}))
	}
	y := slices.MinFunc(b.series, func(p, q *series) int { return cmp.Compare(distance(p), distance(q)) })
	if y.Method != x.Method && len(a.series)+len(b.series) > 2 {
		return nil
	}
	return y
}

// counterparts finds questions in another set by their text, since the same
// ones may have other ids there, and other ones the same ids.
func (s *set) counterparts(other *set) func(id string) string {
	if s.settings.Data == other.settings.Data {
		return func(id string) string { return id }
	}
	theirs, found := other.idsByText(), map[string]string{}
	for text, id := range s.idsByText() {
		found[id] = theirs[text]
	}
	return func(id string) string { return found[id] }
}
