package embedcache_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cure/internal/embedcache"
)

// A model embeds a text as its length, so many times.
type model struct {
	width int
	asked []string
}

func (m *model) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		m.asked, vectors = append(m.asked, text), append(vectors, slices.Repeat([]float32{float32(len(text))}, m.width))
	}
	return vectors, nil
}

// embed checks the vectors, and returns what the model was asked for, and any warnings.
func embed(t *testing.T, dir, identity string, width int, words string) string {
	t.Helper()
	m, warnings, texts := &model{width: width}, "", strings.Fields(words)
	c := embedcache.Open(dir, identity, m, func(w string) { warnings += "; " + w })
	defer c.Close()
	want, _ := (&model{width: width}).Embed(t.Context(), texts)
	if got, err := c.Embed(t.Context(), texts); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%q: got %v, %v", words, got, err)
	}
	return strings.Join(m.asked, " ") + warnings
}

func TestOnlyNewOrDamagedTextsReachTheModel(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	expect := func(identity string, width int, words, want string) {
		t.Helper()
		if got := embed(t, dir, identity, width, words); got != want {
			t.Errorf("%q: the model got %q, want %q", words, got, want)
		}
	}
	expect("m", 3, "a bb ccc", "a bb ccc")
	expect("m", 3, "ccc dddd a", "dddd")

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	data, _ := os.ReadFile(files[0])
	data[22]++
	if err := os.WriteFile(files[0], data[:len(data)-5], 0o600); err != nil {
		t.Fatal(err)
	}
	expect("m", 3, "a bb ccc dddd", "a dddd")
	expect("m", 3, "a bb ccc dddd", "")
	expect("other", 3, "a", "a")
	expect("m", 2, "eeeee", "eeeee")
	expect("m", 2, "a eeeee", "a")
}

func TestSeveralWritersLoseNothing(t *testing.T) {
	dir, all := t.TempDir(), ""
	var writers sync.WaitGroup
	for i := range 8 {
		words := fmt.Sprintf(" shared %d %s", i, strings.Repeat("x", i+1))
		all += words
		writers.Go(func() { embed(t, dir, "m", 500, words) })
	}
	if writers.Wait(); embed(t, dir, "m", 500, all) != "" {
		t.Error("some vectors were lost")
	}
}

func TestACacheThatCannotBeWrittenOnlyWarns(t *testing.T) {
	if got := embed(t, filepath.Join(os.DevNull, "below"), "m", 3, "a"); !strings.HasPrefix(got, "a; embeddings cannot be kept in") {
		t.Errorf("got %q", got)
	}
}
