package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/pipeline"
)

// quickToRead is the size of a journal whose report takes a second or two.
const quickToRead = 32 << 20

// GCPercent is the setting of the garbage collector that suits a run. Most of
// a large run's heap is indexes that stay, so Go's default of 100 would double it.
const GCPercent = 50

// Run answers the job's questions in its folder. Once it has begun to answer,
// it returns what is finished along with any error.
func (j Job) Run(ctx context.Context) (_ *Outcome, err error) {
	started := time.Now()
	j.Dir = j.folder()
	if err := cmp.Or(j.checkOnly(), j.checkOutputs()); err != nil {
		return nil, err
	}
	judge, err := j.checkAbilities(ctx)
	if err != nil {
		return nil, err
	}
	book, err := journal.Open(j.Dir, j.settings(j.Parts[0]), j.Display.Warn)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, book.Close()) }()

	// All neighbors come first, so that only one model is in memory at a time.
	parts := make([]*part, len(j.Parts))
	for i, p := range j.Parts {
		parts[i] = j.newPart(p, j.rows(p))
		if judge.Stated > 0 && parts[i].settings.Scorer == "self" {
			parts[i].settings.Scorer = "self, by a stated number"
		}
		if err := j.plan(ctx, book, parts[i]); err != nil {
			return nil, err
		}
		parts[i].chosen = j.choose(parts[i])
	}
	w, err := j.start(ctx, judge)
	if err != nil {
		return nil, err
	}
	defer w.close()
	w.remember(book)

	outcome := &Outcome{}
	for _, p := range parts {
		var answers []Answer
		if err == nil {
			answers, err = w.answerPart(ctx, p)
		}
		outcome.add(p, answers)
	}
	w.conclude()
	book.Finish()
	outcome.summarize(j, parts, book.Usage(), time.Since(started))
	j.recordSpeed(book.Usage())
	if _, missing := os.Stat(filepath.Join(j.Dir, AnswersFile)); len(outcome.Answers) == 0 && missing == nil {
		return outcome, err // an earlier command's answers are worth more than none
	}
	// A command that is told to stop does not read a large journal back.
	withReport := len(outcome.Answers) > 0 && (ctx.Err() == nil || book.Size() < quickToRead)
	if failure := j.write(outcome, parts, withReport); failure != nil && ctx.Err() != nil {
		j.Display.Warn(failure.Error())
	} else if failure != nil && !errors.Is(err, journal.ErrWrite) {
		err = errors.Join(err, failure)
	}
	return outcome, err
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._+]+`)

func shortName(name string) string {
	name = strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-.")
	return strings.ToValidUTF8(name[:min(len(name), 80)], "")
}

func (j Job) folder() string {
	if j.Dir != "" {
		return j.Dir
	}
	var names []string
	for _, p := range j.sets() {
		names = append(names, p.Data.Name)
	}
	s := j.settings(j.Parts[0])
	model := strings.TrimSuffix(filepath.Base(s.Model.Name), ".gguf")
	if model = shortName(model); j.Shard.Count > 0 {
		model += fmt.Sprintf("-shard%dof%d", j.Shard.Number, j.Shard.Count)
	}
	return filepath.Join("runs", shortName(cmp.Or(j.Name, strings.Join(names, "+")))+"-"+model+"-"+s.Fingerprint())
}

// sets returns the first part of each data set.
func (j Job) sets() (first []Part) {
	for _, p := range j.Parts {
		if !slices.ContainsFunc(first, func(f Part) bool { return f.Data == p.Data }) {
			first = append(first, p)
		}
	}
	return first
}

// plan stores a part's settings and questions, and gives each row the
// neighbors that the journal has for it, or else new ones.
func (j Job) plan(ctx context.Context, book *journal.Journal, p *part) (err error) {
	if p.journal, err = book.Begin(p.settings); err != nil {
		return err
	}
	var questions []journal.Question
	add := func(data string, r *dataset.Row) {
		questions = append(questions, journal.Question{
			Data: data, ID: r.ID, Kind: string(r.Kind), Stem: r.Stem, Options: r.Options, Gold: r.Gold, Ungradable: r.Ungradable,
		})
	}
	for i := range p.Data.Rows {
		add(p.settings.Data, &p.Data.Rows[i])
	}
	for _, source := range p.searched() {
		missing := j.recall(p, source, p.journal.Neighbors)
		if len(missing) == 0 {
			continue
		}
		found, err := j.retrieve(ctx, p, source, missing)
		if err == nil {
			err = p.journal.AddNeighbors(found)
		}
		if err != nil {
			return err
		}
	}
	for _, n := range slices.Concat(p.found[pipeline.Labeled]...) { // a pool may be far larger than the data
		add(p.settings.Pool, n.Row)
	}
	return p.journal.AddQuestions(questions)
}

// start loads the models that answer and score.
func (j Job) start(ctx context.Context, judge pipeline.Judge) (*work, error) {
	w, d := j.newWork(judge), j.Backend.Describe()
	end := j.Display.Start("Loading "+d.Chat.Name, nil)
	model, err := j.Backend.Start(ctx, j.context())
	if end(); err != nil {
		return nil, err
	}
	w.model, w.chat.Generator, w.judge.Generator, w.close = model, model, model, model.Close
	if !slices.ContainsFunc(j.Parts, func(p Part) bool { return p.Shepherd && p.Any(scores) }) {
		return w, nil
	}
	defer j.Display.Start("Loading "+d.Scorer.Name, nil)()
	scorer, err := j.Backend.StartScorer(ctx, j.context())
	if err != nil {
		model.Close()
		return nil, fmt.Errorf("--scorer-model: %w", err)
	}
	w.shepherd.Generator, w.close = scorer, func() { model.Close(); scorer.Close() }
	return w, nil
}
