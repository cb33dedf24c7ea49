package extract

import (
	"regexp"
	"slices"
	"strings"

	"cure/extract/internal/formula"
)

// maxBoxes is the most boxes at the end of a reply that are looked at.
const maxBoxes = 32

// A box is the argument of \boxed or \fbox, with the place of the whole command.
type box struct {
	contents   string
	start, end int
}

var (
	// What prompts and models put in a box that stands for any answer.
	placeholder = regexp.MustCompile(`^(?i:\\text\{)?[\[<]?(?i:(?:your |the )?(?:final )?answer(?: here)?|\.\.\.|\\[lc]?dots|\?|\\phantom\{.*\}|(?:\\[ ,;]|\\q?quad|\s)*)[\]>]?\}?$`)
	braceless   = regexp.MustCompile(`^ *(-?\d+(?:\.\d+)?|[A-Z]\b)`)

	markupInGap = regexp.MustCompile(`\\(?:text|mathrm|q?quad|left|right)|\\[ ,;!()\[\]]|[\s${}~&*]`)
	// Only punctuation, a conjunction and names stand between the boxes of one answer.
	joiningGap = regexp.MustCompile(`^(?:for(?:part)?\(\w\))?([,;]?(?:and|or)?)(?:\\?\w{1,8}=)?$`)
)

// boxes returns the last outermost boxes that hold something, in order. If
// the text ends inside a box, unclosed is the rest of that box's line.
func boxes(text string) (found []box, unclosed string) {
	if !strings.Contains(text, "box") {
		return nil, ""
	}
	type opened struct{ start, body, depth int }
	var open []opened
	depth := 0
	add := func(b box) {
		for len(found) > 0 && found[len(found)-1].start > b.start {
			found = found[:len(found)-1]
		}
		if len(found) == 2*maxBoxes {
			found = found[:copy(found, found[maxBoxes:])]
		}
		found = append(found, b)
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			start, rest := i, afterBoxCommand(text[i:])
			if i++; len(rest) == len(text)-start {
				// An escaped brace counts for nothing, but \\boxed is still a box.
				if strings.HasPrefix(rest, `\\b`) {
					i--
				}
			} else if body, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), "{"); ok {
				open = append(open, opened{start, len(text) - len(body), depth})
				i, depth = len(text)-len(body)-1, depth+1
			} else if m := braceless.FindStringSubmatch(rest[:min(len(rest), 64)]); m != nil {
				add(box{m[1], start, len(text) - len(rest) + len(m[0])})
			}
		case '{':
			depth++
		case '}':
			if depth--; len(open) > 0 && open[len(open)-1].depth == depth {
				o := open[len(open)-1]
				open = open[:len(open)-1]
				add(box{strings.TrimSpace(text[o.body:i]), o.start, i + 1})
			}
		}
	}
	if len(open) > 0 && (len(found) == 0 || found[len(found)-1].end <= open[len(open)-1].start) {
		unclosed, _, _ = strings.Cut(text[open[len(open)-1].body:], "\n")
	}
	found = found[max(len(found)-maxBoxes, 0):]
	return slices.DeleteFunc(found, func(b box) bool { return isPlaceholder(b.contents) }), unclosed
}

// afterBoxCommand returns text without a leading \boxed, \fbox or \framebox.
func afterBoxCommand(text string) string {
	for _, command := range [...]string{`\boxed`, `\fbox`, `\framebox`} {
		if rest, ok := strings.CutPrefix(text, command); ok {
			return rest
		}
	}
	return text
}

func isPlaceholder(contents string) bool {
	return contents == "" || len(contents) < 40 && (contents[0] < '0' || contents[0] > '9') && placeholder.MatchString(contents)
}

// lastBoxes returns the contents of the last box. Boxes side by side, as in
// "\boxed{1} and \boxed{2}", are one answer, which it writes as a list.
func lastBoxes(text string, finished bool) string {
	found, unclosed := boxes(text)
	if unclosed = strings.Trim(unclosed, " $."); finished && !isPlaceholder(unclosed) {
		return unclosed // the model forgot a brace
	}
	if len(found) == 0 {
		return ""
	}
	last := len(found) - 1
	answer, listed := found[last].contents, []string{found[last].contents}
	for ; last > 0; last-- {
		separator := separatorOf(text[found[last-1].end:found[last].start])
		if separator == "" {
			break
		}
		// One value may be boxed in two forms.
		if item := found[last-1].contents; item != listed[0] && (len(listed) > 1 || !formula.Equal(item, answer)) {
			answer, listed = item+separator+answer, slices.Insert(listed, 0, item)
		}
	}
	return answer
}

// separatorOf returns what joins the boxes around a gap, or "" if they are separate answers.
func separatorOf(gap string) string {
	if len(gap) > 80 {
		return ""
	}
	m := joiningGap.FindStringSubmatch(markupInGap.ReplaceAllString(gap, ""))
	switch {
	case m == nil || m[1] == "" && (m[0] != "" || strings.Contains(gap, "\n")):
		return ""
	case strings.HasSuffix(m[1], "or"):
		return " or "
	}
	return ", "
}
