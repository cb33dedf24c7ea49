package table

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// elements walks the tags of a workbook's large parts, for which encoding/xml is too slow.
type elements struct {
	lexer *xml.Lexer
	// name is the current tag's, without its namespace.
	name []byte
	// A tag such as <v/> is both start and end.
	start, end bool
	attributes [][2][]byte
	// before is the text between the previous tag and this one.
	before []byte
}

func newElements(data []byte) *elements {
	return &elements{lexer: xml.NewLexer(parse.NewInputBytes(data))}
}

// next moves to the next tag, if there is one.
func (x *elements) next() bool {
	x.attributes, x.before = x.attributes[:0], x.before[:0]
	for {
		switch token, _ := x.lexer.Next(); token {
		case xml.ErrorToken:
			return false
		case xml.TextToken:
			x.before = append(x.before, x.lexer.Text()...)
		case xml.CDATAToken:
			x.before = append(x.before, html.EscapeString(string(x.lexer.Text()))...)
		case xml.StartTagToken:
			x.name = local(x.lexer.Text())
		case xml.AttributeToken:
			if value := x.lexer.AttrVal(); len(value) >= 2 {
				x.attributes = append(x.attributes, [2][]byte{x.lexer.Text(), value[1 : len(value)-1]})
			}
		case xml.StartTagCloseToken, xml.StartTagCloseVoidToken:
			x.start, x.end = true, token == xml.StartTagCloseVoidToken
			return true
		case xml.EndTagToken:
			x.name, x.start, x.end = local(x.lexer.Text()), false, true
			return true
		}
	}
}

func local(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

func (x *elements) opens(name string) bool  { return x.start && string(x.name) == name }
func (x *elements) closes(name string) bool { return x.end && string(x.name) == name }

func (x *elements) attribute(name string) []byte {
	for _, a := range x.attributes {
		if string(a[0]) == name {
			return a[1]
		}
	}
	return nil
}

// escapedUnit is how a workbook spells a character that XML cannot hold.
var escapedUnit = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// text reads the contents of the element that has just opened.
func (x *elements) text() string {
	if x.end || !x.next() {
		return ""
	}
	text := html.UnescapeString(strings.ReplaceAll(string(x.before), "\r\n", "\n"))
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedUnit.ReplaceAllStringFunc(text, func(escape string) string {
		unit, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(unit))
	})
}

// richText joins the runs of the element that has just opened, without their phonetic hints.
func (x *elements) richText(element string) string {
	var runs []string
	position, phonetic := "", false
	for !x.closes(element) && x.next() {
		switch {
		case string(x.name) == "rPh":
			phonetic = !x.end
		case x.opens("r"):
			position = ""
		case x.opens("vertAlign"):
			position = string(x.attribute("val"))
		case x.opens("t") && !phonetic:
			runs = append(runs, shifted(x.text(), position))
		}
	}
	return strings.Join(runs, "")
}

// shifted spells out a raised or lowered run, so that 10² does not become 102.
func shifted(text, position string) string {
	const level = "0123456789+-"
	digits, mark := "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "^"
	if position == "subscript" {
		digits, mark = "₀₁₂₃₄₅₆₇₈₉₊₋", "_"
	} else if position != "superscript" {
		return text
	}
	core := strings.TrimSpace(text)
	if strings.Trim(core, level) != "" {
		return strings.Replace(text, core, mark+"{"+core+"}", 1)
	}
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(level, r); i >= 0 {
			return []rune(digits)[i]
		}
		return r
	}, text)
}
