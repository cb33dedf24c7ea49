package run

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"cure/internal/journal"
	"cure/internal/progress"
	"cure/llm"
)

// A meter follows a method by its replies, which finish far more often than its questions.
type meter struct {
	*work
	questions int
	guess     float64 // replies per question, until one has finished

	// What had happened before the method began.
	started        time.Time
	generated      int64
	replayedBefore int

	replies                   atomic.Int64
	finished, finishedReplies atomic.Int64
}

func (w *work) newMeter(questions int, arm journal.Arm) *meter {
	m := &meter{work: w, questions: questions, guess: float64(arm.Samples), started: time.Now(), replayedBefore: w.replayed()}
	if _, m.generated = w.model.Tokens(); practices(methodOf(arm)) {
		m.guess *= float64(2*w.Neighbors + 1)
	}
	return m
}

func (m *meter) status() progress.Status {
	finished, finishedReplies := float64(m.finished.Load()), float64(m.finishedReplies.Load())
	replies, elapsed := float64(m.replies.Load()), time.Since(m.started)
	each := (finishedReplies + m.guess) / (finished + 1)
	expected := max(finishedReplies+each*(float64(m.questions)-finished), replies+1)
	_, generated := m.model.Tokens()
	return progress.Status{
		Fraction: replies / expected,
		Text: fmt.Sprintf("%.0f/%d questions, %.0f replies, %.0f tokens/s, %s", finished, m.questions, replies,
			float64(generated-m.generated)/elapsed.Seconds(), progress.Left(replies-float64(m.replayed()-m.replayedBefore), expected-replies, elapsed)),
	}
}

// A ledger notes each generation that one question needs, whoever pays for it.
type ledger struct {
	meter *meter

	mu     sync.Mutex // guards tokens until the question is finished
	tokens map[journal.Key]int
}

func (m *meter) newLedger() *ledger { return &ledger{meter: m, tokens: map[journal.Key]int{}} }

func (l *ledger) of(s source) llm.Generator { return charged{s, l} }

func (l *ledger) finish() {
	l.meter.finishedReplies.Add(int64(len(l.tokens)))
	l.meter.finished.Add(1)
}

type charged struct {
	source
	*ledger
}

func (c charged) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := c.Generator.Generate(ctx, req)
	if err == nil {
		key := journal.KeyOf(c.digest, req)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.tokens[key] = reply.GeneratedTokens
		c.meter.replies.Add(1)
	}
	return reply, err
}
