package localserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cure/internal/gguf"
)

// chatML leaves a last turn of the assistant open, as the templates of Ollama's library do.
const chatML = `{{ range $i, $m := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if or (ne .Role "assistant") (gt (len (slice $.Messages $i)) 1) }}<|im_end|>
{{ if eq (len (slice $.Messages $i)) 1 }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}`

// Ollama starts a server with some variables in its environment, and imports
// GGUF files by tag into the folder "models" of home.
func Ollama(ctx context.Context, home string, files map[string]string, env ...string) (*Server, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	url := "http://127.0.0.1:" + port
	env = append(env[:len(env):len(env)], "HOME="+home, "OLLAMA_MODELS="+filepath.Join(home, "models"), "OLLAMA_HOST="+url, "OLLAMA_NO_CLOUD=1")
	s, err := start(ctx, home, url, "/api/version", env, "ollama", "serve")
	if err != nil {
		return nil, err
	}
	for tag, path := range files {
		if err := create(ctx, home, env, tag, path); err != nil {
			s.Stop()
			return nil, err
		}
	}
	return s, nil
}

// create leaves it to Ollama to recognize any template but plain ChatML.
func create(ctx context.Context, home string, env []string, tag, path string) error {
	file, err := gguf.Open(path)
	if err != nil {
		return err
	}
	text := fmt.Appendf(nil, "FROM %q\n", path)
	if strings.Contains(file.Template, "<|im_start|>") && !strings.Contains(file.Template, "<|im_sep|>") && !file.Thinks() {
		text = fmt.Appendf(text, "TEMPLATE \"\"\"%s\"\"\"\n", chatML)
	}
	modelfile := filepath.Join(home, "Modelfile")
	if err := os.WriteFile(modelfile, text, 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "ollama", "create", tag, "-f", modelfile)
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ollama create %s: %w\n%s", path, err, out)
	}
	return nil
}
