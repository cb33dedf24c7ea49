package models

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// entryOf returns the catalog's entry for a name, and the quantization that
// its suffix asks for, if it has one.
func entryOf(name string) (_ Entry, quantization string, ok bool) {
	base, quantization := splitQuantization(name)
	i := slices.IndexFunc(catalog, func(e Entry) bool { return strings.EqualFold(e.Name, base) })
	if i < 0 {
		return Entry{}, "", false
	}
	return catalog[i], quantization, true
}

// OllamaNames returns the names under which Ollama may have a model, the
// likeliest first. For a name from the Catalog, that is Ollama's tag for the
// same model and quantization.
func OllamaNames(name string) []string {
	name = strings.TrimPrefix(name, OllamaPrefix)
	e, quantization, ok := entryOf(name)
	if !ok || quantization != "" && quantizationOf(quantization+".gguf") == "" {
		return []string{name}
	}
	// Ollama writes fp16 and q4_K_M.
	kind, variant, _ := strings.Cut(cmp.Or(quantization, e.Quantization), "_")
	if kind == "f16" {
		kind = "fp16"
	}
	return []string{strings.TrimSuffix(e.ollama+"-"+kind+"_"+strings.ToUpper(variant), "_"), name}
}

var (
	packaging    = regexp.MustCompile(`^meta-|-gguf\b|(-\d{5}-of-\d{5})?\.gguf$`)
	quantizedEnd = regexp.MustCompile(`[-._:]((?:i|t)?q\d\w*|b?fp?(?:16|32))$`)
)

// ServedAs reports whether a server's name or path for a model, such as
// "Qwen/Qwen2.5-7B-Instruct", means the same model as a name from the Catalog.
// The quantizations must agree only if the name has a suffix.
func ServedAs(name, served string) bool {
	e, quantization, ok := entryOf(name)
	if !ok {
		return false
	}
	served = strings.ToLower(strings.ReplaceAll(served, `\`, "/"))
	served, converted := strings.CutSuffix(served, "/model.gguf") // as the store calls a conversion
	base, has := packaging.ReplaceAllString(path.Base(served), ""), ""
	if m := quantizedEnd.FindStringSubmatch(base); m != nil {
		base, has = strings.TrimSuffix(base, m[0]), quantizationOf(m[1]+".gguf")
	}
	published := packaging.ReplaceAllString(strings.ToLower(path.Base(e.Repository)), "")
	// Elsewhere than in the store, a name without "-Instruct" is the base model.
	return (base == published || converted && base == e.Name) && (quantization == "" || quantization == has)
}
