package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"cure/llm/llama"
)

type versionFlag bool

// BeforeReset runs before kong misses a command.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	if _, err := fmt.Fprintln(app.Stdout, version()); err != nil {
		return err
	}
	app.Exit(0)
	return nil
}

func version() string {
	return fmt.Sprintf("cure %s\nllama.cpp %s\nbackends: %s; servers: ollama, openai", commit(), llama.Version(), strings.Join(llama.Backends(), ", "))
}

// revision is set by the Makefile, since Go can be told to leave its own out.
var revision string

func commit() string {
	if revision != "" {
		return revision
	}
	settings := map[string]string{}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, s := range build.Settings {
			settings[s.Key] = s.Value
		}
	}
	if settings["vcs.revision"] == "" {
		return "of an unknown commit"
	}
	return fmt.Sprintf("%.12s%s", settings["vcs.revision"], map[string]string{"true": "-dirty"}[settings["vcs.modified"]])
}
