package engine

import (
	"context"
	"slices"
	"sync"
)

const (
	// worthStaying is the fewest cached tokens that tie a request to a replica.
	worthStaying = 32
	// mostUneven is how much fuller than the emptiest, as a part of its batch,
	// a replica may be and still get a request for the sake of its cache.
	mostUneven = 0.5
)

// Replicas spreads requests over engines that run the same model. A
// conversation stays where it is cached, unless that leaves another idle.
type Replicas struct {
	mu  sync.Mutex // guards each replica's fields but its engine
	all []*replica
}

type replica struct {
	*Engine
	load int // requests in flight
	// recent is a guess at its cache: the latest conversations, oldest first.
	recent [][]Token
}

// NewReplicas takes over the engines.
func NewReplicas(engines ...*Engine) *Replicas {
	r := new(Replicas)
	for _, e := range engines {
		r.all = append(r.all, &replica{Engine: e})
	}
	return r
}

// Generate is that of an Engine.
func (r *Replicas) Generate(ctx context.Context, req Request) (Result, error) {
	if len(r.all) == 1 {
		return r.all[0].Generate(ctx, req)
	}
	chosen := r.choose(req.Prompt)
	result, err := chosen.Generate(ctx, req)
	r.finish(chosen, slices.Concat(req.Prompt, result.Tokens))
	return result, err
}

func (r *Replicas) choose(prompt []Token) *replica {
	r.mu.Lock()
	defer r.mu.Unlock()
	emptiest := r.all[0]
	for _, other := range r.all {
		if other.fullness() < emptiest.fullness() {
			emptiest = other
		}
	}
	chosen, longest := emptiest, emptiest.cached(prompt)+worthStaying-1
	for _, other := range r.all {
		if n := other.cached(prompt); n > longest && other.fullness()-emptiest.fullness() < mostUneven {
			chosen, longest = other, n
		}
	}
	chosen.load++
	chosen.remember(prompt)
	return chosen
}

func (r *Replicas) finish(chosen *replica, conversation []Token) {
	r.mu.Lock()
	defer r.mu.Unlock()
	chosen.load--
	chosen.remember(conversation)
}

func (r *replica) fullness() float64 { return float64(r.load) / float64(r.parallel) }

func (r *replica) cached(prompt []Token) (longest int) {
	for _, tokens := range r.recent {
		longest = max(longest, commonPrefix(tokens, prompt))
	}
	return longest
}

func (r *replica) remember(conversation []Token) {
	r.recent = slices.DeleteFunc(r.recent, func(earlier []Token) bool { return commonPrefix(earlier, conversation) == len(earlier) })
	if r.recent = append(r.recent, conversation); len(r.recent) > r.slots {
		r.recent = slices.Delete(r.recent, 0, 1)
	}
}

// Tokens adds up those of the engines.
func (r *Replicas) Tokens() (prefilled, generated int64) {
	for _, e := range r.all {
		p, g := e.Tokens()
		prefilled, generated = prefilled+p, generated+g
	}
	return prefilled, generated
}

// Close closes the engines.
func (r *Replicas) Close() {
	for _, e := range r.all {
		e.Close()
	}
}
