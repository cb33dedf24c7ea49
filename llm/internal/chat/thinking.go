package chat

import (
	"strings"
	"unicode"
)

const thinkOpen = "<think>"

// ThinkClose ends a thinking block.
const ThinkClose = "</think>"

// Split separates the model's output for this prompt into its thinking and
// its visible text.
func (p Prompt) Split(output string) (thinking, text string) { return Split(output, p.thinking) }

// Split separates a model's output into its thinking and its visible text,
// given whether the prompt has opened a thinking block. The text is empty if
// the thinking never ends.
func Split(output string, opened bool) (thinking, text string) {
	body, opens := strings.CutPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), thinkOpen)
	if !opens && !opened {
		return "", output
	}
	thinking, text, _ = strings.Cut(body, ThinkClose)
	return strings.TrimSpace(thinking), strings.TrimLeftFunc(text, unicode.IsSpace)
}
