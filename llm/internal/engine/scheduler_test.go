package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/seeded"
	"cure/llm"
)

// alone generates a reply with no batch, slot or cache.
func alone(req Request, window int) (Result, error) {
	seq := newSequence(context.Background(), req)
	var s sampler
	for {
		d := s.draw(fakeLogits(seq.tokens), req.Sampling, seq.rng.Float64())
		seq.push(d)
		switch {
		case d.token == fakeEnd:
			return seq.result(llm.StopEnd), nil
		case seq.generated() == req.MaxTokens:
			return seq.result(llm.StopLength), nil
		case len(seq.tokens) == window:
			return Result{}, llm.ErrTooLong
		}
	}
}

func drawConfig(t *rapid.T) Config {
	cfg := Config{Ends: endsAtZero}
	cfg.Parallel = rapid.IntRange(1, 6).Draw(t, "parallel")
	cfg.Slots = cfg.Parallel + rapid.IntRange(0, 4).Draw(t, "spare slots")
	cfg.Batch = cfg.Parallel + rapid.IntRange(0, 20).Draw(t, "spare batch")
	cfg.Window = rapid.IntRange(16, 70).Draw(t, "window")
	cfg.Capacity = cfg.Window + rapid.IntRange(0, 60).Draw(t, "spare capacity")
	cfg.Tile = rapid.SampledFrom([]int{0, 2, 4}).Draw(t, "tile")
	cfg.Gap = rapid.IntRange(0, 6).Draw(t, "gap")
	cfg.NoReuse = rapid.IntRange(0, 9).Draw(t, "reuse") == 9
	return cfg
}

// drawLayout returns a unified cache, or streams.
func drawLayout(t *rapid.T, cfg Config) (Rung, *fakeDecoder) {
	fake := newFake(cfg)
	if !rapid.Bool().Draw(t, "streams") {
		return Rung{fake, cfg}, fake
	}
	cfg.Capacity = cfg.Slots * cfg.Window
	fake.cfg.Batch, fake.cfg.Capacity = cfg.Batch+cfg.Slots, cfg.Capacity
	return Rung{Streams(fake, cfg), cfg}, fake
}

// drawLadder ends with the given rung, and may have one with a shorter window before it.
func drawLadder(t *rapid.T, cfg Config) (ladder, []*fakeDecoder) {
	long, fake := drawLayout(t, cfg)
	if !rapid.Bool().Draw(t, "two rungs") {
		return newLadder(long), []*fakeDecoder{fake}
	}
	first := drawConfig(t)
	first.Window = min(first.Window, rapid.IntRange(2, cfg.Window-1).Draw(t, "short window"))
	short, firstFake := drawLayout(t, first)
	return newLadder(short, long), []*fakeDecoder{firstFake, fake}
}

// drawPrompt repeats, continues or branches from an earlier conversation.
func drawPrompt(t *rapid.T, earlier []*sequence, window int) []Token {
	var prompt []Token
	if len(earlier) > 0 {
		seq := earlier[rapid.IntRange(0, len(earlier)-1).Draw(t, "earlier")]
		switch rapid.IntRange(0, 2).Draw(t, "relation") {
		case 0:
			return seq.req.Prompt
		case 1:
			prompt = seq.tokens
		case 2:
			prompt = seq.tokens[:rapid.IntRange(0, len(seq.tokens)).Draw(t, "branch")]
		}
	}
	prompt = slices.Concat(prompt, rapid.SliceOfN(rapid.Int32Range(1, 3), 1, 14).Draw(t, "turn"))
	return prompt[:min(len(prompt), window-1)]
}

func TestSchedulingChangesNoReply(t *testing.T) {
	var preempted, reused, canceled, moved int
	seeded.Check(t, 900, func(t *rapid.T) {
		cfg := drawConfig(t)
		l, fakes := drawLadder(t, cfg)
		s, top := l[0], l[len(l)-1]
		step := func() {
			if l.step(); resumesNext(s) {
				preempted++
			}
			if top != s && resumesNext(top) {
				moved++
			}
			if top != s && len(s.running)+len(top.running) > s.cfg.Parallel {
				t.Fatal("too many replies at once")
			}
		}
		var seqs []*sequence
		var cancels []context.CancelFunc
		for range rapid.IntRange(1, 40).Draw(t, "requests") {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			seq := newSequence(ctx, Request{
				Prompt:   drawPrompt(t, seqs, cfg.Window),
				Sampling: llm.Sampling{Temperature: 0.8, TopP: 0.9, MaxTokens: rapid.IntRange(1, 40).Draw(t, "max")},
				Seed:     rapid.Int32().Draw(t, "seed"),
				Priority: rapid.IntRange(0, 2).Draw(t, "priority"),
			})
			seqs, cancels = append(seqs, seq), append(cancels, cancel)
			s.enqueue(seq)
			for range rapid.IntRange(0, 4).Draw(t, "steps") {
				step()
			}
			if i := rapid.IntRange(0, 5*len(seqs)).Draw(t, "cancel") - 4*len(seqs); i > 0 {
				cancels[i-1]()
			}
		}
		drain(t, l, step)

		for i, fake := range fakes {
			audit(t, l[i], fake)
		}
		for i, seq := range seqs {
			if len(seq.done) == 0 {
				if canceled++; seq.ctx.Err() == nil {
					t.Fatalf("request %d got no reply", i)
				}
				continue
			}
			got := <-seq.done
			want, err := alone(seq.req, cfg.Window)
			reused += got.result.Cached
			want.Cached = got.result.Cached
			if !errors.Is(got.err, err) || !reflect.DeepEqual(got.result, want) {
				t.Fatalf("request %d: got %+v, want %+v, %v", i, got, want, err)
			}
		}
	})
	if preempted == 0 || reused == 0 || canceled == 0 || moved == 0 {
		t.Errorf("the cases miss something: %d preempted, %d tokens reused, %d canceled, %d moved up", preempted, reused, canceled, moved)
	}
}

