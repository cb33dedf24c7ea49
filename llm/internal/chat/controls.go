package chat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Control is a token that marks out a conversation, such as <|im_end|>.
type Control struct {
	ID   int32
	Text string
	// StripLeft and StripRight say that it swallows the spaces beside it.
	StripLeft, StripRight bool
}

// Two private-use characters enclose the number of a control token whose text
// stands in a message. Enclosing nothing, they stand for escapeOpen itself.
const (
	escapeOpen  = "\ue000"
	escapeClose = "\ue001"
)

// controls finds control tokens in rendered text, and hides those in messages
// while the template runs. A template may trim or cut a message, so there is
// no telling afterwards which text was the template's.
type controls struct {
	byFirstByte      [256][]Control // longest first
	escape, unescape *strings.Replacer
}

func newControls(all []Control) *controls {
	all = slices.DeleteFunc(slices.Clone(all), func(c Control) bool { return c.Text == "" })
	slices.SortStableFunc(all, func(a, b Control) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	c := &controls{}
	hide := []string{escapeOpen, escapeOpen + escapeClose}
	show := []string{escapeOpen + escapeClose, escapeOpen}
	for i, control := range all {
		c.byFirstByte[control.Text[0]] = append(c.byFirstByte[control.Text[0]], control)
		hidden := escapeOpen + strconv.Itoa(i) + escapeClose
		hide = append(hide, control.Text, hidden)
		show = append(show, hidden, control.Text)
	}
	c.escape, c.unescape = strings.NewReplacer(hide...), strings.NewReplacer(show...)
	return c
}

// cut splits text around its first control token, which is zero if there is none.
func (c *controls) cut(text string) (before string, first Control, after string) {
	for i := range len(text) {
		for _, control := range c.byFirstByte[text[i]] {
			if rest, ok := strings.CutPrefix(text[i:], control.Text); ok {
				return text[:i], control, rest
			}
		}
	}
	return text, Control{}, ""
}
