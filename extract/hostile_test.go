package extract_test

import (
	"strings"
	"testing"

	"cure/extract"
)

func megabyte(piece string) string { return strings.Repeat(piece, 1<<20/len(piece)) }

func boxed(text string) string { return `\boxed{` + text + "}" }

// Replies that could hang or crash a grader. None of them equals 17.
var hostile = map[string]string{
	"tower":              boxed(`9^{9^{9^9}}`),
	"factorial":          boxed("1000000!"),
	"division by zero":   boxed(`\frac{1}{0}`),
	"nested braces":      boxed(strings.Repeat("{", 10_000) + "1" + strings.Repeat("}", 10_000)),
	"nested brackets":    boxed(strings.Repeat("(", 400) + "1" + strings.Repeat(")", 400)),
	"nested roots":       boxed(strings.Repeat(`\sqrt[3]`, 45) + "2"),
	"nested sums":        boxed(strings.Repeat(`\sum_{k=1}^{199}`, 20) + "k"),
	"large terms":        boxed(strings.Repeat("7^{9999}/3^{9998}+", 80) + "1"),
	"many sines":         boxed(strings.Repeat(`\sin x+`, 300) + "1"),
	"matrix power":       boxed(strings.Repeat(`\begin{matrix}x&1\\1&x\end{matrix}`, 100)),
	"many intervals":     boxed(strings.Repeat(`(\sqrt2,\pi)\cup`, 120) + "(0,1)"),
	"megabyte of prose":  megabyte("She buys 3 more, so the total is 3 + 4 = 7. "),
	"megabyte of digits": boxed(megabyte("9")),
	"megabyte of boxes":  megabyte(`\boxed{1}, `),
	"open boxes":         megabyte(`\boxed{`),
	"open spans":         megabyte(`$\(\begin{`),
	"statements":         megabyte("the answer is "),
	"endless units":      strings.Repeat("The answer is x 1"+strings.Repeat(" mi", 600)+"\n", 30),
	"endless pairs":      strings.Repeat("The answer is x "+strings.Repeat("1 mi 1 ", 300)+"\n", 30),
	"large literals":     boxed(strings.Repeat("1e9999+", 400) + "1"),
	"one word":           megabyte("a"),
}

var everyKind = []extract.Rule{{Kind: extract.Math}, {Kind: extract.Text}, {Kind: extract.Choice, Options: []string{"17", "18"}}}

func TestHostileRepliesAreWrong(t *testing.T) {
	for name, reply := range hostile {
		for _, rule := range everyKind {
			if answer := rule.Answer(reply, true); rule.Equal("17", answer) {
				t.Errorf("%s gives %.40q as %s", name, answer, rule.Kind)
			}
		}
	}
}

func BenchmarkHostileReplies(b *testing.B) {
	for name, reply := range hostile {
		for _, rule := range everyKind {
			b.Run(name+"/"+string(rule.Kind), func(b *testing.B) {
				for b.Loop() {
					rule.Equal("17", rule.Answer(reply, true))
				}
			})
		}
	}
}
