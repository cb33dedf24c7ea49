package pipeline

import (
	"cmp"
	"fmt"
	"strings"
)

// The system lines. The paper uses the first two for its benchmarks.
const (
	SystemMath    = "You are a helpful math assistant."
	SystemMedical = "You are a helpful medical assistant."
	SystemGeneral = "You are a helpful assistant."
)

// The paper has one wording for four options and the other for ten.
const manyOptions = 10

// Prompts are the words that the methods put to a model. An empty one is as in
// DefaultPrompts. In a template, {question} stands for the question with its
// options, {last_letter} for the last option's letter, and {steps} for the
// steps of a reply so far.
type Prompts struct {
	// StepByStep is the template for a question without options, FewOptions
	// for one with under ten, and ManyOptions for the rest.
	StepByStep, FewOptions, ManyOptions string
	// AnswerOnly is the template of the zero-shot method.
	AnswerOnly string
	// OptionsLabel comes between a question and its options.
	OptionsLabel string
	// Correct and Wrong are the reward lines.
	Correct, Wrong string
	// Judge is the template that asks for the word Yes or the word No, and
	// JudgeNumber the one that asks for a number from 0 to 1.
	Judge, Yes, No, JudgeNumber string
}

// DefaultPrompts returns the paper's words, from its appendices A and C. It
// gives none for judging steps.
func DefaultPrompts() Prompts {
	const judged = "Here is a question, and the first steps of an answer.\n\nQuestion: {question}\n\nSteps:\n{steps}\n\n"
	return Prompts{
		StepByStep:   "Q: {question}\nA: Please reason step by step, and put your final answer within \\boxed{}",
		FewOptions:   "Q: {question}\nA: Please reason step by step, and put your final answer (selected from options A to {last_letter}) within \\boxed{}",
		ManyOptions:  "Q: {question}\nA: Please provide a step-by-step explanation, followed by your final answer (selected from options A to {last_letter}) within \\boxed{}",
		AnswerOnly:   "Q: {question}\nA: Put your final answer within \\boxed{}",
		OptionsLabel: defaultOptionsLabel,
		Correct:      "Well done! Your answer is correct.",
		Wrong:        "Unfortunately, your answer is wrong! Review your previous answer. Find the reason for the mistake.",
		Judge:        judged + "Are all of these steps right? Reply with only Yes or No.",
		Yes:          "Yes",
		No:           "No",
		JudgeNumber:  judged + "How likely is it that all of these steps are right? Reply with only a number from 0 to 1.",
	}
}

const defaultOptionsLabel = "Answer Choices:"

var defaults = DefaultPrompts()

// Text returns the question with its options, as it is embedded, and as it is
// asked unless Prompts have another label for them.
func (q Question) Text() string { return q.text(defaultOptionsLabel) }

func (q Question) text(label string) string {
	var text strings.Builder
	text.WriteString(q.Stem)
	if len(q.Options) > 0 {
		text.WriteString("\n" + label)
	}
	for i, option := range q.Options {
		fmt.Fprintf(&text, " (%c) %s", 'A'+i, option)
	}
	return text.String()
}

// fill works in one pass, so a question that spells a placeholder keeps it.
func (p Prompts) fill(template string, q Question, steps ...string) string {
	return strings.NewReplacer(
		"{question}", q.text(cmp.Or(p.OptionsLabel, defaults.OptionsLabel)),
		"{last_letter}", fmt.Sprintf("%c", 'A'+len(q.Options)-1),
		"{steps}", strings.Join(steps, stepEnd),
	).Replace(template)
}

func (p Prompts) stepByStep(q Question) string {
	switch {
	case len(q.Options) == 0:
		return p.fill(cmp.Or(p.StepByStep, defaults.StepByStep), q)
	case len(q.Options) < manyOptions:
		return p.fill(cmp.Or(p.FewOptions, defaults.FewOptions), q)
	}
	return p.fill(cmp.Or(p.ManyOptions, defaults.ManyOptions), q)
}

func (p Prompts) reward(correct bool) string {
	if correct {
		return cmp.Or(p.Correct, defaults.Correct)
	}
	return cmp.Or(p.Wrong, defaults.Wrong)
}
