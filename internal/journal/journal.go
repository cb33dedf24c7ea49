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

	"github.com/gofrs/flock"

	"cure/internal/atomicfile"
	"cure/internal/badinput"
	"cure/llm"
)

// FileName is the journal's name in a run's folder.
const FileName = "journal.jsonl"

// A Journal is open for one command. Its generators are safe for concurrent use.
type Journal struct {
	path     string
	file     *file
	lock     *flock.Flock
	settings Settings
	working  sync.WaitGroup // generations in flight

	invocations int
	questions   map[questionID]wording
	history     history
	neighbors   map[neighborsID][]Neighbor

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
	thread thread // its conversation with the reply; zero if it is partial or its parent is lost
	// earlier says that an earlier invocation stored it, used that this one asked for it.
	earlier, used bool
}

// Open takes a run's folder, which it creates if need be, for a command whose
// settings agree with the earlier ones. Damaged records are skipped with a warning.
func Open(dir string, settings Settings, warn func(string)) (_ *Journal, err error) {
	j := &Journal{
		path: filepath.Join(dir, FileName), settings: settings,
		questions: map[questionID]wording{}, history: newHistory(), neighbors: map[neighborsID][]Neighbor{},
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
	if err := j.file.load(j.path, "skipped, and their work is done again", warn, j.index); err != nil {
		return nil, err
	}
	atomicfile.SyncDir(dir)
	return j, j.file.cutTail()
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

func (j *Journal) index(at span, r *record) error {
	j.history.add(r, j.questions)
	switch {
	case r.Settings != nil:
		j.invocations = max(j.invocations, r.Settings.Invocation)
		return j.check(*r.Settings)
	case r.Question != nil:
		j.questions[questionID{r.Question.Data, r.Question.ID}] = r.Question.wording()
	case r.Neighbors != nil:
		j.neighbors[neighborsID{r.Neighbors.Search, r.Neighbors.ID}] = r.Neighbors.Found
	case r.Generation != nil && r.Generation.Partial:
		j.remember(r.Generation.Key, &entry{at: at, earlier: true})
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
	key := KeyOf(fmt.Sprint(s.Model.Digest, " ", s.Seed), llm.Request{Sampling: s.Sampling})
	return fmt.Sprintf("%x", key[:4])
}

// Finish frees the memory of a journal that will not be used again, and keeps
// the folder until Close. The callers of its generators must have left.
func (j *Journal) Finish() {
	j.working.Wait()
	j.stored, j.threads, j.history, j.questions, j.neighbors = nil, nil, history{}, nil, nil
}

// Size returns the bytes in the file.
func (j *Journal) Size() int64 {
	j.file.mu.Lock()
	defer j.file.mu.Unlock()
	return j.file.end
}

// Close waits for the generations in flight, whose callers must have left.
func (j *Journal) Close() error {
	j.working.Wait()
	return cmp.Or(j.file.f.Close(), j.lock.Close())
}
