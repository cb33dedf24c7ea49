package pipeline

import (
	"fmt"
	"strings"
)

// The system lines. The paper uses the first two for its benchmarks.
const (
	SystemMath    = "You are a helpful math assistant."
	SystemMedical = "You are a helpful medical assistant."
	SystemGeneral = "You are a helpful assistant."
)

// The templates and reward lines, word for word from the paper's appendix A.
const (
	askOpen        = "Q: %s\nA: Please reason step by step, and put your final answer within \\boxed{}"
	askFewOptions  = "Q: %s\nA: Please reason step by step, and put your final answer (selected from options A to %c) within \\boxed{}"
	askManyOptions = "Q: %s\nA: Please provide a step-by-step explanation, followed by your final answer (selected from options A to %c) within \\boxed{}"

	rewardAgreed    = "Well done! Your answer is correct."
	rewardDisagreed = "Unfortunately, your answer is wrong! Review your previous answer. Find the reason for the mistake."

	// The paper has one wording for four options and the other for ten.
	manyOptions = 10
)

// Text returns the question with its options, as it is asked and embedded.
func (q Question) Text() string {
	var text strings.Builder
	text.WriteString(q.Stem)
	if len(q.Options) > 0 {
		text.WriteString("\nAnswer Choices:")
	}
	for i, option := range q.Options {
		fmt.Fprintf(&text, " (%c) %s", 'A'+i, option)
	}
	return text.String()
}

func stepByStep(q Question) string {
	lastLetter := 'A' + len(q.Options) - 1
	switch {
	case len(q.Options) == 0:
		return fmt.Sprintf(askOpen, q.Text())
	case len(q.Options) < manyOptions:
		return fmt.Sprintf(askFewOptions, q.Text(), lastLetter)
	}
	return fmt.Sprintf(askManyOptions, q.Text(), lastLetter)
}

func reward(agreed bool) string {
	if agreed {
		return rewardAgreed
	}
	return rewardDisagreed
}
