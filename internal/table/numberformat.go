package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// A numberFormat is what a workbook's format code adds to a number's meaning.
// Its rounding is left out: 0.125 shown as 0.1 is still 0.125.
type numberFormat struct {
	code           string
	prefix, suffix string
	// digits and decimals are the least before and after the point.
	digits, decimals         int
	percent, fraction        bool
	date, day, time, elapsed bool
}

// builtinFormat returns the code of a format that a workbook gives only by number.
func builtinFormat(id int) string {
	switch {
	case id == 14, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58: // these depend on the reader's country
		return "yyyy-mm-dd"
	case id >= 32 && id <= 35:
		return "h:mm:ss"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: `"$"#,##0`, 6: `"$"#,##0`, 7: `"$"#,##0.00`, 8: `"$"#,##0.00`,
		9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
		18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	}[id]
}

func parseFormat(code string) numberFormat {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 || strings.EqualFold(code, "General") || code == "@" {
		return numberFormat{}
	}
	f := numberFormat{code: code}
	literal, zeros := &f.prefix, &f.digits
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeDateTimes:
			letters := strings.ToLower(token.TValue)
			f.date = f.date || strings.ContainsAny(letters, "yd") || strings.Contains(letters, "mmm")
			f.day = f.day || strings.Contains(letters, "d")
			f.time = f.time || strings.ContainsAny(letters, "hs")
		case nfp.TokenTypeElapsedDateTimes:
			f.elapsed = true
		case nfp.TokenTypePercent:
			f.percent, *literal = true, *literal+"%"
		case nfp.TokenTypeFraction:
			f.fraction = true
		case nfp.TokenTypeExponential:
			return numberFormat{code: code}
		case nfp.TokenTypeDecimalPoint:
			zeros = &f.decimals
		case nfp.TokenTypeZeroPlaceHolder:
			*zeros += len(token.TValue)
			fallthrough
		case nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeDigitalPlaceHolder, nfp.TokenTypeGeneral, nfp.TokenTypeDenominator:
			literal, f.suffix = &f.suffix, ""
		case nfp.TokenTypeThousandsSeparator:
		case nfp.TokenTypeLiteral:
			*literal += token.TValue
		case nfp.TokenTypeCurrencyLanguage:
			for _, part := range token.Parts {
				if part.Token.TType == nfp.TokenSubTypeCurrencyString {
					*literal += part.Token.TValue
				}
			}
		}
	}
	// A comma after the digits shows thousands or millions, which the suffix then names.
	if first, _, _ := strings.Cut(code, ";"); strings.Contains(first, "0,") && !strings.Contains(first, "0,0") && !strings.Contains(first, "0,#") {
		f.suffix, f.decimals = "", 0
	}
	f.prefix, f.suffix = strings.TrimLeft(f.prefix, " "), strings.TrimRight(f.suffix, " ")
	return f
}

// cell makes a cell of a number, which the file spells as raw.
func (f numberFormat) cell(raw string, value float64, from1904 bool) Cell {
	c := Cell{Text: raw, Type: Number}
	if f.code == "" && isWhole(raw) {
		return c
	}
	const lastDay = 2958465 // in the year 9999
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return Cell{Text: raw, Type: Fault}
	case (f.date || f.time || f.elapsed) && value >= 0 && value <= lastDay:
		if from1904 && f.date {
			value += 1462
		}
		c.Text, c.Type = f.moment(value), String
	case f.date || f.time || f.elapsed:
		c.Text = decimal(value)
	default:
		if c.Text = f.amount(value); !plainNumber.MatchString(c.Text) && c.Text != decimal(value) {
			c.Type = String
		}
	}
	if f.code != "" || c.Text != raw {
		c.stored = &stored{value: value, format: f.code}
	}
	return c
}

func isWhole(raw string) bool {
	return raw != "" && raw[0] != '0' && strings.Trim(raw, "0123456789") == "" && !strings.ContainsAny(raw, ".eE") || raw == "0"
}

// decimal writes a number to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
func decimal(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	if size := math.Abs(value); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (f numberFormat) amount(value float64) string {
	sign := ""
	if value < 0 {
		sign = "-"
	}
	if value = math.Abs(value); f.percent {
		value *= 100
	}
	for denominator := 2.0; f.fraction && value != math.Trunc(value) && denominator < 1000; denominator++ {
		if numerator := math.Round(value * denominator); math.Abs(numerator/denominator-value) < 1e-12*value {
			return fmt.Sprintf("%s%.0f/%.0f", sign, numerator, denominator)
		}
	}
	text := decimal(value)
	if whole, part, _ := strings.Cut(text, "."); !strings.Contains(text, "e") {
		text = strings.Repeat("0", max(f.digits-len(whole), 0)) + whole
		if part += strings.Repeat("0", max(f.decimals-len(part), 0)); part != "" {
			text += "." + part
		}
	}
	return sign + f.prefix + text + f.suffix
}

// moment writes a count of days as in ISO 8601, which no country misreads.
func (f numberFormat) moment(days float64) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(days * day))
	clock := func(seconds int64) string {
		text := fmt.Sprintf("%02d:%02d", seconds/3600, seconds/60%60)
		if seconds%60 != 0 {
			text += fmt.Sprintf(":%02d", seconds%60)
		}
		return text
	}
	if !f.date {
		return clock(seconds)
	}
	epoch := 30
	if days < 61 { // spreadsheets count a 29 February 1900
		epoch++
	}
	date := time.Date(1899, 12, epoch+int(seconds/day), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	if seconds%day == 0 && !f.day {
		return strings.TrimSuffix(date, "-01")
	}
	if seconds%day == 0 {
		return date
	}
	return date + " " + clock(seconds%day)
}
