// Package engine generates many replies at once on one Decoder. It batches
// every waiting request, reuses the KV cache by token prefix, and samples.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"cure/llm"
)

// ErrClosed is returned for requests that Close overtook.
var ErrClosed = errors.New("the model has been closed")

// A Request asks for the continuation of a prompt.
type Request struct {
	Prompt []Token
	llm.Sampling
	Seed int32
	// Priority orders the requests that wait: highest first, then oldest.
	Priority int
	// Until, if set, is shown each generated token in turn, and returns true to end the reply.
	Until func(Token) bool
	// For and Against, if set, are the tokens that Result.Share weighs.
	For, Against []Token
}

// A Result is a finished continuation.
type Result struct {
	// Tokens includes the token that ended the reply, if one did.
	Tokens []Token
	Stop   llm.Stop
	// Cached is the number of prompt tokens that came from the cache.
	Cached      int
	MeanLogProb float64
	MeanEntropy float64
	// Share is the probability of For as the first token, over that of For and Against.
	Share float64
}

// An Engine owns the Decoders of one copy of a model, in one goroutine.
type Engine struct {
	window, parallel, slots int

	submit    chan *sequence
	closeOnce sync.Once
	closing   chan struct{}
	closed    chan struct{}
	ladder    ladder // belongs to the goroutine until closed is closed

	prefilled, generated atomic.Int64
}

// New starts an engine on rungs with ever longer windows. Close stops it.
func New(rungs ...Rung) *Engine {
	e := &Engine{
		window:   rungs[len(rungs)-1].Window,
		parallel: rungs[0].Parallel,
		slots:    rungs[0].Slots,
		submit:   make(chan *sequence),
		closing:  make(chan struct{}),
		closed:   make(chan struct{}),
		ladder:   newLadder(rungs...),
	}
	go e.loop()
	return e
}

// Generate blocks until the continuation is complete or ctx is done.
func (e *Engine) Generate(ctx context.Context, req Request) (Result, error) {
	if err := req.Validate(); err != nil {
		return Result{}, err
	}
	if len(req.Prompt) == 0 {
		return Result{}, errors.New("the prompt is empty")
	}
	if len(req.Prompt) >= e.window {
		return Result{}, fmt.Errorf("%w: its %d tokens leave no room for a reply in a context of %d",
			llm.ErrTooLong, len(req.Prompt), e.window)
	}
	seq := newSequence(ctx, req)
	select {
	case e.submit <- seq:
	case <-e.closing:
		return Result{}, ErrClosed
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	select {
	case out := <-seq.done:
		return out.result, out.err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// Tokens counts the prompt tokens evaluated and the tokens generated so far.
func (e *Engine) Tokens() (prefilled, generated int64) {
	return e.prefilled.Load(), e.generated.Load()
}

// Close fails the requests in flight and returns once the Decoder is unused.
func (e *Engine) Close() {
	e.closeOnce.Do(func() { close(e.closing) })
	<-e.closed
}

func (e *Engine) loop() {
	defer close(e.closed)
	for e.receive() {
		prefilled, generated := e.ladder.step()
		e.prefilled.Add(int64(prefilled))
		e.generated.Add(int64(generated))
	}
	e.ladder.failAll(ErrClosed)
}

// receive queues every request that has arrived, and waits for one if there
// is nothing else to do. It returns false once the engine is closing.
func (e *Engine) receive() bool {
	for {
		if e.ladder.idle() {
			select {
			case seq := <-e.submit:
				e.ladder[0].enqueue(seq)
			case <-e.closing:
				return false
			}
		}
		select {
		case seq := <-e.submit:
			e.ladder[0].enqueue(seq)
		case <-e.closing:
			return false
		default:
			return true
		}
	}
}
