// Package cli holds the commands, a file each.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
	"github.com/ollama/ollama/format"
	"golang.org/x/term"

	"cure/internal/badinput"
	"cure/internal/config"
	"cure/internal/progress"
	"cure/internal/suite"
	"cure/llm/llama"
	"cure/models"
)

// Commands is the grammar of the command line.
type Commands struct {
	JSON    bool        `help:"Write JSON to standard output."`
	Verbose bool        `help:"Show llama.cpp's log on standard error."`
	Config  string      `placeholder:"FILE" env:"CURE_CONFIG" help:"A TOML file of flags (default: cure/config.toml in your config folder)."`
	Version versionFlag `help:"Print the commit, the version of llama.cpp and the backends."`
	serverFlags

	Run        runCommand        `cmd:"" help:"Answer every question in a file, and score those that have a gold answer."`
	Ask        askCommand        `cmd:"" help:"Answer one question, and show how."`
	Bench      benchCommand      `cmd:"" help:"Compare methods on the same questions: does CURE beat plain voting for the same tokens?"`
	Report     reportCommand     `cmd:"" help:"Make tables and a page from the folders of runs, without a model."`
	Prompts    promptsCommand    `cmd:"" help:"Print every template and reward line, in the form that --prompts reads."`
	Data       dataCommand       `cmd:"" help:"Show how a file of questions is read, without a model."`
	Grade      gradeCommand      `cmd:"" help:"Find and check the answers in saved responses, without a model."`
	Pull       pullCommand       `cmd:"" help:"Download models and benchmarks. No other command downloads anything."`
	Models     modelsCommand     `cmd:"" help:"List the models on this machine, and the models and benchmarks that have short names."`
	Doctor     doctorCommand     `cmd:"" help:"Describe this build and this machine, and how a model would fit."`
	GPUCheck   gpuCheckCommand   `cmd:"" name:"gpu-check" help:"Check the GPU's logits and measure its speed, on generated models."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands and flags in a shell."`

	config *config.File
}

// BeforeResolve is kong's hook for reading the config file.
func (c *Commands) BeforeResolve(ctx *kong.Context) (err error) {
	for _, flag := range ctx.Model.Flags {
		if flag.Name == config.Flag {
			c.config, err = config.Read(ctx.FlagValue(flag).(string), ctx.Model)
		}
	}
	if err == nil {
		ctx.AddResolver(c.config)
	}
	return err
}

// ParserOptions returns what kong needs besides Commands.
func ParserOptions() []kong.Option {
	return []kong.Option{
		kong.Name("cure"),
		kong.Description("Make a local language model answer hard questions more accurately, offline and without labels."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{
			"chat": models.DefaultChat, "embedding": models.DefaultEmbedding,
			"methods": strings.Join(methodNames(), ", "), "suites": strings.Join(suite.Names(), ", "),
			"data":   "Files of questions, read as one set: CSV, xlsx, JSON, Parquet or text. Or a benchmark's name, - for standard input, or sample.",
			"device": "Where models in this process run: auto, cpu, or cuda, which fails without a GPU.",
			"match":  "How answers are found and compared: by their meaning, or as in the paper (the first box, and equal strings).",
		},
	}
}

// Execute runs the command that was parsed into c.
func (c *Commands) Execute(ctx context.Context, parsed *kong.Context) error {
	llama.SetVerbose(c.Verbose)
	if !c.Verbose {
		slog.SetDefault(slog.New(slog.DiscardHandler)) // the converter's log
	}
	terminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && !c.Verbose
	e := &env{stdout: os.Stdout, json: c.JSON, server: c.serverFlags, file: c.config, display: progress.New(os.Stderr, terminal)}
	if len(c.config.Used) > 0 {
		e.display.Line(fmt.Sprintf("From %s: %s", c.config.Path, strings.Join(c.config.Used, " ")))
	}
	var err error
	if e.store, err = models.FromEnvironment(); err != nil {
		return badinput.Mark(err)
	}
	e.store.Progress = e.showBytes
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run(e)
}

// An env is what every command works with.
type env struct {
	stdout  io.Writer
	json    bool
	server  serverFlags
	file    *config.File
	display *progress.Display
	store   *models.Store
}

// print writes a command's result: the value as JSON, or else what describe
// writes, with tabs setting columns.
func (e *env) print(value any, describe func(p *page)) error {
	if e.json {
		encoder := json.NewEncoder(e.stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	var p page
	describe(&p)
	w := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(w, progress.Printable(p.String())); err != nil {
		return err
	}
	return w.Flush()
}

// printLines writes a line of JSON for each of count values.
func (e *env) printLines(count int, value func(i int) any) error {
	out := bufio.NewWriter(e.stdout)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i := range count {
		if err := encoder.Encode(value(i)); err != nil {
			return err
		}
	}
	return out.Flush()
}

type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

// cell makes text fit a column, with an ellipsis if it is longer than width.
func cell(text string, width int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}

func (e *env) showBytes(task string, total int64, done func() int64) (end func()) {
	if total == 0 {
		return e.display.Start(task, nil)
	}
	started, before := time.Now(), done()
	return e.display.Start(task+" ("+format.HumanBytes(total)+")", func() progress.Status {
		now := done()
		return progress.Status{
			Fraction: float64(now) / float64(total),
			Text: fmt.Sprintf("%s of %s, %s", format.HumanBytes(now), format.HumanBytes(total),
				progress.Left(float64(now-before), float64(total-now), time.Since(started))),
		}
	})
}
