package pipeline

import (
	"context"
	"slices"
	"testing"

	"cure/extract"
	"cure/internal/testfiles"
	"cure/llm"
)

// Real replies, eight to a question, stand in for the model. The log has the figures of docs/method.md.
func TestDecidedVotesOnRealReplies(t *testing.T) {
	type row struct {
		ID       string `json:"question_id"`
		Response string
	}
	rows := testfiles.Lines[row](t, testfiles.Public(t, "responses/math_qwen_8samples.jsonl"))
	drawn, changed := map[EarlyStop]int{}, map[EarlyStop]int{}
	for replies := range slices.Chunk(rows, 8) {
		q, all := Question{Kind: extract.Math, Stem: replies[0].ID}, ""
		if replies[7].ID != q.Stem {
			t.Fatalf("%s does not have eight replies", q.Stem)
		}
		for _, stop := range []EarlyStop{Never, Decided, Likely} {
			s := Solver{Samples: 8, EarlyStop: stop}
			vote, err := s.vote(t.Context(), q, func(_ context.Context, i int) (Sample, error) {
				return s.read(q, Sample{Reply: llm.Reply{Text: replies[i].Response, Stop: llm.StopEnd}, Weight: 1}), nil
			})
			if err != nil {
				t.Fatal(err)
			}
			if stop == Never {
				all = vote.Answer
			}
			drawn[stop], changed[stop] = drawn[stop]+len(vote.Samples), changed[stop]+count(vote.Answer != all)
		}
	}
	t.Logf("samples drawn: %v; answers changed: %v", drawn, changed)
	if drawn[Never] != len(rows) || drawn[Decided] > len(rows)*3/4 || changed[Decided] != 0 {
		t.Error("deciding early must save a quarter of these samples, and change no answer")
	}
}
