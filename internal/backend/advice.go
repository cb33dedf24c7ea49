package backend

import (
	"context"
	"errors"
	"fmt"

	"cure/internal/badinput"
	"cure/llm"
)

// shorten is the advice for a conversation that outgrows what the model was trained on.
const shorten = "lower --max-tokens or --neighbors, shorten the question, or use a model with a longer context"

// advised adds to errors what the user can do about them.
type advised struct {
	Generator
	name, tooLong string
}

func (g advised) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := g.Generator.Generate(ctx, req)
	if errors.Is(err, llm.ErrTooLong) {
		err = fmt.Errorf("%w; %s", err, g.tooLong)
	}
	if errors.Is(err, llm.ErrUnusable) {
		err = badinput.Errorf("%s: %w", g.name, err)
	}
	return reply, err
}

func warnOfLoweredContext(warn func(string), asked, trained int, name string) {
	if trained > 0 && asked > trained {
		warn(fmt.Sprintf("--ctx %d is lowered to the %d tokens that %s was trained on", asked, trained, name))
	}
}
