package retrieval_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cure/retrieval"
)

// A hasher gives each text a random direction, and remembers what it was asked.
type hasher struct{ texts []string }

func vector(text string) []float32 {
	h := fnv.New64()
	h.Write([]byte(text))
	rng := rand.New(rand.NewPCG(h.Sum64(), 0))
	v := make([]float32, 8)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	length := float32(math.Sqrt(float64(dot(v, v))))
	for i := range v {
		v[i] /= length
	}
	return v
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func (h *hasher) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	h.texts = append(h.texts, texts...)
	for _, text := range texts {
		vectors = append(vectors, vector(text))
	}
	return vectors, nil
}

func TestNeighborsAreExact(t *testing.T) {
	var pool []string
	var vectors [][]float32
	for i := range 2200 { // more than one block of queries
		pool, vectors = append(pool, fmt.Sprint(i)), append(vectors, vector(fmt.Sprint(i)))
	}
	for _, instruction := range []string{"", "Query: "} {
		queries := append(slices.Clone(pool[1900:]), "not in the pool")
		got, err := retrieval.Search{Pool: pool, Queries: queries, K: 3, Instruction: instruction}.Run(t.Context(), &hasher{})
		if err != nil {
			t.Fatal(err)
		}
		for i, q := range queries {
			var want []retrieval.Neighbor
			v := vector(instruction + q)
			for j, text := range pool {
				if text != q {
					want = append(want, retrieval.Neighbor{Index: j, Similarity: dot(v, vectors[j])})
				}
			}
			slices.SortFunc(want, func(a, b retrieval.Neighbor) int { return cmp.Compare(b.Similarity, a.Similarity) })
			if !slices.EqualFunc(got[i], want[:3], func(a, b retrieval.Neighbor) bool {
				return a.Index == b.Index && math.Abs(float64(a.Similarity-b.Similarity)) < 1e-5
			}) {
				t.Fatalf("%q: got %v, want %v", q, got[i], want[:3])
			}
		}
	}
}

func TestCopiesOfATextAreNotItsNeighbors(t *testing.T) {
	pool, h := []string{"a b", "a b", " a\nb ", "c", "c"}, &hasher{}
	got, err := retrieval.Search{Pool: pool, Queries: pool, K: 1}.Run(t.Context(), h)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{3, 3, 3, 0, 0} {
		if got[i][0].Index != want {
			t.Errorf("%q has the neighbor %v, want %d", pool[i], got[i], want)
		}
	}
	if !slices.Equal(h.texts, []string{"a b", "c"}) {
		t.Errorf("embedded %q", h.texts)
	}
	if err := (retrieval.Search{Pool: pool, Queries: pool, K: 2}).Check(); !errors.Is(err, retrieval.ErrTooFew) {
		t.Errorf("two neighbors: %v", err)
	}
}

type embedFunc func(text string) []float32

func (f embedFunc) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		if v := f(text); v != nil {
			vectors = append(vectors, v)
		}
	}
	return vectors, nil
}

func TestTiesDoNotDependOnOrder(t *testing.T) {
	for _, pool := range [][]string{{"q", "a", "b"}, {"b", "a", "q"}} {
		got, err := retrieval.Search{Pool: pool, Queries: []string{"q"}, K: 1}.Run(t.Context(), embedFunc(func(string) []float32 { return []float32{1} }))
		if err != nil || pool[got[0][0].Index] != "a" {
			t.Errorf("%q: got %v, %v", pool, got, err)
		}
	}
}

func TestFaultyEmbeddersAreCaught(t *testing.T) {
	for want, embed := range map[string]embedFunc{
		"0 vectors for 2 texts":  func(string) []float32 { return nil },
		"vectors of 1 and 2 num": func(text string) []float32 { return make([]float32, len(text)) },
	} {
		_, err := retrieval.Search{Pool: []string{"a", "bb"}, Queries: []string{"a"}, K: 1}.Run(t.Context(), embed)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The size of MedMCQA, embedded by Qwen3-Embedding-8B.
func BenchmarkSearch(b *testing.B) {
	rng, vectors := rand.New(rand.NewPCG(1, 1)), map[string][]float32{}
	var pool []string
	for i := range 4183 {
		pool = append(pool, fmt.Sprint(i))
		for range 4096 {
			vectors[pool[i]] = append(vectors[pool[i]], float32(rng.NormFloat64()/64))
		}
	}
	for b.Loop() {
		if _, err := (retrieval.Search{Pool: pool, Queries: pool, K: 1}).Run(b.Context(), embedFunc(func(text string) []float32 { return vectors[text] })); err != nil {
			b.Fatal(err)
		}
	}
}
