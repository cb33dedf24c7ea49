package chat

import (
	"regexp"
	"strings"
)

var tag = regexp.MustCompile(`(?s)\{#.*?#\}|\{[{%](?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.)*?[}%]\}`)

// separateTags puts a space between tags that touch, and has the second trim
// it away. The interpreter lets a tag's white-space control reach across a
// neighboring tag to the text beyond; its v1.13, which needs Go 1.27, does not.
func separateTags(source string) string {
	if strings.Contains(source, "endraw") { // where tags are text
		return source
	}
	var out strings.Builder
	copied, lastEnd := 0, -1
	for _, at := range tag.FindAllStringIndex(source, -1) {
		if start := at[0]; start == lastEnd && source[start+2] != '+' {
			out.WriteString(source[copied:start] + " " + source[start:start+2] + "-")
			if copied = start + 2; source[copied] == '-' {
				copied++
			}
		}
		lastEnd = at[1]
	}
	return out.String() + source[copied:]
}
