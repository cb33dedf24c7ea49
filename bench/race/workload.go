package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cure/internal/dataset"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
)

// A workload is what every contestant is given.
type workload struct {
	Model      string `default:"smollm2-135m:q4_0" help:"The chat model."`
	EmbedModel string `default:"minilm" help:"The model that finds neighbours."`
	Data       string `default:"gsm8k" help:"A file or a benchmark."`
	Questions  int    `default:"6" help:"How many of its first questions are answered, as their own pool."`
	Samples    int    `default:"8" help:"The paper's N."`
	MaxTokens  int    `default:"128" help:"Most tokens in a reply."`
	Threads    int    `help:"Compute threads (default: as cure)."`

	// As cure's flags. They apply to all contestants but Ollama.
	Parallel    int             `group:"Tuning"`
	BatchTokens int             `group:"Tuning"`
	KVLayout    llama.KVLayout  `group:"Tuning" name:"kv-layout"`
	Attention   llama.Attention `group:"Tuning"`
	NoRepack    bool            `group:"Tuning"`

	// What prepare finds.
	ChatFile, EmbedFile, QuestionFile, System string `kong:"-"`
}

func (w workload) sampling() llm.Sampling {
	return llm.Sampling{Temperature: 0.6, TopP: 0.8, MaxTokens: w.MaxTokens}
}

func (w workload) options() llama.Options {
	return llama.Options{
		Threads: w.Threads, Parallel: w.Parallel, BatchTokens: w.BatchTokens, KVLayout: w.KVLayout, Attention: w.Attention, NoRepack: w.NoRepack,
		Warn: func(warning string) { fmt.Fprintln(os.Stderr, "warning:", warning) },
	}
}

// flags says the same to cure.
func (w workload) flags() (flags []string) {
	for name, value := range map[string]any{
		"model": w.Model, "embed-model": w.EmbedModel, "system": w.System, "samples": w.Samples,
		"temperature": w.sampling().Temperature, "top-p": w.sampling().TopP, "max-tokens": w.MaxTokens, "threads": w.Threads,
		"parallel": w.Parallel, "batch-tokens": w.BatchTokens, "kv-layout": w.KVLayout, "attention": w.Attention, "no-repack": w.NoRepack,
	} {
		flags = append(flags, fmt.Sprintf("--%s=%v", name, value))
	}
	return flags
}

// prepare finds the models, and writes the questions to a file of their own.
func (w *workload) prepare(ctx context.Context, store *models.Store, dir string) error {
	if w.Questions < 2 || w.Samples < 1 || w.MaxTokens < 2 || w.Threads < 0 {
		return errors.New("a race needs at least 2 questions, 1 sample, 2 tokens a reply and 1 thread")
	}
	if w.Threads == 0 {
		w.Threads = llama.Describe().Threads
	}
	chat, err1 := store.Find(ctx, w.Model)
	embedding, err2 := store.Find(ctx, w.EmbedModel)
	set, err3 := dataset.Read(dataset.Options{Home: store.Home}, w.Data)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if len(set.Rows) < w.Questions {
		return fmt.Errorf("%s has %d questions, not %d: ask for fewer", set.Source, len(set.Rows), w.Questions)
	}
	var lines []byte
	for _, r := range set.Rows[:w.Questions] {
		line, err := json.Marshal(struct {
			Question string   `json:"question"`
			Options  []string `json:"options,omitempty"`
		}{r.Stem, r.Options})
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	w.ChatFile, w.EmbedFile, w.System, w.QuestionFile = chat.Path, embedding.Path, set.System, filepath.Join(dir, "questions.jsonl")
	return os.WriteFile(w.QuestionFile, lines, 0o600)
}
