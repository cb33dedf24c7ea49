package cli

import (
	"context"
	"errors"
	"fmt"

	"cure/internal/badinput"
	"cure/models"
)

type pullCommand struct {
	Names []string `arg:"" name:"name" help:"A name from 'cure models', OWNER/REPOSITORY on Hugging Face, a GGUF file in one, or a safetensors folder. A suffix such as :q4_0 picks the quantization."`
}

func (c *pullCommand) Run(ctx context.Context, e *env) error {
	var pulled []models.Model
	for _, name := range c.Names {
		m, err := e.store.Pull(ctx, name)
		if errors.Is(err, models.ErrName) {
			return badinput.Mark(err)
		}
		if errors.Is(err, context.Canceled) {
			e.display.Line("The same command resumes the download.")
		}
		if err != nil {
			return err
		}
		if pulled = append(pulled, m); !e.json {
			if _, err := fmt.Fprintln(e.stdout, m.Path); err != nil {
				return err
			}
		}
	}
	return e.print(pulled, func(*page) {})
}
