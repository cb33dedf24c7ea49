package report

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"cure/internal/progress"
	"cure/internal/stats"
)

func whole(n int) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

func questions(n int) string {
	if n == 1 {
		return "1 question"
	}
	return whole(n) + " questions"
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func points(difference float64) string {
	if text := fmt.Sprintf("%+.1f", 100*difference); text[1:] != "0.0" {
		return text
	}
	return "0.0"
}

func outOf(some, all int) string {
	if all == 0 {
		return "-"
	}
	return fmt.Sprintf("%s (%s of %s)", percent(float64(some)/float64(all)), whole(some), whole(all))
}

func bounds(i stats.Interval) string { return fmt.Sprintf("%.1f to %.1f", 100*i.Low, 100*i.High) }

func pValue(p float64) string {
	switch {
	case p < 0.001:
		return "< 0.001"
	case p < 0.1:
		return fmt.Sprintf("%.3f", p)
	}
	return fmt.Sprintf("%.2f", p)
}

func pEquals(p float64) string { return strings.Replace("p = "+pValue(p), "= <", "<", 1) }

func duration(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return progress.Duration(time.Duration(seconds * float64(time.Second)))
}
