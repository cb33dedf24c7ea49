package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"cure/internal/atomicfile"
	"cure/internal/dataset"
	"cure/internal/report"
)

// write leaves the command's results in the folder.
func (j Job) write(o *Outcome, parts []*part, withReport bool) error {
	err := writeAnswers(filepath.Join(j.Dir, AnswersFile), o.Answers)
	if err == nil {
		err = j.writeSheets(o, parts)
	}
	if err == nil && withReport {
		err = j.writeReport(o, parts)
	}
	if err == nil {
		err = atomicfile.WriteJSON(filepath.Join(j.Dir, SummaryFile), o.Summary, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the results (%w): the journal keeps the replies, so run the same command again", err)
	}
	return nil
}

// WriteAnswers replaces a file with a line for each result, as in AnswersFile.
func WriteAnswers(path string, rows iter.Seq[report.Row]) error {
	var answers []Answer
	for r := range rows {
		answers = append(answers, answerOf(r))
	}
	return writeAnswers(path, answers)
}

func writeAnswers(path string, answers []Answer) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, a := range answers {
		if err := encoder.Encode(a); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, lines.Bytes(), 0o600)
}

// writeSheets writes each set's rows with their results, and the first set's to any Output too.
func (j Job) writeSheets(o *Outcome, parts []*part) error {
	var written []*dataset.Set
	for i, p := range parts {
		if slices.Contains(written, p.Data) {
			continue
		}
		t, paths := p.Data.WithResults(sheet(p, o.byPart[i])), []string{j.sheetFile(p.Part)}
		if written = append(written, p.Data); i == 0 && j.Output != "" {
			paths = append(paths, j.Output)
		}
		for _, path := range paths {
			data, err := t.Encode(path)
			if err == nil {
				err = atomicfile.Write(path, data, 0o600)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}

// writeReport reads the journal back, as `cure report` would, so that the two cannot differ.
func (j Job) writeReport(o *Outcome, parts []*part) error {
	runs, err := report.Load([]string{j.Dir}, report.Options{From: parts[0].journal.Invocation(), Warn: func(string) {}}) // damage has been warned of
	if err != nil {
		return err
	}
	defer runs.Close()
	o.Summary.Report = runs.Analyze()
	return runs.WriteHTML(filepath.Join(j.Dir, ReportFile), o.Summary.Report, report.DefaultConversations)
}
