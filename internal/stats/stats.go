// Package stats has the intervals and tests of a comparison. The unit of all
// of them is the question, since trials of one question are not independent.
package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the level of every test, and 1-Alpha that of every interval.
const Alpha = 0.05

const (
	resamples = 4000
	power     = 0.8
)

var z = distuv.UnitNormal.Quantile(1 - Alpha/2)

// A Count is one question's outcome over some trials: the number that were
// right, or for two methods the first's number less the second's.
type Count struct{ Sum, Trials int }

// An Interval is an estimate with its 95% bounds.
type Interval struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

func total(questions []Count) (sum, trials float64) {
	for _, q := range questions {
		sum, trials = sum+float64(q.Sum), trials+float64(q.Trials)
	}
	return sum, trials
}

// student is z for a variance that is estimated from n questions.
func student(n float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1 - Alpha/2)
}

// Accuracy returns the share of trials that were right, with Wilson's interval.
// Several trials count as the number of single ones that would vary as much
// (Korn and Graubard). There must be a question.
func Accuracy(questions []Count) Interval {
	right, trials := total(questions)
	n, p := float64(len(questions)), right/trials
	if trials > n && n > 1 && p > 0 && p < 1 {
		variance := 0.0
		for _, q := range questions {
			variance += math.Pow((float64(q.Sum)-p*float64(q.Trials))/trials, 2) * n / (n - 1)
		}
		n = min(max(p*(1-p)/variance*math.Pow(z/student(n), 2), n), trials)
	}
	center := (p + z*z/(2*n)) / (1 + z*z/n)
	half := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return Interval{p, min(max(center-half, 0), p), max(min(center+half, 1), p)}
}

// Difference returns the paired difference of two accuracies. With one trial
// the interval is Bonett and Price's; with several, questions are resampled.
// There must be a question.
func Difference(questions []Count) Interval {
	sum, trials := total(questions)
	n := float64(len(questions))
	if trials > n && n > 1 {
		return bootstrap(questions, sum/trials)
	}
	// One win and one loss are added, so that few of either give no false certainty.
	wins, losses := 1.0, 1.0
	for _, q := range questions {
		d := float64(q.Sum) / float64(q.Trials)
		wins, losses = wins+max(d, 0), losses+max(-d, 0)
	}
	d := (wins - losses) / (n + 2)
	half := z * math.Sqrt(((wins+losses)/(n+2)-d*d)/(n+2))
	return Interval{sum / trials, max(d-half, -1), min(d+half, 1)}
}

// bootstrap is the percentile interval, widened for few questions as Hesterberg
// does. As above, it adds a question with one win and one with one loss.
func bootstrap(questions []Count, estimate float64) Interval {
	trials := slices.MaxFunc(questions, func(a, b Count) int { return cmp.Compare(a.Trials, b.Trials) }).Trials
	questions = append(slices.Clone(questions), Count{1, trials}, Count{-1, trials})
	slices.SortFunc(questions, func(a, b Count) int { return cmp.Or(cmp.Compare(a.Sum, b.Sum), cmp.Compare(a.Trials, b.Trials)) })

	rng, means := rand.New(rand.NewPCG(1, 2)), make([]float64, resamples)
	for i := range means {
		var drawn Count
		for range questions {
			q := questions[rng.IntN(len(questions))]
			drawn = Count{drawn.Sum + q.Sum, drawn.Trials + q.Trials}
		}
		means[i] = float64(drawn.Sum) / float64(drawn.Trials)
	}
	slices.Sort(means)
	n := float64(len(questions))
	tail := distuv.UnitNormal.CDF(-student(n) * math.Sqrt(n/(n-1)))
	return Interval{estimate, min(stat.Quantile(tail, stat.Empirical, means, nil), estimate), max(stat.Quantile(1-tail, stat.Empirical, means, nil), estimate)}
}

// Test returns the exact two-sided p-value of a paired difference, if each
// question's difference were as likely to have either sign. With one trial,
// that is McNemar's exact test.
func Test(questions []Count) float64 {
	var sizes []int
	wins, all := 0, 0
	for _, q := range questions {
		if size := max(q.Sum, -q.Sum); size > 0 {
			sizes, wins, all = append(sizes, size), wins+max(q.Sum, 0), all+size
		}
	}
	fewer := min(wins, all-wins)
	if 2*fewer == all {
		return 1
	}
	if all == len(sizes) {
		return min(2*distuv.Binomial{N: float64(all), P: 0.5}.CDF(float64(fewer)), 1)
	}
	chance := make([]float64, fewer+1) // that the positive differences add up to each index
	chance[0] = 1
	for _, size := range sizes {
		for sum := fewer; sum >= 0; sum-- {
			if chance[sum] /= 2; sum >= size {
				chance[sum] += chance[sum-size] / 2
			}
		}
	}
	tail := 0.0
	for _, p := range chance {
		tail += p
	}
	return min(2*tail, 1)
}

// Needed returns the number of questions like these that would show a true
// difference of gap four times in five, by Connor's formula.
func Needed(questions []Count, gap float64) int {
	squares := 0.0
	for _, q := range questions {
		squares += math.Pow(float64(q.Sum)/float64(q.Trials), 2)
	}
	n := float64(len(questions))
	_, trials := total(questions)
	// Two methods that never differed may yet do so in one trial; and no fewer must differ than the gap.
	spread := max(max(squares, n*n/trials/trials)/n, gap*n/trials, gap*gap)
	root := z*math.Sqrt(spread) + distuv.UnitNormal.Quantile(power)*math.Sqrt(spread-gap*gap)
	return int(math.Ceil(root * root / (gap * gap)))
}

// Holm adjusts p-values for being tested together.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(p[i]*float64(len(p)-rank), 1))
		adjusted[i] = highest
	}
	return adjusted
}
