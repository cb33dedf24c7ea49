package formula

import (
	"math/big"
	"strings"
	"unicode"
)

type tokenKind int

const (
	tokenEnd      tokenKind = iota
	tokenNumber             // a numeral
	tokenLetter             // a variable or constant, Greek ones included
	tokenWord               // in lower case: prose or a unit
	tokenFunction           // its name
	tokenCurrency           // its unit
	tokenSymbol             // an operator, a bracket, or any other command with its backslash
)

type token struct {
	kind tokenKind
	text string
	// value is a number's, and places the digits after its point.
	value  *big.Rat
	places int
	// run is set on the first of several letters written together.
	run string
	// spaced says that white space comes before it.
	spaced bool
}

// A doubt is a set of ambiguities. Each has a usual reading, and this other one.
type doubt uint8

const (
	commaSeparates doubt = 1 << iota // 100,200 is two numbers
	commaIsPoint                     // 2,74 is 2.74
	letterIsUnit                     // 5 m is a length
	eIsEuler                         // 2e-1 is 2e minus 1
)

var (
	// The argument of a text command is words; that of a font command is still mathematics.
	textCommands = setOf("text textbf textit textrm textsf texttt textnormal textup emph mbox hbox mathrm")
	fontCommands = setOf("mathbf mathit mathsf mathtt boldsymbol bm boxed fbox underline operatorname")

	ignoredCommands = func() map[string]bool {
		set := setOf(`left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr displaystyle textstyle limits rm bf it large Large huge Huge small quad qquad , ; : ! ( ) [ ] "`)
		set[" "] = true
		return set
	}()

	synonyms = map[string]string{
		"dfrac": `\frac`, "tfrac": `\frac`, "cfrac": `\frac`, "nicefrac": `\frac`, "dbinom": `\binom`, "tbinom": `\binom`,
		"cdot": "*", "times": "*", "ast": "*", "div": "/", "%": "%", "circ": `\degree`, "textdegree": `\degree`, "colon": ":",
		"le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=", "geq": ">=", "geqslant": ">=", "lt": "<", "gt": ">", "neq": `\ne`,
		"lbrace": `\{`, "rbrace": `\}`, "lbrack": "[", "rbrack": "]", "vert": "|", "lvert": "|", "rvert": "|", "mid": "|",
		"varnothing": `\emptyset`, "backslash": `\setminus`, "ldots": "...", "cdots": "...", "dots": "...",
		"varphi": `\phi`, "varepsilon": `\epsilon`, "vartheta": `\theta`, "lor": "or", "vee": "or", "land": "and", "wedge": "and",
	}

	greek = setOf(`pi alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega ell
		Gamma Delta Theta Lambda Sigma Phi Psi Omega`)
	currencies = map[string]string{"$": "dollar", "euro": "euro", "pounds": "pound", "yen": "yen", "rupee": "rupee"}
	// These commands are also written without their backslash.
	plainCommands = map[string]string{"pi": "pi", "theta": "theta", "alpha": "alpha", "beta": "beta", "sqrt": "sqrt", "inf": "infty", "infty": "infty", "infinity": "infty", "oo": "infty"}
)

type lexer struct {
	rest   string
	tokens []token
	// chosen are the doubts to read the other way; met are those that came up.
	chosen, met doubt
	spaced      bool
	braces      []bool // for each open brace, whether it opened text
	inText      int
	brackets    int
	// loneDollar says that the text's one $ is money, not a delimiter.
	loneDollar bool
}

