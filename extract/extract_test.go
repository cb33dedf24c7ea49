package extract_test

import (
	"strings"
	"testing"

	"cure/extract"
)

// check holds each reply to its answer. After " | " comes the answer if the
// reply was cut off, where that is not the same.
func check(t *testing.T, rule extract.Rule, cases map[string]string) {
	t.Helper()
	for reply, want := range cases {
		finished, cutOff, differ := strings.Cut(want, " |")
		if !differ {
			cutOff = finished
		}
		if a, b := rule.Answer(reply, true), rule.Answer(reply, false); a != finished || b != strings.TrimSpace(cutOff) {
			t.Errorf("%q gives %q, and %q if cut off; want %q", reply, a, b, want)
		}
	}
}

func TestBoxes(t *testing.T) {
	check(t, extract.Rule{}, map[string]string{
		`First \boxed{1}. No: \boxed{\frac{\sqrt{2}}{3}}.`:    `\frac{\sqrt{2}}{3}`,
		`\fbox{7} is it, so the answer is 8.`:                 "7",
		`\boxed {\{1, 2\}}`:                                   `\{1, 2\}`,
		`\boxed{\left\{ x \right.}`:                           `\left\{ x \right.`,
		`So $\boxed 5$.`:                                      "5",
		`\boxed{4}, put within \boxed{} or \boxed{answer}`:    "4",
		`\boxed{3} but wait, \boxed{4`:                        "4 | 3",
		`So \boxed{\frac{1}{2}`:                               `\frac{1}{2} |`,
		`$\boxed{1}$ and $\boxed{-2}$`:                        "1, -2",
		`x = \boxed{2} \text{ or } x = \boxed{3}`:             "2 or 3",
		`\boxed{0.5}, or \boxed{\frac12}`:                     `\frac12`,
		"\\boxed{5}\n\n\\boxed{6}":                            "6",
		`The width is \boxed{3} and the area is \boxed{12}`:   "12",
		`<think>\boxed{1}</think>\boxed{2}`:                   "2",
		`\boxed{1} hmm</think>I cannot say.`:                  "",
		`<think>The answer is 5. \boxed{5}`:                   "",
		`<think>a</think>\boxed{1}<think>or \boxed{2}, maybe`: "",
	})
}

