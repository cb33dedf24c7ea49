package engine

import (
	"sync"
	"sync/atomic"
)

// A samplerPool samples the sequences of a step on several cores.
type samplerPool struct {
	samplers []sampler
	draws    []draw
}

func newSamplerPool(threads int) *samplerPool {
	return &samplerPool{samplers: make([]sampler, max(threads, 1))}
}

// drawAll returns a draw for each sequence, valid until the next call.
func (p *samplerPool) drawAll(seqs []*sequence, logits [][]float32) []draw {
	p.draws = append(p.draws[:0], make([]draw, len(seqs))...)
	var taken atomic.Int64
	work := func(s *sampler) {
		for i := int(taken.Add(1)) - 1; i < len(seqs); i = int(taken.Add(1)) - 1 {
			seq := seqs[i]
			p.draws[i] = s.draw(logits[i], seq.req.Sampling, seq.rng.Float64())
			if len(seq.req.For) > 0 && seq.generated() == 0 {
				seq.share = share(logits[i], seq.req.For, seq.req.Against)
			}
		}
	}
	var helpers sync.WaitGroup
	for w := 1; w < min(len(p.samplers), len(seqs)); w++ {
		helpers.Go(func() { work(&p.samplers[w]) })
	}
	work(&p.samplers[0])
	helpers.Wait()
	return p.draws
}
