package dataset

import (
	"regexp"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/table"
)

// isPlaceholder reports whether a text is how a program or a person writes "nothing".
func isPlaceholder(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", `\N`, "-", "–", "—", "?", "TBD", "tbd", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!":
		return true
	}
	return false
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// wholeNumber writes 142.0 as 142, and leaves any other text as it is.
func wholeNumber(text string) string {
	if whole, zeros, _ := strings.Cut(text, "."); zeros != "" && strings.Trim(zeros, "0") == "" && isDigits(strings.TrimPrefix(whole, "-")) {
		return whole
	}
	return text
}

// finalAnswer takes the result out of a worked answer, as in GSM8K, or out of a box.
func finalAnswer(gold string) string {
	const mark = "#### "
	if i := strings.LastIndex(gold, mark); i >= 0 && !strings.Contains(gold[i:], "\n") {
		if gold = strings.TrimSpace(gold[i+len(mark):]); pointNumber.MatchString(gold) {
			return strings.ReplaceAll(gold, ",", "")
		}
	}
	if strings.Contains(gold, `\boxed`) {
		if boxed := (extract.Rule{Kind: extract.Text}).Answer(gold, true); boxed != "" {
			return boxed
		}
	}
	return gold
}

// A number with a decimal point, and one with a decimal comma. "1,234" is both.
var (
	pointNumber = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?( ?[%€£$]| \pL+)?$`)
	commaNumber = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?( ?[%€£$]| \pL+)?$`)
)

// settleGolds reads the golds of open questions.
func (r *reader) settleGolds() error {
	var marked []int // golds that are numbers with a point or a comma
	comma, point := false, false
	for i := range r.rows {
		row := &r.rows[i]
		if row.Options != nil || row.Ungradable {
			continue
		}
		if isPlaceholder(row.Gold) || r.goldCells[i].Type == table.Fault {
			r.warnf(i, "the gold %s counts as no gold", table.Excerpt(row.Gold))
			row.Gold = ""
		}
		row.Gold = finalAnswer(row.Gold)
		if r.known == nil && r.goldCells[i].Type != table.Number && strings.ContainsAny(row.Gold, ",.") {
			if asComma, asPoint := commaNumber.MatchString(row.Gold), pointNumber.MatchString(row.Gold); asComma || asPoint {
				marked, comma, point = append(marked, i), comma || !asPoint, point || !asComma
			}
		}
	}
	for _, i := range marked {
		if err := r.settleDecimal(i, comma, point); err != nil {
			return err
		}
	}
	for i := range r.rows {
		row := &r.rows[i]
		if row.Gold = wholeNumber(row.Gold); r.known != nil && len(row.Gold) > 1 && isDigits(row.Gold) && r.known.padded {
			row.Gold = strings.TrimLeft(row.Gold[:len(row.Gold)-1], "0") + row.Gold[len(row.Gold)-1:]
		}
	}
	return nil
}

// settleDecimal rewrites a gold that has a decimal comma. A spreadsheet saves
// with semicolons just where it uses those; anywhere else, "3,5" may be a list.
func (r *reader) settleDecimal(i int, someComma, somePoint bool) error {
	const reading = "golds have a decimal comma"
	gold := r.rows[i].Gold
	semicolons, both := r.table.Separator == ";", pointNumber.MatchString(gold)
	switch {
	case !commaNumber.MatchString(gold), r.opts.Decimal == "point":
	case r.opts.Decimal == "comma", semicolons && someComma && !somePoint:
		r.rows[i].Gold = strings.ReplaceAll(strings.ReplaceAll(gold, ".", ""), ",", ".")
		// The results are saved with commas between fields, and so with a decimal point.
		cells := r.table.Rows[i].Cells
		cells[slices.IndexFunc(cells, func(c table.Cell) bool { return c.Column == r.goldCells[i].Column })].Text = r.rows[i].Gold
		if !slices.Contains(r.file.Readings, reading) {
			r.file.Readings = append(r.file.Readings, reading)
		}
	case semicolons && someComma == somePoint && (someComma || strings.Contains(gold, ",")):
		return r.errorf(i, "the gold %s could have decimals, or else be thousands or a list: say what comes before decimals with --decimal comma or --decimal point", table.Excerpt(gold))
	case semicolons && !somePoint:
		r.warnf(i, "the gold %s is read with a decimal point; if that marks thousands, give --decimal comma", table.Excerpt(gold))
	case !both:
		r.warnf(i, "the gold %s is read as it stands; if it has a decimal comma, give --decimal comma", table.Excerpt(gold))
	}
	return nil
}
