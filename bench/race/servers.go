package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cure/internal/backend"
	"cure/internal/localserver"
)

// cacheHit is the only place where Ollama 0.24 says what came from its cache.
var cacheHit = regexp.MustCompile(`msg="loading cache slot".* used=(\d+)`)

// runOllama starts its clock once the server is up and has the files, but has loaded neither.
func (r *race) runOllama(ctx context.Context, job plainJob, env []string) (lap, error) {
	home, err := os.MkdirTemp(r.dir, "ollama")
	if err != nil {
		return lap{}, err
	}
	defer func() { _ = os.RemoveAll(home) }()
	server, err := localserver.Ollama(ctx, home, map[string]string{chatTag: r.ChatFile, embedTag: r.EmbedFile}, slices.Concat(env, []string{"OLLAMA_DEBUG=1"})...)
	if err != nil {
		return lap{}, err
	}
	defer server.Stop()
	job.Server, job.URL = backend.Ollama, server.URL
	l, err := r.runPlain(ctx, job, server)
	if env != nil {
		l.Notes = append(l.Notes, fmt.Sprintf("The tuned Ollama had %s and a context of %d", strings.Join(env, " "), job.Context))
	}
	for _, hit := range cacheHit.FindAllSubmatch(server.Log(), -1) {
		used, _ := strconv.Atoi(string(hit[1]))
		l.Prefilled -= used
	}
	return l, err
}

// runLlamaServer counts the server's start, which is when it loads the model.
func (r *race) runLlamaServer(ctx context.Context, job plainJob) (lap, error) {
	flags := strings.Fields(fmt.Sprintf("--parallel %d --ctx-size %d --threads %d --cache-prompt", r.Samples, r.Samples*job.Tokens, r.Threads))
	started := time.Now()
	server, err := localserver.LlamaServer(ctx, r.dir, r.ChatFile, flags...)
	if err != nil {
		return lap{}, err
	}
	defer server.Stop()
	loading := time.Since(started)
	job.Server, job.URL = backend.OpenAI, server.URL+"/v1"
	l, err := r.runPlain(ctx, job, server)
	l.Seconds, l.Notes = l.Seconds+loading.Seconds(), append(l.Notes, "llama-server had "+strings.Join(flags, " "))
	return l, err
}
