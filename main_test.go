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

	"cure/internal/fakeserver"
	"cure/internal/testmodel"
	"cure/internal/testserver"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"cure": main}) }

// The scripts in testdata/scripts get tiny random models, fake servers, and an empty store.
func TestCommands(t *testing.T) {
	gone := fakeserver.Start(t, nil)
	vars := []string{
		"CHAT=" + testmodel.Tiny(t, nil), "EMBEDDING=" + testmodel.TinyEmbedding(t),
		"THINKING=" + testmodel.Tiny(t, map[string]any{"tokenizer.chat_template": testmodel.ChatML + "{# </think> #}<think>"}),
		"HYBRID=" + testmodel.Tiny(t, map[string]any{"tokenizer.chat_template": testmodel.ChatML + "<think>{% if enable_thinking is false %}</think>{% endif %}"}),
		"SCORER=" + testmodel.Tiny(t, map[string]any{"tokenizer.chat_template": nil}),
		"WIDE=" + testmodel.TinyHeads(t, 64, 64, 128),
		"SERVER=" + fakeserver.Start(t, nil).URL, "GONE=" + gone.URL,
		"BUSY=" + fakeserver.Start(t, fakeserver.Fail("503", fakeserver.Request.Chats)).URL,
		"GOMAXPROCS=1", // scripts run side by side
	}
	gone.Close()
	runScripts(t, "testdata/scripts", vars...)
}

func TestCommandsOnRealModels(t *testing.T) {
	runScripts(t, "testdata/scripts/real", "CHAT="+testmodel.Chat(t), "EMBEDDING="+testmodel.Embedding(t), "GOMAXPROCS=1")
}

func TestCommandsOnOllama(t *testing.T) {
	url, folder := testserver.Ollama(t, 1)
	runScripts(t, "testdata/scripts/ollama", "OLLAMA_HOST="+url, "OLLAMA_MODELS="+folder)
}

func TestCommandsOnLlamaServer(t *testing.T) {
	const key = "key-for-the-test"
	chat := testserver.LlamaServer(t, testmodel.Chat(t), "--api-key", key, "--ctx-size", "2048", "--parallel", "2")
	embedding := testserver.LlamaServer(t, testmodel.Embedding(t), "--embeddings")
	runScripts(t, "testdata/scripts/llama-server", "OPENAI_BASE_URL="+chat+"/v1", "KEY="+key, "EMBED_URL="+embedding)
}

func runScripts(t *testing.T, dir string, vars ...string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CURE_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HF_ENDPOINT", "none") // no script may download
			env.Setenv("OLLAMA_MODELS", filepath.Join(env.WorkDir, "ollama"))
			for _, v := range vars {
				name, value, _ := strings.Cut(v, "=")
				env.Setenv(name, value)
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
