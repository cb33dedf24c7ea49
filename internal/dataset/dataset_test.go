package dataset_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/table"
)

// read reads JSON if the content looks like it, and else CSV.
func read(t *testing.T, content string, opts dataset.Options) (*dataset.Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("q.csv", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return dataset.Read(opts, "q.csv")
}

// describe writes each row as "question [options] = gold", with / between rows.
func describe(set *dataset.Set) string {
	var rows []string
	for _, r := range set.Rows {
		text := r.Stem
		if r.Options != nil {
			text += " [" + strings.Join(r.Options, "|") + "]"
		}
		rows = append(rows, strings.TrimSuffix(text+" = "+r.Gold, " = "))
	}
	return strings.Join(rows, " / ")
}

// A reading has the rows that come of a file, and a part of the warning, if there is one.
type reading struct {
	content, want, warning string
	opts                   dataset.Options
}

func check(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		set, err := read(t, c.content, c.opts)
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		if warnings := strings.Join(set.Warnings, "\n"); describe(set) != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%q:\n got %q, with warnings %q\nwant %q, with %q", c.content, describe(set), warnings, c.want, c.warning)
		}
	}
}

func TestColumns(t *testing.T) {
	check(t, []reading{
		{content: "Question #,QUESTION TEXT (required),Correct Answer\n1, x ,y", want: "x = y"},
		{content: "Q,A\nx,y", want: "x = y"},
		{content: "question,label,answer\nx,hard,\ny,easy,z", want: "x / y = z"},
		{content: "question,text\nWhy so?,y", want: "Why so?"},
		{content: "question,text\nQ1,Why so?", want: "Q1", warning: `come from "text"`},
		{content: "question,answer,expected\nx,1,2", want: "x = 1", warning: `come from "expected"`},
		{content: "question,label,solution\nx,easy,2", want: "x = easy", warning: `come from "solution"`},
		{content: "Why so?,5\nx,2", opts: dataset.Options{QuestionColumns: []string{"1"}}, want: "x", warning: "--no-header"},
		{content: "question,answer,note\nIf x=2, what is x?,2", want: "If x=2 = what is x?", warning: "in double quotes"},
		{content: "question,Pick,Pick\nx,p,q", opts: dataset.Options{OptionColumns: []string{"pick"}}, want: "x [p|q]"},
		{content: "Key,question\nK-1,x", want: "x = K-1", warning: "--id-column"},
		{content: "question,type\nCapital of Peru,text\nWho wrote it?,text", want: "Capital of Peru / Who wrote it?"},
		{content: "question,type,note\nCapital of Peru,text,No", want: "Capital of Peru"},
		{content: "question,,\nWhy so?,,\nQuestion,Answer,", want: "Why so? / Question", warning: "another header"},
		{content: "Frage,Thema\nx,sums\ny,No", opts: dataset.Options{QuestionColumns: []string{"1"}}, want: "x / y"},
		{content: "question,Correct Answer,Incorrect Answer 1\nx,p,q", want: "x = p", warning: `"Incorrect Answer 1" is not read`},
		{content: "question,Option A,Option B,Opton C\nx,p,q,r", want: "x [p|q]", warning: `"Opton C" is not read`},
		{content: `{"question": "2 \times 3"}`, want: "2 \times 3", warning: "write each backslash"},
		{content: `{"problem": "x? (A) p (B) q", "answer": "B", "subject": "s", "level": 1, "unique_id": 7}`, want: "x? [p|q] = B"},
		{content: "question,cure_answer\nx,y", want: "x"},
		{content: "question\ncafe\u0301\u00a0au lait\u200b", want: "café au lait"},
		{content: `{"problem": "x", "solution": "So $\\boxed{\\frac12}$."}` + "\n" + `{"Question": "y\r\nz", "answer": ["1"]}`, want: `x = \frac12 / y` + "\nz = 1"},
		{content: "context,question\nc,x", want: "x", warning: `--question-column "context,question"`},
		{content: "context,question\nc,x\n,y", opts: dataset.Options{QuestionColumns: []string{"context,question"}}, want: "c\n\nx / y"},
		{content: "question,one,two,answer\nx,p,q,B", want: "x = B", warning: "--options-column"},
		{content: "Quiz\nFrage,Eins,Zwei,Lösung\nx,p,q,q", want: "x [p|q] = B", warning: "header",
			opts: dataset.Options{QuestionColumns: []string{"frage"}, OptionColumns: []string{"Eins,3"}, GoldColumn: "LÖSUNG"}},
		{content: "question,a,b,answer\nx,1,2,3", opts: dataset.Options{OptionColumns: []string{"none"}, GoldColumn: "none"}, want: "x"},
	})
}

