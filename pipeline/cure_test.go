package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"cure/extract"
	"cure/internal/seeded"
	"cure/llm"
)

// A script answers with a function, and records the requests.
type script struct {
	answer   func(llm.Request) (llm.Reply, error)
	mu       sync.Mutex
	requests []llm.Request
}

func (s *script) Generate(_ context.Context, req llm.Request) (llm.Reply, error) {
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()
	return s.answer(req)
}

func says(text string) (llm.Reply, error) { return llm.Reply{Text: text, Stop: llm.StopEnd}, nil }

func newSolver(samples int) *Solver {
	return &Solver{Samples: samples, System: SystemMath, Sampling: llm.Sampling{Temperature: 0.6, TopP: 0.8, MaxTokens: 9}}
}

var (
	target = Question{ID: "x", Kind: extract.Math, Stem: "6 times 7?"}
	near   = Question{ID: "near", Kind: extract.Choice, Stem: "Which is red?", Options: []string{"Venus", "Mars", "Earth"}}
)

func TestConversationsAreThePapers(t *testing.T) {
	s := newSolver(4)
	s.EarlyStop = Never
	predictions := map[int32]string{}
	for i, text := range []string{`\boxed{B}`, `\boxed{A}`, "The answer is (B).", `\boxed{D}`} { // D is no option
		predictions[s.seed(near, stageSample, i)] = text
	}
	s.Generator = &script{answer: func(req llm.Request) (llm.Reply, error) {
		text := map[int]string{2: predictions[req.Seed], 4: "Let me see.", 6: `\boxed{42}`}[len(req.Messages)]
		return llm.Reply{Text: text, Thinking: `\boxed{C}`, Stop: llm.StopEnd}, nil
	}}
	result, err := s.CURE(t.Context(), target, []Question{near})
	if err != nil || result.Vote.Answer != "42" || result.Rounds[0].Label.Answer != "B" || len(result.Vote.Samples) != 4 {
		t.Fatalf("got %+v, %v", result, err)
	}
	const right = "Well done! Your answer is correct."
	const wrong = "Unfortunately, your answer is wrong! Review your previous answer. Find the reason for the mistake."
	for i, reward := range []string{right, wrong, right, wrong} {
		want := []llm.Message{
			{Role: "system", Content: "You are a helpful math assistant."},
			{Role: "user", Content: "Q: Which is red?\nAnswer Choices: (A) Venus (B) Mars (C) Earth\nA: Please reason step by step, and put your final answer (selected from options A to C) within \\boxed{}"},
			{Role: "assistant", Content: predictions[s.seed(near, stageSample, i)]},
			{Role: "user", Content: reward},
			{Role: "assistant", Content: "Let me see."},
			{Role: "user", Content: "Q: 6 times 7?\nA: Please reason step by step, and put your final answer within \\boxed{}"},
			{Role: "assistant", Content: `\boxed{42}`},
		}
		if got := result.Vote.Samples[i].Conversation(); !reflect.DeepEqual(got, want) {
			t.Errorf("conversation %d:\n got %q\nwant %q", i, got, want)
		}
	}
	seeds := map[int32]bool{}
	for _, req := range s.Generator.(*script).requests {
		seeds[req.Seed] = req.Seed >= 0
	}
	if len(seeds) != 12 {
		t.Errorf("%d different seeds, want 12", len(seeds))
	}
}

func TestTenOptionsHaveTheirOwnWording(t *testing.T) {
	got := Prompts{}.stepByStep(Question{Stem: "100%?", Options: strings.Split("abcdefghij", "")})
	if !strings.HasPrefix(got, "Q: 100%?\n") || !strings.HasSuffix(got, "(J) j\nA: Please provide a step-by-step explanation, followed by your final answer (selected from options A to J) within \\boxed{}") {
		t.Errorf("got %q", got)
	}
}

