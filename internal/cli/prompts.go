package cli

import (
	"io"

	"cure/internal/prompts"
)

type promptsCommand struct {
	Prompts string `placeholder:"FILE" help:"Check this file, and print the wording that it gives."`
}

func (c *promptsCommand) Run(e *env) (err error) {
	var set prompts.Set
	if c.Prompts != "" {
		if set, err = prompts.Read(c.Prompts, e.display.Warn); err != nil {
			return err
		}
	}
	if e.json {
		return e.print(set.Texts(), nil)
	}
	_, err = io.WriteString(e.stdout, set.TOML())
	return err
}