func TestOptions(t *testing.T) {
	var cases []reading
	for _, content := range []string{
		"question,A,B,C,D,answer\nx?,p,q,r,,B", "question,opa,opb,opc,answer\nx?,p,q,r,b", "question,Option (A),Option (B),Option (C),answer\nx?,p,q,r,(B)",
		"question,choice_1,choice_2,choice_3,answer\nx?,p,q,r,2", "question,option0,option1,option2,label\nx?,p,q,r,1",
		"question,Answer A,Answer B,Answer C,Correct\nx?,A. p,B. q,C. r,B. q", "question,options,answer\nx?,p | q | r,Q", "question,options,answer\nx?,p;q;r,Option B",
		"question,options,answer\nx?,A) p B) q C) r,B)", "question,options,answer\nx?,\"p\nq\nr\",q",
		`question,choices,label` + "\n" + `x?,"['p', ""q"", 'r']",['B']`, `question,choices,label` + "\n" + `x?,['p' 'q' 'r'],B`,
		`{"question": "x?", "options": {"B": "q", "a": "p", "C": "r", "D": null}, "answer": "q"}`,
		`{"question": "x?", "options": [{"letter": "A", "content": "p"}, {"letter": "B", "content": "q"}, {"letter": "C", "content": "r"}], "label": ["B"]}`,
		`{"question": "x?", "choices": {"text": ["p", "q", "r"], "label": ["A", "B", "C"]}, "answerKey": "B"}`,
		`{"question": "x?", "options": ["A)p", "B)q", "C)r"], "correct": "B"}`,
		`{"question": "x?\nAnswer Choices: (A) p (B) q (C) r", "options": ["p", "q", "r"], "answer": "B"}`,
		`{"question": "x?\na. p\nb. q\nc. r\n", "options": ["p", "q", "r"], "answer": "B"}`,
		`{"question": "x? Options: A) p, B) q, or C) r", "answer": "q"}`,
		"question,Option,Option.1,Option.2,answer\nx?,p,q,r,B - q", "question,Option,Option,Option,answer\nx?,p,q,r,q (B)",
		"question,options,answer\nx?,\"c(\"\"p\"\", \"\"q\"\", \"\"r\"\")\",B", "question,options,answer\nx?,\"('p', 'q', 'r')\",B",
		"question,choices,answer\nx?,\"{'text': array(['p', 'q', 'r'], dtype=object), 'label': array(['1', '2', '3'], dtype=object)}\",2",
		`{"question": "x?", "answers": {"a": "p", "b": "q", "c": "r"}, "correctAnswer": "b"}`,
		`{"question": "x?\nA. p\nB. q\nC. r\nAnswer: B"}`,
		`{"question": "x?\n\nA. p\nB. q\nC. r\nAnswer:", "answer": "B"}`,
	} {
		cases = append(cases, reading{content: content, want: "x? [p|q|r] = B"})
	}
	check(t, append(cases, []reading{
		{content: "question,a,b,c,d\nx,p,q,NA,NA\ny,p,q,r,NA", want: "x [p|q] / y [p|q|r]"},
		{content: "question,a,b,c\nx,p,q,NULL", want: "x [p|q|NULL]", warning: "clear it"},
		{content: "question,options\nx,\"P(A|B), f(1, 2)\"\ny,\"[1 / 2, 1 / 3]\"", want: "x [P(A|B)|f(1, 2)] / y [1 / 2|1 / 3]", warning: "split at"},
		{content: "question,options\nx,A) |y| B) y", want: "x [|y||y]"},
		{content: "question,a,b\nx,NA,NA\ny,NA,GABA", want: "x / y [NA|GABA]"},
		{content: "question,a,b\nx,A. flavus,B. cereus\ny,p,q\nz,p,q", want: "x [A. flavus|B. cereus] / y [p|q] / z [p|q]"},
		{content: "question,options\nx,\"1,000, 2,000\"", want: "x [1,000|2,000]", warning: "split at their commas"},
		{content: `{"question": "x\nAnswer Choices: (A) p (B) z", "options": ["p", "q"]}`, want: "x [p|q]", warning: "differ"},
		{content: `{"question": "Order:\nA) p\nB) q", "options": ["A, B", "B, A"]}`, want: "Order:\nA) p\nB) q [A, B|B, A]"},
	}...))
}

