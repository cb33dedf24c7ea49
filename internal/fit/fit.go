package fit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/ollama/ollama/format"

	"cure/internal/gguf"
)

const (
	// MaxSlots is llama.cpp's limit on sequences in one context.
	MaxSlots = 256
	// slotsPerReply leaves slots for the conversations that wait between turns.
	// Streams get fewer, since each costs the memory of a whole conversation.
	slotsPerReply   = 4
	streamsPerReply = 2
	// pad is the number of tokens to which llama.cpp rounds a cache up.
	pad = 256
)

// ErrMemory is wrapped by the error for an allocation that failed.
var ErrMemory = errors.New("out of memory")

// A planner has a wish with its defaults filled in, as far as they hold on any device.
type planner struct {
	Wish
	file    *gguf.File
	machine Machine
	// token is the bytes of a token in the cache of all layers.
	token int64
	// trust is the part of the free memory that is counted on.
	trust    float64
	warnings []string
}

// For returns the plan for a model on a machine.
func For(file *gguf.File, m Machine, w Wish) (Plan, error) { return plan(file, m, w, 1) }

// Load calls load with the plan, and with ever smaller ones while that fails
// with ErrMemory.
func Load(file *gguf.File, m Machine, w Wish, warn func(string), load func(Plan) error) error {
	const step, least = 0.8, 0.01
	var failed error
	var last Plan
	for trust := 1.0; trust > least; trust *= step {
		p, err := plan(file, m, w, trust)
		if err != nil {
			return cmp.Or(failed, err)
		}
		if reflect.DeepEqual(p, last) {
			continue
		}
		if failed != nil {
			warn("memory ran out, so a smaller plan is tried in place of " + last.String())
		}
		if failed, last = load(p), p; !errors.Is(failed, ErrMemory) {
			return failed
		}
	}
	return failed
}

func plan(file *gguf.File, m Machine, w Wish, trust float64) (Plan, error) {
	w.KVType = cmp.Or(w.KVType, "f16")
	w.Context = min(cmp.Or(w.Context, file.Context), cmp.Or(w.CacheTokens, file.Context), file.Context)
	p := &planner{Wish: w, file: file, machine: m, token: file.CacheBytes * KVTypes[w.KVType] / KVTypes["f16"], trust: trust}
	p.lowerEstimate()
	// A sliding window's cells are written over once a conversation has left them behind.
	p.NoReuse = p.NoReuse || file.StateBytes > 0 || file.Reach > 0 && file.Reach < p.Context
	if p.NoReuse && p.Streams {
		return Plan{}, fmt.Errorf("%s is a recurrent, hybrid or sliding-window model, which cannot use streams: leave out --kv-layout", file.Path())
	}
	replicas, err := p.onGPUs()
	if err != nil {
		return Plan{}, err
	}
	if replicas == nil {
		replicas = []Replica{p.onCPU()}
	}
	return Plan{
		Context: p.Context, KVType: p.KVType, Layers: len(file.Layers), Batch: p.batch(len(replicas[0].Shares) > 0),
		NoReuse: p.NoReuse, Replicas: replicas, Warnings: slices.Compact(p.warnings),
	}, p.checkHost(replicas)
}

// lowerEstimate has a question that is too long for this machine fail alone.
func (p *planner) lowerEstimate() {
	const least = 1024 // below this, the model itself is too large
	memory := p.machine.Memory
	for _, gpu := range p.machine.GPUs {
		memory += gpu.Free
	}
	if room := p.tokensIn(memory*3/4 - p.file.Size); p.Estimate && room < p.Context && room >= least {
		p.Context = room
		p.warn("memory has room for conversations of %d tokens; a question that needs more will fail", room)
	}
}

func (p *planner) tokensIn(bytes int64) int { return int(min(bytes/max(p.token, 1<<10), 1<<26)) }

func (p *planner) warn(text string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(text, args...))
}

// batch bounds one step, so that a long prompt does not hold up the replies under way.
func (p *planner) batch(gpu bool) int {
	if gpu {
		return cmp.Or(p.Batch, 512)
	}
	return cmp.Or(p.Batch, 256)
}

func (p *planner) onCPU() Replica {
	// defaultBytes bounds the cache unless one conversation needs more.
	const defaultParallel, defaultBytes = 16, 2 << 30
	parallel := min(cmp.Or(p.Parallel, defaultParallel), p.batch(false))
	conversations, room := parallel, int64(defaultBytes)
	if p.Streams {
		conversations = min(streamsPerReply*parallel, MaxSlots)
	}
	if p.machine.Memory > 0 {
		room = min(room, p.machine.Memory*3/4-p.file.Size)
	}
	tokens := min(conversations*p.Context, p.tokensIn(room))
	tokens = cmp.Or(p.CacheTokens, max(p.Context, int(p.trust*float64(tokens))))
	c := p.pool(tokens, parallel)
	if p.Streams {
		c = p.streams(min(conversations, tokens/p.Context), p.Context)
		p.warnOfFew(c, parallel)
	}
	return Replica{Shares: []Share{}, Parallel: min(parallel, c.Slots), Caches: []Cache{c}}
}

func (p *planner) warnOfFew(c Cache, parallel int) {
	if c.Slots < parallel {
		p.warn("the cache has room for only %d streams of %d tokens, and so as many replies at once: raise --cache-tokens, or lower --ctx", c.Slots, c.Context)
	}
}

func (p *planner) pool(tokens, parallel int) Cache {
	slots := min(slotsPerReply*parallel, MaxSlots)
	if p.NoReuse { // such a model pays for each slot, and makes another pass at each gap between slots
		slots = parallel
	}
	return Cache{Slots: slots, Context: min(p.Context, tokens), Tokens: tokens, Bytes: int64(padded(tokens))*p.token + int64(slots)*p.file.StateBytes}
}

func (p *planner) streams(count, length int) Cache {
	return Cache{Streams: true, Slots: count, Context: length, Tokens: count * length, Bytes: int64(count*padded(length)) * p.token}
}

func padded(tokens int) int { return (tokens + pad - 1) / pad * pad }

// checkHost refuses a plan whose part in main memory is too large.
func (p *planner) checkHost(replicas []Replica) error {
	weights, cache, tokens := p.file.Size, int64(0), 0
	for _, r := range replicas {
		left := max(len(p.file.Layers)-r.Offloaded(), 0)
		if r.Offloaded() > 0 {
			weights = sum(p.file.Layers[:left])
		}
		for _, c := range r.Caches {
			if tokens += c.Tokens; !c.OnHost {
				c.Bytes = c.Bytes / int64(len(p.file.Layers)) * int64(left)
			}
			cache += c.Bytes
		}
	}
	if memory := p.machine.Memory; memory > 0 && weights+cache > memory {
		return fmt.Errorf("%s needs %s for its weights and %s for a cache of %d tokens, but there is %s of memory: lower --max-tokens, --ctx or --cache-tokens, or use a smaller quantization",
			p.file.Path(), format.HumanBytes(weights), format.HumanBytes(cache), tokens, format.HumanBytes(memory))
	}
	return nil
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}
