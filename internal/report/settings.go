package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cure/internal/journal"
	"cure/pipeline"
)

// sharedSettings returns, by flag, what can change any method's answers.
func sharedSettings(s *journal.Settings) map[string]string {
	shared := map[string]string{
		"--backend": s.Backend, "--model": identify(s.Model), "--seed": fmt.Sprint(s.Seed),
		"--temperature": fmt.Sprint(s.Sampling.Temperature), "--top-p": fmt.Sprint(s.Sampling.TopP), "--max-tokens": fmt.Sprint(s.Sampling.MaxTokens),
		"--match": s.Match, "--early-stop": s.EarlyStop, "--vote": cmp.Or(s.Vote, "majority"), "--think": cmp.Or(s.Think, "auto"),
		"--system": fmt.Sprintf("%q", s.System),
	}
	for name, text := range s.Prompts {
		shared["prompt "+name] = fmt.Sprintf("%q", text)
	}
	return shared
}

// ownSettings returns what can change only some methods' answers. Matched
// voting has CURE's, since its size follows from them.
func ownSettings(s *journal.Settings, method string) map[string]string {
	if method == journal.VoteMatched {
		method = journal.CURE
	}
	m, _ := pipeline.Lookup(method)
	own := map[string]string{}
	if m.Neighbors != pipeline.None {
		own["--neighbors"] = fmt.Sprint(s.Neighbors)
	}
	if m.Neighbors == pipeline.Similar || m.Neighbors == pipeline.Labeled {
		own["--embed-model"] = identify(s.EmbedModel)
	}
	if m.Neighbors == pipeline.Labeled {
		own["--pool"] = s.Pool
	}
	if m.Scores {
		own["--scorer-model"], own["--search-max-tokens"] = s.Scorer, fmt.Sprint(cmp.Or(s.SearchMaxTokens, s.Sampling.MaxTokens))
	}
	if m.Continues {
		own["tree"] = s.Tree
	}
	return own
}

func identify(m journal.Model) string {
	digest := m.Digest[strings.IndexByte(m.Digest, ':')+1:]
	return fmt.Sprintf("%s [%.8s]", shortModel(m.Name), digest)
}

// shortModel keeps the folders of a private machine out of a page that may be passed on.
func shortModel(name string) string {
	if base := filepath.Base(name); base == "model.gguf" && base != name {
		return filepath.Base(filepath.Dir(name))
	} else if filepath.IsAbs(name) || strings.HasSuffix(name, ".gguf") {
		return base
	}
	return name
}

// differing returns the keys whose values are not the same in all maps.
func differing(all []map[string]string) []string {
	keys := map[string]bool{}
	for _, a := range all {
		for key, value := range a {
			if slices.ContainsFunc(all, func(b map[string]string) bool { return b[key] != value }) {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// describe writes some settings briefly, for a label.
func describe(settings map[string]string, keys []string) (words []string) {
	for _, key := range keys {
		value := []rune(cmp.Or(settings[key], "default"))
		if len(value) > 40 {
			value = append(value[:39], '…')
		}
		words = append(words, key+" "+string(value))
	}
	return words
}

// labelSets names each set by its model, and by what tells it from that
// model's other runs. The sets with one label are one run on different data.
func (r *Runs) labelSets() {
	model := func(s *set) string { return shortModel(s.settings.Model.Name) }
	for _, s := range r.sets {
		var all []map[string]string
		otherSystem := false // than its data accounts for
		for _, a := range r.sets {
			if model(a) == model(s) {
				all = append(all, a.shared)
				otherSystem = otherSystem || slices.ContainsFunc(r.sets, func(b *set) bool {
					return model(b) == model(s) && b.name == a.name && b.settings.System != a.settings.System
				})
			}
		}
		keys := slices.DeleteFunc(differing(all), func(key string) bool { return key == "--system" && !otherSystem })
		s.label = strings.Join(append([]string{model(s)}, describe(s.shared, keys)...), ", ")
	}

	// What is still alike is told apart by its folder, or within one by its data.
	byFolder := map[string]bool{}
	for i, s := range r.sets {
		for _, o := range r.sets[:i] {
			if twin := o.label == s.label && o.name == s.name; twin && o.from == s.from {
				s.name += " [" + s.settings.Data[:min(len(s.settings.Data), 6)] + "]"
			} else if twin {
				byFolder[s.label] = true
			}
		}
	}
	for _, s := range r.sets {
		if byFolder[s.label] {
			s.label += fmt.Sprintf(", run %d (%s)", slices.Index(r.folders, s.from)+1, filepath.Base(s.from.dir))
		}
	}
}
