package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"cure/internal/journal"
	"cure/internal/run"
	"cure/llm"
)

// A shape is the work that a lap of cure gave the model.
type shape struct {
	Prefill, Decode int
	// Depth is the mean position of a generated token.
	Depth int
	// Bound is a context that would hold its conversations with any other replies.
	Bound int
}

// runCure times the real binary, from its start to its report.
func (r *race) runCure(ctx context.Context) (lap, shape, error) {
	home, err := r.freshHome()
	if err != nil {
		return lap{}, shape{}, err
	}
	dir := filepath.Join(home, "run")
	var summary run.Summary
	var l lap
	p := process{home: home, program: r.Cure, args: append([]string{"run", r.QuestionFile, "--json", "--run-dir", dir}, r.flags()...)}
	if l.Seconds, l.Memory, err = p.time(ctx, &summary); err != nil {
		return l, shape{}, err
	}
	l.Generations, l.Prefilled, l.Generated = summary.Generations, summary.PromptTokens-summary.CachedTokens, summary.GeneratedTokens
	s, note, err := r.study(dir)
	// A reply's first token comes with its prompt.
	s.Prefill, s.Decode, l.Notes = l.Prefilled, l.Generated-l.Generations, []string{note}
	return l, s, err
}

// study reads a run's journal for its depth, and for why it skipped what it did.
func (r *race) study(dir string) (s shape, note string, _ error) {
	keys, neighbors, votes, early := map[journal.Key]bool{}, map[string]bool{}, 0, 0
	count := func(v journal.Vote) {
		if votes++; len(v.Samples) < r.Samples {
			early++
		}
	}
	archive, err := journal.Read(dir, r.options().Warn, func(_ *journal.Settings, result *journal.Result) {
		if result == nil {
			return
		}
		for key := range result.Needs() {
			keys[key] = true
		}
		for _, round := range result.Rounds {
			if !neighbors[round.Neighbor] {
				neighbors[round.Neighbor] = true
				count(round.Label)
			}
		}
		count(result.Vote)
	})
	if err != nil {
		return s, "", err
	}
	defer archive.Close()
	positions, tokens, cutOff := 0, 0, 0
	for key := range keys {
		reply, _ := archive.Reply(key)
		positions, tokens = positions+reply.GeneratedTokens*(reply.PromptTokens+reply.GeneratedTokens/2), tokens+reply.GeneratedTokens
		s.Bound = max(s.Bound, reply.PromptTokens+3*r.MaxTokens)
		if reply.Stop == llm.StopLength {
			cutOff++
		}
	}
	s.Depth = positions / max(tokens, 1)
	return s, fmt.Sprintf("%d questions shared %d neighbours; %d of %d replies were cut off, and %d of %d votes decided early; mean depth %d",
		r.Questions, len(neighbors), cutOff, len(keys), early, votes, s.Depth), nil
}

// freshHome returns a CURE_HOME with the user's models, and none of the embeddings.
func (r *race) freshHome() (string, error) {
	home, err := os.MkdirTemp(r.dir, "home")
	if err != nil {
		return "", err
	}
	for _, name := range []string{"models", "digests", "links"} {
		kept, err := filepath.Abs(filepath.Join(r.store.Home, name))
		if _, missing := os.Stat(kept); err == nil && missing == nil {
			err = os.Symlink(kept, filepath.Join(home, name))
		}
		if err != nil {
			return "", err
		}
	}
	return home, nil
}
