package dataset_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/testfiles"
	"cure/pipeline"
)

func read(t *testing.T, content string) (*dataset.Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("q.jsonl", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return dataset.Read("q.jsonl")
}

func describe(r dataset.Row) string {
	return fmt.Sprintf("%s|%s|%s|%s", r.ID, r.Kind, r.Text(), r.Gold)
}

func TestRows(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeff\r\n{\"Question\": \" Why? \"}\r\n\r\n":                                   "1|math|Why?|",
		`{"id": 12345678901234567890, "problem": "x", "answer": 142.0}`:                  "12345678901234567890|math|x|142.0",
		`{"question": "x", "answer": "2+2=<<4>>\n#### 1,004"}`:                           "1|math|x|1,004",
		`{"question": "x", "options": {"B": "q", "A": "p"}, "answer": "q"}`:              "1|choice|x\nAnswer Choices: (A) p (B) q|B",
		`{"question": "x", "options": ["B", "A"], "label": "A"}`:                         "1|choice|x\nAnswer Choices: (A) B (B) A|A",
		`{"question": "x\nAnswer Choices: (A) 7 (B) 9", "choices": [7, 9], "answer": 9}`: "1|choice|x\nAnswer Choices: (A) 7 (B) 9|B",
	} {
		set, err := read(t, content)
		if err != nil || len(set.Rows) != 1 || describe(set.Rows[0]) != want {
			t.Errorf("%q: got %+v, %v; want %q", content, set, err, want)
		}
	}
}

func TestErrorsNameThePlaceAndTheCure(t *testing.T) {
	const good = `{"question": "x"}` + "\n"
	for content, want := range map[string]string{
		"\n \n":                                                   "q.jsonl has no questions",
		good + `{"question": "y"`:                                 "q.jsonl:2: this is not complete JSON",
		good + "\n" + `{"text": "y"}`:                             `q.jsonl:3: the row has no question`,
		"question,answer\n":                                       "q.jsonl:1: this is not a JSON object",
		good[:17] + good:                                          "q.jsonl:1: text follows the object",
		"{\"question\": \"caf\xe9\"}":                             "q.jsonl:1: this is not UTF-8",
		`{"question": ["x"]}`:                                     "must be text or a number",
		`{"question": 1, "Question": 2}`:                          "two fields",
		`{"question": "x", "opa": "p", "opb": "q"}`:               "separate fields",
		`{"question": "x", "options": "A) p B) q"}`:               "give the options as",
		`{"question": "x", "options": {"A": "p", "C": "q"}}`:      "no option B",
		`{"question": "x", "options": ["p", ""]}`:                 "option B has no text",
		`{"question": "x", "options": ["p", "q"], "answer": 1}`:   "a letter from A to B",
		`{"question": "x", "options": ["O", "A"], "answer": "A"}`: "or the text of option B",
		`{"question": "x", "options": [1, 2], "answer": 1}`:       "text or its number",
	} {
		if _, err := read(t, content); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestUnusableIDsAreReplaced(t *testing.T) {
	for second, want := range map[string]string{`"id": "a",`: `q.jsonl:2: the id "a" is also at q.jsonl:1`, "": "q.jsonl:2: this row has no id"} {
		set, err := read(t, `{"id": "a", "question": "x"}`+"\n{"+second+`"question": "y"}`)
		if err != nil || set.Rows[0].ID != "1" || set.Rows[1].ID != "2" || !strings.Contains(strings.Join(set.Warnings, ""), want) {
			t.Errorf("got %+v, %v; want %q", set, err, want)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	for file, want := range map[string]struct {
		rows             int
		id, gold, system string
	}{
		"gsm8k_test.jsonl": {1319, "1", "18", pipeline.SystemMath},
		"medqa_test.jsonl": {1273, "1", "B", pipeline.SystemMedical},
		"svamp.jsonl":      {1000, "chal-1", "51", pipeline.SystemGeneral},
	} {
		set, err := dataset.Read(testfiles.Public(t, "benchmarks/"+file))
		if err != nil {
			t.Fatal(err)
		}
		if first := set.Rows[0]; len(set.Rows) != want.rows || first.ID != want.id || !(extract.Rule{Kind: first.Kind}).Equal(first.Gold, want.gold) || set.System != want.system {
			t.Errorf("%s: %d rows, first %q, system %q", file, len(set.Rows), describe(first), set.System)
		}
	}
}
