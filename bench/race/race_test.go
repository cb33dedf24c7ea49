package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cure/internal/testmodel"
	"cure/internal/testserver"
)

func TestARatioIsSkippedWorkTimesEngine(t *testing.T) {
	r := race{workload: workload{Questions: 6}}
	table := r.table(map[string][]lap{
		cure:    {{Seconds: 90, Generated: 1000, Memory: 7e6}, {Seconds: 110, Generated: 1000, Memory: 5e6}},
		ceiling: {{Seconds: 92}},
		ollama:  {{Seconds: 600, Generated: 1500}},
	})
	for _, row := range []string{`cure +90.0, 110.0 +216.0 +0 +0 +1000 +7 `, `Ceiling +92.0 .* 92.0%`, `as installed +600.0 +36.0 .* 6.00× +1.50× +4.00×`} {
		if !regexp.MustCompile(row).MatchString(table) {
			t.Errorf("no row is like %q:\n%s", row, table)
		}
	}
}

func TestASmallRace(t *testing.T) {
	testserver.Need(t, "ollama")
	testserver.Need(t, "llama-server")
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", dir, "cure", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := exec.CommandContext(t.Context(), filepath.Join(dir, "race"), "--cure", filepath.Join(dir, "cure"), "--data", "sample", "--peers", "ollama,plain,tuned,llama-server",
		"--model", testmodel.Chat(t), "--embed-model", testmodel.Embedding(t), "--questions", "3", "--samples", "2", "--max-tokens", "4").CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
	// Two of any three questions share a neighbor, which only cure makes use of.
	for name, work := range map[string]string{cure: `14 +\d+ +56`, ceiling: `\d+ +42`, plain: `18 +\d+ +72`, tuned: `18 +\d+ +72`, ollama: `18 +\d+ +72`, llamaServer: `18 +\d+ +72`} {
		if !regexp.MustCompile(`(?m)^` + title(name) + ` +[\d., ]+ ` + work + ` +[1-9]\d+ `).Match(out) {
			t.Errorf("%s should have done the work %q", title(name), work)
		}
	}
	if !strings.Contains(string(out), "14 of 14 replies were cut off") {
		t.Error("nothing is said of the replies that were cut off")
	}
}
