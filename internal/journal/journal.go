// Package journal keeps everything that a run does in one append-only file.
// It answers requests that it has seen, which is how a run resumes and how
// questions share a neighbor's turns.
package journal

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"cure/internal/atomicfile"
	"cure/internal/badinput"
	"cure/llm"
)

// FileName is the journal's name in a run's folder.
const FileName = "journal.jsonl"

// A Journal is open for one invocation. It is safe for concurrent use.
type Journal struct {
	path     string
	file     *file
	lock     *flock.Flock
	settings Settings
	working  sync.WaitGroup // generations in flight

	// What earlier invocations stored for this data and embedding model.
	questions map[string]bool
	neighbors map[string][]Neighbor

	mu      sync.Mutex // guards the rest
	stored  map[Key]*entry
	threads map[thread]Key // the generation that ends each conversation
	flights map[Key]*flight
	usage   Usage
	clock   clock
}

// An entry finds a stored generation. Its text stays on the disk.
type entry struct {
	at     span
	thread thread // its conversation with the reply; zero if its parent is lost
	// earlier says that an earlier invocation stored it, used that this one asked for it.
	earlier, used bool
}

// Open starts an invocation in a run's folder, which it creates if need be.
// Damaged records are skipped with a warning.
func Open(dir string, settings Settings, warn func(string)) (_ *Journal, err error) {
	j := &Journal{
		path: filepath.Join(dir, FileName), settings: settings,
		questions: map[string]bool{}, neighbors: map[string][]Neighbor{},
		stored: map[Key]*entry{}, threads: map[thread]Key{}, flights: map[Key]*flight{},
	}
	if err := j.acquire(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = j.Close()
		}
	}()
	if err := j.load(warn); err != nil {
		return nil, err
	}
	if err := j.file.cutTail(); err != nil {
		return nil, err
	}
	j.settings.Format, j.settings.Started = format, time.Now().UTC().Truncate(time.Second)
	j.settings.Invocation++
	_, err = j.file.append(record{Settings: &j.settings})
	atomicfile.SyncDir(dir)
	return j, err
}

