// Package benchmark fetches the paper's benchmarks by name, and finds them on disk.
package benchmark

import (
	"slices"
	"strings"
)

// An Entry is one split of a benchmark.
type Entry struct {
	Name string `json:"name"`
	// Rows is the number of questions that the paper gives for it.
	Rows int `json:"questions"`
	// Repository is its data set on Hugging Face. Several Files there are JSON Lines, and are joined.
	Repository string   `json:"repository"`
	Files      []string `json:"files"`
}

var catalog = []Entry{
	{"gsm8k", 1319, "openai/gsm8k", []string{"main/test-00000-of-00001.parquet"}},
	{"math500", 500, "HuggingFaceH4/MATH-500", []string{"test.jsonl"}},
	{"amc", 83, "AI-MO/aimo-validation-amc", []string{"data/train-00000-of-00001.parquet"}},
	{"aime2024", 30, "HuggingFaceH4/aime_2024", []string{"data/train-00000-of-00001.parquet"}},
	{"aime2025", 30, "opencompass/AIME2025", []string{"aime2025-I.jsonl", "aime2025-II.jsonl"}},
	{"amo", 50, "meituan-longcat/AMO-Bench", []string{"data/test-00000-of-00001.parquet"}},
	{"medqa", 1273, "GBaker/MedQA-USMLE-4-options", []string{"phrases_no_exclude_test.jsonl"}},
	{"medmcqa", 4183, "openlifescienceai/medmcqa", []string{"data/validation-00000-of-00001.parquet"}},
	{"medxpertqa", 2450, "TsinghuaC3I/MedXpertQA", []string{"Text/test.jsonl"}},
	{"gsm8k-train", 7473, "openai/gsm8k", []string{"main/train-00000-of-00001.parquet"}},
	{"medqa-train", 10178, "GBaker/MedQA-USMLE-4-options", []string{"phrases_no_exclude_train.jsonl"}},
	{"medmcqa-train", 182822, "openlifescienceai/medmcqa", []string{"data/train-00000-of-00001.parquet"}},
	{"medxpertqa-train", 5, "TsinghuaC3I/MedXpertQA", []string{"Text/dev.jsonl"}},
}

// Catalog lists the benchmarks.
func Catalog() []Entry { return slices.Clone(catalog) }

var punctuation = strings.NewReplacer("-", "", "_", "", ":", "")

// Lookup finds a benchmark, however its name is capitalized or hyphenated.
func Lookup(name string) (Entry, bool) {
	for _, e := range catalog {
		if strings.EqualFold(punctuation.Replace(name), punctuation.Replace(e.Name)) {
			return e, true
		}
	}
	return Entry{}, false
}
