package run

import (
	"context"
	"errors"
	"slices"
	"sync"

	"cure/internal/badinput"
	"cure/llm"
	"cure/pipeline"
)

// statedTokens is room for a judge's number, and a few words around it.
const statedTokens = 16

// checkAbilities refuses what the backend or the model cannot do, before any
// work. It returns the way in which that model can judge steps.
func (j Job) checkAbilities(ctx context.Context) (pipeline.Judge, error) {
	model, tokens := j.Backend.Describe(), j.context()
	require := func(needed bool, req llm.Request, what, advice string) error {
		if !needed {
			return nil
		}
		req.NoThinking = j.Solver.NoThinking
		err := j.Backend.Supports(ctx, req, tokens)
		if errors.Is(err, llm.ErrUnsupported) {
			err = badinput.Errorf("%s: %w; %s", what, err, advice)
		}
		return err
	}
	const inProcess = "leave it out, or use --backend llama"
	err := require(j.Solver.NoThinking, llm.Request{}, "--think off", "leave it out, or choose a model such as qwen3-8b")
	if err == nil && j.any(continues) && model.Thinks && !j.Solver.NoThinking {
		err = badinput.Errorf("mcts searches the steps of a reply, and %s would think first: give --think off, or choose another model", model.Chat.Name)
	}
	if err == nil {
		err = require(j.Solver.Confidence, llm.Request{LogProb: true}, "--vote confidence", inProcess)
	}
	if err == nil {
		err = require(j.any(continues), llm.Request{Prefix: "One, two,", LogProb: true}, "mcts", inProcess)
	}
	if err != nil || !slices.ContainsFunc(j.Parts, func(p Part) bool { return p.Any(scores) && !p.Shepherd }) {
		return pipeline.Judge{}, err
	}
	return j.chooseJudge(ctx, tokens)
}

// chooseJudge prefers probabilities to a stated number, and no thinking to some.
func (j Job) chooseJudge(ctx context.Context, tokens int) (pipeline.Judge, error) {
	model := j.Backend.Describe()
	judge := pipeline.Judge{Prompts: j.Prompts.Prompts, NoThinking: model.Thinks, Unreadable: sync.OnceFunc(func() {
		j.Display.Warn(model.Chat.Name + " did not rate a step with one number from 0 to 1; such steps score 0.5")
	})}
	var err error
	if model.Thinks {
		if err = j.Backend.Supports(ctx, llm.Request{NoThinking: true}, tokens); err != nil {
			judge.NoThinking, judge.Stated = false, j.Solver.Sampling.MaxTokens
		}
	}
	if err == nil {
		if err = j.Backend.Supports(ctx, llm.Request{NoThinking: judge.NoThinking, Weigh: llm.Words{For: "yes", Against: "no"}}, tokens); err != nil {
			judge.Stated = statedTokens
		}
	}
	if errors.Is(err, llm.ErrUnsupported) {
		j.Display.Line("note: steps are scored by a number that the model states (" + err.Error() + ")")
		err = nil
	}
	return judge, err
}
