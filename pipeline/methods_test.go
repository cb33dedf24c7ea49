package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cure/extract"
	"cure/llm"
)

const (
	askTarget = `user: Q: 6 times 7?
A: Please reason step by step, and put your final answer within \boxed{}`
	askOther = `user: Q: 2 plus 2?
A: Please reason step by step, and put your final answer within \boxed{}`
	system    = "system: You are a helpful math assistant."
	toldRight = "user: Well done! Your answer is correct."
	toldWrong = "user: Unfortunately, your answer is wrong! Review your previous answer. Find the reason for the mistake."
)

var other = Question{ID: "other", Kind: extract.Math, Stem: "2 plus 2?"}

func talk(turns ...string) string { return strings.Join(turns, " | ") }

// sent returns every request's conversation, sorted.
func (s *script) sent() (all []string) {
	for _, req := range s.requests {
		var turns []string
		for _, m := range req.Messages {
			turns = append(turns, fmt.Sprintf("%s: %s", m.Role, m.Content))
		}
		if req.Prefix != "" {
			turns = append(turns, "prefix: "+req.Prefix)
		}
		all = append(all, talk(turns...))
	}
	slices.Sort(all)
	return all
}

func expectSent(t *testing.T, name string, model *script, want ...string) {
	t.Helper()
	if slices.Sort(want); !slices.Equal(model.sent(), want) {
		t.Errorf("%s sent\n%s\n\nwant\n%s", name, strings.Join(model.sent(), "\n\n"), strings.Join(want, "\n\n"))
	}
}

func TestEachMethodSendsItsConversations(t *testing.T) {
	// The three predictions are 4, 5 and 4.
	predict := talk(system, askOther)
	lesson := func(prediction, reward string) []string {
		refine := talk(predict, "assistant: "+prediction, reward)
		return []string{predict, refine, talk(refine, "assistant: I see.", askTarget)}
	}
	bare := func(prediction string) []string {
		return []string{predict, talk(predict, "assistant: "+prediction, askTarget)}
	}
	cure := slices.Concat(lesson("4", toldRight), lesson("5", toldWrong), lesson("4", toldRight))
	swapped := slices.Concat(lesson("4", toldWrong), lesson("5", toldRight), lesson("4", toldWrong))
	chosen := int(newSolver(3).seed(target, stageChoice, 0)) % 3

	for name, want := range map[string][]string{
		"zero-shot":      {talk(system, "user: Q: 6 times 7?\nA: Put your final answer within \\boxed{}")},
		"cot":            {talk(system, askTarget)},
		"vote":           slices.Repeat([]string{talk(system, askTarget)}, 3),
		"cure":           cure,
		"cure-random":    cure,
		"cure-spurious":  swapped,
		"cure-labeled":   swapped, // the label is 5
		"cure-no-reward": slices.Concat(bare("4"), bare("5"), bare("4")),
		"cure-no-vote":   append([]string{predict, predict}, cure[3*chosen:3*chosen+3]...),
	} {
		s := newSolver(3)
		model := &script{answer: func(req llm.Request) (llm.Reply, error) {
			switch last := "user: " + req.Messages[len(req.Messages)-1].Content; {
			case last == toldRight || last == toldWrong:
				return says("I see.")
			case last != askOther:
				return says("42")
			case req.Seed == s.seed(other, stageSample, 1):
				return says("5")
			}
			return says("4")
		}}
		s.EarlyStop, s.Generator = Never, model
		result, err := s.Solve(t.Context(), name, Task{Question: target, Neighbors: []Question{other}, Labels: []string{"5"}})
		if expectSent(t, name, model, want...); err != nil || result.Vote.Answer != "42" {
			t.Errorf("%s: got %+v, %v", name, result.Vote, err)
		}
	}
}

func TestPlainSamplesAreCUREsPredictions(t *testing.T) {
	seeds := func(method string, task Task) (found []int32) {
		s, model := newSolver(3), &script{answer: func(llm.Request) (llm.Reply, error) { return says("") }}
		s.Generator = model
		if _, err := s.Solve(t.Context(), method, task); err != nil {
			t.Fatal(err)
		}
		for _, req := range model.requests {
			if len(req.Messages) == 2 {
				found = append(found, req.Seed)
			}
		}
		slices.Sort(found)
		return found
	}
	predictions := seeds("cure", Task{Question: target, Neighbors: []Question{other}})
	if vote, cot := seeds("vote", Task{Question: other}), seeds("cot", Task{Question: other}); !slices.Equal(vote, predictions) || !slices.Contains(vote, cot[0]) {
		t.Errorf("cure drew %v, vote %v and cot %v", predictions, vote, cot)
	}
}

