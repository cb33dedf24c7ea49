package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cure/internal/journal"
	"cure/internal/stats"
)

// The plotting area within page/page.html's viewBox of 520 by 300.
const (
	plotLeft, plotRight = 52.0, 508.0
	plotTop, plotBottom = 12.0, 256.0
	// dodge sets points apart that have the same x.
	dodge = 6.0
)

// A chart has points with intervals. Its coordinates are the page's once it is laid out.
type chart struct {
	Title, XLabel, YLabel string
	// Missing says how to get a chart that has no data.
	Missing        string
	Lines          []line
	differences    bool // so that zero is shown
	XTicks, YTicks []tick
}

type line struct {
	Name   string
	Color  int
	Points []point
}

type point struct {
	X float64
	stats.Interval
	Title string
}

type tick struct {
	At    float64
	Label string
	Zero  bool
}

// Path joins a line's points.
func (l line) Path() string {
	var path strings.Builder
	for _, p := range l.Points {
		fmt.Fprintf(&path, "%.1f,%.1f ", p.X, p.Estimate)
	}
	return path.String()
}

// colors gives a method the same color in every chart.
var colors = []string{
	journal.CURE, journal.VoteMatched, "vote", "cot", "zero-shot", "best-of-n", "mcts",
	"cure-random", "cure-no-reward", "cure-no-vote", "cure-spurious", "cure-labeled",
}

func (c *chart) plot(m Method, x float64, y stats.Interval, title string) {
	i := slices.IndexFunc(c.Lines, func(l line) bool { return l.Name == m.Method })
	if i < 0 {
		i, c.Lines = len(c.Lines), append(c.Lines, line{Name: m.Method, Color: max(slices.Index(colors, m.Method), 0)})
	}
	c.Lines[i].Points = append(c.Lines[i].Points, point{x, y, m.Name + ": " + title})
}

// score is a method's accuracy, or else its agreement.
func score(m Method) (stats.Interval, string) {
	if a := m.Accuracy; a != nil {
		return *a, fmt.Sprintf("%s (%s)", percent(a.Estimate), bounds(*a))
	}
	return stats.Interval{Estimate: m.Agreement, Low: m.Agreement, High: m.Agreement}, percent(m.Agreement)
}

func (g Group) charts() []chart {
	measure := "Agreement"
	if g.graded() {
		measure = "Accuracy"
	}
	g.Methods = slices.DeleteFunc(slices.Clone(g.Methods), func(m Method) bool { return m.Finished == 0 || measure == "Accuracy" && m.Accuracy == nil })
	return []chart{g.costChart(measure), g.sweepChart(measure), g.ablationChart()}
}

func (g Group) costChart(measure string) chart {
	c := chart{Title: measure + " against tokens", XLabel: "generated tokens a question (log scale)", YLabel: measure + ", %", Missing: "No question has been finished."}
	low, high := math.Inf(1), math.Inf(-1)
	for _, m := range g.Methods {
		tokens := max(m.GeneratedTokens/m.Finished, 1)
		x := math.Log10(float64(tokens))
		y, title := score(m)
		c.plot(m, x, y, title+" for "+whole(tokens)+" tokens")
		low, high = min(low, x-0.2), max(high, x+0.2)
	}
	for unit := 1; unit < 1e9; unit *= 10 {
		for _, n := range []int{unit, 2 * unit, 5 * unit} {
			if x := math.Log10(float64(n)); x >= low && x <= high && (high-low < 3 || n == unit) {
				c.XTicks = append(c.XTicks, tick{At: x, Label: whole(n)})
			}
		}
	}
	return c.layOut(low, high)
}

func (g Group) sweepChart(measure string) chart {
	c := chart{Title: "The N sweep", XLabel: "-n", YLabel: measure + ", %", Missing: "Run with -n 4,8,16 to see how the number of samples matters."}
	low, high := math.Inf(1), math.Inf(-1)
	for _, m := range g.Methods {
		n := m.series.Size()
		if !slices.ContainsFunc(g.Methods, func(o Method) bool { return o.Method == m.Method && o.series.Size() != n }) {
			continue
		}
		x := math.Log2(float64(n))
		y, title := score(m)
		if c.plot(m, x, y, title); !slices.Contains(c.XTicks, tick{At: x, Label: whole(n)}) {
			c.XTicks = append(c.XTicks, tick{At: x, Label: whole(n)})
		}
		low, high = min(low, x-0.4), max(high, x+0.4)
	}
	return c.layOut(low, high)
}

func (g Group) ablationChart() chart {
	focus := g.set.focus()
	c := chart{
		Title: "The ablations", XLabel: "variant of " + focus.name, YLabel: "Change in accuracy, points", differences: true,
		Missing: "With gold answers, run cure beside cure-random, cure-no-reward, cure-no-vote or cure-spurious to see what each part adds.",
	}
	for _, m := range g.Methods {
		name, ablation := strings.CutPrefix(m.Method, journal.CURE+"-")
		if test := g.against(m); ablation && test != nil && focus.Method == journal.CURE && m.Samples == focus.Samples {
			x, d := float64(len(c.XTicks)), test.Difference
			c.plot(m, x, d, fmt.Sprintf("%s (%s to %s)", points(d.Estimate), points(d.Low), points(d.High)))
			c.XTicks = append(c.XTicks, tick{At: x, Label: name})
		}
	}
	return c.layOut(-0.5, float64(len(c.XTicks))-0.5)
}

// layOut turns data into coordinates, with the x axis from left to right.
func (c chart) layOut(left, right float64) chart {
	if len(c.Lines) == 0 {
		return c
	}
	bottom, top := math.Inf(1), math.Inf(-1)
	for _, l := range c.Lines {
		for _, p := range l.Points {
			bottom, top = min(bottom, p.Low), max(top, p.High)
		}
	}
	if c.differences {
		bottom, top = min(bottom, 0), max(top, 0)
	}
	step := 50
	for _, finer := range []int{20, 10, 5, 2, 1} {
		if 100*(top-bottom) <= float64(6*finer) {
			step = finer
		}
	}
	last := int(math.Ceil(100*top/float64(step) - 1e-9))
	first := min(int(math.Floor(100*bottom/float64(step)+1e-9)), last-1)
	xOf := func(x float64) float64 { return plotLeft + (x-left)/(right-left)*(plotRight-plotLeft) }
	yOf := func(y float64) float64 {
		return plotBottom - (100*y/float64(step)-float64(first))/float64(last-first)*(plotBottom-plotTop)
	}
	for i := first; i <= last; i++ {
		c.YTicks = append(c.YTicks, tick{yOf(float64(i*step) / 100), fmt.Sprint(i * step), c.differences && i == 0})
	}
	for i := range c.XTicks {
		c.XTicks[i].At = xOf(c.XTicks[i].At)
	}
	var taken []float64
	for _, l := range c.Lines {
		for i, p := range l.Points {
			x := xOf(p.X)
			for tries := 0; tries < 2 && slices.ContainsFunc(taken, func(t float64) bool { return math.Abs(t-x) < dodge-0.5 }); tries++ {
				x += dodge
			}
			taken = append(taken, x)
			l.Points[i] = point{x, stats.Interval{Estimate: yOf(p.Estimate), Low: yOf(p.Low), High: yOf(p.High)}, p.Title}
		}
	}
	return c
}