func drain(t *rapid.T, l ladder, step func()) {
	for n := 0; !l.idle(); n++ {
		if step(); n > 10000 {
			t.Fatal("the scheduler makes no progress")
		}
	}
}

func resumesNext(s *scheduler) bool { return len(s.waiting) > 0 && s.waiting[0].generated() > 0 }

func audit(t *rapid.T, s *scheduler, fake *fakeDecoder) {
	if fake.fault != nil {
		t.Fatal(fake.fault)
	}
	for i, slot := range s.cache.slots {
		if slot.busy || !slices.Equal(slot.tokens, fake.slots[i]) {
			t.Fatalf("slot %d leaked: %+v, while the decoder holds %v", i, slot, fake.slots[i])
		}
	}
}

func roomy() Config {
	return Config{Parallel: 8, Slots: 16, Batch: 16, Gap: 4, Capacity: 4000, Window: 400, Ends: func(Token) bool { return false }}
}

func request(prompt []Token, seed int32) Request {
	return Request{Prompt: prompt, Sampling: llm.Sampling{Temperature: 1, TopP: 1, MaxTokens: 10}, Seed: seed}
}

// runAll queues the requests together and returns their outcomes.
func runAll(s *scheduler, reqs ...Request) []outcome {
	var seqs []*sequence
	for _, req := range reqs {
		seqs = append(seqs, newSequence(context.Background(), req))
		s.enqueue(seqs[len(seqs)-1])
	}
	for !s.idle() {
		s.step()
	}
	var outs []outcome
	for _, seq := range seqs {
		outs = append(outs, <-seq.done)
	}
	return outs
}

func TestSiblingsPrefillOnceAndDecodeTogether(t *testing.T) {
	fake := newFake(roomy())
	prompt := slices.Repeat([]Token{1, 2, 3, 4}, 25)
	var reqs []Request
	for seed := range int32(8) {
		reqs = append(reqs, request(prompt, seed))
	}
	runAll(newScheduler(fake, roomy()), reqs...)
	// The prompt once, its last token again for each sibling, and all but the last token of each reply.
	if want := 100 + 7 + 8*9; fake.evaluated != want || fake.widest != 8 {
		t.Errorf("evaluated %d tokens, %d replies at once; want %d, 8", fake.evaluated, fake.widest, want)
	}
}

func TestRepliesTakeTurnsToFillWholeTiles(t *testing.T) {
	// Seven are too few to lose three.
	for replies, want := range map[int]int{15: 12, 9: 8, 8: 8, 7: 7} {
		cfg := roomy()
		cfg.Parallel, cfg.Tile = 16, 4
		s := newScheduler(newFake(cfg), cfg)
		for seed := range int32(replies) {
			s.enqueue(newSequence(t.Context(), request([]Token{1}, seed)))
		}
		for range 9 {
			if _, generated := s.step(); generated != want {
				t.Fatalf("a step of %d replies had %d, want %d", replies, generated, want)
			}
		}
		for _, seq := range s.running {
			if ahead := seq.generated() - s.running[0].generated(); ahead < -1 || ahead > 1 {
				t.Errorf("of %d replies, one is %d tokens ahead of another", replies, ahead)
			}
		}
	}
}

func TestNextTurnContinuesFromTheCache(t *testing.T) {
	s := newScheduler(newFake(roomy()), roomy())
	prompt := slices.Repeat([]Token{1, 2}, 20)
	first := runAll(s, request(prompt, 1))[0].result
	second := runAll(s, request(slices.Concat(prompt, first.Tokens, []Token{5, 6}), 2))[0].result
	if first.Cached != 0 || second.Cached != 40+9 {
		t.Errorf("cached %d and %d tokens, want 0 and 49", first.Cached, second.Cached)
	}
}

func TestHigherPriorityGoesFirst(t *testing.T) {
	cfg := roomy()
	cfg.Parallel = 1
	s := newScheduler(newFake(cfg), cfg)
	late := request([]Token{2}, 0)
	late.Priority = 1
	s.enqueue(newSequence(t.Context(), request([]Token{1}, 0)))
	s.enqueue(newSequence(t.Context(), late))
	if s.step(); s.running[0].req.Priority != 1 {
		t.Error("the request that came first ran first")
	}
}

func TestFailedStepFailsOnlyWhatWasRunning(t *testing.T) {
	cfg := roomy()
	cfg.Parallel = 1
	fake := newFake(cfg)
	broken := errors.New("broken")
	fake.failNext = broken
	outs := runAll(newScheduler(fake, cfg), request([]Token{1, 2}, 0), request([]Token{1, 2}, 1))
	if !errors.Is(outs[0].err, broken) || outs[1].err != nil || fake.fault != nil {
		t.Errorf("errors %v and %v, fault %v", outs[0].err, outs[1].err, fake.fault)
	}
}
