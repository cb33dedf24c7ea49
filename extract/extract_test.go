package extract_test

import (
	"testing"

	"cure/extract"
)

var (
	math   = extract.Rule{Kind: extract.Math, Question: "A box holds 6. How many are in 4 boxes?"}
	choice = extract.Rule{Kind: extract.Choice, Options: []string{"Venus", "Mars", "Earth"}}
)

func TestAnswer(t *testing.T) {
	for _, c := range []struct {
		rule             extract.Rule
		reply            string
		finished, cutOff string
	}{
		{math, `\boxed{1} or \boxed{\frac{1}{2}} in \boxed{} \boxed{3`, `\frac{1}{2}`, `\frac{1}{2}`},
		{math, "So 10-3 = 7, and she has $1,250.50.", "1,250.50", ""},
		{math, "There are 24 in 4 boxes.", "24", ""},
		{math, "So 24 / 6 = 4.", "4", ""},
		{math, "I cannot say.", "", ""},
		{choice, `\boxed{\text{(B) Mars}}`, "B", "B"},
		{choice, `\boxed{D}`, "", ""},
		{choice, "A: (C) Earth", "C", ""},
		{choice, "The answer is A planet.", "", ""},
	} {
		if finished, cutOff := c.rule.Answer(c.reply, true), c.rule.Answer(c.reply, false); finished != c.finished || cutOff != c.cutOff {
			t.Errorf("%q gives %q, and %q if cut off", c.reply, finished, cutOff)
		}
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"1,250.50", "1250.5"}: true, {"3/4", ".75"}: true, {"010/2", "5"}: true, {"x + 1", "x+1"}: true,
		{"1,2", "12"}: false, {"1/0", "2/0"}: false, {"", ""}: false,
	} {
		if math.Equal(pair[0], pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
