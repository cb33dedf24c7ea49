package run_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/progress"
	"cure/internal/run"
	"cure/llm"
	"cure/pipeline"
)

func TestRowsToReviewAreFlagged(t *testing.T) {
	p := &parrot{
		replies: map[string][]string{"20": {"1", "1", "1", "2"}, "30": {"1", "1", "2", "3"}, "40": {"1", "2"}},
		hook:    func(stem string) error { return map[string]error{"50": llm.ErrTooLong}[stem] },
	}
	j := jobOn(p, "Question,Team\n10,a\n15,b\n20,c\n30,d\n40,e\n50,f\nnone,g\n70,h")
	j.Parts[0].Arms[0].Samples, j.Solver.EarlyStop, j.Output = 4, pipeline.Never, filepath.Join(t.TempDir(), "out.csv")
	outcome, err := in(j, t.TempDir(), 7).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := "Question,Team,cure_answer,cure_agreement,cure_review\n10,a,10,1,\n15,b,15,1,\n20,c,1,0.75,\n30,d,1,0.5,low agreement\n" +
		"40,e," + *outcome.Answers[4].Answer + ",0.5,tie\n50,f,,,failed\nnone,g,,,no answer\n"
	for _, path := range []string{j.Output, filepath.Join(outcome.Summary.Dir, run.SheetFile)} {
		if got, err := os.ReadFile(path); string(got) != want || outcome.Summary.Results[0].Review != 4 {
			t.Errorf("%s has %q (%v), and the summary %+v", path, got, err, outcome.Summary.Results)
		}
	}
}

func TestADescriptionIsAnsweredButNotScored(t *testing.T) {
	outcome, err := in(jobOn(&parrot{}, "question_id,prompt,answer,answer_type\n1,10,10,number\n2,20,Any even number,description"), t.TempDir(), 0).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	a, score := outcome.Answers[1], outcome.Summary.Results[0]
	if a.Status != run.Answered || a.Correct != nil || !a.Ungradable || score.Graded != 1 || score.Ungradable != 1 || *score.Accuracy != 1 {
		t.Errorf("got %+v and %+v", a, score)
	}
}

func TestABadOutputIsRefusedBeforeAnyWork(t *testing.T) {
	t.Chdir(t.TempDir())
	const content = "question\n10\n20\n"
	if err := os.WriteFile(run.SheetFile, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"dir", "./answers.csv", "is also the input"}, {".", "", "would be replaced"}, {"dir", "dir/journal.jsonl", "the run's own files"},
		{"dir", "out.pdf", "end the name in"}, {"dir", "missing/out.csv", "make its folder"},
	} {
		p := &parrot{}
		j := job(p)
		j.Parts[0].Data, _ = dataset.Read(dataset.Options{}, run.SheetFile)
		j.Output = c[1]
		_, err := in(j, c[0], 0).Run(t.Context())
		if kept, _ := os.ReadFile(run.SheetFile); !badinput.Is(err) || !strings.Contains(err.Error(), c[2]) || p.searched.Load() != 0 || string(kept) != content {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestARunWarnsEarlyWhenRepliesHaveNoAnswer(t *testing.T) {
	for stem, want := range map[string]string{"Which rule is R%d": "give --kind math", "%d": ""} {
		content := "question\n"
		for i := range 30 {
			content += fmt.Sprintf(stem+"\n", i)
		}
		var log bytes.Buffer
		j := jobOn(&parrot{}, content)
		j.Display = progress.New(&log, false)
		if _, err := in(j, t.TempDir(), 0).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		warned := strings.Count(log.String(), "have no answer") == 1 && strings.Contains(log.String(), "16 of the first 16 replies have no answer")
		if !strings.Contains(log.String(), want) || warned != (want != "") {
			t.Errorf("%q: got %q", stem, log.String())
		}
	}
}
