package fit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ollama/ollama/format"
)

const (
	// margin is left free on each GPU for each cache, for cuBLAS and the kernels' scratch space.
	margin = 512 << 20
	// gpuParallel is the default for each replica, where memory allows it.
	gpuParallel = 64
	// poolParallel bounds the default in a shared cache, where every token of a
	// batch pays for attention over all conversations.
	poolParallel = 16
	// Most conversations stay within these lengths. Only a thinking model's
	// last thought is part of its conversation.
	typicalTokens  = 4096
	thinkingTokens = 8192
	// shortest is the least that a stream is cut to, to make room for more.
	shortest = 1024
	// fewestStreams is the number below which a shared cache is the better use of memory.
	fewestStreams = 12
)

// onGPUs returns nil if the model is to run on the CPU.
func (p *planner) onGPUs() ([]Replica, error) {
	all := len(p.file.Layers) + 1
	layers := all
	if p.GPULayers != nil && *p.GPULayers < all-1 {
		layers = *p.GPULayers
	}
	if len(p.machine.GPUs) == 0 || layers == 0 {
		return nil, nil
	}
	gpus := slices.Clone(p.machine.GPUs)
	for i := range gpus {
		gpus[i].Free = int64(p.trust * float64(gpus[i].Free))
	}
	if replicas := p.replicate(gpus, layers); replicas != nil {
		return replicas, nil
	}
	for ; layers > 0; layers-- {
		if r, ok := p.split(gpus, layers); ok {
			if layers < all && p.GPULayers == nil {
				p.warn("%d of the %d layers fit on the GPU, and the rest of the model runs on the CPU, which is several times slower: use a smaller quantization", layers, all-1)
			}
			return []Replica{r}, nil
		}
		if p.GPULayers != nil {
			return nil, fmt.Errorf("%s does not fit with %d layers in the %s that are free on the GPU: lower --gpu-layers or --cache-tokens, or leave them out",
				p.file.Path(), min(layers, all-1), format.HumanBytes(free(gpus)))
		}
	}
	p.warn("the GPU has only %s free, so the model runs on the CPU", format.HumanBytes(free(p.machine.GPUs)))
	return nil, nil
}

func free(gpus []GPU) (bytes int64) {
	for _, gpu := range gpus {
		bytes += gpu.Free
	}
	return bytes
}

// replicate gives a replica to each GPU that has room for the layers and the longest conversation.
func (p *planner) replicate(gpus []GPU, layers int) (replicas []Replica) {
	gpus = slices.DeleteFunc(slices.Clone(gpus), func(gpu GPU) bool {
		_, ok := p.replica([]GPU{gpu}, layers, p.Parallel, p.Context)
		return !ok
	})
	most := cmp.Or(p.Parallel, len(gpus))
	if p.Single {
		most = 1
	}
	if most < len(gpus) {
		slices.SortStableFunc(gpus, func(a, b GPU) int { return cmp.Compare(b.Free, a.Free) })
		gpus = gpus[:most]
	}
	for i, gpu := range gpus {
		parallel := (p.Parallel + len(gpus) - 1 - i) / len(gpus)
		r, ok := p.replica([]GPU{gpu}, layers, parallel, p.Context)
		if !ok {
			return nil
		}
		replicas = append(replicas, r)
	}
	return replicas
}

// split spreads one replica over the GPUs, leaving out any that is too full to help.
func (p *planner) split(gpus []GPU, layers int) (Replica, bool) {
	for gpus = slices.Clone(gpus); len(gpus) > 0; {
		if r, ok := p.replica(gpus, layers, p.Parallel, min(p.Context, p.typical())); ok {
			return r, true
		}
		fullest := slices.Index(gpus, slices.MinFunc(gpus, func(a, b GPU) int { return cmp.Compare(a.Free, b.Free) }))
		gpus = slices.Delete(gpus, fullest, fullest+1)
	}
	return Replica{}, false
}

func (p *planner) typical() int {
	if p.file.Thinks() {
		return thinkingTokens
	}
	return typicalTokens
}

// replica returns the largest caches that fit beside the layers, if they have
// at least so many tokens.
func (p *planner) replica(gpus []GPU, layers, parallel, least int) (Replica, bool) {
	tokens := cmp.Or(p.CacheTokens, max(p.tokensIn(free(gpus))*len(p.file.Layers)/min(layers, len(p.file.Layers)), least))
	for ; ; tokens = max(tokens-max(tokens/100, pad), least) {
		r := p.arrange(tokens, parallel)
		if p.deal(&r, gpus, layers) {
			return r, true
		}
		if p.CacheTokens > 0 || tokens <= least {
			return Replica{}, false
		}
	}
}

