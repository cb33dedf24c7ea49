// Package run takes sets of questions through retrieval and some methods, and
// leaves the results in a run's folder.
package run

import (
	"cmp"
	"fmt"
	"slices"

	"cure/extract"
	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/prompts"
	"cure/pipeline"
	"cure/retrieval"
)

// A Job says what to answer, and how.
type Job struct {
	Parts   []Part
	Backend backend.Backend
	// Solver has the settings that all parts and methods share.
	Solver  pipeline.Solver
	Prompts prompts.Set
	// System, if set, replaces the system line that suits the data and the model.
	System *string
	// Neighbors is the number of other questions to practice on.
	Neighbors int
	// Limit, if not 0, is how many of each set's first questions are answered.
	Limit int
	// Shard, if set, keeps to one part of those, and Only to some ids, whichever their shard.
	Shard journal.Shard
	Only  []string
	// Dir is the run's folder. If it is empty, the folder is named for the
	// model and for Name, or else for the data.
	Dir, Name string
	// Output, if set, is a file that also gets the first part's rows with their answers.
	Output string
	// Home, if set, is where the model's speed is remembered.
	Home    string
	Display *progress.Display
}

// A Part is one set of questions under one rule of matching.
type Part struct {
	// Pool has the labeled neighbors, if a method wants those.
	Data, Pool *dataset.Set
	// Arms run in order. A journal.VoteMatched comes after the CURE that it matches.
	Arms   []journal.Arm
	Trials int
	Match  extract.Match
	// Shepherd says that the backend's reward model scores steps, and not the chat model.
	Shepherd bool
}

// Arms returns each method with each number of samples that it can have, in an
// order in which the later ones find most of their replies stored.
func Arms(methods []string, samples []int, paths int) (arms []journal.Arm) {
	for _, name := range methods {
		for _, n := range samples {
			arm := journal.Arm{Method: name, Samples: n}
			switch m := methodOf(arm); {
			case name == journal.VoteMatched:
				arm.Samples, arm.Matches = 0, n
			case m.Continues:
				arm.Samples = paths
			case !m.Votes:
				arm.Samples = 1
			}
			if !slices.Contains(arms, arm) {
				arms = append(arms, arm)
			}
		}
	}
	rank := func(a journal.Arm) int { return slices.Index([]string{"vote", "cot", journal.VoteMatched}, a.Method) }
	slices.SortStableFunc(arms, func(a, b journal.Arm) int { return cmp.Compare(rank(a), rank(b)) })
	return arms
}

func methodOf(arm journal.Arm) pipeline.Method {
	if arm.Method == journal.VoteMatched {
		arm.Method = "vote"
	}
	m, _ := pipeline.Lookup(arm.Method)
	return m
}

// Any reports whether one of the part's methods passes a test.
func (p Part) Any(test func(pipeline.Method) bool) bool {
	return slices.ContainsFunc(p.Arms, func(a journal.Arm) bool { return test(methodOf(a)) })
}

// Wants reports whether one of the part's methods takes its neighbors from there.
func (p Part) Wants(source pipeline.Source) bool {
	return p.Any(func(m pipeline.Method) bool { return m.Neighbors == source })
}

func scores(m pipeline.Method) bool    { return m.Scores }
func continues(m pipeline.Method) bool { return m.Continues }
func practices(m pipeline.Method) bool { return m.Neighbors != pipeline.None }

func (j Job) any(test func(pipeline.Method) bool) bool {
	return slices.ContainsFunc(j.Parts, func(p Part) bool { return p.Any(test) })
}

func (j Job) rows(p Part) []dataset.Row {
	return p.Data.Rows[:min(cmp.Or(j.Limit, len(p.Data.Rows)), len(p.Data.Rows))]
}