func lex(text string, chosen doubt) ([]token, doubt) {
	l := &lexer{rest: strings.TrimSpace(text), chosen: chosen, loneDollar: strings.Count(text, "$") == 1}
	for l.rest != "" {
		switch c := l.rest[0]; {
		case isDigit(c) || c == '.' && (countDigits(l.rest[1:]) > 0 || len(l.tokens) == 0 && repetend.MatchString(l.rest[1:])):
			l.numeral()
		case c == '\\' && len(l.rest) > 1:
			name := nextPiece(l.rest)[1:]
			if strings.HasPrefix(name, "quad") { // a lost space, as in \quadx
				name = "quad"
			}
			l.rest = l.rest[1+len(name):]
			l.command(name)
		case unicode.IsLetter([]rune(nextPiece(l.rest))[0]):
			l.letters(nextPiece(l.rest))
		default:
			l.punctuation()
		}
	}
	for l.last().kind == tokenSymbol && (l.last().text == "." || l.last().text == ",") {
		l.tokens = l.tokens[:len(l.tokens)-1]
	}
	return l.tokens, l.met
}

// other notes a doubt, and reports whether to read it the other way.
func (l *lexer) other(d doubt) bool {
	l.met |= d
	return l.chosen&d != 0
}

func (l *lexer) emit(t token) {
	t.spaced, l.spaced = l.spaced, false
	l.tokens = append(l.tokens, t)
}

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{}
	}
	return l.tokens[len(l.tokens)-1]
}

func (l *lexer) take(prefix string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, prefix)
	return ok
}

// argument takes a plain argument in braces.
func (l *lexer) argument() string {
	inner, rest, ok := strings.Cut(strings.TrimLeft(l.rest, " "), "}")
	if !ok || !strings.HasPrefix(inner, "{") {
		return ""
	}
	l.rest = rest
	return inner[1:]
}

func (l *lexer) symbol(text string) {
	switch text {
	case "(", "[", `\{`, `\langle`:
		l.brackets++
	case ")", "]", `\}`, `\rangle`:
		l.brackets--
	}
	l.emit(token{kind: tokenSymbol, text: text})
}

