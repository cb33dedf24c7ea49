package models

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A source is what a name refers to. Just one of path, folder and repo is set.
type source struct {
	// name is what listings call the model, and id is its folder in the store.
	name, id string

	path   string // a GGUF file, used where it lies
	folder string // safetensors on disk

	repo, revision string
	file           string // one GGUF of repo, if the name chose it

	quantization string // empty for the default
}

var (
	quantSuffix = regexp.MustCompile(`^(.+):(\w+)$`)
	hubPrefix   = regexp.MustCompile(`^(https?://)?(www\.)?(huggingface\.co|hf\.co)/`)
	hubName     = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:/(?:blob|resolve|tree)/([\w.-]+))?(?:/(.+\.gguf))?/?$`)
	unsafeInID  = regexp.MustCompile(`[^a-z0-9._]+`)
)

// parse reads a name without touching the network. The catalog comes first,
// then the disk, then Hugging Face.
func (s *Store) parse(name string) (source, error) {
	base, quantization := splitQuantization(name)
	for _, e := range catalog {
		if strings.EqualFold(e.Name, base) || strings.EqualFold(e.Repository, base) && !exists(base) {
			quantization = cmp.Or(quantization, e.Quantization)
			return source{name: e.Name + ":" + quantization, id: e.Name + "-" + quantization,
				repo: e.Repository, revision: "main", quantization: quantization}, nil
		}
	}
	if info, err := os.Stat(base); err == nil && info.IsDir() {
		return folderSource(base, quantization)
	}
	if exists(name) {
		return source{name: name, path: name}, nil
	}
	for _, dir := range s.looseDirs() {
		path := filepath.Join(dir, strings.TrimSuffix(name, ".gguf")+".gguf")
		if exists(path) && filepath.Base(name) == name {
			return source{name: name, path: path}, nil
		}
	}
	if src, ok := hubSource(base, quantization); ok {
		return src, nil
	}
	if strings.ContainsAny(name, `/\`) || strings.HasSuffix(name, ".gguf") {
		return source{}, nameErrorf("%s: no such file; check the path, or see `cure models` for the models that have names", name)
	}
	return source{}, nameErrorf("unknown model %q: give a name from `cure models`, the path of a .gguf file, ollama:NAME, or OWNER/REPOSITORY on Hugging Face", name)
}

func splitQuantization(name string) (base, quantization string) {
	if m := quantSuffix.FindStringSubmatch(name); m != nil {
		return m[1], strings.Replace(strings.ToLower(m[2]), "fp", "f", 1)
	}
	return name, ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// looseDirs are the folders in which NAME.gguf is found as NAME.
func (s *Store) looseDirs() []string { return []string{"models", s.dir()} }

func hubSource(name, quantization string) (source, bool) {
	if prefix := hubPrefix.FindString(name); prefix != "" {
		link, err := url.Parse("/" + name[len(prefix):])
		if err != nil {
			return source{}, false
		}
		name = link.Path[1:]
	}
	m := hubName.FindStringSubmatch(name)
	if m == nil || strings.HasSuffix(m[1], ".gguf") {
		return source{}, false
	}
	src := source{name: m[1], repo: m[1], revision: cmp.Or(m[2], "main"), file: m[3], quantization: quantization}
	if src.revision != "main" {
		src.name += "/tree/" + src.revision
	}
	if src.file != "" {
		src.name += "/" + src.file
	} else if quantization != "" {
		src.name += ":" + quantization
	}
	src.id = folderName(src.name, strings.ToLower(src.name))
	return src, true
}

// folderSource names a conversion after the state of its files, so that a
// model that is trained further is converted again.
func folderSource(dir, quantization string) (source, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return source{}, err
	}
	entries, err := os.ReadDir(abs)
	if err != nil {
		return source{}, err
	}
	state, hasWeights := abs+":"+quantization, false
	for _, e := range entries {
		if info, err := os.Stat(filepath.Join(abs, e.Name())); err == nil && neededToConvert(e.Name()) {
			state += fmt.Sprintln(e.Name(), info.Size(), info.ModTime().UnixNano())
			hasWeights = hasWeights || isSafetensors(e.Name())
		}
	}
	if !hasWeights {
		return source{}, nameErrorf("%s is a folder without safetensors weights: name a .gguf file, or a folder with model.safetensors", dir)
	}
	return source{name: strings.TrimSuffix(abs+":"+quantization, ":"), id: folderName(filepath.Base(abs), state),
		folder: abs, quantization: quantization}, nil
}

// folderName is readable from label, and differs for each identity.
func folderName(label, identity string) string {
	label = strings.Trim(unsafeInID.ReplaceAllString(strings.ToLower(label), "-"), "-.")
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%.100s-%x", label, sum[:4])
}