func TestStatedMath(t *testing.T) {
	check(t, extract.Rule{}, map[string]string{
		"Final answer: **58**":                                         "58",
		"**Final Answer:** 58 apples. That took 3 steps.":              "58",
		"### Final Answer\n\n$$\n\\frac{3}{4}\n$$\nSee step 2.":        `\frac{3}{4}`,
		"The answer is 12":                                             "12 |",
		"The answer is 12.":                                            "12 |",
		"The answer is 12. To check, 12 / 4 = 3 and":                   "12",
		"The answer is -3/4, since 8 is even.":                         "-3/4",
		"the answer is approximately $7.78 for 2 bags.":                "$7.78",
		"The answer is $5 and she has $10 left.":                       "$5",
		"The answer to the question is 1,250.50 dollars.":              "1,250.50 dollars",
		"The answer is 6 boxes * 4 pencils = 24 pencils.":              "24",
		"The answer is 24 (6 * 4 = 24).":                               "24",
		"The answer is 5 or 6.\n":                                      "5 or 6",
		"The answer is (3, -4).":                                       "(3, -4)",
		"The answer is x^2 + 2x + 1.\n":                                "x^2 + 2x + 1",
		"The answer is sqrt(2)/2.\n":                                   "sqrt(2)/2",
		"The answer is 2√3.\n":                                         "2√3",
		"The answer is 1 1/2 cups.":                                    "1 1/2 cups",
		"The answer is 4:30 p.m. on day 2.\n":                          "4:30 p.m",
		"The answer is 1.8 billion.":                                   "1.8 billion",
		"The answer is 25 %.":                                          "25 %",
		"The answer is 24!\n":                                          "24",
		`The answer is \(x = 2\) or \(x = 3\).`:                        "x = 2 or x = 3",
		"Final answer: Evelyn\n":                                       "Evelyn",
		"The answer is 7. I hope the answer is correct.":               "7",
		"The answer is 9. My previous answer was 8.\n":                 "9",
		"The answer is 4. No, the final answer is 5.\n":                "5",
		"Final Answer: There are 18 eggs.":                             "18",
		"Answer: To begin, 3 boxes are full.\nSo she has 12 pens.":     "12 |",
		"**Answer:**\n\n1. Eggs left: 9\n2. Money: 18\nShe makes $18.": "$18 |",
		"Answer: 16 - 7 = 9 eggs are left.\n9 * 2 = 18 dollars.":       "18 dollars |",
		"Answer: She has 16 eggs.\n":                                   "16 |",
		"**Answer:** He runs **540 meters** in 1 week.":                "540 meters |",
		"If the answer is 5, we fail. So x = 6.":                       "x = 6 |",
		"<answer>3</answer>":                                           "3", `{"answer": 42}`: "42", "答案是42。": "42 |",
		"The answer is 2 sqrt(3).\n": "2 sqrt(3)", "The answer is 3 ln 2.\n": "3 ln 2", "The answer is 2 $\\pi$.\n": `2 \pi`,
		"The answer is 3 x 10^8.\n": "3 × 10^8", "The answer is 3 + 4 i.\n": "3 + 4 i", "The answer is ± 5.\n": "± 5",
		"The answer is ≥ 5.\n": "≥ 5", "The answer is negative 10.\n": "-10", "The answer is 1/2cups.\n": "1/2",
		"Final answer: 5! = 120\n": "120", "The answer is $y'' + y = 0$.\n": "y'' + y = 0",
		"The answer is 2, 3, and 5, since they are prime.\n": "2, 3, 5", "The answer is either 3 or 4.\n": "3 or 4",
		"The answer is not 5.\n": "", "The answer is less than 5.\n": "", "The answer is 5 or more.\n": "5 or more",
		"The answer is 5 squared.\n": "5^2", "The answer is 2 and a half.\n": "2 1/2", "The answer is 3 out of 4.\n": "3 out of 4",
		"The answer is 2 times the square root of 3.\n": "2√3", "The answer is 3 x + 1.\n": "3 x + 1", "The answer is 3 over 4.\n": "3/4",
		"The answer is 4abc + 1.\n": "4abc + 1", "The answer is 5? No. Recomputing gives 6.": "6 |",
		"Final answer:\n- x = 2\n- x = 3\n": "x = 2, x = 3", "**Final Answer:**\n1. She makes $18.\n": "$18",
		"#### 17\nWait, that is wrong. The answer is 18.\n": "18",
		"2 + 2 = 4\n#### 1,004\n":                           "1,004",
		"#### 1. Add them\nWe get 9":                        "9 |",
		"She makes 9 * 2 = 18\nA: 18":                       "18 |",
		"A: First, 3 boxes.\nThen 12 pens in all.":          "12 |",
	})
}

func TestClosingValues(t *testing.T) {
	check(t, extract.Rule{Question: "A box holds 6. How many are in 4 boxes, 10 days on?"}, map[string]string{
		"So 10-3 = 7, and she has $1,250.50.":                 "$1,250.50 |",
		"There are 24 pencils in 4 boxes.":                    "24 |",
		"After 7 days she has 4.":                             "4 |",
		"He packs the 10 boxes in 3 hours.":                   "3 hours |",
		"So 24 / 6 = 4.":                                      "4 |",
		"6 x 4 = 24":                                          "24 |",
		"Total=24":                                            "24 |",
		"He has 24 pencils (6 in each of 4).":                 "24 |",
		"It costs $2/egg, so $36/day.":                        "$36 |",
		"It falls to -5.\nLet me know if that helps!":         "-5 |",
		"That is 3*8 = <<3*8=24>>24 pens":                     "24 |",
		"We get 24.\nStep 5: Done.":                           "24 |",
		"The roots are 2 and 3.":                              "2, 3 |",
		"After day 3, 24 remain.":                             "24 |",
		`So $\frac{\pi}{2}$ is the value of $x$.`:             `\frac{\pi}{2} |`,
		"Thus y = 2x + 3":                                     "y = 2x + 3 |",
		"\\begin{align*}\nx &= 2+3 \\\\\n&= 5\n\\end{align*}": "5 |",
		"So the area is 25 cm^2.":                             "25 cm^2 |", "There are 25 pairs $(a,b)$.": "25 |", "It is 25, rounded to 2 decimal places.": "25 |",
		"It takes 2 hours and 30 minutes.": "2 hours 30 minutes |", "So the value is ln 2.": "ln 2 |", "Total:25": "25 |",
		"42 is the answer, since we have 6 rows of 7.": "42 |", "So x cannot be 5.": "", "It is US$25.\nConfidence: 95%": "25 |",
		"Take vitamin B12.": "",
		"I cannot say.":     "",
		"":                  "",
	})
}

