package run

import (
	"fmt"
	"sync"

	"cure/extract"
	"cure/llm"
	"cure/pipeline"
)

// enoughReplies is how many a watch sees before it speaks: the first votes of a few questions.
const enoughReplies = 16

// A watch warns, once, when most replies have no answer, while there is still time to stop.
type watch struct {
	job Job

	mu                             sync.Mutex // guards the rest
	replies, missing, cutOff, text int
	warned                         bool
}

func (w *watch) observe(q pipeline.Question, s pipeline.Sample) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.replies++; s.Answer == "" {
		if w.missing++; s.Reply.Stop == llm.StopLength {
			w.cutOff++
		} else if q.Kind == extract.Text {
			w.text++
		}
	}
	if w.replies >= enoughReplies {
		w.judge()
	}
}

// judge needs mu, unless the run is over.
func (w *watch) judge() {
	if w.warned || 2*w.missing <= w.replies {
		return
	}
	advice := "read some in the journal, check with `cure data` that the questions are read as meant, or try a larger model"
	if 2*w.cutOff >= w.missing {
		advice = fmt.Sprintf("%d were cut off at %d tokens, so raise --max-tokens", w.cutOff, w.job.Solver.Sampling.MaxTokens)
	} else if 2*w.text >= w.missing {
		advice = "a text question counts only a boxed or stated answer, so give --kind math if the answers are numbers, or try a larger model"
	}
	w.warned = true
	w.job.Display.Warn(fmt.Sprintf("%d of the first %d replies have no answer; %s", w.missing, w.replies, advice))
}
