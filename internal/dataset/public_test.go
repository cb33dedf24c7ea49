package dataset_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"cure/extract"
	"cure/internal/benchmark"
	"cure/internal/dataset"
	"cure/internal/hub"
	"cure/internal/testfiles"
	"cure/pipeline"
)

// published has the fields of all the benchmarks' files.
type published struct {
	Question, Problem, Prompt string
	Opa, Opb, Opc, Opd        string
	Options, Answer, Label    any
	Cop                       int
	AnswerIdx                 string `json:"answer_idx"`
	AnswerType                string `json:"answer_type"`
}

// row reads a published row by the rules of its publisher.
func (p published) row() (stem string, options []string, gold string) {
	stem, _, _ = strings.Cut(p.Question+p.Problem+p.Prompt, "\nAnswer Choices:")
	stem, _, _ = strings.Cut(stem, "After solving the above problem")
	switch gold = fmt.Sprint(p.Answer); {
	case p.Cop > 0:
		options, gold = []string{p.Opa, p.Opb, p.Opc, p.Opd}, string(rune('A'+p.Cop-1))
	case p.Options != nil:
		gold = cmp.Or(p.AnswerIdx, strings.Trim(fmt.Sprint(p.Label), "[]"))
	case strings.Contains(gold, "####"):
		gold = strings.ReplaceAll(gold[strings.Index(gold, "####")+4:], ",", "")
	case p.Prompt != "" && p.AnswerType != "description":
		gold = gold[strings.Index(gold, "{")+1 : strings.LastIndex(gold, "}")]
	}
	for k := range 10 {
		if byLetter, ok := p.Options.(map[string]any); ok && k < len(byLetter) {
			options = append(options, byLetter[string(rune('A'+k))].(string))
		} else if list, ok := p.Options.([]any); ok {
			options = append(options, list[k].(map[string]any)["content"].(string))
		}
	}
	for k := range options {
		options[k] = strings.TrimSpace(options[k])
	}
	return strings.TrimSpace(stem), options, strings.TrimSpace(gold)
}

func public(t *testing.T, file string) string { return testfiles.Public(t, "benchmarks/"+file) }

