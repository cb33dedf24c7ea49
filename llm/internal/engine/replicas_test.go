package engine

import (
	"slices"
	"sync"
	"testing"

	"cure/internal/fit"
	"cure/internal/fit/fittest"
)

// planned runs fake models as the plan for a real one says.
func planned(t *testing.T, p fit.Plan) (*Replicas, []*fakeDecoder) {
	var engines []*Engine
	var fakes []*fakeDecoder
	for _, r := range p.Replicas {
		var rungs []Rung
		for _, c := range r.Caches {
			cfg := Config{Parallel: min(r.Parallel, c.Slots), Slots: c.Slots, Batch: p.Batch, Gap: 32, Capacity: c.Tokens, Window: c.Context, Ends: endsAtZero}
			fake := newFake(cfg)
			rung := Rung{fake, cfg}
			if c.Streams {
				fake.cfg.Batch, rung.Decoder = cfg.Batch+cfg.Slots, Streams(fake, cfg)
			}
			rungs, fakes = append(rungs, rung), append(fakes, fake)
		}
		engines = append(engines, New(rungs...))
	}
	replicas := NewReplicas(engines...)
	t.Cleanup(replicas.Close)
	return replicas, fakes
}

// converse holds the i-th of some conversations, of which eight at a time begin alike.
func converse(t *testing.T, replicas *Replicas, plan fit.Plan, i int) {
	prompt := append([]Token{Token(i / 8)}, slices.Repeat([]Token{1}, 40)...)
	if i%16 == 0 { // it outgrows a first cache that is short
		prompt = append(prompt, make([]Token, min(plan.Replicas[0].Caches[0].Context, 20000)-45)...)
	}
	for turn := range 3 {
		req := request(prompt, int32(3*i+turn))
		got, err := replicas.Generate(t.Context(), req)
		if want, _ := alone(req, plan.Context); err != nil || !slices.Equal(got.Tokens, want.Tokens) {
			t.Errorf("got %v, want %v: %v", got.Tokens, want.Tokens, err)
		}
		prompt = slices.Concat(prompt, got.Tokens, []Token{2, 3})
	}
}

func TestEachMachineGivesTheSameReplies(t *testing.T) {
	for name, machine := range fittest.Machines {
		t.Run(name, func(t *testing.T) {
			plan, err := fit.For(fittest.Models["llama3.1-8b"], machine, fit.Wish{Context: fittest.Context})
			if err != nil {
				t.Fatal(err)
			}
			replicas, fakes := planned(t, plan)
			var conversations sync.WaitGroup
			for i := range 160 {
				conversations.Go(func() { converse(t, replicas, plan, i) })
			}
			conversations.Wait()
			replicas.Close()
			for i, r := range replicas.all {
				if _, generated := r.Tokens(); generated == 0 {
					t.Errorf("replica %d was idle", i)
				}
			}
			long := 0
			for i, fake := range fakes {
				if fake.fault != nil {
					t.Errorf("cache %d: %v", i, fake.fault)
				}
				if fake.cfg.Window == plan.Context {
					long += fake.evaluated
				}
			}
			if long == 0 {
				t.Error("no conversation reached the last cache")
			}
		})
	}
}

func TestConversationsStayWhereTheyAreCached(t *testing.T) {
	plan, err := fit.For(fittest.Models["llama3.1-8b"], fittest.Machines["2 × 80 GB"], fit.Wish{Context: fittest.Context})
	if err != nil {
		t.Fatal(err)
	}
	r, _ := planned(t, plan)
	system := slices.Repeat([]Token{1}, 50)
	question := func(i int) []Token { return slices.Concat(system, slices.Repeat([]Token{Token(100 + i)}, 60)) }
	r.finish(r.choose(system), system)
	homes := map[int]*replica{}
	for i := range 16 * 8 {
		chosen := r.choose(question(i / 8))
		if home, ok := homes[i/8]; ok && home != chosen {
			t.Errorf("the samples of question %d were parted", i/8)
		}
		homes[i/8] = chosen
	}
	if r.all[0].load != 64 || r.all[1].load != 64 {
		t.Errorf("the loads are %d and %d", r.all[0].load, r.all[1].load)
	}
	for i := range 16 * 8 {
		conversation := append(question(i/8), Token(i))
		if r.finish(homes[i/8], conversation); r.choose(append(conversation, 7)) != homes[i/8] {
			t.Errorf("conversation %d moved for its next turn", i)
		}
	}
	// Many samples of one question are worth evaluating it twice.
	for range 200 {
		r.choose(question(0))
	}
	if gap := r.all[0].load - r.all[1].load; max(gap, -gap) > 32 || len(r.all[0].recent) > r.all[0].slots {
		t.Errorf("the loads differ by %d, and %d conversations are remembered", gap, len(r.all[0].recent))
	}
}
