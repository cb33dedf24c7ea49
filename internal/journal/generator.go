package journal

import (
	"context"
	"fmt"
	"time"

	"cure/llm"
)

// Usage counts one command's work.
type Usage struct {
	// Generations counts the new replies, and the token counts are theirs.
	Generations     int `json:"generations"`
	PromptTokens    int `json:"prompt_tokens"`
	CachedTokens    int `json:"cached_tokens"`
	GeneratedTokens int `json:"generated_tokens"`
	// Reused counts the different replies taken from earlier commands.
	Reused int `json:"reused_generations"`
	// Replayed counts the requests answered with those.
	Replayed int `json:"-"`
	// Busy is the time that the new replies took.
	Busy time.Duration `json:"-"`
}

// Usage returns the counts so far.
func (j *Journal) Usage() Usage {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.usage
}

// Wrap returns a Generator that asks model only for replies that are neither
// stored nor under way, and stores each before it is delivered. Errors are
// not stored.
func (j *Journal) Wrap(model llm.Generator) llm.Generator {
	return generator{j, model, j.settings.Model.Digest, false}
}

// WrapScorer is Wrap for the scores of the model with that digest. Their
// prompts are not stored, since each repeats all the steps before it.
func (j *Journal) WrapScorer(model llm.Generator, digest string) llm.Generator {
	return generator{j, model, digest, true}
}

type generator struct {
	*Journal
	model  llm.Generator
	digest string
	scores bool
}

// A flight is a generation under way. It is canceled when its last waiter leaves.
type flight struct {
	waiters int // guarded by Journal.mu
	cancel  context.CancelFunc
	done    chan struct{}
	reply   llm.Reply
	err     error
}

func (g generator) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	key := KeyOf(g.digest, req)
	for ctx.Err() == nil {
		stored, f, joined := g.find(ctx, key, req)
		if stored != nil {
			return g.replay(stored.at)
		}
		select {
		case <-f.done:
			if joined {
				return f.reply, f.err
			}
		case <-ctx.Done():
			if joined {
				g.leave(f)
			}
		}
	}
	return llm.Reply{}, ctx.Err()
}

// find returns a request's stored entry, or else its flight, which it starts
// if need be. A flight that is being canceled cannot be joined, but may yet
// store its reply: the caller waits for it and tries again, so that no key
// ever has two replies.
func (g generator) find(ctx context.Context, key Key, req llm.Request) (stored *entry, f *flight, joined bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if e := g.stored[key]; e != nil {
		if e.earlier {
			g.usage.Replayed++
			if !e.used {
				g.usage.Reused++
			}
		}
		e.used = true
		return e, nil, false
	}
	if f = g.flights[key]; f == nil {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		f = &flight{cancel: cancel, done: make(chan struct{})}
		g.flights[key] = f
		g.working.Go(func() { g.fly(ctx, f, key, req) })
	} else if f.waiters == 0 {
		return nil, f, false
	}
	f.waiters++
	return nil, f, true
}

func (g generator) leave(f *flight) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if f.waiters--; f.waiters == 0 {
		f.cancel()
	}
}

func (g generator) fly(ctx context.Context, f *flight, key Key, req llm.Request) {
	defer f.cancel()
	started := g.tick(1)
	f.reply, f.err = g.model.Generate(ctx, req)
	if took := g.tick(-1) - started; f.err == nil {
		if g.scores {
			req.Messages = nil
		}
		f.err = g.store(key, req, f.reply, took)
	}
	g.mu.Lock()
	delete(g.flights, key)
	g.mu.Unlock()
	close(f.done)
}

func (j *Journal) tick(by int) time.Duration {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.clock.change(by)
}

// store writes only the turns that follow the latest stored reply in the conversation.
func (j *Journal) store(key Key, req llm.Request, reply llm.Reply, took time.Duration) error {
	g := &generation{Key: key, Turns: req.Messages, Seed: req.Seed, Reply: reply, Seconds: took.Round(time.Microsecond).Seconds()}
	g.Partial = req.Messages == nil || req.Until != "" || req.Prefix != ""
	var turns thread
	for i, m := range req.Messages {
		turns = turns.then(m)
		j.mu.Lock()
		if parent, ok := j.threads[turns]; ok {
			g.Parent, g.Turns = parent, req.Messages[i+1:]
		}
		j.mu.Unlock()
	}
	at, err := j.file.append(record{Generation: g})
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	e := &entry{at: at}
	if !g.Partial {
		e.thread = turns.thenReply(reply)
	}
	j.remember(key, e)
	j.usage.Busy += took
	j.usage.Generations++
	j.usage.PromptTokens += reply.PromptTokens
	j.usage.CachedTokens += reply.CachedTokens
	j.usage.GeneratedTokens += reply.GeneratedTokens
	return nil
}

func (j *Journal) remember(key Key, e *entry) {
	j.stored[key] = e
	if e.thread != (thread{}) {
		j.threads[e.thread] = key
	}
}

func (j *Journal) replay(at span) (llm.Reply, error) {
	g := j.file.read(at)
	if g == nil {
		return llm.Reply{}, fmt.Errorf("%s was changed while in use: run the same command again", j.path)
	}
	return g.Reply, nil
}
