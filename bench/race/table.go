package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

var contestants = []string{cure, ceiling, plain, llamaServer, tuned, ollama}

func title(name string) string {
	return map[string]string{
		cure: "cure", ceiling: "Ceiling", plain: "cure's engine, plain protocol", tuned: "Ollama, tuned", ollama: "Ollama as installed", llamaServer: "llama-server",
	}[name]
}

// mean keeps the highest peak of memory.
func mean(laps []lap) (m lap) {
	for _, l := range laps {
		m.Seconds, m.Memory = m.Seconds+l.Seconds/float64(len(laps)), max(m.Memory, l.Memory)
		m.Generations, m.Prefilled, m.Generated = m.Generations+l.Generations, m.Prefilled+l.Prefilled, m.Generated+l.Generated
	}
	m.Generations, m.Prefilled, m.Generated = m.Generations/len(laps), m.Prefilled/len(laps), m.Generated/len(laps)
	return m
}

// table splits each ratio into two factors: the tokens that cure did not have
// to generate, and its speed on those that it did.
func (r *race) table(laps map[string][]lap) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, %d questions, N = %d, %d tokens a reply, %d threads\n\n", r.Model, r.Questions, r.Samples, r.MaxTokens, r.Threads)
	w, ours := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), mean(laps[cure])
	_, _ = fmt.Fprintln(w, "Contestant\tSeconds\tQuestions/h\tReplies\tPrefilled\tGenerated\tPeak MB\tcure's speed\tSkipped work\tEngine")
	for _, name := range contestants {
		if laps[name] == nil {
			continue
		}
		var seconds []string
		for _, l := range laps[name] {
			seconds = append(seconds, fmt.Sprintf("%.1f", l.Seconds))
		}
		m := mean(laps[name])
		ratio, skipped := m.Seconds/ours.Seconds, float64(m.Generated)/float64(ours.Generated)
		replies, factors := fmt.Sprint(m.Generations), fmt.Sprintf("%.2f×\t%.2f×\t%.2f×", ratio, skipped, ratio/skipped)
		switch name {
		case cure:
			factors = "\t\t"
		case ceiling:
			replies, factors = "", fmt.Sprintf("%.1f%%\t\t", 100*ratio)
		}
		_, _ = fmt.Fprintf(w, "%s\t%s\t%.1f\t%s\t%d\t%d\t%d\t%s\n", title(name), strings.Join(seconds, ", "),
			3600*float64(r.Questions)/m.Seconds, replies, m.Prefilled, m.Generated, m.Memory/1e6, factors)
	}
	_ = w.Flush()
	return text.String()
}

func notes(laps map[string][]lap) (lines []string) {
	for _, name := range contestants {
		for _, l := range laps[name] {
			for _, note := range l.Notes {
				if name == cure {
					note = "cure: " + note
				}
				if !slices.Contains(lines, note) {
					lines = append(lines, note)
				}
			}
		}
	}
	return lines
}
