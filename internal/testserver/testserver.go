// Package testserver starts real servers on loopback for tests, with the test
// models. A test skips if the program is missing, unless CURE_TEST_SERVERS is set.
package testserver

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"cure/internal/testmodel"
	"cure/models"
)

// chatML leaves a last turn of the assistant open, as the templates of Ollama's library do.
const chatML = `{{ range $i, $m := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if or (ne .Role "assistant") (gt (len (slice $.Messages $i)) 1) }}<|im_end|>
{{ if eq (len (slice $.Messages $i)) 1 }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}`

// Ollama starts a server that generates so many replies at once, with the test
// models under their usual tags. It returns its URL and its folder of models.
func Ollama(t testing.TB, parallel int) (url, folder string) {
	t.Helper()
	program, home, port := find(t, "ollama"), t.TempDir(), freePort(t)
	files := map[string]string{"smollm2-135m": testmodel.Chat(t), "minilm": testmodel.Embedding(t)}
	url, folder = "http://127.0.0.1:"+port, filepath.Join(home, "models")
	env := []string{"HOME=" + home, "OLLAMA_MODELS=" + folder, "OLLAMA_HOST=" + url, "OLLAMA_NO_CLOUD=1", "OLLAMA_NUM_PARALLEL=" + strconv.Itoa(parallel)}
	start(t, url+"/api/version", env, program, "serve")

	for name, path := range files {
		modelfile := filepath.Join(home, "Modelfile")
		if err := os.WriteFile(modelfile, fmt.Appendf(nil, "FROM %q\nTEMPLATE \"\"\"%s\"\"\"\n", path, chatML), 0o600); err != nil {
			t.Fatal(err)
		}
		create := exec.CommandContext(t.Context(), program, "create", models.OllamaNames(name)[0], "-f", modelfile)
		create.Env = env
		if out, err := create.CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, out)
		}
	}
	return url, folder
}

// LlamaServer starts llama-server on a model, and returns its URL.
func LlamaServer(t testing.TB, model string, flags ...string) string {
	t.Helper()
	program, port := find(t, "llama-server"), freePort(t)
	url := "http://127.0.0.1:" + port
	start(t, url+"/health", []string{"HOME=" + t.TempDir()}, program,
		append([]string{"--model", model, "--host", "127.0.0.1", "--port", port, "--threads", strconv.Itoa(runtime.GOMAXPROCS(0))}, flags...)...)
	return url
}

func find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CURE_TEST_SERVERS") == "" {
		t.Skipf("%s is not installed; .ci/run shows how to get it", program)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// start returns once the server is ready, and stops it when the test ends.
func start(t testing.TB, ready string, env []string, program string, args ...string) {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, &log, &log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that Ollama stops its runners
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		if <-exited; t.Failed() {
			t.Logf("%s ended its log with:\n%s", program, log.Bytes()[max(log.Len()-3000, 0):])
		}
	})

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, ready, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	for deadline := time.After(2 * time.Minute); ; {
		if resp, err := http.DefaultClient.Do(req); err == nil {
			if resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return
			}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-exited:
			t.Fatalf("%s exited", program)
		case <-deadline:
			t.Fatalf("%s did not become ready", program)
		}
	}
}
