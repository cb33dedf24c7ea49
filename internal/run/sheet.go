package run

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
)

// sheet returns a result for each row, also for those that were not finished.
// They are from the first trial of CURE, or else of the first method.
func sheet(p *part, answers []Answer) []dataset.Result {
	arm := p.Arms[max(slices.IndexFunc(p.Arms, func(a journal.Arm) bool { return a.Method == journal.CURE }), 0)]
	results := slices.Repeat([]dataset.Result{{Review: "not in this run"}}, len(p.rows))
	for _, i := range p.chosen {
		results[i].Review = "not finished"
	}
	for _, a := range answers {
		if a.is(arm) && a.Trial == 1 {
			results[a.index] = a.result()
		}
	}
	return results
}

// sheetFile returns the path of a data set's rows with their answers.
func (j Job) sheetFile(p Part) string {
	if len(j.sets()) > 1 {
		return filepath.Join(j.Dir, "answers-"+shortName(p.Data.Name)+".csv")
	}
	return filepath.Join(j.Dir, SheetFile)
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
	if a.tied {
		r.Review = "tie"
	}
	return r
}

// checkOutputs refuses, before any work, an output that cannot be written or that would replace an input.
func (j Job) checkOutputs() error {
	dir := j.Dir
	own := []string{filepath.Join(dir, AnswersFile)}
	var inputs []dataset.File
	for _, p := range j.sets() {
		if own, inputs = append(own, j.sheetFile(p)), append(inputs, p.Data.Files...); p.Pool != nil {
			inputs = append(inputs, p.Pool.Files...)
		}
	}
	for _, f := range inputs {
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
	if err := j.Parts[0].Data.WithResults(make([]dataset.Result, len(j.rows(j.Parts[0])))).CheckEncoding(j.Output); err != nil {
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