func mustRead(t *testing.T, opts dataset.Options, names ...string) *dataset.Set {
	t.Helper()
	set, err := dataset.Read(opts, names...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestEveryRowOfThePublicFiles(t *testing.T) {
	for system, files := range map[string][]string{
		pipeline.SystemMath:    {"gsm8k_test.jsonl", "gsm8k_train_first1000.jsonl", "math500_test.jsonl", "amc.jsonl", "aime2025-I.jsonl", "aime2025-II.jsonl", "amo_bench.jsonl"},
		pipeline.SystemMedical: {"medqa_test.jsonl", "medmcqa_dev.json", "medxpertqa_test.jsonl", "medxpertqa_github_sample.jsonl"},
		pipeline.SystemGeneral: {"svamp.jsonl"},
	} {
		for _, file := range files {
			want := testfiles.Lines[published](t, public(t, file))
			data, _ := os.ReadFile(public(t, file))
			set := mustRead(t, dataset.Options{Stdin: bytes.NewReader(data)}, "-") // so that its name cannot help
			if len(set.Rows) != len(want) || set.System != system {
				t.Fatalf("%s: %d rows, system %q", file, len(set.Rows), set.System)
			}
			for i, r := range set.Rows {
				stem, options, gold := want[i].row()
				kind := map[bool]extract.Kind{true: extract.Math, false: extract.Choice}[options == nil]
				if want[i].Prompt != "" && !strings.Contains(r.Stem, "###") { // a few keep a note on what the answer must hold
					r.Stem = r.Stem[:len(stem)]
				}
				if r.Stem != stem || !slices.Equal(r.Options, options) || r.Gold != gold || r.Kind != kind || r.Ungradable != (want[i].AnswerType == "description") ||
					options != nil && strings.Count(r.Text(), "Answer Choices") != 1 {
					t.Fatalf("%s:%d: got %+v, want %q %q %q", file, i+1, r, stem, options, gold)
				}
			}
		}
	}
}

func TestAIME2024(t *testing.T) {
	want, err := parquet.ReadFile[struct {
		Problem string `parquet:"problem"`
		Answer  string `parquet:"answer"`
	}](public(t, "aime2024.parquet"))
	set := mustRead(t, dataset.Options{}, public(t, "aime2024.parquet"))
	if err != nil || len(want) != 30 || len(set.Rows) != 30 || set.System != pipeline.SystemMath {
		t.Fatalf("%d rows, system %q: %v", len(set.Rows), set.System, err)
	}
	for i, r := range set.Rows {
		if gold, _ := strconv.Atoi(want[i].Answer); r.Stem != strings.TrimSpace(want[i].Problem) || r.Gold != strconv.Itoa(gold) {
			t.Errorf("got %+v, want %+v", r, want[i])
		}
	}
}

// asParquet rewrites a file of flat JSON Lines as Hugging Face has it, where MedMCQA counts from 0.
func asParquet(t *testing.T, file string) []byte {
	rows, fields := testfiles.Lines[map[string]any](t, public(t, file)), parquet.Group{}
	for name, value := range rows[0] {
		if fields[name] = parquet.Optional(parquet.String()); reflect.ValueOf(value).CanFloat() {
			fields[name] = parquet.Leaf(parquet.DoubleType)
		}
	}
	for _, row := range rows {
		if cop, ok := row["cop"].(float64); ok {
			row["cop"] = cop - 1
		}
	}
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.NewSchema("row", fields)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// serve answers as the hub does for data sets, given each repository's files.
func serve(t *testing.T, repos map[string]map[string][]byte) hub.Client {
	routes := http.NewServeMux()
	routes.HandleFunc("/api/datasets/{owner}/{name}/tree/main", func(w http.ResponseWriter, r *http.Request) {
		var listing []any
		for path, data := range repos[r.PathValue("owner")+"/"+r.PathValue("name")] {
			listing = append(listing, map[string]any{"type": "file", "path": path, "size": len(data), "lfs": map[string]any{"oid": fmt.Sprintf("%x", sha256.Sum256(data))}})
		}
		_ = json.NewEncoder(w).Encode(listing)
	})
	routes.HandleFunc("/datasets/{owner}/{name}/resolve/main/{path...}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(repos[r.PathValue("owner")+"/"+r.PathValue("name")][r.PathValue("path")]))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return hub.Client{Endpoint: server.URL}
}

func TestPulledBenchmarksReadAsTheirFilesDo(t *testing.T) {
	for name, files := range map[string][]string{
		"gsm8k": {"gsm8k_test.jsonl"}, "math500": {"math500_test.jsonl"}, "amc": {"amc.jsonl"}, "aime2024": {"aime2024.parquet"},
		"aime2025": {"aime2025-I.jsonl", "aime2025-II.jsonl"}, "amo": {"amo_bench.jsonl"}, "medqa": {"medqa_test.jsonl"},
		"medmcqa": {"medmcqa_dev.json"}, "medxpertqa": {"medxpertqa_test.jsonl"}, "gsm8k-train": {"gsm8k_train_first1000.jsonl"},
	} {
		entry, _ := benchmark.Lookup(name)
		served := map[string][]byte{}
		for i, file := range files {
			data, _ := os.ReadFile(public(t, file))
			if filepath.Ext(entry.Files[i]) == ".parquet" && filepath.Ext(file) != ".parquet" {
				data = asParquet(t, file)
			}
			served[entry.Files[i]], files[i] = bytes.TrimSuffix(data, []byte("\n")), public(t, file)
		}
		opts := dataset.Options{Home: t.TempDir()}
		if _, err := entry.Pull(t.Context(), serve(t, map[string]map[string][]byte{entry.Repository: served}), opts.Home); err != nil {
			t.Fatal(err)
		}
		got, want := mustRead(t, opts, name), mustRead(t, opts, files...)
		miscounted := strings.Contains(strings.Join(got.Warnings, ""), "but the paper's had")
		if !reflect.DeepEqual(got.Rows, want.Rows) || got.System != want.System || got.Name != name || miscounted != (name == "gsm8k-train") {
			t.Errorf("%s: %d rows with the system %q, warnings %q", got.Name, len(got.Rows), got.System, got.Warnings)
		}
	}
}

func TestAPulledBenchmarkIsCheckedAndRepaired(t *testing.T) {
	entry, _ := benchmark.Lookup("MATH-500")
	content, opts := []byte(`{"problem": "1 + 1?"}`), dataset.Options{Home: t.TempDir()}
	wantError := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := entry.Pull(t.Context(), serve(t, nil), opts.Home)
	wantError(err, "no longer has test.jsonl")
	_, err = dataset.Read(opts, "math500")
	wantError(err, "fetch it with: cure pull math500")

	client := serve(t, map[string]map[string][]byte{entry.Repository: {"test.jsonl": content}})
	path, err := entry.Pull(t.Context(), client, opts.Home)
	if again, offline := entry.Pull(t.Context(), hub.Client{}, opts.Home); err != nil || offline != nil || again != path {
		t.Fatal(path, err, again, offline)
	}
	if err := os.WriteFile(path, content[:5], 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = dataset.Read(opts, "math500")
	wantError(err, "restore it with: cure pull math500")
	if _, err := entry.Pull(t.Context(), client, opts.Home); err != nil || describe(mustRead(t, opts, "math500")) != "1 + 1?" {
		t.Error("not repaired:", err)
	}
}
