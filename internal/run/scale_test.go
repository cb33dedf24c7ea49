package run_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"cure/internal/backend"
	"cure/internal/journal"
	"cure/internal/report"
	"cure/internal/run"
	"cure/llm"
	"cure/retrieval"
)

// An instant model gives replies of 2 kB, of which one in eight is wrong. No two questions share a neighbor.
type instant struct{ *parrot }

var filler = strings.Repeat("We take the next step. ", 86)

func (m instant) Start(context.Context, int) (backend.Generator, error) { return m, nil }
func (instant) Parallel() int                                           { return 64 }

func (instant) Search(_ context.Context, s retrieval.Search) (found [][]retrieval.Neighbor, _ error) {
	for i := range s.Queries {
		found = append(found, []retrieval.Neighbor{{Index: (i + 1) % len(s.Pool)}})
	}
	return found, nil
}

func (instant) Generate(_ context.Context, req llm.Request) (llm.Reply, error) {
	return llm.Reply{Text: fmt.Sprintf(`%010d %s\boxed{%d}`, req.Seed, filler, min(req.Seed%8, 1)), Stop: llm.StopEnd, GeneratedTokens: 500}, nil
}

// BenchmarkScale reports the time and the peak resident memory of each stage. It needs Linux.
func BenchmarkScale(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(run.GCPercent))
	for _, questions := range []int{4_000, 40_000} {
		b.Run(strconv.Itoa(questions), func(b *testing.B) {
			j := in(jobOn(nil, numbered(questions, func(int) int { return 1 })), b.TempDir(), 0)
			j.Backend, j.Parts[0].Arms = instant{&parrot{}}, run.Arms([]string{journal.CURE}, []int{8}, 1)
			for _, stage := range []string{"run", "resume"} {
				measure(b, stage, func() error {
					outcome, err := j.Run(b.Context())
					if err == nil && stage == "run" {
						info, _ := os.Stat(filepath.Join(j.Dir, journal.FileName))
						b.ReportMetric(float64(info.Size())/1e6, "journal-MB")
						b.ReportMetric(float64(info.Size())/float64(outcome.Summary.Generations), "journal-B/reply")
					}
					return err
				})
			}
			measure(b, "report", func() error {
				runs, err := report.Load([]string{j.Dir}, report.Options{})
				if err != nil {
					return err
				}
				defer runs.Close()
				return runs.WriteHTML(filepath.Join(j.Dir, run.ReportFile), runs.Analyze(), report.DefaultConversations)
			})
		})
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

func measure(b *testing.B, stage string, do func() error) {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil { // resets the mark
		b.Skip(err)
	}
	started := time.Now()
	if err := do(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(time.Since(started).Seconds(), stage+"-s")
	status, _ := os.ReadFile("/proc/self/status")
	kilobytes, _ := strconv.ParseFloat(highWaterMark.FindStringSubmatch(string(status))[1], 64)
	b.ReportMetric(kilobytes*1024/1e6, stage+"-MB")
}
