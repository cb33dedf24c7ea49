package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"cure/internal/stats"
	"cure/internal/testfiles"
)

func TestValuesMatchSciPyAndStatsmodels(t *testing.T) {
	type reference struct {
		Kind    string
		Sums    [][2]int // each with its number of questions
		Trials  int
		P, Want []float64
		Within  float64
	}
	for _, c := range testfiles.Reference[reference](t, "intervals.jsonl") {
		var questions []stats.Count
		for _, s := range c.Sums {
			questions = append(questions, slices.Repeat([]stats.Count{{Sum: s[0], Trials: c.Trials}}, s[1])...)
		}
		bounds := func(i stats.Interval) []float64 { return []float64{i.Low, i.High} }
		got := map[string]func() []float64{
			"accuracy":   func() []float64 { return bounds(stats.Accuracy(questions)) },
			"difference": func() []float64 { return bounds(stats.Difference(questions)) },
			"test":       func() []float64 { return []float64{stats.Test(questions)} },
			"needed":     func() []float64 { return []float64{float64(stats.Needed(questions, 0.02))} },
			"holm":       func() []float64 { return stats.Holm(c.P) },
		}[c.Kind]()
		if !slices.EqualFunc(got, c.Want, func(a, b float64) bool { return math.Abs(a-b) <= c.Within }) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// In the simulation, each question has its own chance under method B, and
// method A also gets some share of the rest right.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 500
	for _, c := range []struct {
		questions, trials int
		accuracy, gain    float64
	}{{15, 1, 0.5, 0.1}, {83, 1, 0.4, 0}, {500, 1, 0.7, 0.03}, {30, 32, 0.1, 0.03}, {50, 8, 0.3, 0}} {
		rng := rand.New(rand.NewPCG(uint64(c.questions), 1))
		chances := distuv.Beta{Alpha: c.accuracy, Beta: 1 - c.accuracy, Src: rng}
		var accuracies, differences, alarms float64
		for range runs {
			var right, gained []stats.Count
			for range c.questions {
				chance, a, b := chances.Rand(), 0, 0
				for range c.trials {
					a += int(rng.Float64() + chance + (1-chance)*c.gain/(1-c.accuracy))
					b += int(rng.Float64() + chance)
				}
				right, gained = append(right, stats.Count{Sum: b, Trials: c.trials}), append(gained, stats.Count{Sum: a - b, Trials: c.trials})
			}
			share := map[bool]float64{true: 1.0 / runs}
			i, d := stats.Accuracy(right), stats.Difference(gained)
			accuracies += share[i.Low <= c.accuracy && c.accuracy <= i.High]
			differences += share[d.Low <= c.gain && c.gain <= d.High]
			alarms += share[c.gain == 0 && stats.Test(gained) <= stats.Alpha]
		}
		t.Logf("%+v: accuracy covered in %.1f%%, difference in %.1f%%, false alarms %.1f%%", c, 100*accuracies, 100*differences, 100*alarms)
		if min(accuracies, differences) < 0.925 || max(accuracies, differences) > 0.985 || alarms > 0.065 {
			t.Fail()
		}
	}
}