func TestSeveralNeighborsGoLeastSimilarFirst(t *testing.T) {
	s := newSolver(1)
	s.System, s.Generator = "", &script{answer: func(llm.Request) (llm.Reply, error) { return says("1") }}
	result, err := s.CURE(t.Context(), target, []Question{{Stem: "nearest"}, {Stem: "farther"}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range result.Vote.Samples[0].Conversation() {
		got = append(got, fmt.Sprintf("%.10s", m.Content))
	}
	if want := []string{"Q: farther", "1", "Well done!", "1", "Q: nearest", "1", "Well done!", "1", "Q: 6 times", "1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAgreementNeedsFiveOfEight(t *testing.T) {
	model := &script{answer: func(llm.Request) (llm.Reply, error) { return says(`\boxed{B}`) }}
	s := newSolver(8)
	s.Generator = model
	result, err := s.CURE(t.Context(), near, []Question{target})
	if err != nil || len(model.requests) != 15 || !slices.Equal(result.Vote.Counts, []Count{{"B", 5, 5}}) {
		t.Errorf("%d requests gave %v, %v", len(model.requests), result.Vote.Counts, err)
	}
}

func TestAnErrorIsNoAnswer(t *testing.T) {
	s := newSolver(4)
	s.Generator = &script{answer: func(req llm.Request) (llm.Reply, error) {
		if req.Seed == s.seed(near, stageRefine, 1) {
			return llm.Reply{}, llm.ErrTooLong
		}
		return says("1")
	}}
	if _, err := s.CURE(t.Context(), target, []Question{near}); !errors.Is(err, llm.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

func TestTiesAreBrokenFairly(t *testing.T) {
	wins := map[string]int{}
	for seed := range int64(300) {
		s := newSolver(7)
		s.Seed = seed
		v, err := s.vote(t.Context(), target, func(_ context.Context, i int) (Sample, error) {
			return Sample{Answer: []string{"1", "2", "3", "4", "3.0", "2", "1"}[i], Weight: 1}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		wins[v.Answer]++
	}
	if len(wins) != 3 || min(wins["1"], wins["2"], wins["3"]) < 70 {
		t.Errorf("wins: %v", wins)
	}
}

func TestTheMatchRuleDecidesVotesAndRewards(t *testing.T) {
	for match, want := range map[extract.Match]string{extract.Meaning: "3/4 [true true true false false]", extract.Paper: "2 [false false false true true]"} {
		s, other := newSolver(5), Question{Stem: "other"}
		s.Match, s.EarlyStop = match, Never
		predictions := map[int32]string{}
		for i, answer := range []string{"3/4", "0.75", `\frac{3}{4}`, "2", "2"} {
			predictions[s.seed(other, stageSample, i)] = answer
		}
		s.Generator = &script{answer: func(req llm.Request) (llm.Reply, error) { return says(`\boxed{` + predictions[req.Seed] + "}") }}
		result, err := s.CURE(t.Context(), target, []Question{other})
		if err != nil {
			t.Fatal(err)
		}
		var agreed []bool
		for _, l := range result.Rounds[0].Lessons {
			agreed = append(agreed, l.Agreed)
		}
		if got := fmt.Sprintf("%s %v", result.Rounds[0].Label.Answer, agreed); got != want {
			t.Errorf("%s: got %s", match, got)
		}
	}
}

// 10% equals both 10 and 0.1, so the groups depend on which sample comes first.
func TestVotesGroupByIndexNotByArrival(t *testing.T) {
	answers := []string{"0.1", "10", `10\%`, "10", "10", "1/10"}
	seeded.Check(t, 50, func(rt *rapid.T) {
		delays := rapid.Permutation([]time.Duration{1, 2, 3, 4, 5, 6}).Draw(rt, "delays")
		synctest.Test(t, func(t *testing.T) {
			s := newSolver(len(answers))
			s.EarlyStop = Never
			v, err := s.vote(t.Context(), target, func(_ context.Context, i int) (Sample, error) {
				time.Sleep(delays[i])
				return Sample{Answer: answers[i], Weight: 1}, nil
			})
			if slices.SortFunc(v.Counts, func(a, b Count) int { return strings.Compare(a.Answer, b.Answer) }); err != nil || !slices.Equal(v.Counts, []Count{{"0.1", 3, 3}, {"10", 3, 3}}) {
				t.Errorf("got %v, %v", v.Counts, err)
			}
		})
	})
}
