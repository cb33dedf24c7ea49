package report

import (
	"fmt"
	"slices"

	"cure/internal/journal"
)

// sortInto puts results into the bins with these names, and leaves out empty
// ones. A result whose bin is -1 is in none.
func sortInto(names []string, results []*result, control *series, bin func(*result) int) []Bin {
	bins := make([]Bin, len(names))
	for _, r := range results {
		i := bin(r)
		if i < 0 {
			continue
		}
		b := &bins[i]
		if b.Name, b.Count = names[i], b.Count+1; r.Correct != nil {
			b.Graded, b.Correct = b.Graded+1, b.Correct+one(*r.Correct)
		}
		if control == nil {
			continue
		}
		if c := control.results[trial{r.ID, r.Trial}]; c != nil && c.Correct != nil {
			b.ControlGraded, b.ControlCorrect = b.ControlGraded+1, b.ControlCorrect+one(*c.Correct)
		}
	}
	return slices.DeleteFunc(bins, func(b Bin) bool { return b.Count == 0 })
}

// lowAgreement is the rule by which answers.csv flags a row, too.
func lowAgreement(r *result) bool {
	return 3*r.Vote.Counts[r.Vote.Answer] < 2*len(r.Vote.Samples)
}

func byAgreement(results []*result) []Bin {
	names := []string{"all samples agree", "two thirds or more agree", "fewer agree", "no answer"}
	return sortInto(names, results, nil, func(r *result) int {
		return one(agreement(r) < 1) + one(lowAgreement(r)) + one(r.Vote.Answer == "")
	})
}

// nearest returns the round on the most similar neighbor, which comes last.
func nearest(r *result) journal.Round {
	if len(r.Rounds) == 0 {
		return journal.Round{}
	}
	return r.Rounds[len(r.Rounds)-1]
}

func practice(results []*result, control *series) *Practice {
	if !slices.ContainsFunc(results, func(r *result) bool { return len(r.Rounds) > 0 }) {
		return nil
	}
	p, refinements := &Practice{BySimilarity: bySimilarity(results, control)}, map[journal.Key]bool{{}: true}
	for _, r := range results {
		for _, round := range r.Rounds {
			if round.LabelCorrect != nil {
				p.Labels, p.LabelsRight = p.Labels+1, p.LabelsRight+one(*round.LabelCorrect)
			}
			for _, l := range round.Lessons {
				if !refinements[l.Refinement.Key] {
					refinements[l.Refinement.Key], p.Refinements, p.Changed = true, p.Refinements+1, p.Changed+one(l.Changed)
				}
			}
		}
	}
	p.ByLabel = sortInto([]string{"pseudo-label right", "pseudo-label wrong"}, results, control, func(r *result) int {
		if right := nearest(r).LabelCorrect; right != nil {
			return one(!*right)
		}
		return -1
	})
	return p
}

// bySimilarity makes three bins of about the same size, since each embedding model has its own scale.
func bySimilarity(results []*result, control *series) []Bin {
	var all []float32
	for _, r := range results {
		if s := nearest(r).Similarity; s != nil {
			all = append(all, *s)
		}
	}
	if slices.Sort(all); len(all) == 0 {
		return nil
	}
	edges := []float32{all[len(all)-1], all[2*len(all)/3], all[len(all)/3], all[0]}
	var names []string
	for i := range 3 {
		names = append(names, fmt.Sprintf("similarity %.2f to %.2f", edges[i+1], edges[i]))
	}
	return sortInto(names, results, control, func(r *result) int {
		if s := nearest(r).Similarity; s != nil {
			return one(*s < edges[1]) + one(*s < edges[2])
		}
		return -1
	})
}
