package models

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"cure/internal/gguf"
	"cure/internal/hub"
)

const defaultQuantization = "q8_0"

var quantInName = regexp.MustCompile(`(?:^|[-._/])((?:i|t)?q\d\w*?|b?fp?(?:16|32)|mxfp4)(?:-\d{5}-of-\d{5})?\.gguf$`)

// quantizationOf reads a GGUF's quantization from its name.
func quantizationOf(name string) string {
	m := quantInName.FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return ""
	}
	if rest, ok := strings.CutPrefix(m[1], "fp"); ok {
		return "f" + rest
	}
	return m[1]
}

// chooseGGUF returns the parts of the GGUF model that src asks for, or nil if
// the model is to be converted from safetensors.
func chooseGGUF(src source, listing []hub.File) ([]hub.File, error) {
	var all, matches []string
	for _, f := range listing {
		if !strings.HasSuffix(f.Path, ".gguf") || gguf.Parts(f.Path)[0] != f.Path || strings.Contains(f.Path, "mmproj") {
			continue
		}
		all = append(all, f.Path)
		if src.file == "" && quantizationOf(f.Path) == cmp.Or(src.quantization, defaultQuantization) || gguf.Parts(src.file)[0] == f.Path {
			matches = append(matches, f.Path)
		}
	}
	if len(all) == 1 && src.file == "" && src.quantization == "" {
		matches = all
	}
	// Some publishers offer a model both whole and split.
	whole := func(name string) string {
		if len(gguf.Parts(name)) > 1 {
			return name[:len(name)-len("-00001-of-00002.gguf")] + ".gguf"
		}
		return name
	}
	if len(matches) == 2 && whole(matches[0]) == whole(matches[1]) {
		matches = []string{whole(matches[0])}
	}
	_, weights := chooseSafetensors(listing)
	switch {
	case len(matches) == 1:
		return partsOf(matches[0], listing)
	case len(matches) > 1:
		return nil, nameErrorf("%s has several such files; choose one, as in `cure pull %s/%s`: %s", src.repo, src.repo, matches[0], strings.Join(matches, ", "))
	case src.file == "" && (len(all) == 0 || len(weights) > 0):
		return nil, nil
	}
	return nil, nameErrorf("%s has no %s; its GGUF files are: %s", src.repo,
		cmp.Or(src.file, src.quantization, defaultQuantization), cmp.Or(strings.Join(all, ", "), "none"))
}

func partsOf(first string, listing []hub.File) ([]hub.File, error) {
	var parts []hub.File
	for _, name := range gguf.Parts(first) {
		i := slices.IndexFunc(listing, func(f hub.File) bool { return f.Path == name })
		if i < 0 {
			return nil, nameErrorf("the repository lacks the part %s: choose another quantization", name)
		}
		parts = append(parts, listing[i])
	}
	return parts, nil
}

// chooseSafetensors returns the files that a conversion reads.
func chooseSafetensors(listing []hub.File) (settings, weights []hub.File) {
	for _, f := range listing {
		if isSafetensors(f.Path) {
			weights = append(weights, f)
		} else if neededToConvert(f.Path) {
			settings = append(settings, f)
		}
	}
	return settings, weights
}

func isSafetensors(name string) bool {
	ok, _ := path.Match("model*.safetensors", name)
	return ok
}

func neededToConvert(name string) bool {
	return isSafetensors(name) || slices.Contains([]string{
		"config.json", "generation_config.json", "chat_template.jinja",
		"tokenizer.json", "tokenizer.model", "tokenizer_config.json", "added_tokens.json", "special_tokens_map.json",
		"modules.json", "sentence_bert_config.json", "1_Pooling/config.json",
	}, name)
}
