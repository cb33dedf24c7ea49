package table_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"cure/internal/seeded"
	"cure/internal/table"
)

func written(t rapid.TB, from *table.Table, name string) string {
	t.Helper()
	data, err := from.Encode(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	piece := rapid.SampledFrom([]string{"=", "+", "-", "@", "'", `"`, ",", ";", "\t", "\n", " ", "0", "1", "25", ".", "e", "é", "😀", "<", "&amp;", "_x000A_", "word", `\`, "%"})
	text := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "") })
	seeded.Check(t, 100, func(t *rapid.T) {
		from := &table.Table{Columns: []string{"q", "=a", table.GuardedColumn}}
		for range rapid.IntRange(1, 8).Draw(t, "rows") {
			from.Rows = append(from.Rows, table.Row{Cells: []table.Cell{
				{Text: "x" + text.Draw(t, "q")}, {Column: 1, Text: text.Draw(t, "plain")}, {Column: 2, Text: text.Draw(t, "string"), Type: table.String},
			}})
		}
		for _, name := range []string{"f.csv", "f.xlsx", "f.jsonl"} {
			got, err := read(name, written(t, from, name), table.Options{})
			if err != nil || !reflect.DeepEqual(grid(got), grid(from)) || !reflect.DeepEqual(got.Columns, from.Columns) {
				t.Fatalf("%s: %v\n got %q\nwant %q", name, err, show(got), show(from))
			}
		}
	})
}

func TestFormulasStayTextAndNumbersStayNumbers(t *testing.T) {
	from, err := read("f.jsonl", `{"q": "=1+1", "b": "+x", "c": "-2+3", "d": "@A1", "e": -5, "f": 0.25, "g": "007", "h": 12345678901234567890, "i": [1, "é"], "j": true, "": null}`, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := written(t, from, "f.CSV"), "\ufeffq,b,c,d,e,f,g,h,i,j,\n'=1+1,'+x,'-2+3,'@A1,-5,0.25,007,12345678901234567890,\"[1, \"\"é\"\"]\",true,\n"; got != want {
		t.Errorf("got %q", got)
	}
	if got, want := written(t, from, "f.jsonl"), `{"q":"=1+1","b":"+x","c":"-2+3","d":"@A1","e":-5,"f":0.25,"g":"007","h":12345678901234567890,"i":[1,"é"],"j":true,"column 11":null}`+"\n"; got != want {
		t.Errorf("got %s", got)
	}
	f, err := excelize.OpenReader(strings.NewReader(written(t, from, "f.xlsx")))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"=1+1", "+x", "-2+3", "@A1", "-5", "0.25", "007", "12345678901234567890"} {
		at := string(rune('A'+i)) + "2"
		value, _ := f.GetCellValue("Answers", at)
		formula, _ := f.GetCellFormula("Answers", at)
		kind, _ := f.GetCellType("Answers", at)
		if isText := kind == excelize.CellTypeInlineString; value != want || formula != "" || isText != (i != 4 && i != 5) {
			t.Errorf("%s is %q of type %d, with the formula %q", at, value, kind, formula)
		}
	}
}

func TestWhatCannotBeWrittenWholeIsRefused(t *testing.T) {
	long := &table.Table{Columns: []string{"q"}, Rows: []table.Row{{Cells: []table.Cell{{Text: strings.Repeat("x", 40_000)}}}}}
	_, err := long.Encode("f.xlsx")
	wantError(t, err, `"q" of row 1`, "write .csv or .jsonl")
	wantError(t, long.CheckEncoding("f.txt"), "end the name in")
}
