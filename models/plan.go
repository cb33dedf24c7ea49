package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"cure/internal/gguf"
	"cure/llm/llama"
)

// A conversion says how a safetensors model becomes GGUF.
type conversion struct {
	quantization string
	// metadata corrects and completes what the converter writes.
	metadata map[string]any
}

// tokenizerFile is the part of tokenizer.json that decides how text is split.
type tokenizerFile struct {
	Model struct {
		Type string `json:"type"`
	} `json:"model"`
	Normalizer struct {
		Lowercase bool `json:"lowercase"`
	} `json:"normalizer"`
	PreTokenizer preTokenizer `json:"pre_tokenizer"`
	AddedTokens  []struct {
		ID      uint32 `json:"id"`
		Content string `json:"content"`
	} `json:"added_tokens"`
}

type preTokenizer struct {
	Type             string         `json:"type"`
	IndividualDigits bool           `json:"individual_digits"`
	UseRegex         *bool          `json:"use_regex"`
	Steps            []preTokenizer `json:"pretokenizers"`
}

// planConversion reads a model's settings, and refuses one that would not
// convert or would convert wrongly.
func planConversion(src source, files fs.FS) (conversion, error) {
	var config struct {
		Architectures []string        `json:"architectures"`
		Quantization  json.RawMessage `json:"quantization_config"`
	}
	var tokenizer tokenizerFile
	var sentence struct {
		MaxSequence uint32 `json:"max_seq_length"`
	}
	if err := cmp.Or(readJSON(files, "config.json", &config), readJSON(files, "tokenizer.json", &tokenizer),
		readJSON(files, "sentence_bert_config.json", &sentence)); err != nil {
		return conversion{}, err
	}
	c := conversion{quantization: cmp.Or(src.quantization, defaultQuantization), metadata: map[string]any{}}
	switch architecture := append(config.Architectures, "of no stated architecture in config.json")[0]; {
	case config.Quantization != nil && string(config.Quantization) != "null":
		return c, nameErrorf("the model is already quantized (see config.json): use its original weights, or a GGUF conversion")
	case slices.Contains([]string{"LlamaForCausalLM", "Qwen2ForCausalLM"}, architecture):
		if name := tokenizer.PreTokenizer.name(); name != "" {
			c.metadata["tokenizer.ggml.pre"] = name
		}
	case architecture != "BertModel":
		return c, nameErrorf("the model is %s, but only Llama, Qwen2 and BERT embedding models can be converted: pull a GGUF conversion of it", architecture)
	case tokenizer.Model.Type != "WordPiece" || !tokenizer.Normalizer.Lowercase:
		return c, nameErrorf("only BERT models with an uncased WordPiece tokenizer can be converted: pull a GGUF conversion of this one")
	default:
		c.quantization = cmp.Or(src.quantization, "f16")
		if sentence.MaxSequence > 0 {
			c.metadata["bert."+gguf.MaxSequenceKey] = sentence.MaxSequence
		}
		for _, t := range tokenizer.AddedTokens {
			if t.Content == "[CLS]" { // llama.cpp looks for it under this key
				c.metadata["tokenizer.ggml.bos_token_id"] = t.ID
			}
		}
	}
	if err := llama.CheckQuantization(c.quantization); err != nil {
		return c, nameError{err}
	}
	return c, nil
}

// name returns llama.cpp's name for the two rules that the converter calls
// "default", which would split numbers wrongly. It is empty for other rules.
func (p preTokenizer) name() string {
	byteLevel := func(p preTokenizer) bool { return p.Type == "ByteLevel" && (p.UseRegex == nil || *p.UseRegex) }
	switch {
	case byteLevel(p):
		return "gpt-2"
	case len(p.Steps) == 2 && p.Steps[0].Type == "Digits" && p.Steps[0].IndividualDigits && byteLevel(p.Steps[1]):
		return "smollm"
	}
	return ""
}

// readJSON leaves v alone if there is no such file.
func readJSON(files fs.FS, name string, v any) error {
	data, err := fs.ReadFile(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return nameErrorf("%s is damaged (%w): fetch the model again", name, err)
	}
	return nil
}
