package formula

import (
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/seeded"
)

// eachLine calls visit with the forms on each line of testdata/forms.txt.
func eachLine(t testing.TB, visit func(line int, forms []string, equal bool)) {
	data, err := os.ReadFile("testdata/forms.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		equal := strings.Contains(line, " == ")
		visit(i+1, strings.Split(line, map[bool]string{true: " == ", false: " <> "}[equal]), equal)
	}
}

func TestForms(t *testing.T) {
	eachLine(t, func(line int, forms []string, want bool) {
		if len(forms) < 2 {
			t.Errorf("line %d compares nothing", line)
		}
		for i, a := range forms {
			for _, b := range forms[:i] {
				if Equal(a, b) != want {
					t.Errorf("line %d: Equal(`%s`, `%s`) is %v", line, b, a, !want)
				}
			}
		}
	})
}

// Equal puts its arguments in order, so this holds the comparison itself to symmetry.
func TestComparisonIsSymmetric(t *testing.T) {
	var trees []*node
	var texts []string
	eachLine(t, func(_ int, forms []string, _ bool) {
		for _, text := range forms {
			for _, tree := range readings(respell(text)) {
				trees, texts = append(trees, tree), append(texts, text)
			}
		}
	})
	seeded.Check(t, 3000, func(t *rapid.T) {
		i := rapid.IntRange(0, len(trees)-1).Draw(t, "first")
		j := (i + rapid.IntRange(0, len(trees)).Draw(t, "distance")) % len(trees) // mostly near, so often equal
		if newComparison().same(trees[i], trees[j]) != newComparison().same(trees[j], trees[i]) {
			t.Fatalf("`%s` and `%s`", texts[i], texts[j])
		}
	})
}

var fragments = strings.Fields(`1 2 0 .5 1,000 x y e i \pi + - * / ^ _ ! % ( ) [ ] { } \{ \} | , : = < \le \pm \cup \in \frac \sqrt \sin \log
	\infty \text{ cm} \begin{pmatrix} \end{pmatrix} & \\ \sum_{k=1}^ ° ½ ² or $ \approx`)

func TestAnyTextEqualsItselfRespaced(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12).Draw(t, "text"), " ")
		if !Equal(text, text) || !Equal(text, " $"+text+" $ ") {
			t.Fatalf("`%s`", text)
		}
	})
}

// An expression has an exact value that the test computes itself, and can be spelled in many ways.
type expression struct {
	value *big.Rat
	spell func(t *rapid.T) string
}

func oneOf(t *rapid.T, forms ...string) string { return rapid.SampledFrom(forms).Draw(t, "form") }

func drawExpression(t *rapid.T, depth int) expression {
	if depth == 0 {
		n := rapid.Int64Range(1, 5000).Draw(t, "number")
		return expression{big.NewRat(n, 1), func(t *rapid.T) string {
			return oneOf(t, fmt.Sprint(n), fmt.Sprintf("%d.00", n), fmt.Sprintf("0%d", n), fmt.Sprintf("%d0.0e-1", n),
				fmt.Sprintf(`\sqrt{%d}`, n*n), fmt.Sprintf("∛%d", n*n*n), fmt.Sprintf("ln(exp(%d))", n), fmt.Sprintf(`\binom{%d}{1}`, n))
		}}
	}
	a, b := drawExpression(t, depth-1), drawExpression(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	value, forms := new(big.Rat), []string{"(%s) + (%s)", `\left(%s\right)+{%s}`}
	switch op := rapid.IntRange(0, 3).Draw(t, "operator"); {
	case op == 0:
		value, forms = value.Sub(a.value, b.value), []string{"(%s)-(%s)", "(%s) − (%s)", "-(%[2]s)+(%[1]s)"}
	case op == 1:
		value, forms = value.Mul(a.value, b.value), []string{"(%s)(%s)", `(%s)\cdot(%s)`, "(%s)×(%s)", "(%[2]s)*(%[1]s)"}
	case op == 2 && b.value.Sign() != 0:
		value, forms = value.Quo(a.value, b.value), []string{`\frac{%s}{%s}`, "(%s)/(%s)", "(%s)÷(%s)", "(%s)(%s)^{-1}", "(%s)*(%s)**-1"}
	default:
		value.Add(a.value, b.value)
	}
	return expression{value, func(t *rapid.T) string { return fmt.Sprintf(oneOf(t, forms...), a.spell(t), b.spell(t)) }}
}

func TestSpellingsOfOneValueAreEqual(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		e := drawExpression(t, rapid.IntRange(0, 3).Draw(t, "depth"))
		a, b := e.spell(t), e.spell(t)
		if !Equal(a, b) || !Equal(b, a) || !Equal(a, e.value.RatString()) {
			t.Fatalf("`%s`, `%s` and %s", a, b, e.value.RatString())
		}
		if near := new(big.Rat).Add(e.value, decimal("1", -30)); Equal(a, near.RatString()) {
			t.Fatalf("`%s` is not %s", a, near.RatString())
		}
	})
}

func FuzzEqual(f *testing.F) {
	eachLine(f, func(_ int, forms []string, _ bool) { f.Add(forms[0], forms[len(forms)-1]) })
	f.Fuzz(func(t *testing.T, a, b string) {
		if Equal(a, b) != Equal(b, a) || !Equal(a, a) {
			t.Errorf("`%s` and `%s`", a, b)
		}
	})
}
