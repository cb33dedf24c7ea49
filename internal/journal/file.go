package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"cure/internal/badinput"
)

// ErrWrite is wrapped by the error for a record that could not be stored.
// Every later record fails too.
var ErrWrite = errors.New("cannot write the journal")

// A span is where a record lies in the file.
type span struct {
	offset int64
	size   int
}

// A file holds records, a line of JSON each.
type file struct {
	f *os.File

	mu  sync.Mutex // guards appending
	end int64      // of the last complete line
	err error
}

// scan calls visit for each complete line, with a nil record if it is
// damaged. A line without its end is a write that a crash cut short.
func (f *file) scan(visit func(line int, at span, r *record) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(f.f, 0, 1<<62), 1<<16)
	for n := 1; ; n++ {
		line, err := reader.ReadBytes('\n')
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		r := &record{}
		if json.Unmarshal(line, r) != nil {
			r = nil
		}
		at := span{f.end, len(line)}
		f.end += int64(len(line))
		if err := visit(n, at, r); err != nil {
			return err
		}
	}
}

// load calls visit for each intact record, and warns of the others with their fate.
func (f *file) load(path, fate string, warn func(string), visit func(span, *record) error) error {
	var damaged []int
	known := 0
	err := f.scan(func(line int, at span, r *record) error {
		switch {
		case r == nil:
			damaged = append(damaged, line)
			return nil
		case r.Settings != nil && r.Settings.Format > format:
			return badinput.Errorf("%s has format %d, and this version of cure reads up to %d: upgrade cure", path, r.Settings.Format, format)
		case *r != record{}:
			known++
		}
		return visit(at, r)
	})
	if err == nil && known == 0 && !f.isNew() {
		return badinput.Errorf("%s is not a journal of cure: choose another folder", path)
	}
	if err == nil && len(damaged) > 0 {
		warn(fmt.Sprintf("%s:%d: damaged records (%d in all) are %s", path, damaged[0], len(damaged), fate))
	}
	return err
}

// isNew reports whether the file is empty, or has only part of its first record.
func (f *file) isNew() bool {
	opening := []byte(`{"settings":{"format":`)
	start := make([]byte, len(opening))
	n, _ := f.f.ReadAt(start, 0)
	// After a power cut, the size may have reached the disk and the contents not.
	return f.end == 0 && bytes.HasPrefix(opening, bytes.TrimRight(start[:n], "\x00"))
}

// cutTail removes what follows the last complete line.
func (f *file) cutTail() error { return f.f.Truncate(f.end) }

// append returns once the records are on the disk.
func (f *file) append(records ...record) (span, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, r := range records {
		if err := encoder.Encode(r); err != nil {
			return span{}, err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		return span{}, f.err
	}
	_, err := f.f.WriteAt(lines.Bytes(), f.end)
	if err = cmp.Or(err, f.f.Sync()); err != nil {
		f.err = fmt.Errorf("%w (%w): make room on the disk and run the same command again", ErrWrite, err)
		_ = f.cutTail()
		return span{}, f.err
	}
	at := span{f.end, lines.Len()}
	f.end += int64(at.size)
	return at, nil
}

func (f *file) read(at span) (record, error) {
	line := make([]byte, at.size)
	if _, err := f.f.ReadAt(line, at.offset); err != nil {
		return record{}, err
	}
	var r record
	err := json.Unmarshal(line, &r)
	return r, err
}