func TestOptionsInsideTheQuestion(t *testing.T) {
	var cases []reading
	for question, want := range map[string]string{
		"Which? (a) p (b) q": "Which? [p|q]",
		"Which vitamin? A. vitamin A B. vitamin B C. none":              "Which vitamin? [vitamin A|vitamin B|none]",
		"Pick:\nA. Type B. Always\nB. Type A\nEnter the letter.":        "Pick:\nEnter the letter. [Type B. Always|Type A]",
		"Is it (A) red, (B) green or (C) blue?":                         "Is it [red|green|blue]",
		"Which? (A) p (B) q (C) both (A) and (B)":                       "Which? [p|q|both (A) and (B)]",
		"Which?\nA) p\nB) q\nC) Both A) and B)":                         "Which? [p|q|Both A) and B)]",
		"Which? (A) p (B) q (C) (A) and (B) too (D) no":                 "Which? [p|q|(A) and (B) too|no]",
		"What first?\nA. Write it\nB. Test it\nand ship it":             "What first? [Write it|Test it\nand ship it]",
		"Find the derivative of each:\n(a) x^2\n(b) sin x\n(c) 1":       "",
		"Let x satisfy:\n(a) x > 1\n(b) x < 3\n(c) x is whole\nFind x.": "",
		"Which? A. Vitamin B. B. Iron.":                                 "Which? [Vitamin B.|Iron.]",
		"Which?\n**A.** p\n**B.** q":                                    "Which? [p|q]",
		"Which?\nA - p\nB - q":                                          "Which? [p|q]",
		"A train goes from A. It reaches B. How far is it?":             "",
		"For f(x) = x: (a) find f(1) (b) find f(2) (c) sketch f":        "",
		"Given P(A) = 0.5 and P(B) = 0.2, find P(C).":                   "",
		"Plans (A) and (B) cost 5 each. What do both cost?":             "",
		"Two plans:\nA) 5 a month\nB) 9 a year, with a fee. Cheaper?":   "",
	} {
		if want == "" {
			want = question
		}
		cases = append(cases, reading{content: fmt.Sprintf(`{"question": %q}`, question), want: want})
	}
	check(t, append(cases, []reading{
		{content: `{"question": "Is it (A) red or (B) blue?", "answer": "B"}`, want: "Is it [red|blue] = B"},
		{content: `{"question": "x?\nA. p  C. r\nB. q  D. s"}`, want: "x?\nA. p  C. r\nB. q  D. s", warning: "out of order"},
		{content: `{"question": "Order: (A) p (B) q", "answer": "B, A"}`, want: "Order: (A) p (B) q = B, A", warning: "open question"},
		{content: `{"question": "Which? (A) p (B) q"}`, opts: dataset.Options{Kind: extract.Text}, want: "Which? (A) p (B) q"},
	}...))
}

