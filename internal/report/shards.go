package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cure/internal/journal"
)

// mostNamed is how many questions a note names.
const mostNamed = 20

// mergeShards joins the sets that are shards of one run. Each result keeps its
// own folder, since two shards may hold different replies to one request.
func (r *Runs) mergeShards() {
	var merged []*set
	for _, s := range r.sets {
		i := slices.IndexFunc(merged, func(o *set) bool {
			return s.shards != nil && o.settings.Shard.Count == s.settings.Shard.Count && o.settings.Data == s.settings.Data && maps.Equal(o.shared, s.shared)
		})
		if i < 0 {
			merged = append(merged, s)
			continue
		}
		merged[i].absorb(s)
	}
	r.sets = merged
	for _, s := range r.sets {
		if s.shards != nil {
			s.checkShards()
		}
	}
}

func (s *set) absorb(shard *set) {
	maps.Copy(s.shards, shard.shards)
	s.notes, s.limit = append(s.notes, shard.notes...), max(s.limit, shard.limit)
	for _, theirs := range shard.series {
		i := slices.IndexFunc(s.series, func(m *series) bool { return m.like(theirs) })
		if i < 0 {
			s.series = append(s.series, theirs)
			continue
		}
		m := s.series[i]
		m.planned, m.mixed = max(m.planned, theirs.planned), m.mixed || m.Samples != theirs.Samples
		for at, r := range theirs.results {
			if first := m.results[at]; first == nil || first.Status == journal.Failed {
				m.results[at] = r
			} else if r.Status != journal.Failed {
				s.twice = append(s.twice, at.id)
			}
		}
	}
}

// checkShards notes whatever keeps each question from appearing just once.
func (s *set) checkShards() {
	var absent, lacking []string
	for n := range s.settings.Shard.Count {
		if shard := (journal.Shard{Number: n + 1, Count: s.settings.Shard.Count}); !s.shards[shard] {
			absent = append(absent, shard.String())
		}
	}
	for _, id := range s.from.archive.IDs(s.settings.Data, s.limit) {
		if len(s.series) == 0 || slices.ContainsFunc(s.series, func(m *series) bool { return m.results[trial{id, 1}] == nil }) {
			lacking = append(lacking, id)
		}
	}
	if absent != nil {
		s.missing = append(s.missing, fmt.Sprintf("Missing shards of %s: %s.", s.name, some(absent)))
	}
	if lacking != nil {
		s.missing = append(s.missing, fmt.Sprintf("Missing from the shards of %s are %s: %s.", s.name, questions(len(lacking)), some(lacking)))
	}
	if lacking != nil && absent == nil {
		s.missing = append(s.missing, "Run any unfinished shard again. A question that got another neighbor on another device may be in no shard: answer it by a shard's command with --only ID.")
	}
	s.notes = append(s.notes, s.missing...)
	if slices.Sort(s.twice); s.twice != nil {
		s.notes = append(s.notes, "In more than one shard, and counted once, from the first: "+some(slices.Compact(s.twice))+".")
	}
	if slices.ContainsFunc(s.series, func(m *series) bool { return m.mixed }) {
		s.notes = append(s.notes, "Each shard matched CURE's cost with its own number of samples; n is the first shard's.")
	}
}

func some(names []string) string {
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:mostNamed], ", "), whole(len(names)-mostNamed))
	}
	return strings.Join(names, ", ")
}

// Missing says which shards and questions a merged run lacks. It is empty if all are there.
func (r *Runs) Missing() string {
	var all []string
	for _, s := range r.sets {
		all = append(all, s.missing...)
	}
	return strings.Join(all, "\n")
}