// arrange divides so many tokens of a GPU's memory into caches.
func (p *planner) arrange(tokens, asked int) Replica {
	parallel := min(cmp.Or(asked, gpuParallel), p.batch(true))
	count, whole := min(streamsPerReply*parallel, MaxSlots), padded(p.Context)
	// The rare long conversation moves from its stream to a shared cache.
	long := max(whole, min(tokens/5, 4*whole)/pad*pad)
	length := max((tokens-long)/count, p.typical())
	if asked > 0 {
		length = min(length, max((tokens-long)/parallel, shortest))
	}
	length = length / pad * pad

	caches := []Cache{p.streams(min(count, (tokens-long)/length), length), p.pool(long, min(parallel, poolParallel))}
	if asked > 0 && tokens/whole >= parallel || asked == 0 && tokens/whole >= caches[0].Slots || length >= whole {
		caches = []Cache{p.streams(min(count, tokens/whole), p.Context)}
	}
	streams, needed := caches[0].Slots, min(fewestStreams, parallel)
	switch {
	case p.Streams:
		needed = 1
	case asked > 0:
		needed = parallel
	}
	if streams >= needed && !p.Unified && !p.NoReuse && (p.Streams || !p.PlainAttention) {
		if asked == 0 { // some streams keep conversations between their turns
			streams -= streams / 4
		}
		return Replica{Parallel: min(parallel, streams), Caches: caches}
	}

	if asked == 0 {
		parallel = min(parallel, poolParallel)
	}
	caches = []Cache{p.pool(cmp.Or(p.CacheTokens, min(tokens, max(whole, streamsPerReply*parallel*min(whole, p.typical())))), parallel)}
	if tokens < p.Context {
		caches = append(caches, p.pool(p.Context, 1))
		caches[1].OnHost = true
	}
	return Replica{Parallel: parallel, Caches: caches}
}

// deal shares the last layers among the GPUs in proportion to their room, as
// llama.cpp does, and reports whether all fits.
func (p *planner) deal(r *Replica, gpus []GPU, layers int) bool {
	var perLayer, overhead int64
	for _, c := range r.Caches {
		if overhead += margin + p.workspace(c, layers <= len(p.file.Layers)); !c.OnHost {
			perLayer += c.Bytes / int64(len(p.file.Layers))
		}
	}
	var costs []int64
	for _, weights := range p.file.Layers[max(len(p.file.Layers)-layers, 0):] {
		costs = append(costs, weights+perLayer)
	}
	if layers > len(costs) {
		costs = append(costs, p.file.Output)
	}
	for i, gpu := range gpus {
		room := gpu.Free - overhead
		fair := float64(sum(costs)) * float64(room) / float64(max(free(gpus[i:])-overhead*int64(len(gpus)-i), 1))
		n := 0
		for n < len(costs) && sum(costs[:n+1]) <= room && float64(sum(costs[:n])+costs[n]/2) <= fair {
			n++
		}
		if n > 0 {
			r.Shares, costs = append(r.Shares, Share{GPU: gpu.Name, Layers: n, Bytes: overhead + sum(costs[:n])}), costs[n:]
		}
	}
	return len(costs) == 0
}

// workspace estimates what llama.cpp needs for a full batch in a full cache.
// For such a batch it also copies what is partly on the CPU to the GPU, piece by piece.
func (p *planner) workspace(c Cache, partly bool) int64 {
	batch, cells, f := int64(p.batch(true)), int64(c.Tokens), p.file
	if c.Streams {
		batch, cells = batch+int64(c.Slots), int64(c.Context)
	}
	perCell := int64(4 + 2) // the mask, in two precisions
	if p.PlainAttention {
		perCell += 4 * f.Heads
	}
	bytes := batch * (4*max(f.Vocabulary, 3*f.FeedForward) + 4*4*f.Width + perCell*cells)
	if partly {
		bytes += f.Output
	}
	if partly || c.OnHost || p.KVType != "f16" { // a layer's cache is copied, at 16 bits
		bytes += int64(c.Tokens) * (f.CacheBytes / int64(len(f.Layers)))
	}
	return bytes
}
