package formula

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	// A numeral in a base up to 36, such as 204_5 or 1A_{16}.
	based    = regexp.MustCompile(`^(\d[\dA-Z]*)_(?:\{(\d{1,2})\}|(\d{1,2}))`)
	repetend = regexp.MustCompile(`^(?:\\(?:overline|bar) ?(?:\{(\d+)\}|(\d))|\((\d+)\)|\\dot ?\{?(\d)\}?(?:(\d*)\\dot ?\{?(\d)\}?)?)`)
	exponent = regexp.MustCompile(`^[eE]([-+]?\d{1,4})\b`)
	ellipsis = regexp.MustCompile(`^(?:\.\.\.|\\[lc]?dots)`)
)

// numeral lexes a number in any of its spellings.
func (l *lexer) numeral() {
	if l.basedNumeral() {
		return
	}
	whole := l.digits()
	if whole != "" && len(whole) <= 3 && whole[0] != '0' {
		whole += l.groups()
	}
	t := token{kind: tokenNumber, text: whole}
	fraction, repeating := "", ""
	if l.point() {
		fraction = l.digits()
		repeating = l.repeating(fraction)
		t.text, t.places = whole+"."+fraction, len(fraction)
	}
	t.value = decimal(whole+fraction, -len(fraction))
	if repeating != "" {
		nines := decimal(strings.Repeat("9", len(repeating)), 0)
		t.value.Add(t.value, nines.Quo(decimal(repeating, -len(fraction)), nines))
		t.text, t.places = "repeating", 0
	}
	if m := exponent.FindStringSubmatch(l.rest); m != nil && (isDigit(m[1][0]) || t.places > 0 || !l.other(eIsEuler)) {
		power, _ := strconv.Atoi(m[1])
		t.value.Mul(t.value, decimal("1", power))
		l.rest, t.text, t.places = l.rest[len(m[0]):], t.text+m[0], 0
	}
	l.emit(t)
}

// decimal returns digits times a power of ten.
func decimal(digits string, power int) *big.Rat {
	r, _ := new(big.Rat).SetString("0" + digits + ".0e" + strconv.Itoa(power))
	return r
}

func (l *lexer) digits() string {
	digits := l.rest[:countDigits(l.rest)]
	l.rest = l.rest[len(digits):]
	return digits
}

// groups takes the groups of three digits that follow a number's first.
func (l *lexer) groups() string {
	if l.last().text == "," && !l.spaced { // within a list such as 5,10,200
		return ""
	}
	for _, separator := range []string{`,\! `, `,\!`, "{,}", `\,`, `\ `, " ", ","} {
		digits, rest := "", l.rest
		for strings.HasPrefix(rest, separator) && countDigits(rest[len(separator):]) == 3 {
			digits, rest = digits+rest[len(separator):][:3], rest[len(separator)+3:]
		}
		if digits == "" || separator == " " && strings.HasPrefix(rest, "/") { // 1 100/101
			continue
		}
		// No member of a list starts with a zero.
		if separator == "," && !strings.Contains(l.rest[:len(l.rest)-len(rest)], ",0") {
			goesOn := strings.HasPrefix(rest, ",") && countDigits(rest[1:]) > 0
			if goesOn || l.brackets > 0 || l.other(commaSeparates) {
				return ""
			}
		}
		l.rest = rest
		return digits
	}
	return ""
}

// point takes a decimal point, or a comma that can be one.
func (l *lexer) point() bool {
	if rest, ok := strings.CutPrefix(l.rest, "."); ok && (countDigits(rest) > 0 || repetend.MatchString(rest)) {
		return l.take(".")
	}
	if rest, ok := strings.CutPrefix(l.rest, "{,}"); ok && countDigits(rest) > 0 {
		return l.take("{,}")
	}
	rest, ok := strings.CutPrefix(l.rest, ",")
	return ok && countDigits(rest) == 2 && len(l.tokens) <= 1 && l.brackets == 0 && !strings.ContainsAny(rest, ",/") && l.other(commaIsPoint) && l.take(",")
}

// repeating takes the digits that repeat for ever after fraction, if there are any.
func (l *lexer) repeating(fraction string) string {
	if m := repetend.FindStringSubmatch(l.rest); m != nil {
		l.rest = l.rest[len(m[0]):]
		return strings.Join(m[1:], "")
	}
	dots := ellipsis.FindString(l.rest)
	l.rest = l.rest[len(dots):]
	// Before dots, a digit must show three times, and a longer block twice.
	for n := 1; dots != "" && 2*n <= len(fraction); n++ {
		if block := fraction[len(fraction)-n:]; strings.HasSuffix(fraction, strings.Repeat(block, max(2, 4-n))) {
			return block
		}
	}
	return ""
}

// basedNumeral emits the digits and the value of a numeral in another base.
func (l *lexer) basedNumeral() bool {
	m := based.FindStringSubmatch(l.rest)
	if m == nil {
		return false
	}
	base, _ := strconv.Atoi(m[2] + m[3])
	if base < 2 || base > 36 || base <= 10 && countDigits(m[1]) < len(m[1]) {
		return false
	}
	value, ok := new(big.Int).SetString(m[1], base)
	if ok {
		l.rest = l.rest[len(m[0]):]
		l.emit(token{kind: tokenNumber, text: m[1] + "_", value: new(big.Rat).SetInt(value)})
	}
	return ok
}
