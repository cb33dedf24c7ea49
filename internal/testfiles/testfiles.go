// Package testfiles finds the files that tests read.
package testfiles

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Public returns the path of a file of public data under CURE_TEST_DATA, and
// skips the test if that is not set.
func Public(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("CURE_TEST_DATA")
	if dir == "" {
		t.Skipf("needs %s: set CURE_TEST_DATA, as docs/development.md describes", name)
	}
	return filepath.Join(dir, name)
}

// Module returns the folder of this module, or of one that it depends on.
func Module(t testing.TB, module string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatalf("go list -m %s: %v", module, err)
	}
	return strings.TrimSpace(string(out))
}

// Reference reads a file of testdata/reference, which other programs computed.
func Reference[T any](t testing.TB, name string) []T {
	t.Helper()
	return Lines[T](t, filepath.Join(Module(t, "cure"), "testdata", "reference", name))
}

// Lines reads a JSON Lines file that has at least one line.
func Lines[T any](t testing.TB, path string) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		t.Fatalf("%s is missing or empty: %v", path, err)
	}
	var rows []T
	for line := range bytes.Lines(data) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%s:%d: %v", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows
}
