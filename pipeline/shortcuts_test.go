package pipeline

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"cure/extract"
	"cure/internal/journal"
	"cure/internal/seeded"
	"cure/llm"
)

// The replies of the simulated model, each with the value that it votes for.
var outcomes = map[llm.Reply]string{
	{Text: `\boxed{1}`, Stop: llm.StopEnd}:        "1",
	{Text: `\boxed{1.0}`, Stop: llm.StopEnd}:      "1",
	{Text: `So it is 2.`, Stop: llm.StopEnd}:      "2",
	{Text: `\boxed{3} and`, Stop: llm.StopLength}: "3",
	{Text: `So far 2 and`, Stop: llm.StopLength}:  "",
	{Text: `I cannot say.`, Stop: llm.StopEnd}:    "",
	{Thinking: `\boxed{2}`, Stop: llm.StopLength}: "",
}

// plainCURE is the protocol with no shortcut: all conversations run in full,
// one after another. It returns them, and the value that wins.
func plainCURE(s *Solver, model func(llm.Request) llm.Reply, q Question, neighbors []Question) ([][]llm.Message, string) {
	conversations := make([][]llm.Message, s.Samples)
	everyone := func(about Question, at stage, text func(i int) string) (values []string) {
		for i := range conversations {
			turns := append(slices.Clip(conversations[i]), llm.Message{Role: llm.User, Content: text(i)})
			reply := model(llm.Request{Messages: turns, Sampling: s.Sampling, Seed: s.seed(about, at, i)})
			conversations[i] = append(turns, llm.Message{Role: llm.Assistant, Content: reply.Text})
			values = append(values, outcomes[reply])
		}
		return values
	}
	majority := func(about Question, values []string) string {
		counts, most := map[string]int{}, 0
		for _, v := range values {
			if v != "" {
				counts[v]++
				most = max(most, counts[v])
			}
		}
		var leaders []string
		for _, v := range values {
			if v != "" && counts[v] == most && !slices.Contains(leaders, v) {
				leaders = append(leaders, v)
			}
		}
		if most == 0 {
			return ""
		}
		return leaders[int(s.seed(about, stageTie, 0))%len(leaders)]
	}
	for i := range conversations {
		conversations[i] = s.start()
	}
	for _, near := range slices.Backward(neighbors) {
		predictions := everyone(near, stageSample, func(int) string { return Prompts{}.stepByStep(near) })
		label := majority(near, predictions)
		everyone(near, stageRefine, func(i int) string { return Prompts{}.reward(label != "" && predictions[i] == label) })
	}
	winner := majority(q, everyone(q, stageCandidate, func(int) string { return Prompts{}.stepByStep(q) }))
	return conversations, winner
}

func TestShortcutsChangeNoAnswer(t *testing.T) {
	var replies []llm.Reply
	for r := range outcomes {
		replies = append(replies, r)
	}
	slices.SortFunc(replies, func(a, b llm.Reply) int { return slices.Compare([]byte(a.Text), []byte(b.Text)) })
	var early, tied, unanswered, shared int

	seeded.Check(t, 150, func(rt *rapid.T) {
		// A reply depends on all of its request. Few kinds make for agreement, many for ties.
		kinds := rapid.SliceOfN(rapid.SampledFrom(replies), 1, 6).Draw(rt, "replies")
		model := func(req llm.Request) llm.Reply {
			return kinds[int(sha256.Sum256(fmt.Append(nil, req))[0])%len(kinds)]
		}
		s := newSolver(rapid.IntRange(1, 9).Draw(rt, "samples"))
		s.Seed = rapid.Int64().Draw(rt, "seed")
		j, err := journal.Open(t.TempDir(), journal.Settings{}, nil)
		if err != nil {
			rt.Fatal(err)
		}
		defer j.Close()
		backend := &script{answer: func(req llm.Request) (llm.Reply, error) { return model(req), nil }}
		wrapped := j.Wrap(backend)
		asked := &script{answer: func(req llm.Request) (llm.Reply, error) { return wrapped.Generate(t.Context(), req) }}
		s.Generator = asked

		pool := []Question{{Kind: extract.Math, Stem: "a"}, {Kind: extract.Math, Stem: "b"}, {Kind: extract.Math, Stem: "c"}}
		k := rapid.IntRange(1, 2).Draw(rt, "neighbors")
		questions, neighbors := make([]Question, 4), make([][]Question, 4)
		results, errs := make([]Result, 4), make([]error, 4)
		var running sync.WaitGroup
		for i := range questions {
			questions[i] = Question{Kind: extract.Math, Stem: "wxyz"[i : i+1]}
			neighbors[i] = rapid.Permutation(pool).Draw(rt, "pool")[:k]
			running.Go(func() { results[i], errs[i] = s.CURE(t.Context(), questions[i], neighbors[i]) })
		}
		running.Wait()

		for i, q := range questions {
			got := results[i].Vote
			conversations, want := plainCURE(s, model, q, neighbors[i])
			if errs[i] != nil || got.Answer != want && !s.Rule(q).Equal(got.Answer, want) {
				rt.Fatalf("got %q, %v; the plain protocol gives %q", got.Answer, errs[i], want)
			}
			for n, sample := range got.Samples {
				if !reflect.DeepEqual(sample.Conversation(), conversations[n]) {
					rt.Fatalf("conversation %d is %q, want %q", n, sample.Conversation(), conversations[n])
				}
				if decided(got.Samples[:n], s.Samples) {
					rt.Fatalf("%d samples were drawn, but %d decide", len(got.Samples), n)
				}
			}
			early += count(len(got.Samples) < s.Samples)
			tied += count(len(got.Counts) > 1 && got.Counts[0].Votes == got.Counts[1].Votes)
			unanswered += count(want == "")
		}
		shared += count(len(backend.requests) < len(asked.requests))
	})
	t.Logf("%d votes ended early, %d were tied and %d had no answer; %d runs shared turns", early, tied, unanswered, shared)
	if min(early, tied, unanswered, shared) < 10 {
		t.Error("some kind of case hardly came up")
	}
}

func decided(samples []Sample, of int) bool {
	votes := []int{0, 0, 0}
	for _, s := range samples {
		if v := outcomes[s.Reply]; v != "" {
			votes[v[0]-'1']++
		}
	}
	slices.Sort(votes)
	return votes[2] > votes[1]+of-len(samples)
}

func count(b bool) int { return map[bool]int{true: 1}[b] }
