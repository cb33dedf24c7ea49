package retrieval

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Similarities are computed a block of this many queries and pool texts at a
// time, so that the whole matrix is never held.
const (
	queryBlock = 256
	poolBlock  = 2048
)

// A matrix has a unit vector in each row.
type matrix struct {
	width int
	data  []float32
}

func (m matrix) rows(from, to int) blas32.General {
	return blas32.General{Rows: to - from, Cols: m.width, Stride: m.width, Data: m.data[from*m.width : to*m.width]}
}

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
	scores := make([]float32, queryBlock*poolBlock)
	gathered := matrix{width: vectors.width}
	for q0 := 0; q0 < len(queries); q0 += queryBlock {
		block := queries[q0:min(q0+queryBlock, len(queries))]
		gathered.data = gathered.data[:0]
		for _, q := range block {
			gathered.data = append(gathered.data, vectors.rows(q.row, q.row+1).Data...)
		}
		for p0 := 0; p0 < len(pool); p0 += poolBlock {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			n := min(poolBlock, len(pool)-p0)
			blas32.Gemm(blas.NoTrans, blas.Trans, 1, gathered.rows(0, len(block)), vectors.rows(p0, p0+n),
				0, matrix{n, scores}.rows(0, len(block)))
			for i, q := range block {
				for j, score := range scores[i*n : (i+1)*n] {
					if p0+j != q.self {
						best[q0+i] = keep(best[q0+i], Neighbor{p0 + j, score}, k, better)
					}
				}
			}
		}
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