// CheckPools reports whether each part has enough different questions to give
// these queries, or else its own questions, their neighbors. It needs no model.
func (j Job) CheckPools(queries ...string) error {
	for _, p := range j.Parts {
		search := retrieval.Search{Pool: p.Data.Texts(), Queries: queries, K: j.Neighbors}
		if queries == nil {
			search.Queries = search.Pool[:len(j.rows(p))]
		}
		if p.Wants(pipeline.Similar) || p.Wants(pipeline.Random) {
			if err := search.Check(); err != nil {
				return badinput.Errorf("%s: %w; CURE practices on other questions of the same set, so add more, or give a second file", p.Data.Source, err)
			}
		}
		if !p.Wants(pipeline.Labeled) {
			continue
		}
		if p.Pool == nil {
			return badinput.Errorf("cure-labeled needs questions with known answers to practice on: give their file as --pool")
		}
		if i := slices.IndexFunc(p.Pool.Rows, func(r dataset.Row) bool { return r.Gold == "" || r.Ungradable }); i >= 0 {
			return badinput.Errorf("%s: cure-labeled needs a gradable gold answer for each question of its pool, and this one has none: add it, or remove the row", p.Pool.Place(i))
		}
		if search.Pool = p.Pool.Texts(); search.Check() != nil {
			return badinput.Errorf("%s: %w; add more to the pool", p.Pool.Source, search.Check())
		}
	}
	return nil
}

// system returns a part's system line. A model that thinks gets none.
func (j Job) system(p Part) string {
	if j.System != nil {
		return *j.System
	}
	if j.Backend.Describe().Thinks && !j.Solver.NoThinking {
		return ""
	}
	return j.Prompts.System(p.Data.System)
}

func (j Job) settings(p Part) journal.Settings {
	b := j.Backend.Describe()
	s := journal.Settings{
		Backend: b.Name, Model: b.Chat, Seed: j.Solver.Seed, Sampling: j.Solver.Sampling, Deviations: b.Deviations,
		EmbedBackend: b.EmbedName, EmbedModel: b.Embedding, Dataset: p.Data.Name, Data: p.Data.Digest(),
		Questions: len(j.rows(p)), Arms: p.Arms, Trials: p.Trials, Neighbors: j.Neighbors,
		EarlyStop: string(cmp.Or(j.Solver.EarlyStop, pipeline.Decided)), Match: string(cmp.Or(p.Match, extract.Meaning)),
		Shard: j.Shard, Only: j.Only, System: j.system(p), Prompts: j.Prompts.Changed(),
	}
	if j.Solver.Confidence {
		s.Vote = "confidence"
	}
	if j.Solver.NoThinking {
		s.Think = "off"
	}
	if p.Wants(pipeline.Labeled) {
		s.Pool = p.Pool.Digest()
	}
	if search := j.Solver.Search; p.Any(scores) {
		s.Scorer, s.SearchMaxTokens = "self", search.MaxTokens
		if p.Shepherd {
			s.Scorer = fmt.Sprintf("%s [%.19s]", b.Scorer.Name, b.Scorer.Digest)
		}
		if p.Any(continues) {
			s.Tree = fmt.Sprintf("width %d, depth %d", search.Width, search.Depth)
		}
	}
	return s
}

// context returns the most tokens that a conversation can have, whichever
// neighbors are found. No token is shorter than a byte.
func (j Job) context() (tokens int) {
	const markup = 64 // the model's own, around a turn and its reply
	longest := func(rows []dataset.Row) (size int) {
		for _, r := range rows {
			size = max(size, len(r.Text()))
		}
		return size
	}
	for _, p := range j.Parts {
		size, turns := len(j.system(p))+longest(j.rows(p)), 1
		if p.Any(scores) {
			turns = 2 // a judge reads a reply, and may think about it
		}
		if p.Any(practices) {
			near := longest(p.Data.Rows)
			if p.Pool != nil {
				near = max(near, longest(p.Pool.Rows))
			}
			size, turns = size+j.Neighbors*near, 2*j.Neighbors+1
		}
		tokens = max(tokens, size+turns*(max(j.Solver.Sampling.MaxTokens, j.Solver.Search.MaxTokens)+j.Prompts.Longest()+markup))
	}
	return tokens
}
