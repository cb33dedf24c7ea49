package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cure/internal/atomicfile"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
)

// sheet returns a result for each row, in order, also for those that were not finished.
func sheet(rows []dataset.Row, answers []Answer) []dataset.Result {
	results := make([]dataset.Result, len(rows))
	for i, row := range rows {
		if len(answers) == 0 || answers[0].ID != row.ID {
			results[i].Review = "not finished"
			continue
		}
		results[i], answers = answers[0].result(), answers[1:]
	}
	return results
}

func (a Answer) result() dataset.Result {
	if a.Answer == nil {
		return dataset.Result{Review: map[Status]string{Failed: "failed", Unanswered: "no answer"}[a.Status]}
	}
	votes := a.Votes[*a.Answer]
	r := dataset.Result{Answer: *a.Answer, Agreement: float64(votes) / float64(a.Drawn)}
	if a.Ungradable {
		r.Review = "not gradable"
	} else if 3*votes < 2*a.Drawn {
		r.Review = "low agreement"
	}
	for other, count := range a.Votes {
		if count == votes && other != *a.Answer {
			r.Review = "tie"
		}
	}
	return r
}

// checkOutputs refuses, before any work, an output that cannot be written or that would replace an input.
func (j Job) checkOutputs(dir string, rows int) error {
	own := []string{filepath.Join(dir, AnswersFile), filepath.Join(dir, SheetFile)}
	for _, f := range j.Data.Files {
		if slices.ContainsFunc(own, func(path string) bool { return sameFile(f.Path, path) }) {
			return badinput.Errorf("%s would be replaced by this run's results: copy it elsewhere first, or give another --run-dir", f.Path)
		}
		if sameFile(f.Path, j.Output) {
			return badinput.Errorf("--output %s is also the input, which would be lost: give another name", j.Output)
		}
	}
	if j.Output == "" {
		return nil
	}
	if sameFile(j.Output, own[0]) || sameFile(j.Output, filepath.Join(dir, journal.FileName)) {
		return badinput.Errorf("--output %s is one of the run's own files: give another name", j.Output)
	}
	if err := j.Data.WithResults(make([]dataset.Result, rows)).CheckEncoding(j.Output); err != nil {
		return badinput.Errorf("--output %w", err)
	}
	if info, err := os.Stat(j.Output); err == nil && !info.Mode().IsRegular() {
		return badinput.Errorf("--output %s is not a plain file: give another name", j.Output)
	}
	if sameFile(filepath.Dir(j.Output), dir) { // which the journal makes
		return nil
	}
	probe, err := os.CreateTemp(filepath.Dir(j.Output), ".cure-*")
	if err != nil {
		return badinput.Errorf("--output %s cannot be written (%w): make its folder, or choose another", j.Output, errors.Unwrap(err))
	}
	_ = probe.Close()
	return os.Remove(probe.Name())
}

// sameFile also compares paths at which there is nothing yet.
func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// writeSheets writes the user's rows with their results, to the folder and to any Output.
func (j Job) writeSheets(dir string, results []dataset.Result) error {
	t := j.Data.WithResults(results)
	for _, path := range []string{filepath.Join(dir, SheetFile), j.Output} {
		if path == "" {
			continue
		}
		data, err := t.Encode(path)
		if err == nil {
			err = atomicfile.Write(path, data, 0o600)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