func (l *lexer) command(name string) {
	switch {
	case ignoredCommands[name] || fontCommands[name]:
		l.spaced = l.spaced || name != "!"
	case name == "color" || name == "textcolor" || name == "hspace":
		l.argument()
	case name == "angle" && l.last().text == "m": // its measure
		l.tokens[len(l.tokens)-1] = token{kind: tokenSymbol, text: `\angle`}
	case textCommands[name]:
		if l.rest = strings.TrimLeft(l.rest, " "); l.take("{") {
			l.braces, l.inText = append(l.braces, true), l.inText+1
		}
	case synonyms[name] != "" && greek[synonyms[name][1:]]:
		l.emit(token{kind: tokenLetter, text: synonyms[name][1:]})
	case synonyms[name] != "":
		l.symbol(synonyms[name])
	case greek[name]:
		l.emit(token{kind: tokenLetter, text: name})
	case functions[name] != nil:
		l.emit(token{kind: tokenFunction, text: name})
	case currencies[name] != "":
		l.emit(token{kind: tokenCurrency, text: currencies[name]})
	case name == "begin" || name == "end" || name == "mathbb":
		argument := l.argument()
		if name == "begin" && argument == "array" {
			l.argument() // how its columns are aligned
		}
		l.symbol(`\` + name + "{" + argument + "}")
	default:
		l.symbol(`\` + name)
	}
}

func (l *lexer) punctuation() {
	for _, pair := range [][2]string{{"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "="}, {"+/-", `\pm`}, {"...", "..."}} {
		if l.take(pair[0]) {
			l.symbol(pair[1])
			return
		}
	}
	if (l.spaced || l.last().kind != tokenNumber) && l.take("!=") { // but 5!=120
		l.symbol(`\ne`)
		return
	}
	c := l.rest[:1]
	l.rest = l.rest[1:]
	switch {
	case c == "$" && l.loneDollar && countDigits(l.rest) > 0:
		l.emit(token{kind: tokenCurrency, text: currencies[c]})
	case isSpacing(c) || c == "." && l.last().kind == tokenWord:
		l.spaced = true
	case c == "{":
		l.braces = append(l.braces, false)
		l.symbol(c)
	case c == "}" && len(l.braces) > 0:
		if l.braces[len(l.braces)-1] {
			l.inText--
		} else {
			l.symbol(c)
		}
		l.braces = l.braces[:len(l.braces)-1]
	default:
		l.symbol(c)
	}
}

func (l *lexer) letters(run string) {
	l.rest = l.rest[len(run):]
	lower, last := strings.ToLower(run), l.last()
	switch {
	case lower == "and" || lower == "or":
		l.symbol(lower)
	case run == "U" && (last.text == ")" || last.text == "]"):
		l.symbol(`\cup`)
	case plainCommands[lower] != "" && (len(run) > 2 || run == lower):
		l.command(plainCommands[lower])
	case lower == "sec" && l.isWord(run) && countASCIILetters(strings.TrimLeft(l.rest, " ")) == 0 && !strings.ContainsAny(l.rest, "(\\^"):
		l.emit(token{kind: tokenWord, text: lower}) // seconds, since no argument follows
	case run == "log" && countDigits(l.rest) > 0 && strings.HasPrefix(l.rest[countDigits(l.rest):], "("): // log2(8)
		l.emit(token{kind: tokenFunction, text: run})
		l.symbol("_")
	case functions[lower] != nil && (run == lower || isCapitalized(run)):
		l.emit(token{kind: tokenFunction, text: lower})
	case len(run) == 4 && functions[run[:3]] != nil && strings.ContainsAny(run[3:], "xyzt"): // sinx
		l.emit(token{kind: tokenFunction, text: run[:3]})
		l.emit(token{kind: tokenLetter, text: run[3:]})
	case l.isWord(run):
		l.emit(token{kind: tokenWord, text: lower})
	default:
		for i := range run {
			t := token{kind: tokenLetter, text: run[i : i+1]}
			if i == 0 {
				t.run = run
			}
			l.emit(t)
		}
	}
}

// isWord tells words and units from products of variables.
func (l *lexer) isWord(run string) bool {
	lower, last := strings.ToLower(run), l.last()
	afterValue := last.kind == tokenNumber || last.text == "}" || last.text == "pi"
	// After anything but a bare amount, as in 2πh or ½bh, letters are more likely factors.
	afterAmount := last.kind == tokenNumber && (len(l.tokens) == 1 || len(l.tokens) == 2 && l.tokens[0].is("-") || l.tokens[len(l.tokens)-2].endsItem())
	switch {
	case countASCIILetters(run) < len(run) || last.kind == tokenWord:
		return true
	case len(run) == 1:
		isUnit := afterValue && strings.ContainsAny(run, "mgshlLNJWVK")
		return isUnit && (l.inText > 0 || afterAmount && (l.spaced || last.places > 0) && l.other(letterIsUnit))
	case l.inText > 0 || len(run) > 3 && run != strings.ToUpper(run) && !isAlphabetical(run) && (l.spaced || !afterValue || strings.ContainsAny(run, "aeiou")):
		return true
	case last.kind == tokenNumber && isOrdinal(last.text+lower):
		return true
	case afterValue && l.spaced:
		return IsUnit(run) || run == "in" || afterAmount && len(run) == 3 && strings.ContainsAny(run, "aeiou") && !isAlphabetical(run)
	}
	return afterValue && attachedUnits[lower] || numberWords[lower] != nil || run == "no" || run == "No" || run == "all" || run == "All"
}

// endsItem reports whether a number after this token starts an amount.
func (t token) endsItem() bool {
	return t.kind == tokenWord || t.kind == tokenCurrency || t.is(",", "=", "(", "/", "and", "or", `\approx`)
}

func isAlphabetical(run string) bool {
	for i := 1; i < len(run); i++ {
		if run[i] != run[i-1]+1 {
			return false
		}
	}
	return true
}

func isOrdinal(text string) bool {
	return strings.HasSuffix(text, "1st") || strings.HasSuffix(text, "2nd") || strings.HasSuffix(text, "3rd") || strings.HasSuffix(text, "th")
}
