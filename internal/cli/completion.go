package cli

import (
	"fmt"
	"slices"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"

	"cure/models"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Each shell asks the binary itself, and falls back on the names of files.
var completionScripts = map[string]string{
	"bash": "complete -o default -C cure cure",
	"zsh":  "autoload -U +X compinit bashcompinit && compinit && bashcompinit\ncomplete -o default -C cure cure",
	"fish": "complete -c cure -a '(env COMP_LINE=(commandline -cp) cure)'",
}

func (c completionCommand) Run(e *env) error {
	_, err := fmt.Fprintln(e.stdout, completionScripts[c.Shell])
	return err
}

// Complete answers a shell's request for completions and exits, if this is one.
func Complete(parser *kong.Kong) {
	kongcompletion.Register(parser, kongcompletion.WithPredictors(map[string]complete.Predictor{
		"method": complete.PredictSet(methodNames()...),
		"model":  complete.PredictFunc(modelNames),
	}))
}

func modelNames(complete.Args) (names []string) {
	for _, entry := range models.Catalog() {
		names = append(names, entry.Name)
	}
	if store, err := models.FromEnvironment(); err == nil {
		stored, _ := store.List()
		for _, m := range stored {
			names = append(names, m.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
