package remote

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"cure/internal/seeded"
	"cure/llm"
)

func turns(texts ...string) (messages []llm.Message) {
	for i, text := range texts {
		messages = append(messages, llm.Message{Role: []llm.Role{llm.User, llm.Assistant}[i%2], Content: text})
	}
	return messages
}

func testClient(e llm.Endpoint) *Client {
	u, _ := ParseURL("server.invalid") // never dialed
	return NewClient(u, e, "start it")
}

// slowServer takes a second for each reply, and serves so many at once.
func slowServer(slots int, served func(llm.Request)) func(context.Context, llm.Request, *Draft) error {
	places := make(chan struct{}, slots)
	return func(ctx context.Context, req llm.Request, d *Draft) error {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-ctx.Done():
			return ctx.Err()
		}
		served(req)
		for range 10 {
			time.Sleep(100 * time.Millisecond)
			_ = d.Add(".", "")
		}
		d.Reason, d.GeneratedTokens = "stop", 10
		return nil
	}
}

func ask(ctx context.Context, g *Generator, messages []llm.Message) (llm.Reply, error) {
	return g.Generate(ctx, llm.Request{Messages: messages, Sampling: llm.Sampling{TopP: 1, MaxTokens: 10}})
}

func TestAConversationKeepsItsPlaceFromTurnToTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		g := NewGenerator(testClient(llm.Endpoint{}), Config{Parallel: 1, Stream: slowServer(1, func(req llm.Request) {
			order = append(order, fmt.Sprint(req.Messages[0].Content, len(req.Messages)))
		})})
		var all sync.WaitGroup
		for _, c := range []struct {
			opening string
			replies int
		}{{"a", 1}, {"b", 3}, {"a", 1}, {"c", 2}} {
			all.Go(func() {
				texts := []string{c.opening}
				for range c.replies {
					reply, _ := ask(t.Context(), g, turns(texts...))
					texts = append(texts, reply.Text, "go on")
					time.Sleep(10 * time.Millisecond) // to store the reply
				}
			})
			synctest.Wait()
		}
		all.Wait()
		if want := []string{"a1", "a1", "b1", "b3", "b5", "c1", "c3"}; !slices.Equal(order, want) {
			t.Errorf("got %q, want %q", order, want)
		}
	})
}

func TestNoPlaceIsLostOrShared(t *testing.T) {
	type visit struct{ Turns, Arrives, Stays, Keeps, Patience int }
	seeded.Check(t, 200, func(r *rapid.T) {
		small := rapid.IntRange(0, 5)
		limit := rapid.IntRange(1, 3).Draw(r, "limit")
		visits := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) visit {
			return visit{small.Draw(r, ""), small.Draw(r, ""), small.Draw(r, ""), small.Draw(r, ""), 3 * small.Draw(r, "")}
		}), 1, 20).Draw(r, "visits")
		g, inside, crowded := &gate{limit: limit}, 0, false
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			count := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				inside += n
				crowded = crowded || inside > limit
			}
			for _, v := range visits {
				time.AfterFunc(time.Duration(v.Arrives), func() {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(v.Patience))
					defer cancel()
					if g.enter(ctx, turns(make([]string, v.Turns)...)) == nil {
						count(1)
						time.Sleep(time.Duration(v.Stays))
						count(-1)
						g.leave(turns(make([]string, v.Turns+2)...), time.Duration(v.Keeps))
					}
				})
			}
			time.Sleep(time.Second)
		})
		if crowded || g.taken != 0 || len(g.waiting)+len(g.kept) > 0 {
			r.Fatalf("crowded: %v; %d places are taken, %d kept, and %d wait", crowded, g.taken, len(g.kept), len(g.waiting))
		}
	})
}

func TestAServersSlotsAreCounted(t *testing.T) {
	for slots, want := range map[int][]int{1: {1}, 3: {3}, 8: nil} {
		synctest.Test(t, func(t *testing.T) {
			var found []int
			// In the queue, a request waits far longer than the timeout.
			g := NewGenerator(testClient(llm.Endpoint{Timeout: 150 * time.Millisecond, Attempts: 1}), Config{
				Parallel: 8, Narrow: true, Stream: slowServer(slots, func(llm.Request) {}), Slots: func(n int) { found = append(found, n) },
			})
			var all sync.WaitGroup
			for range 30 {
				all.Go(func() {
					if _, err := ask(t.Context(), g, turns("hi")); err != nil {
						t.Error(err)
					}
				})
			}
			all.Wait()
			if !slices.Equal(found, want) || g.gate.limit != slots {
				t.Errorf("%d slots: found %v, and the limit is %d", slots, found, g.gate.limit)
			}
		})
	}
}
