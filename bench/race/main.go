// Race times CURE in this process against Ollama and against a bare loop of
// llama_decode. `make bench` runs it, and docs/performance.md explains it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands has the race, and the contestants that it starts as processes of
// their own, so that each one's memory can be told apart.
type commands struct {
	Race    race           `cmd:"" default:"withargs" help:"Run the race."`
	Plain   plainCommand   `cmd:"" hidden:""`
	Ceiling ceilingCommand `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := kong.Parse(new(commands), kong.Name("race"), kong.BindTo(ctx, (*context.Context)(nil))).Run()
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "race:", err)
		os.Exit(1)
	}
}
