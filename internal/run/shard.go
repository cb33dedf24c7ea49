package run

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/pipeline"
)

// checkOnly refuses an id that would select nothing.
func (j Job) checkOnly() error {
	for _, id := range j.Only {
		if !slices.ContainsFunc(j.Parts, func(p Part) bool {
			return slices.ContainsFunc(j.rows(p), func(r dataset.Row) bool { return r.ID == id })
		}) {
			return badinput.Errorf("--only: no question within any --limit has the id %q; `cure data --json` lists the ids", id)
		}
	}
	return nil
}

// choose returns the indexes of the rows that this command answers. A question's
// shard follows from the text of the neighbor that opens its conversations, and
// from nothing else. So questions that share those turns stay together, and
// one that gets another neighbor on another device moves no others.
func (j Job) choose(p *part) (chosen []int) {
	for i := range p.rows {
		opening := &p.rows[i]
		if near := p.found[pipeline.Similar]; near != nil {
			opening = near[i][len(near[i])-1].Row
		}
		sum := sha256.Sum256([]byte(plain(opening)))
		mine := j.Shard.Count == 0 || int(binary.BigEndian.Uint64(sum[:])%uint64(j.Shard.Count))+1 == j.Shard.Number
		if j.Only == nil && mine || slices.Contains(j.Only, p.rows[i].ID) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}
