package report

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/journal"
)

// A set is the results on one data set under the same settings, from one
// folder or from the shards of one run.
type set struct {
	from     *folder           // the first
	settings *journal.Settings // its latest
	shared   map[string]string // those that apply to every method, by flag
	series   []*series
	// name is the data's, and label tells the set from others on that data.
	name, label string
	// limit is how many of the data's first questions were to be answered.
	limit int
	// regraded is the rule that the answers were read by anew, if any.
	regraded extract.Match
	notes    []string

	shards  map[journal.Shard]bool // nil for a whole run
	twice   []string               // the questions that several shards have
	missing []string               // the notes on what none has
}

func newSet(from *folder, settings *journal.Settings) *set {
	s := &set{from: from, settings: settings, shared: sharedSettings(settings), name: settings.Dataset}
	if settings.Shard.Count > 0 {
		s.shards = map[journal.Shard]bool{settings.Shard: settings.Only == nil}
		maps.DeleteFunc(s.shards, func(_ journal.Shard, whole bool) bool { return !whole })
	}
	return s
}

// A series is one method's results in a set.
type series struct {
	journal.Arm
	own     map[string]string // the settings that apply to it and not to every method
	name    string
	planned int
	results map[trial]*result
	// mixed says that shards have matched CURE's cost with different Samples.
	mixed bool
}

// A trial is one attempt at a question.
type trial struct {
	id     string
	number int
}

// A result's keys mean something only in its own folder.
type result struct {
	*journal.Result
	from *folder
}

// like reports whether two series are of one method under the same flags.
func (m *series) like(other *series) bool {
	return m.Method == other.Method && m.Size() == other.Size() && maps.Equal(m.own, other.own)
}

func (s *set) add(settings *journal.Settings, r *result) {
	m := &series{Arm: r.Arm, own: ownSettings(settings, r.Method)}
	if i := slices.IndexFunc(s.series, func(o *series) bool { return o.Arm == r.Arm && o.like(m) }); i >= 0 {
		m = s.series[i]
	} else {
		m.results, s.series = map[trial]*result{}, append(s.series, m)
	}
	m.results[trial{r.ID, r.Trial}] = r
	m.planned = max(m.planned, settings.Questions*settings.Trials, len(m.results))
}

// settleMatched keeps, of the votes that have matched one CURE on different
// questions, the one on the most. Among equals, that is the last to begin.
func (s *set) settleMatched() {
	all := slices.Clone(s.series)
	s.series = slices.DeleteFunc(s.series, func(m *series) bool {
		after := all[slices.Index(all, m)+1:]
		if slices.ContainsFunc(after, func(o *series) bool { return o.like(m) && len(o.results) >= len(m.results) }) {
			return true
		}
		fewer := slices.ContainsFunc(all, func(o *series) bool { return o.like(m) && len(o.results) > len(m.results) })
		if fewer {
			s.notes = append(s.notes, fmt.Sprintf("A later %s on only %s is left out.", m.Method, questions(len(m.results))))
		}
		return fewer
	})
}

func (s *set) nameSeries() {
	slices.SortStableFunc(s.series, func(a, b *series) int { return a.Compare(b.Arm) })
	for _, m := range s.series {
		m.name = m.nameAmong(s.series)
	}
}

// nameAmong returns the method's name with whatever tells it from the others, but for some flags.
func (m *series) nameAmong(others []*series, but ...string) string {
	var like []map[string]string
	for _, other := range others {
		if other.Method == m.Method {
			like = append(like, other.settings())
		}
	}
	keys := slices.DeleteFunc(differing(like), func(key string) bool { return slices.Contains(but, key) })
	if len(keys) == 0 {
		return m.Method
	}
	return m.Method + map[bool]string{true: " (for ", false: " ("}[m.Matches > 0] + strings.Join(describe(m.settings(), keys), ", ") + ")"
}

func (m *series) settings() map[string]string {
	all := maps.Clone(m.own)
	all["--method"], all["-n"] = m.Method, fmt.Sprint(m.Size())
	return all
}

// trials returns a series' results in the order of the data.
func (s *set) trials(m *series) []*result {
	all, place := slices.Collect(maps.Values(m.results)), map[string]int{}
	for _, r := range all {
		place[r.ID] = s.question(r.ID).Order
	}
	slices.SortFunc(all, func(a, b *result) int {
		return cmp.Or(cmp.Compare(place[a.ID], place[b.ID]), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Trial, b.Trial))
	})
	return all
}

func (s *set) question(id string) journal.Stored { return s.from.archive.Question(s.settings.Data, id) }

// idsByText returns the first id of each question that has a result.
func (s *set) idsByText() map[string]string {
	ids := map[string]string{}
	for _, m := range s.series {
		for _, r := range slices.Backward(s.trials(m)) {
			ids[asked(s.question(r.ID)).Text()] = r.ID
		}
	}
	return ids
}

// A Row is a result with what is needed to read it.
type Row struct {
	Dataset, Match string
	Question       journal.Question
	*journal.Result
}

// Rows yields every result: by data set, question, method and trial.
func (r *Runs) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, s := range r.sets {
			ids, byID := s.attempts()
			for _, id := range ids {
				for _, a := range byID[id] {
					if !yield(Row{s.name, cmp.Or(string(s.regraded), s.settings.Match), s.question(id).Question, a.Result}) {
						return
					}
				}
			}
		}
	}
}
