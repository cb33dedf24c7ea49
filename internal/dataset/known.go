package dataset

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cure/internal/table"
	"cure/pipeline"
)

// A known is one of the paper's benchmarks, as its files can be told.
type known struct {
	title, system string
	// fields are keys that its files have. Where other files have them too, sign must hold as well.
	fields string
	sign   func(r *reader, label string) bool
	// padded says that its golds have leading zeros.
	padded bool
	adjust func(c *columns, cells table.Row, row *Row)
}

var knownSets = []known{
	{title: "MATH-500", system: pipeline.SystemMath, fields: "problem answer subject level uniqueid", sign: fromMATH},
	{title: "AIME 2024", system: pipeline.SystemMath, fields: "problem answer url year", sign: fromAoPS, padded: true},
	{title: "AMC", system: pipeline.SystemMath, fields: "problem answer url", sign: fromAoPS},
	{title: "AMO-Bench", system: pipeline.SystemMath, fields: "questionid prompt answer answertype", adjust: adjustAMO},
	{title: "MedQA", system: pipeline.SystemMedical, fields: "question options answeridx metainfo"},
	{title: "MedMCQA", system: pipeline.SystemMedical, fields: "question opa opb opc opd cop subjectname"},
	{title: "MedXpertQA", system: pipeline.SystemMedical, fields: "question options label medicaltask"},
	{title: "GSM8K", system: pipeline.SystemMath, fields: "question answer", sign: allWorked},
	{title: "AIME 2025", system: pipeline.SystemMath, fields: "question answer", sign: isAIME2025, padded: true},
}

func (r *reader) recognize(label string) *known {
	for i, k := range knownSets {
		lacks := func(field string) bool { return !slices.Contains(r.keys, field) }
		if !slices.ContainsFunc(strings.Fields(k.fields), lacks) && (k.sign == nil || k.sign(r, label)) {
			return &knownSets[i]
		}
	}
	return nil
}

func (c *columns) byKey(cells table.Row, key string) string {
	return table.Trim(cells.Cell(slices.Index(c.keys, key)).Text)
}

func (r *reader) all(key, part string) bool {
	return !slices.ContainsFunc(r.table.Rows, func(cells table.Row) bool { return !strings.Contains(r.byKey(cells, key), part) })
}

func fromAoPS(r *reader, _ string) bool { return r.all("url", "artofproblemsolving") }

func fromMATH(r *reader, _ string) bool { return r.all("uniqueid", ".json") }

func allWorked(r *reader, _ string) bool { return r.all("answer", "\n#### ") }

var aime2025 = regexp.MustCompile(`aime(20)?25`)

// isAIME2025 goes by the file's name, or by the digest of the first question of
// either part, since its fields are anybody's.
func isAIME2025(r *reader, label string) bool {
	sum := sha256.Sum256([]byte(r.byKey(r.table.Rows[0], "question")))
	return aime2025.MatchString(key(label)) || slices.Contains([]string{"a3145c72cb6b4a78", "aa6399130b64e6a0"}, fmt.Sprintf("%x", sum[:8]))
}

// adjustAMO removes the instructions on format that end each prompt, which the
// template replaces. Lines on what the answer must hold stay.
func adjustAMO(c *columns, cells table.Row, row *Row) {
	row.Ungradable = c.byKey(cells, "answertype") == "description"
	i := strings.LastIndex(row.Stem, "After solving the above problem, please")
	if i <= 0 {
		return
	}
	stem := strings.TrimSpace(row.Stem[:i])
	for line := range strings.Lines(row.Stem[i:]) {
		if !amoFormat.MatchString(line) {
			stem += "\n" + strings.TrimSpace(line)
		}
	}
	row.Stem = stem
}

var amoFormat = regexp.MustCompile(`^(After solving|### The final answer|Example:|The final answer should)`)
