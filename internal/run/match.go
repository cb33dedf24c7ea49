package run

import (
	"context"
	"maps"
	"slices"

	"cure/internal/journal"
	"cure/pipeline"
)

// cost adds up the generated tokens of the different generations that some tasks needed.
func cost(done []finished) (total int) {
	all := map[journal.Key]int{}
	for _, f := range done {
		maps.Copy(all, f.tokens)
	}
	for _, tokens := range all {
		total += tokens
	}
	return total
}

// A matching looks for the number of samples at which plain voting costs what CURE did.
type matching struct {
	*work
	part *part
	arm  journal.Arm
	cure []finished // on the tasks that neither method has failed
	lost []finished // where voting has
}

// match votes, on the tasks that CURE finished, with the number of samples
// whose cost is nearest to CURE's. Cost never falls as that number grows, and a
// larger vote draws all the samples of a smaller one. So the search creeps up
// from below, and wastes only the samples of its last step.
func (w *work) match(ctx context.Context, p *part, arm journal.Arm, cure []finished) ([]finished, error) {
	m := &matching{work: w, part: p, arm: arm, cure: slices.DeleteFunc(slices.Clone(cure), failed)}
	low, high, step := 0, 0, 1 // low costs less than CURE, and high does not
	lowRatio, highRatio := 0.0, 0.0
	for n := arm.Matches; high-low != 1 && low < pipeline.MaxSamples && len(m.cure) > 0; {
		ratio, err := m.try(ctx, n)
		switch {
		case err != nil:
			return nil, err
		case ratio >= 1:
			high, highRatio = n, ratio
		case ratio == lowRatio && high == 0: // votes that are likely enough cost no more with a larger limit
			low, step = n, 2*step
		default:
			low, lowRatio, step = n, ratio, 1
		}
		if n = (low + high) / 2; high == 0 {
			const caution = 0.9 // cost may grow faster than the number
			n = min(max(low+step, int(caution*float64(low)/max(lowRatio, 0.25))), pipeline.MaxSamples)
		}
	}
	if m.arm.Samples = high; high == 0 || low > 0 && 1-lowRatio < highRatio-1 {
		m.arm.Samples = max(low, 1)
	}
	done, err := w.answerAll(ctx, p, m.arm, tasksOf(m.cure), true)
	for _, f := range m.lost {
		f.answer.Samples, f.record.Samples = m.arm.Samples, m.arm.Samples
		if done = append(done, f); err == nil && p.journal != nil {
			err = p.journal.AddResult(f.record)
		}
	}
	return done, err
}

// try returns the cost of voting with n samples, over CURE's.
func (m *matching) try(ctx context.Context, n int) (float64, error) {
	m.arm.Samples = n
	done, err := m.answerAll(ctx, m.part, m.arm, tasksOf(m.cure), false)
	if err != nil {
		return 0, err
	}
	for i, f := range slices.Backward(done) {
		if failed(f) {
			m.lost, m.cure = append(m.lost, f), slices.Delete(m.cure, i, i+1)
		}
	}
	if target := cost(m.cure); target > 0 {
		return float64(cost(slices.DeleteFunc(done, failed))) / float64(target), nil
	}
	return 1, nil
}

func failed(f finished) bool { return f.answer.Status == Failed }

func tasksOf(done []finished) []task {
	tasks := make([]task, len(done))
	for i, f := range done {
		tasks[i] = f.task
	}
	return tasks
}