func TestGolds(t *testing.T) {
	const choices = "question,a,b,c,answer\n"
	check(t, []reading{
		{content: choices + "x,p,q,r,0\ny,p,q,r,1.0\nz,p,q,r,-1", want: "x [p|q|r] = A / y [p|q|r] = B / z [p|q|r]", warning: "q.csv:4: the gold \"-1\" counts as no gold"},
		{content: choices + "x,p,q,r,3\ny,2,1,0,1\nz,p,q,r,", want: "x [p|q|r] = C / y [2|1|0] = A / z [p|q|r]"},
		{content: choices + "x,p,q,r,1", opts: dataset.Options{IndexBase: "0"}, want: "x [p|q|r] = B"},
		{content: choices + "x,p,q,r,1", opts: dataset.Options{IndexBase: "1"}, want: "x [p|q|r] = A"},
		{content: choices + "x,3,2,1,1\ny,p,q,r,q", want: "x [3|2|1] = C / y [p|q|r] = B"},
		{content: choices + "x,3,2,1,1", opts: dataset.Options{GoldAs: "text"}, want: "x [3|2|1] = C"},
		{content: choices + "x,O,A,B,A\ny,p,q,r,C", want: "x [O|A|B] = A / y [p|q|r] = C"},
		{content: choices + "x,O,A,B,A\ny,p,q,r,r", want: "x [O|A|B] = B / y [p|q|r] = C"},
		{content: choices + "x,CO,Co,N/A,Co\ny,p,q,N/A,N/A", want: "x [CO|Co|N/A] = B / y [p|q|N/A] = C"},
		{content: `{"question": "x", "options": ["B", "A"], "answer": "B", "answer_idx": "A"}`, want: "x [B|A] = A"},
		{content: `{"question": "x", "answer": "2+2=<<4>>\n#### 1,004"}` + "\n" + `{"question": "y", "answer": 142.0}`, want: "x = 1004 / y = 142"},
		{content: "question,answer\nx,NA\ny,007\nz,\"1,250\"", want: "x / y = 007 / z = 1,250", warning: "counts as no gold"},
		{content: "question;answer\nx;3,5\ny;1.250\nz;0,125", want: "x = 3.5 / y = 1250 / z = 0.125"},
		{content: "question,a,b,Answer Key\nx,2,1,2\ny,p,q,q", want: "x [2|1] = A / y [p|q] = B"},
		{content: `{"question": "x", "options": ["B", "A"], "label": "A"}`, want: "x [B|A] = A"},
		{content: "question;answer\nx;1,50 €\ny;#DIV/0!", want: "x = 1.50 € / y", warning: "no gold"},
		{content: `{"question": "x", "answer": "Yes\n#### Details\nSo."}`, want: "x = Yes\n#### Details\nSo."},
		{content: "question;answer\nx;3.5\ny;1,250", want: "x = 3.5 / y = 1,250"},
		{content: "question;answer\nx;1,250", opts: dataset.Options{Decimal: "comma"}, want: "x = 1.250"},
		{content: "question,answer\nx,\"3,5\"", want: "x = 3,5", warning: "--decimal comma"},
	})
}

func TestKinds(t *testing.T) {
	for want, rows := range map[extract.Kind][][2]string{
		extract.Math: {
			{"What is 2 + 3?"}, {"How many legs have three spiders?"}, {`Find $\pi$.`}, {"Solve x + y = z."}, {"Simplify x-1."},
			{"How many legs has a spider?", "8"}, {"How far?", "5 km"}, {"What share?", `\frac12`}, {"How much?", "$1,200.50"},
		},
		extract.Text: {
			{"Which regulation applies?"}, {"Which one treats B12 deficiency and/or COVID-19?"}, {"Which regulation applies?", "Regulation 2016/679"},
			{"When?", "2024-01-02"}, {"Which law?", "1998 Data Protection Act"},
		},
	} {
		for _, row := range rows {
			if got := dataset.OpenKind(row[0], row[1]); got != want {
				t.Errorf("%q is %s", row, got)
			}
		}
	}
	set, err := read(t, "question,a,b\nWhy?,,\nWhich?,p,q", dataset.Options{Kind: extract.Math})
	if err != nil || set.Rows[0].Kind != extract.Math || set.Rows[1].Kind != extract.Choice {
		t.Errorf("got %+v, %v", set, err)
	}
}

