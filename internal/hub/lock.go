package hub

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other process is pulling the same thing into a home folder.
func (c Client) Lock(ctx context.Context, home, id string) (unlock func(), err error) {
	dir := filepath.Join(home, "locks")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("%w: set CURE_HOME to a folder that you can write to", err)
	}
	lock := flock.New(filepath.Join(dir, id))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if c.Progress != nil {
			defer c.Progress("Waiting for another pull of "+id, 0, nil)()
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}
