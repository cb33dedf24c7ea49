// Cure makes a local language model answer questions more accurately, offline
// and without labels. See README.md, or run "cure --help".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"cure/internal/badinput"
	"cure/internal/cli"
	"cure/internal/progress"
	"cure/internal/run"
)

const (
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(run.GCPercent)
	}

	var commands cli.Commands
	parser := kong.Must(&commands, cli.ParserOptions()...)
	cli.Complete(parser)
	parsed, err := parser.Parse(os.Args[1:])
	if err != nil {
		help := "cure"
		if bad, ok := errors.AsType[*kong.ParseError](err); ok && bad.Context != nil && bad.Context.Selected() != nil {
			help += " " + bad.Context.Selected().Name
		}
		err = badinput.Errorf("%w; see `%s --help`", err, help)
	} else {
		err = commands.Execute(ctx, parsed)
	}
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled):
		exit(exitInterrupted, "interrupted")
	case badinput.Is(err):
		exit(exitBadInput, err.Error())
	default:
		exit(exitFailed, err.Error())
	}
}

func exit(code int, message string) {
	fmt.Fprintln(os.Stderr, "cure:", progress.Printable(message))
	os.Exit(code)
}
