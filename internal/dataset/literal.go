package dataset

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"cure/internal/table"
)

var arrayNoise = regexp.MustCompile(`^(array\(|,\s*dtype=[^)]*\)|\))`)

// asJSON reads a list or a map that was saved as text: in JSON, or as Python,
// NumPy or R print it.
func asJSON(text string) (string, bool) {
	if inner, ok := strings.CutSuffix(strings.TrimPrefix(text, "c"), ")"); ok && (strings.HasPrefix(inner, `("`) || strings.HasPrefix(inner, "('")) {
		text = "[" + inner[1:] + "]"
	}
	if len(text) < 2 || len(text) > 2*maxQuestion || text[0] != '[' && text[0] != '{' {
		return "", false
	}
	if json.Valid([]byte(text)) {
		return text, true
	}
	var out []byte
	afterValue := false
	for text != "" {
		c := text[0]
		if c == ' ' || c == '\n' {
			text = text[1:]
			continue
		}
		if noise := arrayNoise.FindString(text[:min(len(text), 40)]); noise != "" {
			text = text[len(noise):]
			continue
		}
		if afterValue && strings.IndexByte(",:]}", c) < 0 { // NumPy prints no commas
			out = append(out, ',')
		}
		afterValue = strings.IndexByte(",:[{", c) < 0
		if c == '\'' || c == '"' {
			value, rest, ok := pythonString(text)
			if !ok {
				return "", false
			}
			quoted, _ := json.Marshal(value)
			out, text = append(out, quoted...), rest
			continue
		}
		end := max(strings.IndexAny(text, " \n,:[]{}"), 1)
		word := text[:end]
		if spelled, ok := map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false"}[word]; ok {
			word = spelled
		}
		out, text = append(out, word...), text[end:]
	}
	return string(out), json.Valid(out)
}

func pythonString(text string) (value, rest string, ok bool) {
	var out strings.Builder
	quote := text[0]
	for rest = text[1:]; rest != "" && rest[0] != quote; {
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil { // Python keeps an unknown escape
			r, tail = rune(rest[0]), rest[1:]
		}
		out.WriteRune(r)
		rest = tail
	}
	if rest == "" {
		return "", "", false
	}
	return out.String(), rest[1:], true
}

func scalar(value gjson.Result) (text string, ok bool) {
	switch value.Type {
	case gjson.Null:
		return "", true
	case gjson.String:
		return table.Trim(value.Str), true
	}
	return value.Raw, value.Type != gjson.JSON
}

// onlyItem returns what is in a JSON list that has no more than one text or number.
func onlyItem(list string) (text string, ok bool) {
	value := gjson.Parse(list)
	if items := value.Array(); value.IsArray() && len(items) <= 1 {
		return scalar(value.Get("0"))
	}
	return list, false
}
