package run

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestMoreQuestionsStartOnlyWhileTheModelHasRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked, started atomic.Int64
		asked.Store(16)
		g := newGate(16, 5, &asked)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			for g.enter(ctx) {
				started.Add(1)
			}
		}()
		expect := func(after time.Duration, want int64, when string) {
			time.Sleep(after)
			if synctest.Wait(); started.Load() != want {
				t.Fatalf("%s, %d questions have started, want %d", when, started.Load(), want)
			}
		}
		expect(time.Minute, 5, "with a full batch")
		g.leave()
		expect(0, 6, "once one has ended")
		asked.Store(15)
		expect(glance, 7, "with room for a moment")
		expect(time.Minute, 16, "with room for long")
	})
}
