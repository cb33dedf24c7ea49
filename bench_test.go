package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cure/internal/fakeserver"
	"cure/internal/report"
)

// simulate runs the bench command on a model that is right half of the time,
// and so much more often after practice. Its one wrong answer keeps voting from helping.
func simulate(t *testing.T, questions int, gain float64) func(seed int) report.Group {
	server := fakeserver.Start(t, func(w http.ResponseWriter, _ *http.Request, r fakeserver.Request) bool {
		if !r.Chats() {
			return false
		}
		chance, answer := 0.5, `\boxed{0}`
		if r.Body.Get("messages.#").Int() == 6 {
			chance += gain
		}
		if rand.New(rand.NewPCG(r.Body.Get("seed").Uint(), 1)).Float64() < chance {
			answer = `\boxed{1}`
		}
		fakeserver.Stream{Writer: w, Request: r}.Reply(answer)
		return true
	})
	dir, rows := t.TempDir(), "question,answer\n"
	for i := range questions {
		rows += fmt.Sprintf("What is %d to the power of zero?,1\n", i+1)
	}
	if err := os.WriteFile(filepath.Join(dir, "powers.csv"), []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(seed int) report.Group {
		cmd := exec.CommandContext(t.Context(), "cure", strings.Fields(fmt.Sprintf(
			"bench powers.csv --json -n 1 --seed %d --backend openai --url %s --model %s --embed-model %s", seed, server.URL, fakeserver.Chat, fakeserver.Embedding))...)
		var log strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "CURE_HOME="+dir), &log
		out, err := cmd.Output()
		var summary struct{ Report report.Report }
		if err != nil || json.Unmarshal(out, &summary) != nil {
			t.Fatalf("%v\n%s%s", err, &log, out)
		}
		return summary.Report.Groups[0]
	}
}

func TestBenchFindsAPlantedGain(t *testing.T) {
	g := simulate(t, 1000, 0.1)(0)
	t.Log(g.Verdict)
	if d := g.Pairs[0].Difference; g.Outcome != report.Better || d.Low > 0.1 || d.High < 0.1 || !strings.HasPrefix(g.Verdict, "CURE beats plain voting for the same tokens") {
		t.Errorf("got %+v", g.Pairs[0].Test)
	}
}

func TestBenchSeldomClaimsAGainThatIsNotThere(t *testing.T) {
	const seeds = 100
	bench, outcomes := simulate(t, 40, 0), map[report.Outcome]int{}
	for seed := range seeds {
		outcomes[bench(seed).Outcome]++
	}
	t.Log(outcomes)
	if outcomes[report.Better] > seeds/20 || outcomes[report.NoDifference] < seeds*9/10 {
		t.Fail()
	}
}
