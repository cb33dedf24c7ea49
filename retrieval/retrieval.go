// Package retrieval finds each question's most similar other questions, by
// the exact cosine of their embeddings.
package retrieval

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cure/llm"
)

// Instruction is what goes before a query for an embedding model that takes
// one, such as Qwen3-Embedding.
const Instruction = "Instruct: Given a question, retrieve the question that is most similar to it\nQuery: "

// chunk is the number of texts embedded between two reports of progress.
const chunk = 128

// ErrTooFew is wrapped by the error for a pool with fewer different texts
// than a query needs neighbors.
var ErrTooFew = errors.New("too few different questions")

// A Neighbor is a text of the pool.
type Neighbor struct {
	// Index is the first place of that text in the pool.
	Index int
	// Similarity is the cosine between it and the query.
	Similarity float32
}

// A Search looks up queries in a pool. Texts that differ only in white space
// count as one, and a text is never its own neighbor.
type Search struct {
	Pool, Queries []string
	// K is the number of neighbors for each query.
	K int
	// Instruction goes before each query, and not before the pool's texts.
	Instruction string
	// Progress, if set, is told how many of the texts have been embedded.
	Progress func(done, total int)
}

// Check reports whether every query has K neighbors to be found.
func (s Search) Check() error {
	_, err := s.index()
	return err
}

// Run returns each query's neighbors, most similar first.
func (s Search) Run(ctx context.Context, embedder llm.Embedder) ([][]Neighbor, error) {
	p, err := s.index()
	if err != nil {
		return nil, err
	}
	// A query is embedded only if it reads differently from its copy in the pool.
	texts := p.texts[:len(p.texts):len(p.texts)]
	queries := make([]query, len(s.Queries))
	for i, text := range s.Queries {
		queries[i] = query{self: p.find(text), row: p.find(text)}
		if s.Instruction != "" || queries[i].self < 0 {
			queries[i].row = len(texts)
			texts = append(texts, s.Instruction+text)
		}
	}
	vectors, err := s.embed(ctx, embedder, texts)
	if err != nil {
		return nil, err
	}
	neighbors, err := nearest(ctx, vectors, p.texts, queries, s.K)
	for _, list := range neighbors {
		for i := range list {
			list[i].Index = p.first[list[i].Index]
		}
	}
	return neighbors, err
}

// A pool holds each text once.
type pool struct {
	texts []string
	first []int          // each text's place in Search.Pool
	place map[string]int // in texts, by normalized text
}

func normalize(text string) string { return strings.Join(strings.Fields(text), " ") }

// find returns the place of text, or -1.
func (p pool) find(text string) int {
	if i, ok := p.place[normalize(text)]; ok {
		return i
	}
	return -1
}

func (s Search) index() (pool, error) {
	p := pool{place: map[string]int{}}
	if s.K < 1 {
		return p, errors.New("the number of neighbors must be at least 1")
	}
	for i, text := range s.Pool {
		if p.find(text) < 0 {
			p.place[normalize(text)] = len(p.texts)
			p.texts, p.first = append(p.texts, text), append(p.first, i)
		}
	}
	for _, text := range s.Queries {
		others := len(p.texts)
		if p.find(text) >= 0 {
			others--
		}
		if others < s.K {
			return p, fmt.Errorf("%w: each question needs %d besides itself, and there are %d", ErrTooFew, s.K, others)
		}
	}
	return p, nil
}

func (s Search) embed(ctx context.Context, embedder llm.Embedder, texts []string) (matrix, error) {
	var m matrix
	for from := 0; from < len(texts); from += chunk {
		if s.Progress != nil {
			s.Progress(from, len(texts))
		}
		some := texts[from:min(from+chunk, len(texts))]
		vectors, err := embedder.Embed(ctx, some)
		if err != nil {
			return m, err
		}
		if len(vectors) != len(some) {
			return m, fmt.Errorf("the embedding model gave %d vectors for %d texts", len(vectors), len(some))
		}
		if from == 0 {
			m = matrix{width: len(vectors[0]), data: make([]float32, 0, len(texts)*len(vectors[0]))}
		}
		for _, v := range vectors {
			if len(v) != m.width || m.width == 0 {
				return m, fmt.Errorf("the embedding model gave vectors of %d and %d numbers", m.width, len(v))
			}
			m.data = append(m.data, v...)
		}
	}
	return m, nil
}
