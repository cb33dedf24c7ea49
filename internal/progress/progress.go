// Package progress shows what a command is doing: as a bar on a terminal,
// and as plain lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A Status says how far a task has come.
type Status struct {
	// Fraction is from 0 to 1.
	Fraction float64
	Text     string
}

// A Display shows one task at a time. It is safe for concurrent use.
type Display struct {
	terminal bool

	mu   sync.Mutex // guards the rest
	w    io.Writer
	bars *mpb.Progress // while a bar is showing
}

// New returns a display that writes to w, and redraws it if it is a terminal.
func New(w io.Writer, terminal bool) *Display { return &Display{w: w, terminal: terminal} }

// Line prints a line that stays.
func (d *Display) Line(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	w := d.w
	if d.bars != nil {
		w = d.bars
	}
	_, _ = fmt.Fprintln(w, Printable(text))
}

// Warn prints a warning.
func (d *Display) Warn(text string) { d.Line("warning: " + text) }

// Start announces a task, and shows its status until end is called. With a
// nil status, that is the time it has taken.
func (d *Display) Start(task string, status func() Status) (end func()) {
	d.Line(task)
	if started := time.Now(); status == nil {
		status = func() Status { return Status{Text: Duration(time.Since(started)) + " so far"} }
	}
	show := d.printLines
	if d.terminal {
		show = d.drawBar
	}
	ended := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { show(status, ended) })
	return sync.OnceFunc(func() {
		close(ended)
		showing.Wait()
	})
}

// printLines slows down after a while, to keep the log of a long run short.
func (d *Display) printLines(status func() Status, ended <-chan struct{}) {
	for n := 0; ; n++ {
		pause := 10 * time.Second
		if n >= 60 {
			pause = time.Minute
		}
		select {
		case <-time.After(pause):
			d.Line("  " + status().Text)
		case <-ended:
			return
		}
	}
}

func (d *Display) drawBar(status func() Status, ended <-chan struct{}) {
	const steps = 1000
	d.mu.Lock()
	d.bars = mpb.New(mpb.WithOutput(d.w), mpb.WithWidth(20), mpb.WithAutoRefresh())
	bar := d.bars.AddBar(steps, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return status().Text })))
	d.mu.Unlock()
	for {
		select {
		case <-time.After(200 * time.Millisecond):
			bar.SetCurrent(min(int64(status().Fraction*steps), steps-1))
		case <-ended:
			d.mu.Lock()
			defer d.mu.Unlock()
			bar.Abort(true)
			d.bars.Wait()
			d.bars = nil
			return
		}
	}
}

// Duration writes a time to a precision that suits its length.
func Duration(d time.Duration) string {
	if d >= time.Hour {
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	}
	return d.Round(time.Second).String()
}

// Left says how long the rest will take, if it goes as fast as what is done.
func Left(done, rest float64, elapsed time.Duration) string {
	if done <= 0 {
		return "time left unknown"
	}
	return "about " + Duration(time.Duration(min(float64(elapsed)*max(rest, 0)/done, 1<<62))) + " left"
}

// Printable replaces the characters with which a question or a reply could
// take control of a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
