package run

import (
	"slices"
	"time"

	"cure/internal/journal"
	"cure/internal/report"
	"cure/pipeline"
)

// The files in a run's folder that hold the latest command's results.
const (
	AnswersFile = "answers.jsonl"
	SheetFile   = "answers.csv"
	SummaryFile = "summary.json"
	ReportFile  = "report.html"
)

// A Status says what became of a question.
type Status string

// A question on which the model gave no answer is done; one that failed is not.
const (
	Answered   Status = journal.Answered
	Unanswered Status = journal.Unanswered
	Failed     Status = journal.Failed
)

// An Outcome is what a command leaves in its folder, besides the journal.
type Outcome struct {
	Answers []Answer
	Summary Summary

	byPart [][]Answer
}

// An Answer is a line of AnswersFile.
type Answer struct {
	Dataset string `json:"dataset"`
	ID      string `json:"id"`
	journal.Arm
	Trial  int     `json:"trial"`
	Status Status  `json:"status"`
	Answer *string `json:"answer"`
	Gold   *string `json:"gold"`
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
	Match     string   `json:"match"`
	Error     string   `json:"error,omitempty"`

	index int // of its row
	tied  bool
	// repeated says that an earlier command got an answer too, and changed that it was another.
	repeated, changed bool
}

// A Summary is the contents of SummaryFile.
type Summary struct {
	Dir string `json:"run_dir"`
	// Questions counts those that were to be answered.
	Questions int `json:"questions"`
	journal.Usage
	// Earlier counts the answers that an earlier command had too, and Changed those that now differ.
	Earlier  int      `json:"earlier_answers"`
	Changed  int      `json:"changed_answers"`
	Seconds  float64  `json:"seconds"`
	Results  []Score  `json:"results"`
	Accuracy *float64 `json:"accuracy"`
	// Deviations say where the backend could not run the model as the paper did.
	Deviations []string `json:"deviations,omitempty"`
	// Report is missing if no question was finished.
	Report *report.Report `json:"report,omitempty"`
}

// A Score counts one method's answers on one set.
type Score struct {
	Dataset string `json:"dataset"`
	journal.Arm
	Match string `json:"match"`
	// Planned counts the questions, once for each trial, as do the others.
	Planned    int `json:"planned"`
	Answered   int `json:"answered"`
	Unanswered int `json:"unanswered"`
	Failed     int `json:"failed"`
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

// answerOf returns the line for a stored result.
func answerOf(r report.Row) Answer {
	a := Answer{
		Dataset: r.Dataset, ID: r.ID, Arm: r.Arm, Trial: r.Trial, Status: Status(r.Status), Error: r.Error, Match: r.Match,
		Answer: Optional(r.Vote.Answer), Gold: Optional(r.Question.Gold), Ungradable: r.Question.Ungradable, Correct: r.Correct,
		Votes: r.Vote.Counts, Drawn: len(r.Vote.Samples), Neighbors: []string{},
	}
	if a.Votes == nil {
		a.Votes = map[string]int{}
	}
	for _, round := range slices.Backward(r.Rounds) {
		a.Neighbors = append(a.Neighbors, round.Neighbor)
	}
	for _, s := range r.Vote.Samples {
		if s.CutOff {
			a.CutOff++
		}
	}
	return a
}

func (p *part) answer(f finished, solver *pipeline.Solver, vote pipeline.Vote) Answer {
	a := answerOf(report.Row{
		Dataset: p.Data.Name, Match: p.settings.Match, Question: journal.Question{Gold: f.row.Gold, Ungradable: f.row.Ungradable}, Result: &f.record,
	})
	a.index, a.tied = f.index, len(vote.Counts) > 1 && vote.Counts[1].Weight == vote.Counts[0].Weight
	if p.journal != nil && a.Status != Failed {
		var before string
		before, a.repeated = p.journal.Earlier(a.ID, a.Arm, a.Trial)
		a.changed = a.repeated && before != vote.Answer && !solver.Rule(f.row.Question).Equal(before, vote.Answer)
	}
	return a
}

// is reports whether an answer is by an arm, whose number of samples may have been left to be found.
func (a Answer) is(arm journal.Arm) bool {
	return a.Method == arm.Method && a.Size() == arm.Size()
}

// add takes a part's answers, and scores each of its methods.
func (o *Outcome) add(p *part, answers []Answer) {
	o.Answers, o.byPart = append(o.Answers, answers...), append(o.byPart, answers)
	for _, arm := range p.Arms {
		s := Score{Dataset: p.Data.Name, Arm: arm, Match: p.settings.Match, Planned: len(p.chosen) * p.Trials}
		for _, a := range answers {
			if a.is(arm) {
				s.count(a)
			}
		}
		if s.Graded > 0 {
			s.Accuracy = new(float64(s.Correct) / float64(s.Graded))
		}
		o.Summary.Results = append(o.Summary.Results, s)
	}
}

func (s *Score) count(a Answer) {
	*map[Status]*int{Answered: &s.Answered, Unanswered: &s.Unanswered, Failed: &s.Failed}[a.Status]++
	s.Samples = a.Samples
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

func (o *Outcome) summarize(j Job, parts []*part, usage journal.Usage, took time.Duration) {
	s := &o.Summary
	s.Dir, s.Usage, s.Seconds, s.Deviations = j.Dir, usage, took.Round(time.Millisecond).Seconds(), j.Backend.Describe().Deviations
	for i, p := range parts {
		if !slices.ContainsFunc(parts[:i], func(o *part) bool { return o.Data == p.Data }) {
			s.Questions += len(p.chosen)
		}
	}
	for _, a := range o.Answers {
		if a.repeated {
			s.Earlier++
		}
		if a.changed {
			s.Changed++
		}
	}
	if len(s.Results) == 1 {
		s.Accuracy = s.Results[0].Accuracy
	}
}
