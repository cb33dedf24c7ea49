package models_test

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"cure/internal/testmodel"
	"cure/models"
)

// A hub serves the same files for every repository, as Hugging Face would.
type hub struct {
	files map[string][]byte
	// meddle may answer a download in the hub's place.
	meddle func(w http.ResponseWriter, r *http.Request, data []byte) bool

	mu       sync.Mutex
	requests []*http.Request
}

func (h *hub) store(t *testing.T) *models.Store {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return &models.Store{Home: t.TempDir(), Endpoint: server.URL + "/"}
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, r)
	h.mu.Unlock()
	if strings.HasPrefix(r.URL.Path, "/api/models/") {
		h.list(w, r)
		return
	}
	_, name, _ := strings.Cut(r.URL.Path, "/resolve/main/")
	if data := h.files[name]; h.meddle == nil || !h.meddle(w, r, data) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

// list gives two files a page.
func (h *hub) list(w http.ResponseWriter, r *http.Request) {
	if h.files == nil {
		http.Error(w, "", http.StatusUnauthorized)
		return
	}
	from, _ := strconv.Atoi(r.URL.Query().Get("cursor"))
	names := slices.Sorted(maps.Keys(h.files))[from:]
	if len(names) > 2 {
		names = names[:2]
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?cursor=%d>; rel="next"`, r.Host, r.URL.Path, from+2))
	}
	var page []map[string]any
	for _, name := range names {
		data := h.files[name]
		entry := map[string]any{"type": "file", "path": name, "size": len(data),
			"oid": fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))}
		if len(data) > 10_000 {
			entry["oid"], entry["lfs"] = "of the pointer", map[string]any{"oid": fmt.Sprintf("%x", sha256.Sum256(data))}
		}
		page = append(page, entry)
	}
	_ = json.NewEncoder(w).Encode(page)
}

// downloads lists the files that were asked for, each with any range.
func (h *hub) downloads() (list []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.requests {
		if _, name, ok := strings.Cut(r.URL.Path, "/resolve/main/"); ok {
			list = append(list, strings.TrimSpace(name+" "+r.Header.Get("Range")))
		}
	}
	return list
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func tiny(t *testing.T) []byte { return read(t, testmodel.Tiny(t, nil)) }

func pull(t *testing.T, s *models.Store, name string) models.Model {
	t.Helper()
	m, err := s.Pull(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