func TestChoices(t *testing.T) {
	rule := extract.Rule{Kind: extract.Choice, Options: []string{"Venus", "Mars", "B cells", "E. coli", "0.5 mg", "A and B"}}
	check(t, rule, map[string]string{
		`\boxed{B}`: "B", `\boxed{\text{(b)}}`: "B", `\boxed{\textbf{B. Mars}}`: "B", `\boxed{B) the red one}`: "B", `\boxed{\text{Option C}}`: "C",
		`\boxed{\text{mars}}`: "B", `\boxed{B cells}`: "C", `\boxed{E. coli}`: "D", `\boxed{\frac12 \text{ mg}}`: "E", `\boxed{A and B}`: "F",
		`\boxed{G}`: "", `\boxed{A, C}`: "", `\boxed{Both}`: "", `The answer is A. \boxed{Z}`: "",
		`\boxed{A} from \boxed{F = ma}`: "A",

		"The answer is (C).": "C", "The answer is [C].": "C", "**Answer:** **C**": "C", "Answer: $C$\n": "C", "Answer: Option C.": "C",
		"The correct answer is B. Mars is red.": "B", "The answer is Mars, because it is red.": "B", "The answer is B cells.": "C",
		"The answer is E. coli.": "D", "The answer is A because it is hot.": "A", "Final answer: The planet is Mars.": "B",
		"The answer is (A). The answer is (C) is incorrect.": "A", "The answer is B": "B |",
		"The answer is a planet.": "", "The answer is A planet.": "", "Answer: I am not sure.": "", "Answer: Because of dust.": "",
		"The answer is C-reactive protein.": "", "The answer is (A) or (B).": "", "The answer is (H).": "", "The answer is not B.": "",

		"The answer is B.\n\nOther answers:\nA. Venus is hot.": "B", "The answer is B. If the answer was A, it would be hot.": "B",
		"Let us weigh each answer:\nA. Venus: no.\nB. Mars: yes.\n\nThe best choice is B.": "B |", "I don't think the answer is A.": "",
		"The answer is (A) Venus and (B) Mars.": "", `\boxed{\text{A. Venus, B. Mars}}`: "", "The answer is B. Venus\n": "",
		"The answer is Mars (B).": "B", "The answer is most likely B.": "B", `\boxed{B\ \text{Mars}}`: "B", "Answer - B\n": "B",
		"Red.\n#### B": "B |", "<answer>B</answer>": "B", `{"answer": "B"}`: "B", "答案：B\n": "B", "Do not go to Mars. Fly to Venus.": "",

		"Answer: A, or maybe B\n": "", "The answer is B Mars which is red.": "B", "The most likely planet is B.": "B |",
		`\boxed{A} was wrong. So \boxed{\text{none of these}}`: "", `\boxed{\text{B - the red planet}}`: "B",

		"A: (B) Mars\n\nIt is red.": "B", "It is red.\nA: Mars": "B |", "A: Venus\nB: Mars": "",
		"B": "B |", "(b)": "B |", "Mars.": "B |", "B. Mars\nIt is red with dust.": "B |",
		"So the red planet is Mars.": "B |", "The most likely cause is (D).": "D |", "Therefore, option B is correct.": "B |",
		"I choose (C)": "C |", "The red planet is not Mars.": "", "The wrong one is (A).": "", "His blood group is B.": "",
		"Take vitamin C.": "", "A. Venus is hot.\nB. Mars is red.": "",
	})
	ten := extract.Rule{Kind: extract.Choice, Options: strings.Fields("q r s t u v w x y z")}
	check(t, ten, map[string]string{"The answer is I.": "I", "The answer is I because so.": "I", "Answer: I think so.": "", "The answer is (J), I think.": "J"})
}

