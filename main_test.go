package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"cure/internal/testmodel"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"cure": main}) }

// The scripts in testdata/scripts get tiny random models, and an empty store.
func TestCommands(t *testing.T) {
	runScripts(t, "testdata/scripts", testmodel.Tiny(t, nil), testmodel.TinyEmbedding(t))
}

func TestCommandsOnRealModels(t *testing.T) {
	runScripts(t, "testdata/scripts/real", testmodel.Chat(t), testmodel.Embedding(t))
}

func runScripts(t *testing.T, dir, chat, embedding string) {
	thinking := testmodel.Tiny(t, map[string]any{"tokenizer.chat_template": testmodel.ChatML + "{# </think> #}<think>"})
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CURE_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HF_ENDPOINT", "none") // no script may download
			env.Setenv("CHAT", chat)
			env.Setenv("EMBEDDING", embedding)
			env.Setenv("THINKING", thinking)
			if dir == "testdata/scripts" {
				env.Setenv("GOMAXPROCS", "1") // scripts run side by side
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "cut": cut, "await": await},
	})
}

// exits CODE COMMAND...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if failed, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = failed.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// cut FROM TO copies the first half of a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	data := ts.ReadFile(args[0])
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(data[:len(data)/2]), 0o600))
}

// await TEXT FILE waits for a file to contain a text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if data, _ := os.ReadFile(ts.MkAbs(args[1])); strings.Contains(string(data), args[0]) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s never had %q", args[1], args[0])
}
