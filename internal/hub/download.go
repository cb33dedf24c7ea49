package hub

import (
	"cmp"
	"context"
	"crypto/sha1" // git's object id, the hub's only digest for small files
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// A transfer is a file that is being downloaded.
type transfer struct {
	remote File
	local  *os.File
	have   *Meter
}

// Download completes the file at dst, checks it against the hub's digest, and
// returns its SHA-256. Nothing reads dst before that, so it needs no other name.
func (c Client) Download(ctx context.Context, repo Repo, f File, dst string) (string, error) {
	name := repo.Name
	if repo.Dataset {
		name = "datasets/" + name
	}
	link, err := c.link(name, "resolve", repo.Revision, f.Path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(dst), 0o755); err != nil {
		return "", err
	}
	local, err := os.OpenFile(dst, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return "", err
	}
	defer local.Close()
	info, err := local.Stat()
	if err != nil {
		return "", err
	}
	t := transfer{remote: f, local: local, have: &Meter{Context: ctx}}
	t.have.Store(info.Size())
	if c.Progress != nil {
		defer c.Progress("Downloading "+path.Base(repo.Name)+"/"+f.Path, f.Size, t.have.Load)()
	}

	// What an earlier pull left may be damaged, or of an older revision.
	for resumed := info.Size() > 0; ; resumed = false {
		err := retry(ctx, t.have.Load, func() error {
			if t.have.Load() >= f.Size {
				return nil
			}
			return c.get(ctx, link, t.have.Load(), t.receive)
		})
		if err != nil {
			return "", err
		}
		sum, ok, err := t.verify(ctx)
		if err != nil || ok {
			return sum, cmp.Or(err, local.Sync())
		}
		if err := t.restart(); err != nil {
			return "", err
		}
		if !resumed {
			return "", fmt.Errorf("%s does not match the digest that the hub lists, and was discarded: try again, and check HF_ENDPOINT and any proxy", f.Path)
		}
	}
}

func (t transfer) restart() error {
	t.have.Store(0)
	return t.local.Truncate(0)
}

func (t transfer) receive(resp *http.Response, body io.Reader) error {
	if resp.StatusCode == http.StatusOK { // the whole file, whatever was asked for
		if err := t.restart(); err != nil {
			return err
		}
	} else if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.have.Load())) {
		return cmp.Or(t.restart(), error(transientError{errors.New("the server sent the wrong part of " + t.remote.Path)}))
	}
	// One byte too many is enough to fail the check.
	if _, err := io.Copy(io.MultiWriter(t.local, t.have), io.LimitReader(body, t.remote.Size-t.have.Load()+1)); err != nil {
		return err
	}
	if t.have.Load() < t.remote.Size {
		return transientError{fmt.Errorf("%s ended after %d of %d bytes", t.remote.Path, t.have.Load(), t.remote.Size)}
	}
	return nil
}

// verify returns the SHA-256 of what is on disk, and whether that is the hub's file.
func (t transfer) verify(ctx context.Context) (sum string, ok bool, err error) {
	content := sha256.New()
	listed, want, sinks := content, t.remote.LFS.OID, []io.Writer{&Meter{Context: ctx}, content}
	if want == "" {
		listed, want = sha1.New(), t.remote.OID
		listed.Write(fmt.Appendf(nil, "blob %d\x00", t.remote.Size))
		sinks = append(sinks, listed)
	}
	_, err = io.Copy(io.MultiWriter(sinks...), io.NewSectionReader(t.local, 0, t.have.Load()))
	return hex.EncodeToString(content.Sum(nil)), strings.EqualFold(hex.EncodeToString(listed.Sum(nil)), want), err
}

// A Meter counts the bytes of a copy, and ends it when its Context is done.
type Meter struct {
	Context context.Context
	atomic.Int64
}

func (m *Meter) Write(p []byte) (int, error) {
	m.Add(int64(len(p)))
	return len(p), m.Context.Err()
}
