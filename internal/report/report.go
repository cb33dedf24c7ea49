package report

import (
	"cure/internal/stats"
)

// A Report is the comparison of all that was loaded. Shares are from 0 to 1.
type Report struct {
	// Verdict has a sentence for each Group.
	Verdict string  `json:"verdict"`
	Groups  []Group `json:"groups"`
	// Contrasts compare different runs on the same questions.
	Contrasts []Contrast `json:"contrasts,omitempty"`
}

// A Group is the methods on one data set, under the same settings.
type Group struct {
	Dataset string `json:"dataset"`
	// Run is the model, with whatever tells this run from others.
	Run      string            `json:"run"`
	Dir      string            `json:"run_dir"`
	Settings map[string]string `json:"settings"`
	Verdict  string            `json:"verdict"`
	Outcome  Outcome           `json:"outcome"`
	// Notes say what limits the comparison.
	Notes   []string `json:"notes,omitempty"`
	Methods []Method `json:"methods"`
	// Pairs begins with the verdict's, if there is one.
	Pairs []Pair `json:"pairs"`

	set *set
}

// An Outcome is a verdict in one word.
type Outcome string

// The outcomes of CURE against voting at the same cost.
const (
	Better       Outcome = "better"
	Worse        Outcome = "worse"
	NoDifference Outcome = "no-difference"
	NoVerdict    Outcome = "none"
)

// A Method sums up one method's results. It counts a question once for each trial.
type Method struct {
	// Name is Method, with whatever tells it from others of the Group.
	Name    string `json:"name"`
	Method  string `json:"method"`
	Samples int    `json:"n"`
	// Questions counts different ones.
	Questions  int `json:"questions"`
	Planned    int `json:"planned"`
	Finished   int `json:"finished"`
	Unanswered int `json:"unanswered"`
	Failed     int `json:"failed"`
	Graded     int `json:"graded"`
	Correct    int `json:"correct"`
	// Accuracy is nil without gold answers.
	Accuracy *stats.Interval `json:"accuracy"`
	// Agreement is the mean share of a vote's samples that gave its answer.
	Agreement float64 `json:"agreement"`
	// Drawn counts the samples of the final votes, and the next two those of
	// them that had no answer, and that ran into the token limit.
	Drawn    int `json:"drawn"`
	NoAnswer int `json:"no_answer"`
	CutOff   int `json:"cut_off"`
	Cost

	// ByAgreement is missing for a method that draws one sample.
	ByAgreement []Bin `json:"by_agreement,omitempty"`
	// Practice is missing for a method without neighbors.
	Practice *Practice `json:"practice,omitempty"`

	series *series
	graded int // different questions
}

// A Cost adds up the different generations that were needed, whoever paid for them first.
type Cost struct {
	Generations     int     `json:"generations"`
	PromptTokens    int     `json:"prompt_tokens"`
	GeneratedTokens int     `json:"generated_tokens"`
	Seconds         float64 `json:"seconds"`
	// Lost counts the generations that a damaged journal no longer has.
	Lost int `json:"lost,omitempty"`
}

// A Practice says how the rounds on neighbors went.
type Practice struct {
	// Labels counts the pseudo-labels whose neighbor has a gold answer.
	Labels      int `json:"labels"`
	LabelsRight int `json:"labels_right"`
	// Refinements counts the different replies to a reward line, and Changed
	// those with another answer than their prediction's.
	Refinements int `json:"refinements"`
	Changed     int `json:"changed"`
	// ByLabel and BySimilarity go by the most similar neighbor.
	ByLabel      []Bin `json:"by_label,omitempty"`
	BySimilarity []Bin `json:"by_similarity,omitempty"`
}

// A Bin is the results of a method that have something in common.
type Bin struct {
	Name    string `json:"name"`
	Count   int    `json:"count"`
	Graded  int    `json:"graded"`
	Correct int    `json:"correct"`
	// The same for the control, on these questions, if there is one.
	ControlGraded  int `json:"control_graded,omitempty"`
	ControlCorrect int `json:"control_correct,omitempty"`
}

// A Pair compares two methods, or one method in two runs, on the questions
// and trials that both have finished.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Primary marks the pair that the verdict is about.
	Primary   bool `json:"primary,omitempty"`
	Questions int  `json:"questions"`
	// SameAnswer is the share of trials with equal answers.
	SameAnswer float64 `json:"same_answer"`
	// TokenRatio is A's generated tokens over B's.
	TokenRatio float64 `json:"token_ratio"`
	// Test is nil without gold answers.
	*Test
}

// A Test is a paired comparison of accuracies.
type Test struct {
	// Difference is A's accuracy less B's.
	Difference stats.Interval `json:"difference"`
	// OnlyA and OnlyB count the trials that only that one got right.
	OnlyA int     `json:"only_a"`
	OnlyB int     `json:"only_b"`
	P     float64 `json:"p"`
	// Adjusted is P by Holm's method, within the pair's family.
	Adjusted float64 `json:"p_adjusted"`
	// Needed is the number of questions that would show a difference of 2 points.
	Needed int `json:"questions_needed"`
}

// A Contrast compares a run with the first one on the same questions.
type Contrast struct {
	Dataset string `json:"dataset"`
	A       string `json:"a"`
	B       string `json:"b"`
	// Differences has A's and B's value of each setting that differs.
	Differences map[string][2]string `json:"differences"`
	Pairs       []Pair               `json:"pairs"`
}
