package formula

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var spellings = map[rune]string{
	'−': "-", '–': "-", '—': "-", '‐': "-", '‑': "-", '×': `\times `, '·': `\cdot `, '⋅': `\cdot `, '∙': `\cdot `, '∗': "*", '÷': "/", '⁄': "/", '∕': "/", '∶': ":",
	'±': `\pm `, '∓': `\mp `, '√': `\sqrt `, '∛': `\sqrt[3]`, '∜': `\sqrt[4]`, '∞': `\infty `, '°': `\degree `, 'º': `\degree `, '℃': `\degree C`, '℉': `\degree F`,
	'≤': "<=", '⩽': "<=", '≥': ">=", '⩾': ">=", '≠': `\ne `, '≈': `\approx `, '∈': `\in `, '∪': `\cup `, '∩': `\cap `, '∖': `\setminus `, '∅': `\emptyset `, 'ℝ': `\mathbb{R}`,
	'⌊': `\lfloor `, '⌋': `\rfloor `, '⌈': `\lceil `, '⌉': `\rceil `, '⟨': `\langle `, '⟩': `\rangle `, '∑': `\sum `, '∏': `\prod `, '∠': `\angle `, '…': "...", '、': ",", '。': ".",
	'€': `\euro `, '£': `\pounds `, '¥': `\yen `, '₹': `\rupee `, '¢': `\text{ cents}`, '“': `"`, '”': `"`, '’': "'", '\u2009': `\,`, '\u202f': `\,`, '\u200b': "",
	'π': `\pi `, 'α': `\alpha `, 'β': `\beta `, 'γ': `\gamma `, 'δ': `\delta `, 'ε': `\epsilon `, 'θ': `\theta `, 'λ': `\lambda `, 'μ': `\mu `, 'µ': `\mu `,
	'ρ': `\rho `, 'σ': `\sigma `, 'τ': `\tau `, 'φ': `\phi `, 'ω': `\omega `, 'Δ': `\Delta `, 'Ω': `\Omega `,
}

const (
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱˣ"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋ₙ"
)

var (
	meridiem      = regexp.MustCompile(`(?i)\b([ap])\. ?m\b\.?`)
	raisedOrdinal = regexp.MustCompile(`\^\{?\\(?:text|mathrm)\{(st|nd|rd|th)\}\}?|\^\{(th)\}`)
	overbar       = regexp.MustCompile(`(?:\d\x{0305})+`)
)

// respell writes Unicode mathematics as LaTeX, and undoes doubled backslashes.
func respell(text string) string {
	// In a matrix, two backslashes end a row, unless its \begin has two as well.
	if !strings.Contains(text, `\begin`) || strings.Contains(text, `\\begin`) {
		text = strings.ReplaceAll(text, `\\`, `\`)
	}
	if strings.Contains(text, "^") {
		text = raisedOrdinal.ReplaceAllString(text, `\text{$1$2}`)
	}
	if strings.ContainsAny(text, "mM") {
		text = meridiem.ReplaceAllString(text, " ${1}m")
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	text = overbar.ReplaceAllStringFunc(text, func(digits string) string {
		return `\overline{` + strings.ReplaceAll(digits, "\u0305", "") + "}"
	})
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		spelled, known := spellings[r]
		switch plain := norm.NFKC.String(text[:size]); {
		case known:
		case strings.ContainsRune(superscripts, r):
			spelled, size = script("^", text, superscripts)
		case strings.ContainsRune(subscripts, r):
			spelled, size = script("_", text, subscripts)
		case strings.Contains(plain, "⁄"): // such as ½
			spelled = `\frac{` + strings.Replace(plain, "⁄", "}{", 1) + "}"
		default:
			spelled = plain
		}
		out.WriteString(spelled)
		text = text[size:]
	}
	return out.String()
}

// script respells the raised or lowered characters at the start of text.
func script(mark, text, characters string) (spelled string, size int) {
	size = len(text) - len(strings.TrimLeft(text, characters))
	return mark + "{" + strings.ReplaceAll(norm.NFKC.String(text[:size]), "−", "-") + "}", size
}

// plainText is the form in which answers that do not parse are compared. It
// leaves out spacing, fonts, delimiters and a final stop, and the case of words.
func plainText(text string) string {
	var out []byte
	var fonts []bool // for each open brace, whether a font opened it
	afterFont, spaced := false, false
	for text = strings.TrimRight(text, " .$\n"); text != ""; {
		piece := nextPiece(text)
		text = text[len(piece):]
		name := strings.TrimPrefix(piece, `\`)
		isCommand := name != piece
		wasFont := afterFont
		afterFont = isCommand && (textCommands[name] || fontCommands[name])
		switch {
		case piece == "{":
			if fonts = append(fonts, wasFont); wasFont {
				continue
			}
		case piece == "}" && len(fonts) > 0:
			font := fonts[len(fonts)-1]
			if fonts = fonts[:len(fonts)-1]; font {
				continue
			}
		case afterFont || isCommand && ignoredCommands[name] || isSpacing(piece):
			spaced = true
			continue
		case isCommand && synonyms[name] != "":
			piece = synonyms[name]
		case !isCommand && isCapitalized(piece):
			piece = strings.ToLower(piece)
		}
		// A space keeps numbers apart, and a command from the letters after it.
		if spaced && len(out) > 0 && isDigit(out[len(out)-1]) && isDigit(piece[0]) {
			out = append(out, ' ')
		}
		if out, spaced = append(out, piece...), false; piece[0] == '\\' {
			out = append(out, ' ')
		}
	}
	return strings.TrimRight(string(out), ".")
}

// isSpacing reports whether a piece is white space, or a delimiter that counts as such.
func isSpacing(piece string) bool { return strings.Trim(piece, " \t\r\n~$\"") == "" }

// nextPiece returns the command, run of letters or byte that starts text.
func nextPiece(text string) string {
	if text[0] == '\\' && len(text) > 1 {
		return text[:1+max(1, countASCIILetters(text[1:]))]
	}
	return text[:max(1, len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter)))]
}

// isCapitalized reports whether letters are a word like "Paris", not a product like "Rr".
func isCapitalized(letters string) bool {
	_, size := utf8.DecodeRuneInString(letters)
	rest := letters[size:]
	return (len(rest) > 1 || letters == "No") && rest == strings.ToLower(rest)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func countDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func countASCIILetters(text string) (n int) {
	for n < len(text) && 'a' <= text[n]|0x20 && text[n]|0x20 <= 'z' {
		n++
	}
	return n
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}
