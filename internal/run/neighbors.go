package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/pipeline"
	"cure/retrieval"
)

// A neighbor is a row that a question practices on.
type neighbor struct {
	*dataset.Row
	similarity *float32 // nil for a random one
}

// A part is a Part at work.
type part struct {
	Part
	settings journal.Settings
	rows     []dataset.Row
	// chosen has the indexes of the rows that this command answers.
	chosen []int
	// found has each row's neighbors, most similar first.
	found map[pipeline.Source][][]neighbor
	// distinct has each different question once, whatever the order of the rows.
	distinct []*dataset.Row
	journal  *journal.Part // nil if nothing is stored
}

func (j Job) newPart(p Part, rows []dataset.Row) *part {
	at := &part{Part: p, settings: j.settings(p), rows: rows, found: map[pipeline.Source][][]neighbor{}}
	if p.Wants(pipeline.Random) {
		at.distinct = distinct(p.Data)
	}
	return at
}

func plain(r *dataset.Row) string { return strings.Join(strings.Fields(r.Text()), " ") }

func distinct(data *dataset.Set) (rows []*dataset.Row) {
	texts := map[*dataset.Row]string{}
	for i := range data.Rows {
		rows, texts[&data.Rows[i]] = append(rows, &data.Rows[i]), plain(&data.Rows[i])
	}
	slices.SortStableFunc(rows, func(a, b *dataset.Row) int { return cmp.Compare(texts[a], texts[b]) })
	return slices.CompactFunc(rows, func(a, b *dataset.Row) bool { return texts[a] == texts[b] })
}

// draw returns k other questions, chosen by the seed, the trial and the question's text.
func draw(from []*dataset.Row, q *dataset.Row, k int, seed int64, trial int) (chosen []neighbor) {
	rng, self := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %d neighbor %s", seed, trial, q.Text())))), plain(q)
	for len(chosen) < k {
		if n := (neighbor{Row: from[rng.IntN(len(from))]}); plain(n.Row) != self && !slices.Contains(chosen, n) {
			chosen = append(chosen, n)
		}
	}
	return chosen
}

// searched returns the sources of the part's neighbors that take a search.
func (p *part) searched() []pipeline.Source {
	return slices.DeleteFunc([]pipeline.Source{pipeline.Similar, pipeline.Labeled}, func(s pipeline.Source) bool { return !p.Wants(s) })
}

// search says where a source's neighbors are found, and what they depend on.
func (j Job) search(p *part, source pipeline.Source) (*dataset.Set, journal.Search) {
	search := journal.Search{Data: p.settings.Data, EmbedModel: p.settings.EmbedModel.Digest, Instruction: j.Prompts.Instruction}
	if source == pipeline.Labeled {
		search.Pool = p.settings.Pool
		return p.Pool, search
	}
	return p.Data, search
}

// recall gives the rows the neighbors that are stored for them, and returns
// the indexes of those that have too few.
func (j Job) recall(p *part, source pipeline.Source, stored func(journal.Search, string) []journal.Neighbor) (missing []int) {
	pool, search := j.search(p, source)
	byID := make(map[string]*dataset.Row, len(pool.Rows))
	for i, r := range pool.Rows {
		byID[r.ID] = &pool.Rows[i]
	}
	p.found[source] = make([][]neighbor, len(p.rows))
	for i, r := range p.rows {
		known := stored(search, r.ID)
		if len(known) < j.Neighbors || slices.ContainsFunc(known, func(n journal.Neighbor) bool { return byID[n.ID] == nil }) {
			missing = append(missing, i)
			continue
		}
		for _, n := range known[:j.Neighbors] {
			p.found[source][i] = append(p.found[source][i], neighbor{byID[n.ID], &n.Similarity})
		}
	}
	return missing
}

// retrieve gives some of the rows their neighbors, and returns those as records.
func (j Job) retrieve(ctx context.Context, p *part, source pipeline.Source, rows []int) ([]journal.Neighbors, error) {
	pool, key := j.search(p, source)
	search := retrieval.Search{Pool: pool.Texts(), K: j.Neighbors, Instruction: cmp.Or(j.Prompts.Instruction, retrieval.Instruction)}
	for _, i := range rows {
		search.Queries = append(search.Queries, p.rows[i].Text())
	}
	var embedded, total atomic.Int64
	search.Progress = func(done, of int) { embedded.Store(int64(done)); total.Store(int64(of)) }
	started := time.Now()
	name := fmt.Sprintf("Finding neighbors among %d questions with %s", len(search.Pool), p.settings.EmbedModel.Name)
	defer j.Display.Start(name, func() progress.Status {
		done, of := float64(embedded.Load()), float64(total.Load())
		return progress.Status{
			Fraction: done / max(of, 1),
			Text:     fmt.Sprintf("%.0f/%.0f texts, %s", done, of, progress.Left(done, of-done, time.Since(started))),
		}
	})()
	found, err := j.Backend.Search(ctx, search)
	if err != nil {
		return nil, err
	}
	records := make([]journal.Neighbors, len(rows))
	for k, i := range rows {
		records[k] = journal.Neighbors{Search: key, ID: p.rows[i].ID}
		for _, n := range found[k] {
			p.found[source][i] = append(p.found[source][i], neighbor{&pool.Rows[n.Index], &n.Similarity})
			records[k].Found = append(records[k].Found, journal.Neighbor{ID: pool.Rows[n.Index].ID, Similarity: n.Similarity})
		}
	}
	return records, nil
}
