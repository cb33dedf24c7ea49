package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"cure/internal/journal"
	"cure/internal/progress"
	"cure/llm"
	"cure/pipeline"
)

// An Estimate says what a job has still to do. The fewest figures are for
// samples that all agree, and the most for votes that never end early.
type Estimate struct {
	Dir string `json:"run_dir"`
	// Stored counts the generations that the folder has and the job needs.
	Stored int   `json:"stored_generations"`
	Needed Range `json:"generations"`
	// Hours is nil until a run has recorded the model's speed.
	Hours *[2]float64    `json:"hours"`
	Parts []PartEstimate `json:"parts"`
}

// A Range counts new generations. Scores of steps are not among them.
type Range struct {
	Fewest int `json:"fewest"`
	Most   int `json:"most"`
}

// A PartEstimate leaves out what earlier parts will have generated.
type PartEstimate struct {
	Dataset   string        `json:"dataset"`
	Match     string        `json:"match"`
	Questions int           `json:"questions"`
	Trials    int           `json:"trials"`
	Arms      []journal.Arm `json:"methods"`
	Needed    Range         `json:"generations"`
}

// Estimate runs the methods on the replies that are stored and on made-up ones
// for the rest. It loads no model, and writes nothing. A question whose
// neighbor is not known yet is taken to share it with no other.
func (j Job) Estimate(ctx context.Context) (*Estimate, error) {
	e := &Estimate{Dir: j.folder(), Parts: make([]PartEstimate, len(j.Parts))}
	if err := j.checkOnly(); err != nil {
		return nil, err
	}
	archive, err := journal.Read(e.Dir, j.Display.Warn, func(*journal.Settings, *journal.Result) {})
	if err == nil {
		defer archive.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	defer j.Display.Start("Counting generations", nil)()
	j.Display = progress.New(io.Discard, false)
	speed := j.speed()
	if archive != nil {
		if tokens, seconds := archive.Mean(); tokens > 0 { // these are the replies that made-up ones will be mixed with
			speed.Tokens, speed.Seconds = tokens, seconds
		}
	}

	var replies [2]float64
	for pass, agree := range []bool{true, false} {
		w := j.newWork(pipeline.Judge{})
		model := &understudy{archive: archive, digest: w.chat.digest, agree: agree, tokens: speed.tokens(j), seen: map[journal.Key]bool{}}
		w.model, w.chat.Generator, w.judge.Generator, w.shepherd.Generator = model, model, model, model
		for i, planned := range j.Parts {
			p, before := j.rehearsal(planned, archive), model.replies+model.steps
			if _, err := w.answerPart(ctx, p); err != nil {
				return nil, err
			}
			needed := e.Parts[i].Needed.with(pass, model.replies+model.steps-before)
			e.Parts[i] = PartEstimate{p.Data.Name, p.settings.Match, len(p.chosen), p.Trials, p.Arms, needed}
		}
		e.Stored, e.Needed = max(e.Stored, model.stored), e.Needed.with(pass, model.replies+model.steps)
		replies[pass] = float64(model.replies) + float64(model.steps)/float64(max(j.Solver.Search.Depth, 1))
	}
	if each := speed.seconds(j) / 3600; each > 0 {
		e.Hours = &[2]float64{min(replies[0], replies[1]) * each, max(replies[0], replies[1]) * each}
	}
	return e, nil
}

func (r Range) with(pass, n int) Range {
	if pass == 0 {
		return Range{n, n}
	}
	return Range{min(r.Fewest, n), max(r.Most, n)}
}

// rehearsal gives each question that has no stored neighbors the rows after its own.
func (j Job) rehearsal(planned Part, archive *journal.Archive) *part {
	p, stored := j.newPart(planned, j.rows(planned)), archive.Neighbors
	if archive == nil {
		stored = func(journal.Search, string) []journal.Neighbor { return nil }
	}
	for _, source := range p.searched() {
		pool, _ := j.search(p, source)
		for _, i := range j.recall(p, source, stored) {
			for k := range j.Neighbors {
				p.found[source][i] = append(p.found[source][i], neighbor{Row: &pool.Rows[(len(p.rows)+i+k+1)%len(pool.Rows)]})
			}
		}
	}
	p.chosen = j.choose(p)
	return p
}

// An understudy stands in for the model, and counts what it is asked for.
type understudy struct {
	archive *journal.Archive // nil for a new folder
	digest  string
	agree   bool
	tokens  int

	mu                     sync.Mutex // guards the rest
	seen                   map[journal.Key]bool
	stored, replies, steps int
}

func (*understudy) Parallel() int          { return 1 }
func (*understudy) Tokens() (int64, int64) { return 0, 0 }

func (u *understudy) Generate(_ context.Context, req llm.Request) (llm.Reply, error) {
	key, stored := journal.KeyOf(u.digest, req), false
	if u.archive != nil {
		_, stored = u.archive.Cost(key)
	}
	reply, count := llm.Reply{Text: fmt.Sprint("made up ", req.Seed, "?"), Stop: llm.StopLength, GeneratedTokens: u.tokens}, &u.replies
	switch {
	case req.Weigh != llm.Words{}:
		count = new(0)
	case stored:
		count = &u.stored
	case req.Until != "":
		reply.Stop, reply.GeneratedTokens, count = llm.StopUntil, 1, &u.steps
	}
	if u.agree {
		reply.Text, reply.Stop = `\boxed{A}`, llm.StopEnd
	}
	u.mu.Lock()
	if !u.seen[key] {
		u.seen[key] = true
		*count++
	}
	u.mu.Unlock()
	if stored {
		reply, _ = u.archive.Reply(key)
	}
	return reply, nil
}
