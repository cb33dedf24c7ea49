package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cure/internal/journal"
	"cure/internal/stats"
)

// paperSamples is the size of CURE that the verdict is about, if it is among several.
const paperSamples = 8

// Analyze compares the methods within each run, and the runs with each other.
func (r *Runs) Analyze() *Report {
	report := &Report{Contrasts: r.contrasts()}
	verdicts := map[string][]Pair{} // of one run on several data sets, which are tested together
	for _, s := range r.sets {
		g := s.group()
		if report.Groups = append(report.Groups, g); len(g.Pairs) > 0 && g.Pairs[0].Primary && g.Pairs[0].Test != nil {
			verdicts[g.Run] = append(verdicts[g.Run], g.Pairs[0])
		}
	}
	for _, family := range verdicts {
		adjust(family)
	}
	var sentences []string
	for i := range report.Groups {
		g := &report.Groups[i]
		g.Outcome, g.Verdict = g.judge(len(verdicts[g.Run]))
		sentences = append(sentences, g.title()+": "+g.Verdict)
	}
	if report.Verdict = strings.Join(sentences, "\n"); len(sentences) == 1 {
		report.Verdict = report.Groups[0].Verdict
	}
	return report
}

func (g Group) title() string { return g.Dataset + " on " + g.Run }

func (g Group) graded() bool {
	return slices.ContainsFunc(g.Methods, func(m Method) bool { return m.Accuracy != nil })
}

// focus returns the method that a set is about: CURE if it is there, with its matched vote if it has one.
func (s *set) focus() *series {
	rank := func(m *series) (n int) {
		for _, better := range []bool{m.Method == journal.CURE, strings.HasPrefix(m.Method, journal.CURE), s.matched(m) != nil, m.Samples == paperSamples} {
			if n *= 2; better {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(s.series, func(a, b *series) int { return cmp.Compare(rank(a), rank(b)) })
}

func (s *set) matched(cure *series) *series {
	for _, m := range s.series {
		if cure.Method == journal.CURE && m.Matches == cure.Samples && maps.Equal(m.own, cure.own) {
			return m
		}
	}
	return nil
}

// control returns the strongest plain method to hold another against, or nil.
func (s *set) control(of *series) *series {
	if m := s.matched(of); m != nil {
		return m
	}
	for _, name := range []string{journal.VoteMatched, "vote", "cot", "zero-shot"} {
		for _, m := range slices.Backward(s.series) {
			if m.Method == name && m != of {
				return m
			}
		}
	}
	return nil
}

func (s *set) group() Group {
	g := Group{Dataset: s.name, Run: s.label, Dir: s.from.dir, Settings: maps.Clone(s.shared), Notes: slices.Clone(s.notes), Pairs: s.pairs(), set: s}
	for _, m := range s.series {
		method := s.method(m)
		if g.Methods = append(g.Methods, method); method.Finished+method.Failed < method.Planned {
			g.Notes = append(g.Notes, fmt.Sprintf("%s has finished %d of %d. Pairs use only what both methods have finished.", m.name, method.Finished, method.Planned))
		}
		if method.Lost > 0 {
			g.Notes = append(g.Notes, fmt.Sprintf("The journal has lost %d replies of %s, so its cost is too low: run its command again.", method.Lost, m.name))
		}
		if 4*method.CutOff > method.Drawn {
			g.Notes = append(g.Notes, fmt.Sprintf("%d of %d samples of %s were cut off, so its accuracy depends on the token limit.", method.CutOff, method.Drawn, m.name))
		}
		maps.Copy(g.Settings, m.own)
	}
	if maps.Copy(g.Settings, s.focus().own); slices.ContainsFunc(g.Methods, func(m Method) bool { return m.Failed > 0 }) {
		g.Notes = append(g.Notes, "Failed questions are left out of accuracies and pairs.")
	}
	if s.regraded != "" {
		g.Notes = append(g.Notes, fmt.Sprintf("Regraded: only the final votes were counted again under --match %s. Rewards and early stops followed --match %s.", s.regraded, s.settings.Match))
	}
	for _, d := range s.settings.Deviations {
		g.Notes = append(g.Notes, "Not as in the paper: "+d+".")
	}
	return g
}

func (s *set) method(m *series) Method {
	out := Method{Name: m.name, Method: m.Method, Samples: m.Samples, Planned: m.planned, series: m}
	results := s.trials(m)
	finished := slices.DeleteFunc(slices.Clone(results), func(r *result) bool { return r.Status == journal.Failed })
	out.Finished, out.Failed, out.Cost = len(finished), len(results)-len(finished), cost(finished)
	out.Questions = len(slices.CompactFunc(results, func(a, b *result) bool { return a.ID == b.ID }))

	var right tally
	for _, r := range finished {
		if out.Agreement += agreement(r) / float64(len(finished)); r.Status == journal.Unanswered {
			out.Unanswered++
		}
		if r.Correct != nil {
			out.Graded, out.Correct = out.Graded+1, out.Correct+one(*r.Correct)
			right.add(r.ID, one(*r.Correct))
		}
		for _, sample := range r.Vote.Samples {
			out.Drawn, out.NoAnswer, out.CutOff = out.Drawn+1, out.NoAnswer+one(sample.Answer == ""), out.CutOff+one(sample.CutOff)
		}
	}
	if out.Graded > 0 {
		out.Accuracy, out.graded = new(stats.Accuracy(right.counts)), len(right.counts)
	}
	if out.Drawn > out.Finished {
		out.ByAgreement = byAgreement(finished)
	}
	out.Practice = practice(finished, s.control(m))
	return out
}

func cost(results []*result) (total Cost) {
	needed := map[*folder]map[journal.Key]bool{}
	for _, r := range results {
		if needed[r.from] == nil {
			needed[r.from] = map[journal.Key]bool{}
		}
		maps.Copy(needed[r.from], r.Needs())
	}
	var micros int64 // which add up alike in any order
	for from, keys := range needed {
		for key := range keys {
			c, stored := from.archive.Cost(key)
			total.Generations, total.Lost = total.Generations+1, total.Lost+one(!stored)
			total.PromptTokens, total.GeneratedTokens = total.PromptTokens+c.PromptTokens, total.GeneratedTokens+c.GeneratedTokens
			micros += int64(c.Seconds*1e6 + 0.5)
		}
	}
	total.Seconds = float64(micros) / 1e6
	return total
}

func agreement(r *result) float64 {
	return float64(r.Vote.Counts[r.Vote.Answer]) / float64(max(len(r.Vote.Samples), 1))
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// A tally adds up trials, which must come question by question.
type tally struct {
	last   string
	counts []stats.Count
}

func (t *tally) add(id string, outcome int) {
	if len(t.counts) == 0 || id != t.last {
		t.last, t.counts = id, append(t.counts, stats.Count{})
	}
	c := &t.counts[len(t.counts)-1]
	c.Sum, c.Trials = c.Sum+outcome, c.Trials+1
}
