// Package testserver starts real servers on loopback for tests, with the test
// models. A test skips if the program is missing, unless CURE_TEST_SERVERS is set.
package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"cure/internal/localserver"
	"cure/internal/testmodel"
	"cure/models"
)

// Ollama starts a server that generates so many replies at once, with the test
// models under their usual tags. It returns its URL and its folder of models.
func Ollama(t testing.TB, parallel int) (url, folder string) {
	t.Helper()
	Need(t, "ollama")
	home := t.TempDir()
	files := map[string]string{models.OllamaNames("smollm2-135m")[0]: testmodel.Chat(t), models.OllamaNames("minilm")[0]: testmodel.Embedding(t)}
	s, err := localserver.Ollama(t.Context(), home, files, "OLLAMA_NUM_PARALLEL="+strconv.Itoa(parallel))
	return keep(t, s, err), filepath.Join(home, "models")
}

// LlamaServer starts llama-server on a model, and returns its URL.
func LlamaServer(t testing.TB, model string, flags ...string) string {
	t.Helper()
	Need(t, "llama-server")
	s, err := localserver.LlamaServer(t.Context(), t.TempDir(), model, append([]string{"--threads", strconv.Itoa(runtime.GOMAXPROCS(0))}, flags...)...)
	return keep(t, s, err)
}

// Need ends the test unless a program is installed.
func Need(t testing.TB, program string) {
	t.Helper()
	_, err := exec.LookPath(program)
	if err != nil && os.Getenv("CURE_TEST_SERVERS") == "" {
		t.Skipf("%s is not installed; .ci/run shows how to get it", program)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// keep stops a server when the test ends, and returns its URL.
func keep(t testing.TB, s *localserver.Server, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if s.Stop(); t.Failed() {
			t.Logf("the server ended its log with:\n%s", s.Tail())
		}
	})
	return s.URL
}