func TestErrorsNameThePlaceAndTheCure(t *testing.T) {
	const choices = "question,a,b,c,answer\n"
	for _, c := range []struct {
		content, place, cure string
		opts                 dataset.Options
	}{
		{content: "\n \n", place: "q.csv has no questions", cure: "one on each line"},
		{content: "Frage,Antwort\nx,y", place: `"Frage", "Antwort"`, cure: "--question-column"},
		{content: "question\nx", opts: dataset.Options{GoldColumn: "key"}, place: `no column "key"`, cure: `one of "question"`},
		{content: "question,cure_answer\nx,y", opts: dataset.Options{GoldColumn: "cure_answer"}, place: "never gold", cure: "rename"},
		{content: "question,answer\nx,1\n\n,2", place: "q.csv:4: the row has no question", cure: "fill it in"},
		{content: "question,answer,Answer\nx,1,2", place: "q.csv:2: two columns", cure: "--gold-column"},
		{content: "question\n" + strings.Repeat("x", 1<<20+1), place: "q.csv:2:", cure: "over 1 MiB"},
		{content: "question,a,b,d\nx,p,q,r", place: `skip "c"`, cure: "--options-column"},
		{content: "question\nx", opts: dataset.Options{Kind: extract.Choice}, place: "q.csv:2: the row has no options", cure: "--options-column"},
		{content: choices + "x,p,,r,A", place: "q.csv:2: option B has no text", cure: "fill it in"},
		{content: choices + "x,p,,,A", place: "q.csv:2:", cure: "from 2 to 26 options"},
		{content: choices + "x,p,q,r,A\ny,p,q,r,D", place: `q.csv:3: the gold "D"`, cure: "from A to C"},
		{content: choices + "x,p,q,r,A) q", place: "q.csv:2:", cure: "not one of the options"},
		{content: choices + "x,p,q,r,1\ny,p,q,r,2", place: "q.csv:2:", cure: "--index-base 0 or --index-base 1"},
		{content: "question,option1,option2,answer_index\nx,p,q,1", place: "q.csv:2:", cure: "--index-base"},
		{content: choices + "x,p,q,r,0\ny,p,q,r,3", place: "from 0 at q.csv:2 and from 1 at q.csv:3", cure: "mend"},
		{content: choices + "x,p,q,r,0", opts: dataset.Options{IndexBase: "1"}, place: "q.csv:2:", cure: "change the flag"},
		{content: choices + "x,10,20,30,20\ny,10,20,30,3", place: `q.csv:3: the gold "3" is not the text`, cure: "--index-base"},
		{content: choices + "x,3,2,1,1", place: "q.csv:2:", cure: "--gold-as text or --gold-as index"},
		{content: choices + "x,O,A,B,A", place: "q.csv:2:", cure: "--gold-as text or --gold-as letter"},
		{content: "question;answer\nx;0.5\ny;2,3", place: "q.csv:3:", cure: "--decimal"},
		{content: "question;answer\nx;1,250", place: "q.csv:2:", cure: "--decimal comma or --decimal point"},
		{content: `{"question": {"en": "x"}, "id": 1}`, place: "q.csv:1:", cure: "one text or number"},
		{content: `{"question": "x", "options": {"A": "p", "C": "q"}}`, place: "q.csv:1: there is no option B", cure: "in order"},
		{content: `{"question": "x", "options": ["p", "q"], "answer": ["A", "B"]}`, place: "q.csv:1:", cure: "one text or number"},
	} {
		if _, err := read(t, c.content, c.opts); !badinput.Is(err) || !strings.Contains(err.Error(), c.place) || !strings.Contains(err.Error(), c.cure) {
			t.Errorf("%.80q: got %v, want %q and %q", c.content, err, c.place, c.cure)
		}
	}
}

