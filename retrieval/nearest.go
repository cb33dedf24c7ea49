package retrieval

import (
	"context"
	"runtime"
	"slices"

	"github.com/viterin/vek/vek32"
	"golang.org/x/sync/errgroup"
)

// Similarities are a matrix product that is computed in blocks and never held.
// A core takes so many queries, and reads the pool once for all of them.
const (
	queryBlockBytes = 256 << 10 // within a core's own cache
	mostInBlock     = 256
)

// A matrix has a unit vector in each row.
type matrix struct {
	width int
	data  []float32
}

func (m matrix) row(i int) []float32 { return m.data[i*m.width : (i+1)*m.width] }

type query struct {
	row  int // its vector
	self int // its own text in the pool, or -1
}

// nearest returns the k best of the pool, whose vectors are the first rows,
// for each query. Equal similarities go by text, not by the order of rows.
func nearest(ctx context.Context, vectors matrix, pool []string, queries []query, k int) ([][]Neighbor, error) {
	better := func(a, b Neighbor) bool {
		return a.Similarity > b.Similarity || a.Similarity == b.Similarity && pool[a.Index] < pool[b.Index]
	}
	best := make([][]Neighbor, len(queries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	size := min(1+queryBlockBytes/(4*max(vectors.width, 1)), mostInBlock)
	for from := 0; from < len(queries); from += size {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			for p := range pool {
				for i, q := range queries[from:min(from+size, len(queries))] {
					if p != q.self {
						best[from+i] = keep(best[from+i], Neighbor{p, vek32.Dot(vectors.row(q.row), vectors.row(p))}, k, better)
					}
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return best, nil
}

// keep adds n to a sorted list, if it is among the k best.
func keep(list []Neighbor, n Neighbor, k int, better func(a, b Neighbor) bool) []Neighbor {
	at := len(list)
	for at > 0 && better(n, list[at-1]) {
		at--
	}
	if at == k {
		return list
	}
	return slices.Insert(list[:min(len(list), k-1)], at, n)
}