func TestText(t *testing.T) {
	check(t, extract.Rule{Kind: extract.Text}, map[string]string{
		`So \boxed{\text{the GDPR}}.`:                          `\text{the GDPR}`,
		"The answer is **Basel III**, agreed in 2010.":         "Basel III",
		"The answer is the U.S. Clean Air Act. It is of 1970.": "the U.S. Clean Air Act",
		"Final answer: Art. 17, because it covers erasure.":    "Art. 17",
		"The answer is John F. Kennedy.":                       "John F. Kennedy", "The answer is Roe v. Wade.": "Roe v. Wade", "Answer: Not guilty\n": "Not guilty",
		"The answer is **Paris** or **Lyon**.": "Paris or Lyon", "It covers data.\nA: GDPR": "GDPR |",
		"The rule was passed in 2016.": "",
		"The answer is not known.":     "",
	})
}

func TestEqual(t *testing.T) {
	choice := extract.Rule{Kind: extract.Choice, Options: []string{"Venus", "Mars"}}
	text := extract.Rule{Kind: extract.Text}
	for _, c := range []struct {
		rule extract.Rule
		a, b string
		want bool
	}{
		{extract.Rule{}, `So it is $\boxed{0.75}$.`, "**3/4**", true},
		{extract.Rule{}, "2 + 2 = 4\n#### 1,004", "1004", true},
		{extract.Rule{}, "", "", false},
		{extract.Rule{}, "$$", "$ $", false},
		{choice, "(b)", "Mars", true},
		{choice, "A", "B", false},
		{text, `\text{The U.S. Clean-Air Act}`, "us clean air act.", true},
		{text, "R&D", "r and d", true},
		{text, "Article 5.1", "Article 51", false},
		{text, "A positive", "positive", false},
		{text, ".5", "5", false},
		{text, "C++", "C", false},
		{text, "A-", "A+", false},
		{text, "Basel II", "Basel III", false},
		{text, "...", "?", false},
		{extract.Rule{Match: extract.Paper}, "0.75", `\frac{3}{4}`, false},
		{extract.Rule{Match: extract.Paper}, "5", "5", true},
	} {
		if c.rule.Equal(c.a, c.b) != c.want || c.rule.Equal(c.b, c.a) != c.want {
			t.Errorf("%q and %q: want %v", c.a, c.b, c.want)
		}
	}
}

func TestPaperListing(t *testing.T) {
	check(t, extract.Rule{Match: extract.Paper}, map[string]string{
		`\boxed{\frac{1}{2}}, no, \boxed{3}`: `\frac{1}{2}`,
		`\boxed{\text{B}. Mars}`:             "B",
		`\boxed{}, so \boxed{3}`:             "",
		`\boxed{(\frac{\sqrt{2}}{2})}`:       `\frac{\sqrt{2}}{2}`,
		"final answer: (c)":                  "c",
		"Answer: Because":                    "B",
		"The answer is 5.":                   "",
		"7":                                  "7",
	})
}

func FuzzAnswer(f *testing.F) {
	for _, reply := range []string{`$\boxed{1}$ and \fbox{2}`, "The answer is (B) Mars.\nA: 5 km", "#### 3\n\\begin{align}x=1\\end{align} $5 (or $x$)"} {
		f.Add(reply, true)
	}
	f.Fuzz(func(t *testing.T, reply string, finished bool) {
		for _, rule := range []extract.Rule{{Question: "4"}, {Kind: extract.Text}, {Kind: extract.Choice}, {Kind: extract.Choice, Options: []string{"1/2", "Mars"}}} {
			answer := rule.Answer(reply, finished)
			if answer != "" && !rule.Equal(answer, answer) || rule.Equal(answer, reply) != rule.Equal(reply, answer) || rule.Options != nil && answer > "B" {
				t.Errorf("%q gives %q as %s", reply, answer, rule.Kind)
			}
		}
	})
}