func TestIDs(t *testing.T) {
	for ids, want := range map[string][]string{
		"b a":                      {"b", "a", ""},
		"1.0 2.0":                  {"1", "2", ""},
		"1.0 1.1":                  {"1.0", "1.1", ""},
		"12345678901234567890 007": {"12345678901234567890", "007", ""},
		"a a":                      {"1", "2", `q.csv:3: the id "a" is also at q.csv:2`},
		"a ":                       {"1", "2", "q.csv:3: this row has no id, though others do"},
	} {
		first, second, _ := strings.Cut(ids, " ")
		set, err := read(t, "ID,question\n"+first+",x\n"+second+",y", dataset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		warning, _, _ := strings.Cut(strings.Join(set.Warnings, ""), ";")
		kept := set.WithResults(make([]dataset.Result, 2)).Rows[1].Cell(0).Text
		if got := []string{set.Rows[0].ID, set.Rows[1].ID, warning}; !slices.Equal(got, want) || kept != second {
			t.Errorf("%q: got %q, and the column has %q", ids, got, kept)
		}
	}
}

func TestResultsFollowTheUsersColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.csv", []byte("note,question,cure_answer,note\n=n, x ,old,m\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	stdin := strings.NewReader(`{"extra": 1, "question": "y"}` + "\n" + `{"question": "beyond the limit"}`)
	set, err := dataset.Read(dataset.Options{Stdin: stdin}, "a.csv", "-")
	if err != nil {
		t.Fatal(err)
	}
	got, err := set.WithResults([]dataset.Result{{Answer: "-5", Agreement: 2.0 / 3}, {Review: "no answer"}}).Encode("out.csv")
	if want := "note,question,note,extra,cure_answer,cure_agreement,cure_review\n'=n,\" x \",m,,-5,0.667,\n,y,,1,,,no answer\n"; err != nil || string(got) != want || set.Name != "a+stdin" {
		t.Errorf("got %q from %s, %v", got, set.Name, err)
	}
}

func TestResultsNeedNoFlagsToBeReadAgain(t *testing.T) {
	for content, opts := range map[string]dataset.Options{
		"question;answer\nx;1,5\ny;1.000": {},
		"k,x,p,q,B":                       {Table: table.Options{NoHeader: true}, QuestionColumns: []string{"2"}, OptionColumns: []string{"3,4"}, GoldColumn: "5"},
	} {
		set, err := read(t, content, opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"f.csv", "f.xlsx", "f.jsonl"} {
			data, _ := set.WithResults(make([]dataset.Result, len(set.Rows))).Encode(name)
			check(t, []reading{{content: string(data), want: describe(set)}})
		}
	}
}

func TestWhatPeopleLeaveInASheet(t *testing.T) {
	f := excelize.NewFile()
	for i, row := range [][]any{{"id", "question", "options", nil, "answer"}, {"Part one"}, {1, "x", "p", "q", "B"}, {2, "1 / 2?", nil, nil, time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}, {3}, {4}} {
		if err := f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	merged := cmp.Or(f.MergeCell("Sheet1", "C1", "D1"), f.MergeCell("Sheet1", "A2", "E2"))
	data, err := f.WriteToBuffer()
	if err := cmp.Or(merged, err); err != nil {
		t.Fatal(err)
	}
	for _, warning := range []string{"q.csv:2: this cell is merged", "q.csv:4: the gold is the date", "q.csv:5: from here on"} {
		check(t, []reading{{content: data.String(), want: "x [p|q] = B / 1 / 2? = 2026-01-02", warning: warning}})
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"Quiz\nid;question;a;b;answer\n1;\"x? (A) p (B) q\";p;q;1,5", "question,options,label\nx,\"{'text': array(['p', 'q'])}\",['B']",
		`{"question": "x:\n**A.** p\nB. q\nAnswer: B", "options": [{"label": "1", "text": "p"}], "answer": "\\boxed{1}"}`,
		`{"columns": ["question"], "data": [["y? a) p, or b) [q]"]]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		set, err := dataset.Read(dataset.Options{Stdin: strings.NewReader(content)}, "-")
		if err != nil {
			return
		}
		for _, r := range set.Rows {
			if r.Stem == "" || r.Options != nil && r.Gold != "" && (len(r.Gold) != 1 || int(r.Gold[0]-'A') >= len(r.Options)) {
				t.Fatalf("got %+v", r)
			}
		}
		if _, err := set.WithResults(make([]dataset.Result, len(set.Rows))).Encode("f.jsonl"); err != nil {
			t.Fatal(err)
		}
	})
}
