package chat

import (
	"strings"
	"unicode"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// Split separates the model's output for this prompt into its thinking and
// its visible text. The text is empty if the thinking never ends.
func (p Prompt) Split(output string) (thinking, text string) {
	body, opened := strings.CutPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), thinkOpen)
	if !opened && !p.thinking {
		return "", output
	}
	thinking, text, _ = strings.Cut(body, thinkClose)
	return strings.TrimSpace(thinking), strings.TrimLeftFunc(text, unicode.IsSpace)
}
