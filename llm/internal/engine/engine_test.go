package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"cure/llm"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConcurrentCallersGetTheirOwnReplies(t *testing.T) {
	cfg := Config{Parallel: 4, Slots: 6, Batch: 8, Capacity: 60, Window: 50, Ends: endsAtZero}
	fake := newFake(cfg)
	e := New(Rung{fake, cfg})
	var wg sync.WaitGroup
	for i := range int32(200) {
		wg.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if i%3 == 0 {
				go cancel()
			}
			req := request(slices.Repeat([]Token{1 + i%5}, 12), i)
			got, err := e.Generate(ctx, req)
			if i%3 == 0 && errors.Is(err, context.Canceled) {
				return
			}
			if want, _ := alone(req, cfg.Window); err != nil || !slices.Equal(got.Tokens, want.Tokens) {
				t.Errorf("request %d: got %v, %v; want %v", i, got.Tokens, err, want.Tokens)
			}
		})
	}
	wg.Wait()
	e.Close()
	if fake.fault != nil {
		t.Error(fake.fault)
	}
	if slices.ContainsFunc(e.ladder[0].cache.slots, func(s *slot) bool { return s.busy }) {
		t.Error("a slot leaked")
	}
}

func TestTokensAreCounted(t *testing.T) {
	e := New(Rung{newFake(roomy()), roomy()})
	if _, err := e.Generate(t.Context(), request(make([]Token, 30), 0)); err != nil {
		t.Fatal(err)
	}
	e.Close()
	if prefilled, generated := e.Tokens(); prefilled != 30 || generated != 10 {
		t.Errorf("counted %d and %d tokens, want 30 and 10", prefilled, generated)
	}
}

func TestRefusedRequests(t *testing.T) {
	e := New(Rung{newFake(roomy()), roomy()})
	for _, n := range []int{395, 400, 9000} {
		if _, err := e.Generate(t.Context(), request(make([]Token, n), 0)); !errors.Is(err, llm.ErrTooLong) {
			t.Errorf("prompt of %d tokens: %v", n, err)
		}
	}
	for _, req := range []Request{request(nil, 0), {Prompt: []Token{1}}} {
		if _, err := e.Generate(t.Context(), req); err == nil {
			t.Errorf("%+v was accepted", req)
		}
	}
	e.Close()
	if _, err := e.Generate(t.Context(), request([]Token{1}, 0)); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
