// Package hub lists and downloads the files of a Hugging Face repository. All
// of the program's downloads are here.
package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	// attempts is the number of failures in a row that end a pull.
	attempts = 4
	// patience is how long a connection may stay silent.
	patience = time.Minute
	maxPages = 100
)

// A Client talks to Hugging Face or a mirror.
type Client struct {
	// Token may be empty.
	Endpoint, Token string
	// Progress, if set, is called at the start of each slow task, and the
	// function it returns at the end.
	Progress func(task string, total int64, done func() int64) (end func())
}

// A Repo is one revision of a model or a data set.
type Repo struct {
	Name, Revision string
	Dataset        bool
}

// A File is an entry of a repository's listing.
type File struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	// OID is git's SHA-1 of a small file. A large one has a SHA-256 under LFS.
	OID string `json:"oid"`
	LFS struct {
		OID string `json:"oid"`
	} `json:"lfs"`
}

// A transientError may go away on another try.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// ErrNotFound matches the error for a repository or a file that the hub does not have.
var ErrNotFound = errors.New("check the name, and HF_ENDPOINT")

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// List returns every file of a repository.
func (c Client) List(ctx context.Context, repo Repo) ([]File, error) {
	api := "api/models"
	if repo.Dataset {
		api = "api/datasets"
	}
	first, err := c.link(api, repo.Name, "tree", repo.Revision)
	if err != nil {
		return nil, err
	}
	var files []File
	query := "recursive=true"
	for range maxPages {
		var page []File
		var next []string
		err := retry(ctx, func() int64 { return 0 }, func() error {
			return c.get(ctx, first+"?"+query, 0, func(resp *http.Response, body io.Reader) error {
				next = nextPage.FindStringSubmatch(resp.Header.Get("Link"))
				data, err := io.ReadAll(io.LimitReader(body, 64<<20))
				if err == nil && json.Unmarshal(data, &page) != nil {
					err = fmt.Errorf("%s did not answer with a list of files: check HF_ENDPOINT and any proxy", resp.Request.URL.Host)
				}
				return err
			})
		})
		if err != nil {
			return nil, err
		}
		for _, f := range page {
			if f.Type == "file" && filepath.IsLocal(f.Path) {
				files = append(files, f)
			}
		}
		if next == nil {
			return files, nil
		}
		// Only the query is taken, since a mirror may link to its origin.
		_, query, _ = strings.Cut(next[1], "?")
	}
	return nil, fmt.Errorf("%s lists too many files: %w", repo.Name, ErrNotFound)
}

func (c Client) link(elements ...string) (string, error) {
	u, err := url.Parse(c.Endpoint)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("HF_ENDPOINT is not a URL: it must look like https://huggingface.co")
	}
	u.Path = strings.TrimSuffix(u.Path, "/") + "/" + strings.Join(elements, "/")
	return u.String(), nil
}

// get requests a URL from an offset and, if that succeeds, calls use. Errors
// in reading body are transient.
func (c Client) get(ctx context.Context, link string, offset int64, use func(resp *http.Response, body io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("no data for %v", patience)) })
	defer silence.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return err
	}
	req.Header.Set("User-Agent", "cure")
	req.Header.Set("Accept-Encoding", "identity")
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		// The URL of a redirect is long and signed, so only the cause is kept.
		return transientError{fmt.Errorf("cannot reach %s (%w); on a machine without a network, copy CURE_HOME from one that has pulled it", req.URL.Host, errors.Unwrap(err))}
	}
	defer resp.Body.Close()
	if err := checkStatus(req.URL, resp); err != nil {
		return err
	}
	return use(resp, &watchedReader{resp.Body, silence})
}

func checkStatus(link *url.URL, resp *http.Response) error {
	answer := fmt.Sprintf("%s%s answered %s", link.Host, link.Path, resp.Status)
	switch code := resp.StatusCode; {
	case code == http.StatusOK || code == http.StatusPartialContent:
		return nil
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fmt.Errorf("%s: check the name; for a private or gated repository, accept its terms and set HF_TOKEN", answer)
	case code == http.StatusNotFound:
		return fmt.Errorf("%s: %w", answer, ErrNotFound)
	case code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= 500:
		return transientError{errors.New(answer)}
	}
	return errors.New(answer)
}

// A watchedReader restarts a timer whenever data arrives.
type watchedReader struct {
	r       io.Reader
	silence *time.Timer
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	w.silence.Reset(patience)
	if err != nil && err != io.EOF {
		err = transientError{fmt.Errorf("the connection broke: %w", err)}
	}
	return n, err
}

// retry repeats try after transient errors. A failure counts only if progress
// has reached no new height, so a long download survives any number of breaks.
func retry(ctx context.Context, progress func() int64, try func() error) error {
	best := progress()
	for failures := 0; ; {
		err := try()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !errors.As(err, &transientError{}) {
			return err
		}
		if now := progress(); now > best {
			best, failures = now, 0
			continue
		}
		if failures++; failures == attempts {
			return fmt.Errorf("%w; the same command resumes", err)
		}
		select {
		case <-time.After(time.Second / 4 << (2 * (failures - 1))):
		case <-ctx.Done():
		}
	}
}
