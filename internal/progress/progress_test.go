package progress_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"cure/internal/progress"
)

func show(t *testing.T, terminal bool) string {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		d := progress.New(&out, terminal)
		end := d.Start("Working", func() progress.Status { return progress.Status{Fraction: 0.5, Text: "half"} })
		time.Sleep(15 * time.Second)
		d.Warn("odd \x1b[31m")
		time.Sleep(10 * time.Second)
		end()
		d.Line("Done")
	})
	return out.String()
}

func TestPlainLines(t *testing.T) {
	if got := show(t, false); got != "Working\n  half\nwarning: odd \ufffd[31m\n  half\nDone\n" {
		t.Errorf("got %q", got)
	}
}

func TestBar(t *testing.T) {
	if got := show(t, true); !strings.Contains(got, ">------] half") || !strings.Contains(got, "warning: odd") || !strings.HasSuffix(got, "Done\n") {
		t.Errorf("got %.400q", got)
	}
}

func TestLeft(t *testing.T) {
	if got := progress.Left(1, 100, time.Minute) + "; " + progress.Left(0, 5, time.Minute); got != "about 1h40m left; time left unknown" {
		t.Errorf("got %q", got)
	}
}
