package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"cure/internal/atomicfile"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/llm"
	"cure/pipeline"
)

// The files in a run's folder that hold the latest invocation's results.
const (
	AnswersFile = "answers.jsonl"
	SheetFile   = "answers.csv"
	SummaryFile = "summary.json"
)

// A Status says what became of a question.
type Status string

// A question on which the model gave no answer is done; one that failed is not.
const (
	Answered   Status = "answered"
	Unanswered Status = "unanswered"
	Failed     Status = "failed"
)

// An Outcome is what an invocation leaves in its folder, besides the journal.
type Outcome struct {
	Answers []Answer
	Summary Summary
}

// An Answer is a line of AnswersFile.
type Answer struct {
	Dataset string  `json:"dataset"`
	ID      string  `json:"id"`
	Method  string  `json:"method"`
	Samples int     `json:"n"`
	Trial   int     `json:"trial"`
	Status  Status  `json:"status"`
	Answer  *string `json:"answer"`
	Gold    *string `json:"gold"`
	// Ungradable marks a gold that only a reader can judge.
	Ungradable bool `json:"ungradable,omitempty"`
	// Correct is nil without a gradable gold, and for a question that failed.
	Correct *bool          `json:"correct"`
	Votes   map[string]int `json:"votes"`
	// Drawn counts the samples that the vote needed, and CutOff those of them
	// that ran into the token limit.
	Drawn     int      `json:"drawn"`
	CutOff    int      `json:"cut_off"`
	Neighbors []string `json:"neighbors"`
	Error     string   `json:"error,omitempty"`
}

// A Summary is the contents of SummaryFile.
type Summary struct {
	Dir string `json:"run_dir"`
	// Questions counts those that were to be answered.
	Questions int `json:"questions"`
	journal.Usage
	Seconds  float64  `json:"seconds"`
	Results  []Score  `json:"results"`
	Accuracy *float64 `json:"accuracy"`
	// Deviations say where the backend could not run the model as the paper did.
	Deviations []string `json:"deviations,omitempty"`
}

// A Score counts one method's answers on one set.
type Score struct {
	Dataset    string `json:"dataset"`
	Method     string `json:"method"`
	Samples    int    `json:"n"`
	Answered   int    `json:"answered"`
	Unanswered int    `json:"unanswered"`
	Failed     int    `json:"failed"`
	// Review counts the questions that SheetFile flags.
	Review int `json:"review"`
	// Ungradable counts those whose gold only a reader can judge.
	Ungradable int `json:"ungradable"`
	// Graded counts the other questions with gold that did not fail.
	Graded   int      `json:"graded"`
	Correct  int      `json:"correct"`
	Accuracy *float64 `json:"accuracy"`
	// Drawn and CutOff add up those of the answers.
	Drawn  int `json:"drawn"`
	CutOff int `json:"cut_off"`
}

// Counts returns the number of votes for each answer.
func Counts(v pipeline.Vote) map[string]int {
	counts := map[string]int{}
	for _, c := range v.Counts {
		counts[c.Answer] = c.Votes
	}
	return counts
}

// Optional returns nil for an empty text, which JSON writes as null.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (j Job) grade(t *task, vote pipeline.Vote, failure error) Answer {
	a := Answer{
		Dataset: j.Data.Name, ID: t.row.ID, Method: method, Samples: j.Solver.Samples, Trial: j.Solver.Trial,
		Status: Answered, Answer: Optional(vote.Answer), Gold: Optional(t.row.Gold), Votes: Counts(vote), Drawn: len(vote.Samples),
		Ungradable: t.row.Ungradable,
	}
	for _, n := range t.neighbors {
		a.Neighbors = append(a.Neighbors, n.ID)
	}
	for _, s := range vote.Samples {
		if s.Reply.Stop == llm.StopLength {
			a.CutOff++
		}
	}
	if failure != nil {
		a.Status, a.Error = Failed, failure.Error()
		return a
	}
	if a.Answer == nil {
		a.Status = Unanswered
	}
	if a.Gold != nil && !a.Ungradable {
		a.Correct = new(j.Solver.Rule(t.row.Question).Equal(t.row.Gold, vote.Answer))
	}
	return a
}

func (j Job) summarize(questions int, answers []Answer, usage journal.Usage) Summary {
	s := Score{Dataset: j.Data.Name, Method: method, Samples: j.Solver.Samples}
	byStatus := map[Status]*int{Answered: &s.Answered, Unanswered: &s.Unanswered, Failed: &s.Failed}
	for _, a := range answers {
		*byStatus[a.Status]++
		s.Drawn += a.Drawn
		s.CutOff += a.CutOff
		if a.Ungradable {
			s.Ungradable++
		}
		if a.result().Review != "" {
			s.Review++
		}
		if a.Correct != nil {
			s.Graded++
			if *a.Correct {
				s.Correct++
			}
		}
	}
	if s.Graded > 0 {
		s.Accuracy = new(float64(s.Correct) / float64(s.Graded))
	}
	return Summary{Questions: questions, Usage: usage, Results: []Score{s}, Accuracy: s.Accuracy, Deviations: j.Backend.Describe().Deviations}
}

func (j Job) write(o *Outcome, results []dataset.Result) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, a := range o.Answers {
		if err := encoder.Encode(a); err != nil {
			return err
		}
	}
	err := atomicfile.Write(filepath.Join(o.Summary.Dir, AnswersFile), lines.Bytes(), 0o600)
	if err == nil {
		err = atomicfile.WriteJSON(filepath.Join(o.Summary.Dir, SummaryFile), o.Summary, 0o600)
	}
	if err == nil {
		err = j.writeSheets(o.Summary.Dir, results)
	}
	if err != nil {
		return fmt.Errorf("cannot write the results (%w): the journal keeps the replies, so run the same command again", err)
	}
	return nil
}