func TestOtherWordingIsUsed(t *testing.T) {
	s, model := newSolver(1), &script{answer: func(llm.Request) (llm.Reply, error) { return says("B") }}
	s.System, s.Generator, s.NoThinking = "", model, true
	s.Prompts = Prompts{StepByStep: "Frage: {question}", FewOptions: "{question} A-{last_letter}?", OptionsLabel: "Wahl:", Correct: "Gut!"}
	if _, err := s.CURE(t.Context(), Question{Stem: "Was ist {last_letter}?"}, []Question{near}); err != nil || !model.requests[2].NoThinking {
		t.Fatal(model.requests, err)
	}
	want := talk("user: Which is red?\nWahl: (A) Venus (B) Mars (C) Earth A-C?", "assistant: B", "user: Gut!", "assistant: B", "user: Frage: Was ist {last_letter}?")
	if got := model.sent()[2]; got != want {
		t.Errorf("got %q", got)
	}
}

// votesOn votes on answers that are given in advance.
func votesOn(t *testing.T, s *Solver, answers string, probabilities ...float64) Vote {
	t.Helper()
	v, err := s.vote(t.Context(), target, func(_ context.Context, i int) (Sample, error) {
		sample := Sample{Answer: answers[i : i+1], Weight: 1}
		if probabilities != nil {
			sample.Reply.MeanLogProb = math.Log(probabilities[i])
		}
		return sample, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestALikelyVoteEndsAtFourNilSixOneAndEightTwo(t *testing.T) {
	for answers, want := range map[string]int{"1111222222222222": 4, "1211111222222222": 7, "2121111111222222": 10, "1212121212121212": 16, "11211": 4} {
		s := newSolver(len(answers))
		if s.EarlyStop = Likely; len(votesOn(t, s, answers).Samples) != want {
			t.Errorf("%s: drew %d, want %d", answers, len(votesOn(t, s, answers).Samples), want)
		}
	}
}

func TestConfidenceOutweighsNumbersAndNeverEndsEarly(t *testing.T) {
	s := newSolver(3)
	s.Confidence = true
	if v := votesOn(t, s, "112", 0.3, 0.4, 0.8); v.Answer != "2" || v.Counts[1].Votes != 2 || math.Abs(v.Counts[1].Weight-0.7) > 1e-9 {
		t.Errorf("got %+v", v.Counts)
	}
}

// shares scores a text by the word that its last step has.
func shares(byStep map[string]float64) *script {
	return &script{answer: func(req llm.Request) (llm.Reply, error) {
		text, reply, latest := req.Messages[0].Content, llm.Reply{}, -1
		for step, share := range byStep {
			if at := strings.LastIndex(text, step); at > latest {
				latest, reply.Share = at, share
			}
		}
		return reply, nil
	}}
}

func TestBestOfNWeighsEachVoteByItsLowestStep(t *testing.T) {
	replies := []string{"Shaky.\n\nIt is 41.", "Shaky.\n \n\nIt is 41.", "Sound.\n\nIt is 42.", "Lost.\n\nQuite lost."}
	judged := func(steps string) string {
		return "user: Here is a question, and the first steps of an answer.\n\nQuestion: 6 times 7?\n\nSteps:\n" + steps + "\n\nAre all of these steps right? Reply with only Yes or No."
	}
	for name, c := range map[string]struct {
		scorer func(llm.Generator) Scorer
		words  llm.Words
		sent   []string
	}{
		"shepherd": {func(g llm.Generator) Scorer { return Shepherd{g} }, llm.Words{For: "+", Against: "-"}, []string{
			"plain: 6 times 7? Shaky. ки", "plain: 6 times 7? Shaky. ки\nIt is 41. ки", "plain: 6 times 7? Sound. ки", "plain: 6 times 7? Sound. ки\nIt is 42. ки",
		}},
		"judge": {func(g llm.Generator) Scorer { return Judge{Generator: g} }, llm.Words{For: "Yes", Against: "No"}, []string{
			judged("Shaky."), judged("Shaky.\n\nIt is 41."), judged("Sound."), judged("Sound.\n\nIt is 42."),
		}},
	} {
		s, scores := newSolver(4), shares(map[string]float64{"Shaky": 0.25, "Sound": 0.75, "It is": 0.9})
		model := &script{answer: func(req llm.Request) (llm.Reply, error) {
			return says(replies[slices.IndexFunc([]int{0, 1, 2, 3}, func(i int) bool { return s.seed(target, stageSample, i) == req.Seed })])
		}}
		s.Generator, s.Scorer, s.Search.MaxTokens = model, c.scorer(scores), 5
		result, err := s.Solve(t.Context(), "best-of-n", Task{Question: target})
		expectSent(t, name, model, slices.Repeat([]string{talk(system, askTarget)}, 4)...)
		expectSent(t, name, scores, append(c.sent, c.sent[:2]...)...)
		if err != nil || !slices.Equal(result.Vote.Counts, []Count{{"42", 1, 0.75}, {"41", 2, 0.5}}) || scores.requests[0].Weigh != c.words || model.requests[0].MaxTokens != 5 {
			t.Errorf("%s: got %+v, %v", name, result.Vote.Counts, err)
		}
	}
}

func TestAJudgeWithoutProbabilitiesStatesOneNumber(t *testing.T) {
	for reply, want := range map[string]float64{"0.8": 0.8, "About .25.": 0.25, "90%": 0.9, "1": 1, "0": 0, "7": 0.5, "Step 1 is worth 0.2": 0.5, "Yes": 0.5} {
		unreadable := false
		model := &script{answer: func(llm.Request) (llm.Reply, error) { return says(reply) }}
		got, err := Judge{Generator: model, Stated: 16, Unreadable: func() { unreadable = true }}.Score(t.Context(), target, []string{"a"})
		if err != nil || got != want || unreadable != (want == 0.5) || !strings.HasSuffix(model.sent()[0], "only a number from 0 to 1.") {
			t.Errorf("%q: got %v, %v", reply, got, err)
		}
	}
}

// tree is a model whose next steps depend on the steps so far and the index of the sample.
func tree(s *Solver, next map[string][]string) *script {
	return &script{answer: func(req llm.Request) (llm.Reply, error) {
		for i, step := range next[req.Prefix] {
			if s.seed(target, stageStep+stage(req.Prefix), i) == req.Seed {
				stop := map[bool]llm.Stop{true: llm.StopUntil, false: llm.StopEnd}[strings.HasSuffix(step, req.Until)]
				return llm.Reply{Text: step, Stop: stop, GeneratedTokens: 2, MeanLogProb: -1}, nil
			}
		}
		return says("")
	}}
}

func TestMCTSFollowsTheBestScoresAndThenExplores(t *testing.T) {
	next := map[string][]string{
		"":           {"Shaky.\n\n", "Sound.\n\n", "\nSound.\n\n"},
		"Sound.\n\n": {"", "", "", "It is 41."},
		"Shaky.\n\n": {"It is 42.", "It is 42.", "It is 40."},
	}
	asked := func(prefix string, times int) []string {
		return slices.Repeat([]string{strings.TrimSuffix(talk(system, askTarget, "prefix: "+prefix), " | prefix: ")}, times)
	}
	first := slices.Concat(asked("", 3), asked("Sound.\n\n", 6))
	for paths, want := range map[int]struct {
		sent    []string
		answers string
		scores  int
	}{1: {first, "41", 3}, 3: {slices.Concat(first, asked("Shaky.\n\n", 3)), "41 42 42", 5}} {
		s, scores := newSolver(8), shares(map[string]float64{"Shaky": 0.4, "Sound": 0.6, "41": 0.1, "42": 0.9, "40": 0.2})
		model := tree(s, next)
		s.Generator, s.Scorer, s.Search = model, Shepherd{scores}, Search{Width: 3, Paths: paths}
		result, err := s.Solve(t.Context(), "mcts", Task{Question: target})
		expectSent(t, "mcts", model, want.sent...)
		var answers []string
		for _, sample := range result.Vote.Samples {
			answers = append(answers, sample.Answer)
		}
		if err != nil || strings.Join(answers, " ") != want.answers || len(scores.requests) != want.scores || model.requests[3].MaxTokens != 7 {
			t.Errorf("%d paths: got %q from %d scores, %v", paths, answers, len(scores.requests), err)
		}
	}
}

func TestMCTSEndsAtItsLimits(t *testing.T) {
	next := map[string][]string{"": {"So far 1.\n\n"}, "So far 1.\n\n": {"So it is 2.\n\n"}}
	for search, want := range map[Search]llm.Reply{
		{Width: 1}:               {Text: "So far 1.\n\nSo it is 2.", Stop: llm.StopEnd},
		{Width: 1, Depth: 1}:     {Text: "So far 1.", Stop: llm.StopLength},
		{Width: 1, MaxTokens: 2}: {Text: "So far 1.", Stop: llm.StopLength},
	} {
		s := newSolver(1)
		s.Generator, s.Scorer, s.Search = tree(s, next), Shepherd{shares(nil)}, search
		if result, err := s.Solve(t.Context(), "mcts", Task{Question: target}); err != nil || result.Vote.Samples[0].Reply != want {
			t.Errorf("%+v: got %+v, %v", search, result.Vote.Samples, err)
		}
	}
}
