package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"cure/llm"
)

// A place is kept for a conversation's next turn for a share of the time that
// its last one took, which bounds what is lost if none comes.
const (
	keepShare   = 20
	longestKeep = 50 * time.Millisecond
)

// ErrDraw is wrapped by a Stream's error if the same seed would fail again.
// The next attempt gets another, which follows from it.
var ErrDraw = errors.New("it would do so again")

// A Config describes a chat model on a server.
type Config struct {
	// Stream makes one attempt at a reply.
	Stream func(context.Context, llm.Request, *Draft) error
	// Parallel is the most requests in flight.
	Parallel int
	// Context, if known, is the most tokens in a conversation. A longer one has
	// lost some of its turns on the server.
	Context int
	// Thinks says that the model's template may open a thinking block itself.
	Thinks bool
	// Slots, if set, is told how many replies the server turns out to generate
	// at once, if that is fewer than Parallel. With Narrow, no more are then
	// sent at once, since in the server's queue they would lose their order.
	Slots  func(n int)
	Narrow bool
}

// A Generator gets replies from a server.
type Generator struct {
	client *Client
	cfg    Config
	gate   gate
	census census
	// answered is when a reply was last completed.
	answered moment

	prefilled, generated atomic.Int64
}

// NewGenerator returns a generator that sends its requests through c.
func NewGenerator(c *Client, cfg Config) *Generator {
	return &Generator{client: c, cfg: cfg, gate: gate{limit: cfg.Parallel}}
}

// Generate implements llm.Generator.
func (g *Generator) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := req.Validate(); err != nil {
		return llm.Reply{}, err
	}
	if len(req.Messages) == 0 {
		return llm.Reply{}, errors.New("the conversation is empty")
	}
	if req.Messages[0].Role == llm.Plain {
		return llm.Reply{}, fmt.Errorf("%w: a server takes only conversations", llm.ErrUnsupported)
	}
	if err := g.gate.enter(ctx, req.Messages); err != nil {
		return llm.Reply{}, err
	}
	started := time.Now()
	reply, err := g.generate(ctx, req)
	if err != nil {
		g.gate.leave(req.Messages, 0)
		return llm.Reply{}, err
	}
	turns := append(slices.Clip(req.Messages), llm.Message{Role: llm.Assistant, Content: reply.Text})
	g.gate.leave(turns, min(time.Since(started)/keepShare, longestKeep))
	return reply, nil
}

func (g *Generator) generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	var d *Draft
	started, requeue := time.Now(), false
	err := g.client.Do(ctx, func(ctx context.Context, progress func()) (err error) {
		if requeue {
			g.gate.requeue(req.Messages)
			requeue = false
		}
		d, err = g.attempt(ctx, req, progress)
		switch {
		case errors.Is(err, ErrDraw) && req.Temperature == 0:
			return Final(err)
		case errors.Is(err, ErrDraw):
			req.Seed = req.Seed*48271 + 1
		case err != nil && crowded.MatchString(err.Error()):
			g.gate.halve()
			requeue = true
			g.client.WarnOnce(g.client.Address() + " has no room for so many conversations at once, so fewer are sent; a larger --ctx-size there would be faster")
		}
		return err
	})
	// The fault is this request's if others have fared better of late.
	down := err != nil && !Overflows(err) && !errors.Is(err, llm.ErrUnsupported) && g.answered.since() > time.Since(started)/2 && !g.works(ctx, req)
	switch {
	case ctx.Err() != nil && err != nil:
		return llm.Reply{}, ctx.Err()
	case Overflows(err) || err != nil && crowded.MatchString(err.Error()):
		return llm.Reply{}, fmt.Errorf("%w: %w", llm.ErrTooLong, err)
	case down:
		return llm.Reply{}, fmt.Errorf("%w: %w", llm.ErrUnavailable, err)
	case err != nil:
		return llm.Reply{}, err
	}
	g.answered.set()
	if d.GeneratedTokens == 0 && d.pieces > 0 && d.Reason != string(llm.StopUntil) {
		g.client.WarnOnce(g.client.Address() + " does not count tokens: the counts are estimates, and a full context cannot be told from --max-tokens")
	}
	g.prefilled.Add(int64(d.PromptTokens - d.CachedTokens))
	g.generated.Add(int64(max(d.GeneratedTokens-d.pieces, 0)))
	reply, err := d.reply(g.cfg)
	if w := req.Weigh; err == nil && w != (llm.Words{}) && d.weigh(w.For)+d.weigh(w.Against) == 0 && req.MaxTokens == 1 {
		g.client.WarnOnce(fmt.Sprintf("neither %q nor %q is among the model's likeliest replies; such steps score 0.5", w.For, w.Against))
	}
	return reply, err
}

func (g *Generator) attempt(ctx context.Context, req llm.Request, progress func()) (*Draft, error) {
	s := g.census.open()
	d := &Draft{req: req, progress: func() {
		progress()
		g.census.hear(s)
		g.generated.Add(1)
	}}
	err := g.cfg.Stream(ctx, req, d)
	if err == nil || errors.Is(err, errEnough) {
		err = d.complete()
	}
	slots, again := g.census.close(s, err == nil)
	if slots > 0 && slots < g.cfg.Parallel && g.cfg.Slots != nil {
		g.cfg.Slots(slots)
	}
	if g.cfg.Narrow && (slots > 0 || again) {
		g.gate.resize(cmp.Or(slots, g.cfg.Parallel))
	}
	return d, err
}

// works asks for one token, to tell a request that fails from a server on
// which all would. It keeps any system turn, which some templates refuse.
func (g *Generator) works(ctx context.Context, failed llm.Request) bool {
	req := llm.Request{Sampling: failed.Sampling}
	if failed.Messages[0].Role == llm.System {
		req.Messages = failed.Messages[:1:1]
	}
	req.Messages, req.MaxTokens = append(req.Messages, llm.Message{Role: llm.User, Content: "Hello"}), 1
	return g.client.watch(ctx, func(ctx context.Context, progress func()) error {
		_, err := g.attempt(ctx, req, progress)
		return err
	}) == nil
}

// Parallel returns the most requests in flight.
func (g *Generator) Parallel() int { return g.cfg.Parallel }

// Tokens counts the prompt tokens evaluated and the tokens generated so far,
// unfinished replies included.
func (g *Generator) Tokens() (prefilled, generated int64) {
	return g.prefilled.Load(), g.generated.Load()
}

// Close ends the connections that are not in use.
func (g *Generator) Close() { g.client.HTTP.CloseIdleConnections() }
