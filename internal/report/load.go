// Package report compares methods from the journals of runs. It reads results
// and replies, and never runs a method or a model.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/journal"
)

// Options say what is read.
type Options struct {
	// From leaves out the results of invocations with a lower number.
	From int
	// Match, if set, grades the stored answers again under that rule.
	Match extract.Match
	Warn  func(string)
}

// Runs are the results in some folders. Close releases the files.
type Runs struct {
	sets     []*set
	archives []*journal.Archive
}

// A set is the results on one data set, in one folder, under the same settings.
type set struct {
	dir      string
	archive  *journal.Archive
	settings *journal.Settings // the latest
	shared   map[string]string // those that apply to every method, by flag
	series   []*series
	// regraded is the rule that the answers were read by anew, if any.
	regraded extract.Match
	// label tells it from the other sets on the same data.
	label string
}

// A series is one method's results in a set.
type series struct {
	journal.Arm
	own     map[string]string // the settings that apply to it and not to every method
	name    string
	planned int
	latest  int // invocation
	results map[trial]*journal.Result
}

// A trial is one attempt at a question.
type trial struct {
	id     string
	number int
}

// Load reads run folders. Where a question was answered twice in the same way, the later result counts.
func Load(dirs []string, opts Options) (_ *Runs, err error) {
	r := &Runs{}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	seen := map[string]bool{}
	for _, dir := range dirs {
		if filepath.Base(dir) == journal.FileName {
			dir = filepath.Dir(dir)
		}
		if path, _ := filepath.Abs(dir); !seen[path] {
			if seen[path], err = true, r.load(filepath.Clean(dir), opts); err != nil {
				return nil, err
			}
		}
	}
	for _, s := range r.sets {
		if s.nameSeries(); opts.Match != "" && string(opts.Match) != s.settings.Match {
			if err := s.regrade(opts.Match); err != nil {
				return nil, err
			}
		}
	}
	r.labelSets()
	return r, nil
}

// Close releases the journals.
func (r *Runs) Close() {
	for _, a := range r.archives {
		a.Close()
	}
}

func (r *Runs) load(dir string, opts Options) error {
	var sets []*set
	byInvocation := map[int]*set{}
	archive, err := journal.Read(dir, opts.Warn, func(settings *journal.Settings, result journal.Result) {
		if settings.Invocation < opts.From {
			return
		}
		s := byInvocation[settings.Invocation]
		if s == nil {
			s = &set{dir: dir, shared: sharedSettings(settings)}
			if i := slices.IndexFunc(sets, func(o *set) bool { return o.sameAs(s, settings) && o.settings.Data == settings.Data }); i >= 0 {
				s = sets[i]
			} else {
				sets = append(sets, s)
			}
			s.settings, byInvocation[settings.Invocation] = settings, s
		}
		s.add(settings, &result)
	})
	if err != nil {
		return err
	}
	if r.archives = append(r.archives, archive); len(sets) == 0 {
		return badinput.Errorf("%s has no finished question yet: let its command run on, or run it again", dir)
	}
	for _, s := range sets {
		if slices.ContainsFunc(sets, func(o *set) bool { return o.sameAs(s, s.settings) && o.settings.Invocation > s.settings.Invocation }) {
			opts.Warn(fmt.Sprintf("%s: results on an earlier version of %s are left out", dir, s.settings.Dataset))
			continue
		}
		s.archive, r.sets = archive, append(r.sets, s)
	}
	return nil
}

// sameAs reports whether another set differs at most in the rows of its data.
func (s *set) sameAs(other *set, settings *journal.Settings) bool {
	return s.settings.Dataset == settings.Dataset && maps.Equal(s.shared, other.shared)
}

func (s *set) add(settings *journal.Settings, r *journal.Result) {
	own := ownSettings(settings, r.Method)
	i := slices.IndexFunc(s.series, func(m *series) bool {
		return m.Method == r.Method && m.Matches == r.Matches && (m.Samples == r.Samples || r.Matches > 0) && maps.Equal(m.own, own)
	})
	if i < 0 {
		i, s.series = len(s.series), append(s.series, &series{Arm: r.Arm, own: own, results: map[trial]*journal.Result{}})
	}
	m := s.series[i]
	if m.Samples != r.Samples { // on other questions, CURE's cost was matched by another number
		m.Arm, m.planned = r.Arm, 0
		clear(m.results)
	}
	m.results[trial{r.ID, r.Trial}], m.latest = r, r.Invocation
	m.planned = max(m.planned, settings.Questions*settings.Trials, len(m.results))
}

// The order in which methods are shown.
var order = []string{"zero-shot", "cot", "vote", journal.VoteMatched, "best-of-n", "mcts", journal.CURE}

func (s *set) nameSeries() {
	rank := func(m *series) int {
		if i := slices.Index(order, m.Method); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(s.series, func(a, b *series) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Method, b.Method), cmp.Compare(a.size(), b.size()))
	})
	for _, m := range s.series {
		var details []string
		var like []map[string]string
		for _, other := range s.series {
			if other.Method == m.Method {
				if like = append(like, other.own); other.size() != m.size() && details == nil {
					details = []string{fmt.Sprintf("%s-n %d", map[bool]string{true: "for "}[m.Matches > 0], m.size())}
				}
			}
		}
		if m.name = m.Method; len(details)+len(differing(like)) > 0 {
			m.name += " (" + strings.Join(append(details, describe(m.own, differing(like))...), ", ") + ")"
		}
	}
}

// size is the -n that a series was run with.
func (m *series) size() int { return cmp.Or(m.Matches, m.Samples) }

// trials returns a series' results in the order of the data.
func (s *set) trials(m *series) []*journal.Result {
	return slices.SortedFunc(maps.Values(m.results), func(a, b *journal.Result) int {
		return cmp.Or(cmp.Compare(s.question(a.ID).Order, s.question(b.ID).Order), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Trial, b.Trial))
	})
}

func (s *set) question(id string) journal.Stored { return s.archive.Question(s.settings.Data, id) }