// acquire opens the file for this process alone. It holds private questions,
// so only its owner may read it.
func (j *Journal) acquire(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	var f *os.File
	if err == nil {
		f, err = os.OpenFile(j.path, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return badinput.Errorf("cannot use the run folder (%w): choose another with --run-dir", err)
	}
	j.file, j.lock = &file{f: f}, flock.New(j.path, flock.SetFlag(os.O_RDWR))
	if locked, err := j.lock.TryLock(); !locked {
		_ = f.Close()
		if err != nil {
			return fmt.Errorf("cannot lock %s (%w): choose a folder on a local disk with --run-dir", j.path, err)
		}
		return fmt.Errorf("another process is writing to %s: wait for it, or choose another folder with --run-dir", dir)
	}
	return nil
}

func (j *Journal) load(warn func(string)) error {
	var damaged []int
	known := 0
	j.settings.Invocation = 0
	err := j.file.scan(func(line int, at span, r *record) error {
		if r == nil {
			damaged = append(damaged, line)
			return nil
		}
		if *r != (record{}) {
			known++
		}
		return j.index(at, r)
	})
	if err == nil && known == 0 && !j.file.isNew() {
		return badinput.Errorf("%s is not a journal of cure: choose another folder with --run-dir", j.path)
	}
	if err == nil && len(damaged) > 0 {
		warn(fmt.Sprintf("%s:%d: damaged records (%d in all) are skipped, and their work is done again", j.path, damaged[0], len(damaged)))
	}
	return err
}

func (j *Journal) index(at span, r *record) error {
	switch {
	case r.Settings != nil:
		j.settings.Invocation = max(j.settings.Invocation, r.Settings.Invocation)
		return j.check(*r.Settings)
	case r.Question != nil && r.Question.Data == j.settings.Data:
		j.questions[r.Question.ID] = true
	case r.Neighbors != nil && r.Neighbors.Data == j.settings.Data && r.Neighbors.EmbedModel == j.settings.EmbedModel.Digest:
		j.neighbors[r.Neighbors.ID] = r.Neighbors.Found
	case r.Generation != nil:
		g, e := r.Generation, &entry{at: at, earlier: true}
		if parent := j.stored[g.Parent]; g.Parent == (Key{}) {
			e.thread = thread{}.then(g.Turns...).thenReply(g.Reply)
		} else if parent != nil && parent.thread != (thread{}) {
			e.thread = parent.thread.then(g.Turns...).thenReply(g.Reply)
		}
		j.remember(g.Key, e)
	}
	return nil
}

// check refuses to mix this invocation's replies with those of earlier settings.
func (j *Journal) check(old Settings) error {
	if old.Format > format {
		return badinput.Errorf("%s has format %d, and this version of cure reads up to %d: upgrade cure", j.path, old.Format, format)
	}
	now := j.settings
	var differences []string
	if old.Model.Digest != now.Model.Digest {
		differences = append(differences, fmt.Sprintf("--model %s [%.19s] (now %s [%.19s])", old.Model.Name, old.Model.Digest, now.Model.Name, now.Model.Digest))
	}
	compare := func(flag string, old, now any) {
		if old != now {
			differences = append(differences, fmt.Sprintf("%s %v (now %v)", flag, old, now))
		}
	}
	compare("--backend", old.Backend, now.Backend)
	compare("--seed", old.Seed, now.Seed)
	compare("--temperature", old.Sampling.Temperature, now.Sampling.Temperature)
	compare("--top-p", old.Sampling.TopP, now.Sampling.TopP)
	compare("--max-tokens", old.Sampling.MaxTokens, now.Sampling.MaxTokens)
	if differences != nil {
		return badinput.Errorf("%s was started with %s: use those settings, or another --run-dir", filepath.Dir(j.path), strings.Join(differences, ", "))
	}
	return nil
}

// Fingerprint is a short hash of the settings that must be the same throughout a journal.
func (s Settings) Fingerprint() string {
	key := keyOf(fmt.Sprint(s.Model.Digest, " ", s.Seed), thread{}, s.Sampling, 0)
	return fmt.Sprintf("%x", key[:4])
}

// Key returns the key under which a request's reply is stored.
func (j *Journal) Key(req llm.Request) Key {
	return keyOf(j.settings.Model.Digest, thread{}.then(req.Messages...), req.Sampling, req.Seed)
}

// AddQuestions stores those of this invocation's questions that are not stored yet.
func (j *Journal) AddQuestions(questions []Question) error {
	var records []record
	for _, q := range questions {
		if q.Data = j.settings.Data; !j.questions[q.ID] {
			records = append(records, record{Question: &q})
		}
	}
	_, err := j.file.append(records...)
	return err
}

// Neighbors returns what an earlier invocation found for a question, with the
// same data and embedding model.
func (j *Journal) Neighbors(id string) []Neighbor { return j.neighbors[id] }

// AddNeighbors stores what this invocation has found.
func (j *Journal) AddNeighbors(found []Neighbors) error {
	records := make([]record, len(found))
	for i, n := range found {
		n.Data, n.EmbedModel = j.settings.Data, j.settings.EmbedModel.Digest
		records[i].Neighbors = &n
	}
	_, err := j.file.append(records...)
	return err
}

// AddResult stores a finished question.
func (j *Journal) AddResult(r Result) error {
	r.Invocation, r.Data = j.settings.Invocation, j.settings.Data
	_, err := j.file.append(record{Result: &r})
	return err
}

// Close waits for the generations in flight, whose callers must have left.
func (j *Journal) Close() error {
	j.working.Wait()
	return cmp.Or(j.file.f.Close(), j.lock.Close())
}
