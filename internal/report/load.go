// Package report compares methods from the journals of runs. It reads results
// and replies, and never runs a method or a model.
package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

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
	sets    []*set
	folders []*folder
}

type folder struct {
	dir     string
	archive *journal.Archive
}

// Load reads run folders, and merges those that are shards of one run. Where a
// folder has answered a question twice in the same way, the later result counts.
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
	r.mergeShards()
	if r.sets = slices.DeleteFunc(r.sets, func(s *set) bool { return len(s.series) == 0 }); len(r.sets) == 0 {
		return nil, unfinished(dirs[0])
	}
	for _, s := range r.sets {
		if s.nameSeries(); opts.Match != "" && string(opts.Match) != s.settings.Match {
			s.regrade(opts.Match)
		}
	}
	r.labelSets()
	return r, nil
}

func unfinished(dir string) error {
	return badinput.Errorf("%s has no finished question yet: let its command run on, or run it again", dir)
}

// Close releases the journals.
func (r *Runs) Close() {
	for _, f := range r.folders {
		f.archive.Close()
	}
}

func (r *Runs) load(dir string, opts Options) (err error) {
	var sets []*set
	from, byInvocation := &folder{dir: dir}, map[int]*set{}
	from.archive, err = journal.Read(dir, opts.Warn, func(settings *journal.Settings, stored *journal.Result) {
		if settings.Invocation < opts.From {
			return
		}
		if stored != nil {
			byInvocation[settings.Invocation].add(settings, &result{stored, from})
			return
		}
		s := newSet(from, settings)
		if i := slices.IndexFunc(sets, func(o *set) bool { return o.sameAs(s) && o.settings.Data == settings.Data }); i >= 0 {
			s = sets[i]
		} else {
			sets = append(sets, s)
		}
		s.settings, s.limit, byInvocation[settings.Invocation] = settings, max(s.limit, settings.Questions), s
	})
	if err != nil {
		return err
	}
	r.folders = append(r.folders, from)
	// A shard may have been given no question.
	if sets = slices.DeleteFunc(sets, func(s *set) bool { return len(s.series) == 0 && s.shards == nil }); len(sets) == 0 {
		return unfinished(dir)
	}
	for _, s := range sets {
		if slices.ContainsFunc(sets, s.isOutdatedBy) {
			opts.Warn(fmt.Sprintf("%s: results on an earlier version of %s are left out", dir, s.name))
			continue
		}
		s.settleMatched()
		r.sets = append(r.sets, s)
	}
	return nil
}

// sameAs reports whether another set of its folder differs at most in the rows of its data.
func (s *set) sameAs(other *set) bool {
	a, b := s.settings, other.settings
	return s.name == other.name && maps.Equal(s.shared, other.shared) && a.Shard == b.Shard && (s.shards == nil || slices.Equal(a.Only, b.Only))
}

// isOutdatedBy tells a later version of the data from other data of the same name.
func (s *set) isOutdatedBy(other *set) bool {
	if !s.sameAs(other) || other.settings.Invocation <= s.settings.Invocation {
		return false
	}
	texts := s.idsByText()
	for _, id := range other.from.archive.IDs(other.settings.Data, 0) {
		if _, shared := texts[asked(other.question(id)).Text()]; shared {
			return true
		}
	}
	return len(texts) == 0
}
