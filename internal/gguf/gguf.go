// Package gguf says what a model file is, and whether it is whole, without
// handing it to llama.cpp.
package gguf

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/ollama/ollama/fs/ggml"
)

// MaxSequenceKey follows the architecture's name and a dot. It holds the
// number of tokens that an embedding model was trained to read: GGUF has no
// standard key for that, and the context length is often larger.
const MaxSequenceKey = "max_seq_length"

// A Pooling says how an embedding model makes one vector from its tokens.
// The values are llama.cpp's.
type Pooling uint32

// The kinds of pooling.
const (
	PoolNone Pooling = iota
	PoolMean
	PoolFirst
	PoolLast
	PoolRank
)

// A File describes a model whose parts are all present.
type File struct {
	// Parts are the paths of the model's files; most models have one.
	Parts []string
	// Size is the number of bytes in all parts.
	Size         int64
	Architecture string
	Quantization string
	// Context is the number of tokens that the model was trained on.
	Context int
	Shape
	// Template is the Jinja chat template, if there is one.
	Template string
	// PreTokenizer names the rule that splits text before byte-pair encoding.
	PreTokenizer string
	// PreTokenizerInferred says that the file itself does not name that rule.
	PreTokenizerInferred bool

	// Pooling is PoolNone unless this is an embedding model or a reranker.
	Pooling Pooling
	// Causal is false if each token attends to those after it too.
	Causal bool
	// MaxSequence is the value under MaxSequenceKey, or 0.
	MaxSequence int
}

// Open reads the header of a model. For a split model, path is any part.
func Open(path string) (*File, error) {
	f := &File{Parts: Parts(path)}
	var first ggml.KV
	var tensors []*ggml.Tensor
	for i, part := range f.Parts {
		model, size, err := readHeader(part)
		if errors.Is(err, fs.ErrNotExist) && len(f.Parts) > 1 {
			return nil, fmt.Errorf("%s is missing: the model is split into %d files, which must all be in one folder", part, len(f.Parts))
		}
		if err != nil {
			return nil, err
		}
		if n, _ := model.KV()["split.count"].(uint16); n > 1 && int(n) != len(f.Parts) {
			return nil, fmt.Errorf("%s is one of %d parts of a model: give the parts their names back, as in NAME-00001-of-%05d.gguf", part, n, n)
		}
		f.Size, tensors = f.Size+size, append(tensors, model.Tensors().Items()...)
		if i == 0 {
			first = model.KV()
		}
	}
	f.describe(first)
	f.Shape = readShape(first, tensors)
	return f, nil
}

// Path returns the file that llama.cpp opens.
func (f *File) Path() string { return f.Parts[0] }

// Embeds reports whether the model is made for embeddings or ranking rather
// than for chat.
func (f *File) Embeds() bool { return f.Pooling != PoolNone || !f.Causal }

// Thinks reports whether the model reasons in a thinking block before it answers.
func (f *File) Thinks() bool { return strings.Contains(f.Template, "</think>") }

// SkipsThinking reports whether a model that Thinks can be told not to.
func (f *File) SkipsThinking() bool { return strings.Contains(f.Template, "enable_thinking") }

// CheckChat says why the model cannot hold a conversation, if it cannot.
func (f *File) CheckChat() error {
	if !f.Embeds() && f.Template == "" {
		return fmt.Errorf("%s has no chat template, so it is not a chat model: use the model's Instruct version", f.Path())
	}
	return f.CheckText()
}

// CheckText says why the model cannot continue a text, if it cannot.
func (f *File) CheckText() error {
	switch {
	case f.Embeds():
		return fmt.Errorf("%s is an embedding model and cannot write replies: give it as --embed-model, and a chat model as --model", f.Path())
	case f.Context < 2:
		return fmt.Errorf("%s does not state its context length: fetch or convert it again", f.Path())
	}
	return nil
}

// CheckEmbedding says why the model cannot embed texts, if it cannot.
func (f *File) CheckEmbedding() error {
	switch {
	case !f.Embeds():
		return fmt.Errorf("%s is not an embedding model: give --embed-model one such as minilm or qwen3-embedding-0.6b", f.Path())
	case f.Pooling == PoolRank:
		return fmt.Errorf("%s is a reranker, which gives no embeddings: give --embed-model a model such as minilm", f.Path())
	case f.Pooling == PoolNone || f.Pooling > PoolRank:
		return fmt.Errorf("%s does not say how to pool its tokens: use a sentence-embedding model such as minilm", f.Path())
	case f.Context < 4:
		return fmt.Errorf("%s does not state its context length: fetch or convert it again", f.Path())
	}
	return nil
}

func (f *File) describe(kv ggml.KV) {
	f.Architecture = kv.Architecture()
	f.Quantization = strings.ToLower(kv.FileType().String())
	f.Context = int(min(kv.ContextLength(), 1<<24))
	f.Template = kv.ChatTemplate()
	f.PreTokenizer = kv.String("tokenizer.ggml.pre")
	f.Pooling = Pooling(kv.Uint("pooling_type"))
	f.Causal = kv.Bool("attention.causal", true)
	f.MaxSequence = int(kv.Uint(MaxSequenceKey))

	// The first Qwen3-Embedding files did not state their pooling.
	if f.Pooling == PoolNone && f.Architecture == "qwen3" && strings.Contains(strings.ToLower(kv.String("general.name")), "embedding") {
		f.Pooling = PoolLast
	}
	// Some of Ollama's files of Llama 3 leave out their pre-tokenizer.
	const llama3Vocabulary = 128256
	if f.PreTokenizer == "" && f.Architecture == "llama" && kv.String("tokenizer.ggml.model") == "gpt2" && kv.Uint("vocab_size") == llama3Vocabulary {
		f.PreTokenizer, f.PreTokenizerInferred = "llama-bpe", true
	}
}

func readHeader(path string) (*ggml.GGML, int64, error) {
	info, err := os.Stat(path) // before Open, which blocks on a pipe
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a file: name a .gguf file", path)
	case info.Size() == 0:
		return nil, 0, fmt.Errorf("%s is empty: download or copy it again", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()

	if err := checkHeader(file, info.Size()); err != nil {
		return nil, 0, fmt.Errorf("%s %w", path, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, 0, err
	}
	model, err := ggml.Decode(file, maxLayers)
	if err != nil {
		return nil, 0, fmt.Errorf("%s is cut short (%w): download or copy it again", path, err)
	}
	for key, value := range model.KV() {
		if epsilon, ok := value.(float32); ok && strings.HasSuffix(key, "_epsilon") && !(epsilon >= 0) {
			return nil, 0, fmt.Errorf("%s is damaged: %s is %v; download or copy it again", path, key, epsilon)
		}
	}
	return model, info.Size(), nil
}
