package table_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"cure/internal/table"
)

func read(name, content string, opts table.Options) (*table.Table, error) {
	opts.LoneColumn = "q"
	opts.Score = func(names []string) int {
		has := func(want string) int {
			return map[bool]int{true: 1}[slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(table.Trim(n), want) })]
		}
		return has("q") * (1 + has("a"))
	}
	return table.Read(name, strings.NewReader(content), opts)
}

func grid(t *table.Table) (rows [][]string) {
	for _, r := range t.Rows {
		row := make([]string, len(t.Columns))
		for i := range row {
			row[i] = table.Trim(r.Cell(i).Text)
		}
		rows = append(rows, row)
	}
	return rows
}

// show writes the header and each row, with | between cells and / between rows.
func show(t *table.Table) string {
	lines := []string{strings.Join(t.Columns, "|")}
	for _, row := range grid(t) {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, " / ")
}

func wantTable(t *testing.T, label string, got *table.Table, err error, want string) {
	t.Helper()
	if err != nil {
		t.Errorf("%s: %v", label, err)
	} else if show(got) != want {
		t.Errorf("%s:\n got %q\nwant %q", label, show(got), want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	out, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestEveryFormReadsAlike(t *testing.T) {
	const (
		want  = "q|a / Café, “tea”; or?|1 / Say \"hi\"\ntwice|"
		csv   = "q,a\n\"Café, “tea”; or?\",1\n\"Say \"\"hi\"\"\ntwice\",\n"
		tsv   = "q\ta\nCafé, “tea”; or?\t1\n\"Say \"\"hi\"\"\ntwice\"\t\n"
		one   = `{"q": "Café, “tea”; or?", "a": 1}`
		two   = `{"q": "Say \"hi\"\ntwice", "a": null}`
		first = `"Café, “tea”; or?"`
		next  = `"Say \"hi\"\ntwice"`
	)
	semicolons := strings.ReplaceAll(strings.ReplaceAll(csv, `",`, `";`), "q,a", "q;a")
	forms := map[string]string{
		"clean.csv": csv, "tabs.csv": tsv, "excel.txt": tsv, "semicolons.csv": semicolons,
		"sep.csv":         "sep=;\n" + semicolons,
		"title.csv":       "My \"quiz\n\nQ,2 rows\n" + csv,
		"open title.csv":  "\"Quiz of the year, part 1\n" + csv,
		"title.txt":       "Quiz\t\n\t\n" + tsv,
		"empty rows.csv":  "\n,\n" + strings.Replace(csv, "1\n", "1\n \n,,,\n", 1) + ",\n\n",
		"spaces.csv":      " q , a \n \"Café, “tea”; or?\" , 1\n\"Say \"\"hi\"\"\ntwice\" , \n",
		"extra field.csv": "q,a\n\"Café, “tea”; or?\",1,\n\"Say \"\"hi\"\"\ntwice\",,\n",
		"joined.csv":      strings.Replace(csv, "1\n", "1\n\ufeffq,a\n", 1),
		"fenced.csv":      "```csv\n" + csv + "```\n",
		"dos.csv":         csv + "\x1a",
		"lines.jsonl":     one + "\n\n" + two,
		"commas.jsonl":    "// notes\n" + one + ",\n" + two + ",\n",
		"pandas.jsonl":    one + "\n" + strings.Replace(two, "null", "NaN", 1),
		"array.json":      "[\n" + one + ", /* next */\n" + two + ",\n]",
		"wrapped.json":    `{"name": "quiz", "tags": [{"x": 1}], "rows": [` + one + "," + two + "]}",
		"lists.json":      `{"q": [` + first + "," + next + `], "a": [1, null]}`,
		"labels.json":     `{"q": {"0": ` + first + `, "1": ` + next + `}, "a": {"1": null, "0": 1}}`,
		"split.json":      `{"columns": ["q", "a"], "index": [0, 1], "data": [[` + first + ",1],[" + next + ",null]]}",
		"titled.json":     `{"title": "Quiz", "q": [` + first + "," + next + `], "a": [1, null]}`,
		"misnamed.txt":    one + "\n" + two,
	}
	for name, content := range forms {
		for change, changed := range map[string]string{
			"as it is":        content,
			"BOM":             "\ufeff" + content,
			"CRLF":            strings.ReplaceAll(content, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(content, "\n", "\r"),
			"UTF-16":          encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), content),
			"UTF-16BE":        encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), content),
			"UTF-16, no mark": encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), content),
			"UTF-32":          encode(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), content),
			"Windows-1252":    encode(t, charmap.Windows1252, strings.ReplaceAll(content, "\ufeff", "")),
			"gzip":            gzipped(content),
		} {
			got, err := read(name, changed, table.Options{})
			wantTable(t, name+", "+change, got, err, want)
		}
		if name != "title.csv" && name != "open title.csv" && name != "commas.jsonl" {
			got, err := read("standard input", content, table.Options{})
			wantTable(t, name+" without a name", got, err, want)
		}
	}
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name, content string
		opts          table.Options
		want, warning string
	}{
		{name: "f.csv", content: "q,a\nA 5\" nail?,x\n\"Ciao\" means?,y", want: "q|a / A 5\" nail?|x / \"Ciao\" means?|y"},
		{name: "f.csv", content: "q\nOne, two?\n\"Three, four?\"", want: "q / One, two? / Three, four?"},
		{name: "f.csv", content: "Q\nq\nWhy?", want: "q / Why?", warning: "f.csv:2: this is read as the header"},
		{name: "f.csv", content: "What is this?\nAnd that?", want: "q / What is this? / And that?"},
		{name: "f.csv", content: "q,a\nWhy?\nHow?,1", want: "q|a / Why?| / How?|1", warning: "f.csv:2: this row has fewer fields"},
		{name: "f.csv", content: "q,a\n'=1,'-", want: "q|a / '=1|'-"},
		{name: "f.csv", content: "q,a,\nIf x=2, what?,4", want: "q|a| / If x=2|what?|4", warning: "f.csv:2: this row has a value beyond"},
		{name: "f.json", content: `{"passage": "It was late.", "rows": [{"q": "x"}]}`, want: "q / x", warning: `"passage" stands beside`},
		{name: "f.csv", content: "q:a\nx:1", opts: table.Options{Separator: ":"}, want: "q|a / x|1"},
		{name: "f.csv", content: "x;1\ny;2", opts: table.Options{NoHeader: true}, want: "1|2 / x|1 / y|2"},
		{name: "f.csv", content: "q\ncaf\xe9", want: "q / café", warning: `f.csv:2: the file is not UTF-8, and is read as Windows-1252; if "café"`},
		{name: "f.csv", content: encode(t, japanese.ShiftJIS, "q\n表は何ですか"), opts: table.Options{Encoding: "shift_jis"}, want: "q / 表は何ですか"},
		{name: "f.md", content: "| q | a |\n|---|:--:|\n| x | 1 |", want: "|q|a / |x|1"},
		{name: "f.txt", content: "Is it 1,000?\n\n\"Why\", q, then?\n[1] x\n", want: "q / Is it 1,000? / \"Why\", q, then? / [1] x"},
		{name: "f.txt", content: "\tWhat is it?\n\tAnd that?", want: "q / What is it? / And that?"},
		{name: "f.txt", content: "q\ta\nx\ty", opts: table.Options{Format: table.Lines}, want: "q / q\ta / x\ty"},
		{name: "f.json", content: `["x", "y"]`, want: "q / x / y"},
		{name: "f.json", content: `{"q": "x", "choices": [{"text": "y"}]}`, want: `q|choices / x|[{"text": "y"}]`},
		{name: "f.json", content: `{"k1": {"q": "x"}, "k2": {"q": "y"}}`, want: "id|q / k1|x / k2|y"},
		{name: "f.jsonl", content: `{"q": "a, ] // NaN # \\"}` + "\n" + `{"q": ""}`, want: `q / a, ] // NaN # \`, warning: "f.jsonl:2: this row has no values"},
	} {
		got, err := read(c.name, c.content, c.opts)
		if wantTable(t, c.content, got, err, c.want); err != nil {
			continue
		}
		if warnings := strings.Join(got.Warnings, "\n"); !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%q: warnings %q, want %q", c.content, warnings, c.warning)
		}
	}
}

func TestErrorsNameThePlaceAndTheCure(t *testing.T) {
	for _, c := range [][4]string{
		{"f.csv", "q,a\n\"two\nlines\",1\nOne, two?,3", "f.csv:4: this row has more fields", "in double quotes"},
		{"f.csv", "q,a\nx,1\nIs it 1,000?,", "f.csv:3: this row has more fields", "in double quotes"},
		{"f.csv", "q,a\nx,1\n\"open,2\ny,3", "f.csv:3: a field opens with a quote", "close it"},
		{"f.csv", "q,a\n\"open,2\n\"y\",3", "f.csv:2: a field opens with a quote", "close it"},
		{"f.csv", `q,a` + "\n" + `"a \"b\" c",2`, "f.csv:2: a field opens with a quote", "twice"},
		{"f.csv", "q\ncafé\ncaf\xe9", "f.csv:3:", "--encoding"},
		{"f.csv", encode(t, charmap.Windows1251, "q\nx\nПочему небо синее?"), "f.csv:3:", "--encoding"},
		{"f.csv", encode(t, simplifiedchinese.GBK, "q\n天空为什么是蓝色的"), "f.csv:2:", "--encoding"},
		{"f.csv", "\xff\xfeq\x00\n\x00\x00\xd8x\x00", "f.csv:2:", "is not UTF-16"},
		{"f.csv", "q,a\nx\x00,1\n", "f.csv:2: there is a NUL", "export"},
		{"f.txt", "Frage\tAntwort\nWarum?\tDarum", "f.txt:1: this looks like a table", "--question-column"},
		{"f.txt", "Frage,Antwort\nWarum?,Darum", "f.txt:1: this looks like a table", "--format text"},
		{"f.txt", "Q: Why?\nA: So", "f.txt:2: this looks like the answer", "make a table"},
		{"f.jsonl", `["x", "1"]` + "\n" + `["y", "2"]`, "f.jsonl:1:", "is not a row"},
		{"f.txt", "Which?\nA) this\nB) that", "f.txt:2: this looks like an option", "--format text"},
		{"f.jsonl", "{\"q\": 1}\n\n{\"q\": 2\n{\"q\": 3}", "f.jsonl:3: this is not valid JSON", "whole object"},
		{"f.json", "[\n{\"q\": 1},\n{\"q\": \"\\pi\"}\n]", "f.json:3: this is not valid JSON", "backslash"},
		{"f.json", "[\n{\"q\": 1},\n7\n]", `f.json:3: "7" is not a row`, "object"},
		{"f.json", "{\"rows\": [\n{\"q\": 1},\n{\"q\": 1, \"q\": 2}]}", "f.json:3: two fields are named", "rename"},
		{"f.json", `{"train": [{"q": 1}], "test": [{"q": 2}]}`, `several lists of rows ("train", "test")`, "file of its own"},
		{"f.json", `{"q": ["x", "y"], "a": [1]}`, `"a" does not have one value for each row`, "same length"},
		{"f.json", strings.Repeat("[", 1<<20), "f.json:1: this is not valid JSON", "depth"},
		{"f.csv", "q,a\n" + strings.Repeat("x,", 1<<20), "f.csv:2:", "more fields"},
		{"f.xls", "\xd0\xcf\x11\xe0rest", "f.xls is an Office file", "save it as .xlsx"},
		{"f.xls", "<html><table>", "f.xls is a web page", "save it as .xlsx"},
		{"f.xlsx", "PK\x03\x04cut", "f.xlsx is not a whole .xlsx", "save it again"},
		{"f.parquet", "PAR1\x15cut", "f.parquet is not a whole Parquet", "again"},
		{"f.csv.gz", gzipped("q\nx")[:15], "cannot read f.csv.gz", "again"},
	} {
		_, err := read(c[0], c[1], table.Options{})
		wantError(t, err, c[2], c[3])
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "f.csv"))
	if err != nil || f.Truncate(table.MaxBytes+1) != nil {
		t.Fatal(err)
	}
	defer f.Close()
	_, err = table.Read("f.csv", f, table.Options{})
	wantError(t, err, "f.csv", "more than 1 GiB: split it")
	if at, _ := f.Seek(0, 1); at != 0 {
		t.Errorf("%d bytes were read", at)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"sep=;\nq;a\n\"x\"\"\";1", `[{"q": "x", "a": [1, NaN],},]`, `{"q": {"0": "x"}, "a": {"0": 1}}`, "\xff\xfeq\x00", "x\ty\nA) z"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, content string, name uint8) {
		got, err := read([]string{"f", "f.csv", "f.json"}[name%3], content, table.Options{NoHeader: name > 200})
		if err != nil {
			return
		}
		for _, r := range got.Rows {
			if slices.ContainsFunc(r.Cells, func(c table.Cell) bool { return int(c.Column) >= len(got.Columns) }) {
				t.Fatal("a cell has no column:", r, got.Columns)
			}
		}
	})
}
