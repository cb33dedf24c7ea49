//go:build !system_llama

package llama_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cure/internal/testfiles"
	"cure/llm/llama"
)

var (
	definition = regexp.MustCompile(`(?ms)^(struct|enum) (\w+) \{$(.*?)^\};`)
	field      = regexp.MustCompile(`(?m)(?:\(\*(\w+)\)\(.*\)|(\w+)(?:\[\d+\])?);$`)
	enumerator = regexp.MustCompile(`(\w+) = `)
)

// compare compiles our declarations together with the real headers.
func compare(t *testing.T, types, calls string) (output string, ok bool) {
	var source strings.Builder
	source.WriteString("#include <cstddef>\n#include <type_traits>\n#include \"llama.h\"\n")
	fmt.Fprintf(&source, "namespace ours {\n%s\n}\n%s\n", types, calls)
	same := func(format string) {
		fmt.Fprintf(&source, "static_assert(%s == %s);\n", strings.ReplaceAll(format, "@", "ours::"), strings.ReplaceAll(format, "@", "::"))
	}
	for _, d := range definition.FindAllStringSubmatch(types, -1) {
		same(fmt.Sprintf("sizeof(%s @%s)", d[1], d[2]))
		for _, e := range enumerator.FindAllStringSubmatch(d[3], -1) {
			same("int(@" + e[1] + ")")
		}
		for _, f := range field.FindAllStringSubmatch(d[3], -1) {
			same(fmt.Sprintf("offsetof(@%s, %s)", d[2], f[1]+f[2]))
			for _, property := range []string{"sizeof(%s)", "std::is_floating_point_v<%s>", "std::is_pointer_v<%s>"} {
				same(fmt.Sprintf(property, fmt.Sprintf("decltype(@%s::%s)", d[2], f[1]+f[2])))
			}
		}
	}
	ollama := testfiles.Module(t, "github.com/ollama/ollama")
	compiler := strings.Fields(cmp.Or(os.Getenv("CXX"), "c++"))
	cmd := exec.CommandContext(t.Context(), compiler[0], append(compiler[1:], "-std=c++17", "-fsyntax-only", "-w", "-xc++", "-",
		"-I", filepath.Join(ollama, "llama/llama.cpp/include"), "-I", filepath.Join(ollama, "ml/backend/ggml/ggml/include"))...)
	cmd.Stdin = strings.NewReader(source.String())
	out, err := cmd.CombinedOutput()
	return fmt.Sprint(string(out), err), err == nil
}

func TestVersionIsTheModules(t *testing.T) {
	ollama := testfiles.Module(t, "github.com/ollama/ollama")
	info, err := os.ReadFile(filepath.Join(ollama, "llama/build-info.cpp"))
	commit, rest, _ := strings.Cut(llama.Version(), ",")
	if err != nil || !strings.Contains(string(info), `"`+commit+`"`) || !strings.HasSuffix(ollama, "@"+rest[strings.LastIndex(rest, " ")+1:]) {
		t.Errorf("%q does not describe %s: %v", llama.Version(), ollama, err)
	}
}

func TestHeadersMatchLlamaCPP(t *testing.T) {
	types, err1 := os.ReadFile("llama_types.h")
	calls, err2 := os.ReadFile("llama_calls.h")
	if err := cmp.Or(err1, err2); err != nil {
		t.Fatal(err)
	}
	if output, ok := compare(t, string(types), string(calls)); !ok {
		t.Fatal(output)
	}

	for right, wrong := range map[string]string{
		"    bool swa_full;\n    bool kv_unified;": "    bool kv_unified;\n    bool swa_full;",
		"float defrag_thold":                       "int32_t defrag_thold",
		"    void *prune_layers;\n":                "",
		"Q8_0 = 7":                                 "Q8_0 = 6",
		"int32_t llama_decode(":                    "int64_t llama_decode(",
		"int32_t seq, int32_t from, int32_t to":    "int32_t seq, int32_t from",
	} {
		if _, ok := compare(t, strings.Replace(string(types), right, wrong, 1), strings.Replace(string(calls), right, wrong, 1)); ok {
			t.Errorf("changing %q to %q goes unnoticed", right, wrong)
		}
	}
}
