package table_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"cure/internal/table"
)

// workbook saves rows as excelize does, after any changes.
func workbook(t *testing.T, rows [][]any, change func(f *excelize.File) error) string {
	t.Helper()
	f := excelize.NewFile()
	var err error
	for i, row := range rows {
		err = cmp.Or(err, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	if change != nil {
		err = cmp.Or(err, change(f))
	}
	out, saveErr := f.WriteToBuffer()
	if err := cmp.Or(err, saveErr); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNumbersKeepTheirMeaningAndTheirDigits(t *testing.T) {
	for _, c := range []struct {
		value  any
		format any
		want   string
	}{
		{1234567890123, 0, "1234567890123"}, {0.30000000000000004, 0, "0.3"}, {-5, 0, "-5"}, {1e-7, 11, "0.0000001"}, {"007", 0, "007"}, {true, 0, "TRUE"},
		{1234.567, 3, "1234.567"}, {2.5, 2, "2.50"}, {7, "000", "007"}, {0.125, 9, "12.5%"}, {0.07, 10, "7.00%"}, {1.0 / 3, 12, "1/3"},
		{-5, `"$"#,##0.00;[Red]\("$"#,##0.00\)`, "-$5.00"}, {5, `#,##0.00\ [$€-407]`, "5.00 €"}, {2.25, `0.0 "kg"`, "2.25 kg"}, {2500000, `0.0,,"M"`, "2500000"},
		{5, `_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)`, "$5"},
		{45293, 14, "2024-01-02"}, {45292, 17, "2024-01"}, {45293.5, "d/m/yyyy h:mm", "2024-01-02 12:00"}, {0.6875, 18, "16:30"}, {1.5, 46, "36:00"},
	} {
		content := workbook(t, [][]any{{"q"}, {c.value}}, func(f *excelize.File) error {
			var style excelize.Style
			if code, custom := c.format.(string); custom {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := f.NewStyle(&style)
			return cmp.Or(err, f.SetCellStyle("Sheet1", "A2", "A2", id))
		})
		for _, pass := range []string{"read", "written and read again"} {
			got, err := read("f.xlsx", content, table.Options{})
			if wantTable(t, fmt.Sprint(c, pass), got, err, "q / "+c.want); err != nil {
				break
			}
			content = written(t, got, "f.xlsx")
		}
	}
}

func TestSheets(t *testing.T) {
	rows := [][]any{{"Quiz"}, {}, {nil, "q", "a", "note"}, {nil, "x", 1}, {}, {nil, "y", nil, "z"}}
	second := func(header string, visible bool) func(*excelize.File) error {
		return func(f *excelize.File) error {
			_, err := f.NewSheet("Other")
			return cmp.Or(err, f.SetSheetCol("Other", "A1", &[]any{header, "w"}), f.MoveSheet("Other", "Sheet1"), f.SetSheetVisible("Other", visible))
		}
	}
	const want = "|q|a|note / |x|1| / |y||z"
	for name, change := range map[string]func(*excelize.File) error{"alone": nil, "notes first": second("Notes", true), "hidden": second("q", false)} {
		got, err := read("f.xlsx", workbook(t, rows, change), table.Options{})
		if wantTable(t, name, got, err, want); err == nil && got.Rows[1].Line != 6 {
			t.Errorf("%s: the last row is %d", name, got.Rows[1].Line)
		}
	}
	both := workbook(t, rows, second("q", true))
	_, err := read("f.xlsx", both, table.Options{})
	wantError(t, err, `"Other", "Sheet1"`, "--sheet")
	_, err = read("f.xlsx", both, table.Options{Sheet: "Third"})
	wantError(t, err, "no such sheet", `"Other", "Sheet1"`)
	got, err := read("f.xlsx", both, table.Options{Sheet: "other"})
	wantTable(t, "chosen", got, err, "q / w")

	got, err = read("f.xlsx", workbook(t, rows, func(f *excelize.File) error {
		return cmp.Or(f.MergeCell("Sheet1", "C4", "C6"), f.SetRowVisible("Sheet1", 6, false), f.SetCellRichText("Sheet1", "B4", []excelize.RichTextRun{
			{Text: "10"}, {Text: "-2", Font: &excelize.Font{VertAlign: "superscript"}}, {Text: " & x"}, {Text: "n", Font: &excelize.Font{VertAlign: "subscript"}},
		}))
	}), table.Options{})
	if wantTable(t, "merged", got, err, "|q|a|note / |10⁻² & x_{n}|1| / |y|1|z"); !strings.Contains(strings.Join(got.Warnings, ""), "f.xlsx:6: this row is hidden") {
		t.Errorf("warnings: %q", got.Warnings)
	}
}

// archive is a workbook of the fewest parts, with a namespace prefix as .NET writes it.
func archive(sheet string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"xl/workbook.xml":            `<x:workbook xmlns:x="x" xmlns:r="r"><x:workbookPr date1904="1"/><x:sheets><x:sheet name="S" r:id="1"/></x:sheets></x:workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="a/worksheet" Target="/xl/s.xml"/><Relationship Id="2" Type="a/styles" Target="styles.xml"/></Relationships>`,
		"xl/styles.xml":              `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/s.xml":                   `<x:worksheet><x:sheetData><x:row><x:c t="str"><x:v>q</x:v></x:c></x:row>` + sheet,
	} {
		part, _ := w.Create(name)
		_, _ = part.Write([]byte(content))
	}
	_ = w.Close()
	return out.String()
}

func TestCellsAsOtherProgramsWriteThem(t *testing.T) {
	const end = `</x:sheetData></x:worksheet>`
	got, err := read("f.xlsx", archive(`<row/><row><c t="inlineStr"><is><t>a_x000A_&lt;b<![CDATA[&amp;]]></t><rPh><t>hint</t></rPh></is></c>`+
		`<c><f>1+1</f><v>2</v></c><c/><c s="1"><v>43831</v></c><c t="e"><v>#REF!</v></c><c><f>A1</f><v/></c></row>`+end), table.Options{})
	wantTable(t, "cells", got, err, "q||||| / a\n<b&amp;|2||2024-01-02|#REF!|=A1")
	if r := got.Rows[0]; r.Line != 3 || r.Cell(4).Type != table.Fault || r.Cell(5).Type != table.Fault {
		t.Errorf("got %+v", r)
	}
	_, err = read("f.xlsx", archive(`<row><c t="s"><v>5</v></c></row>`+end), table.Options{})
	wantError(t, err, "not a whole .xlsx", "row 2")
	_, err = read("f.xlsx", archive(`<row><c><v>5</v></c></row>`), table.Options{})
	wantError(t, err, "breaks off")
}
