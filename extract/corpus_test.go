package extract_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"cure/extract"
	"cure/internal/testfiles"
)

type row struct {
	Gold, Response  string
	Kind            extract.Kind
	Expected, Label *bool
	QuestionID      string `json:"question_id"`
	Sample          int
}

func (r row) grade() (answer string, correct bool) {
	rule := extract.Rule{Kind: r.Kind}
	answer = rule.Answer(r.Response, true)
	return answer, rule.Equal(r.Gold, answer)
}

// agree checks each row's verdict, which must differ on just the given lines.
func agree(t *testing.T, file string, disputed func(line int, r row) bool) {
	rows, agreed := testfiles.Lines[row](t, testfiles.Public(t, file)), 0
	for i, r := range rows {
		want := r.Expected != nil && *r.Expected || r.Label != nil && *r.Label
		answer, got := r.grade()
		if got == want {
			agreed++
		}
		if (got != want) != disputed(i+1, r) {
			t.Errorf("line %d: %q against the gold %q is %v, and the file says %v", i+1, answer, r.Gold[max(len(r.Gold)-80, 0):], got, want)
		}
	}
	t.Logf("%s: %d of %d", file, agreed, len(rows))
}

func never(int, row) bool { return false }

func TestKnownFaults(t *testing.T) { agree(t, "answers/known_faults.jsonl", never) }

func TestGSM8KReplies(t *testing.T) { agree(t, "responses/gsm8k_gpt3.jsonl", never) }

func TestPublicSuites(t *testing.T) {
	policies := map[string][]int{
		"a bare list has no order":                          {2, 9},
		"line breaks inside delimiters change nothing":      {34, 35},
		"a box outranks a later statement":                  {134},
		"doubled backslashes are read as single ones":       {142},
		"W(n) and W(x) are different names":                 {158},
		"1 - 1/e is not 1 + 1/e, whatever the suite states": {192},
	}
	disputed := slices.Concat(slices.Collect(maps.Values(policies))...)
	agree(t, "answers/public_suites.jsonl", func(line int, _ row) bool { return slices.Contains(disputed, line) })
}

func TestQwenReplies(t *testing.T) {
	agree(t, "responses/math_qwen_8samples.jsonl", func(_ int, r row) bool { // the publisher's grader was wrong on these
		return r.QuestionID == "qwen-math-3" || r.QuestionID == "qwen-math-72" && r.Sample == 7
	})
}

func TestMATH500(t *testing.T) {
	rows := testfiles.Lines[struct{ Solution, Answer string }](t, testfiles.Public(t, "benchmarks/math500_test.jsonl"))
	var rule extract.Rule
	golds := map[string]bool{}
	for i, r := range rows {
		if got := rule.Answer(r.Solution, true); !rule.Equal(r.Answer, got) {
			t.Errorf("line %d: got %q, want %q", i+1, got, r.Answer)
		}
		golds[r.Answer] = true
	}
	// Different golds are equal only where they spell one value in two ways.
	var equal []string
	sorted := slices.Sorted(maps.Keys(golds))
	for i, a := range sorted {
		for _, b := range sorted[:i] {
			if rule.Equal(a, b) {
				equal = append(equal, fmt.Sprintf("%s = %s", b, a))
			}
		}
	}
	want := []string{
		`(-2,1) = -2,1`, `-2,1 = 1,-2`, `10,\!080 = 10080`, `120 = 120^\circ`, `15 = 15\mbox{ cm}^2`, `2 \sqrt{5} = 2\sqrt{5}`,
		`30 = 30^\circ`, `36 = 36^\circ`, `36 = 40_9`, `40 = 40_9`, `42 = 52_8`, `204_5 = 54`, `90 = 90^\circ`, `36 = \$36`,
		`\frac14 = \frac{1}{4}`, `180^\circ = \pi`, `5 = x=5`,
	}
	if !slices.Equal(equal, want) {
		t.Errorf("these golds are equal: %q", equal)
	}
}

// These replies give no options, and their labels miss many stated answers.
// Where the publisher found a letter and we find one too, they should agree.
func TestMMLUProReplies(t *testing.T) {
	rows := testfiles.Lines[struct {
		Response  string
		Publisher string `json:"publisher_pred"`
	}](t, testfiles.Public(t, "responses/mmlupro_health_7b.jsonl"))
	count := map[bool]int{}
	for _, r := range rows {
		got := extract.Rule{Kind: extract.Choice}.Answer(r.Response, true)
		if got != "" && r.Publisher != "" {
			count[got == r.Publisher]++
		}
	}
	t.Logf("%d letters are the publisher's, and %d are not", count[true], count[false])
	if count[false] > count[true]/100 || count[true] < len(rows)*4/5 {
		t.Error("too few agree")
	}
}

func BenchmarkReplies(b *testing.B) {
	for _, name := range []string{"gsm8k_gpt3", "math_qwen_8samples", "mmlupro_health_7b"} {
		rows := testfiles.Lines[row](b, testfiles.Public(b, "responses/"+name+".jsonl"))
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				rows[i%len(rows)].grade()
			}
		})
	}
}
