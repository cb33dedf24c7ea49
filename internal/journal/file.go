package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/tidwall/gjson"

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

	syncing sync.Mutex // guards synced
	synced  int64
}

// load calls visit for each intact record, and warns of the others with their
// fate. A last line without its end is a write that a crash cut short.
func (f *file) load(path, fate string, warn func(string), visit func(span, *record) error) error {
	var damaged []int
	known, reader := 0, bufio.NewReaderSize(io.NewSectionReader(f.f, 0, 1<<62), 1<<16)
	found := func(at span, r *record) error {
		if *r != (record{}) {
			known++
		}
		return visit(span{f.end + at.offset, at.size}, r)
	}
	for n := 1; ; n++ {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = checkFormat(path, line)
		}
		if err != nil {
			return err
		}
		if r := decode(line); r != nil {
			err = found(span{0, len(line)}, r)
		} else {
			damaged, err = append(damaged, n), salvage(line, found)
		}
		if f.end += int64(len(line)); err != nil {
			return err
		}
	}
	if known == 0 && !f.isNew() {
		return badinput.Errorf("%s is not a journal of cure: choose another folder", path)
	}
	if len(damaged) > 0 {
		warn(fmt.Sprintf("%s:%d: damaged records (%d in all) are %s", path, damaged[0], len(damaged), fate))
	}
	return nil
}

// checkFormat reads nothing else of a line, since a newer format may differ in all the rest.
func checkFormat(path string, line []byte) error {
	if bytes.HasPrefix(line, []byte(`{"generation"`)) || bytes.HasPrefix(line, []byte(`{"result"`)) {
		return nil
	}
	if found := gjson.GetBytes(line, "settings.format").Int(); found > format {
		return badinput.Errorf("%s has format %d, and this version of cure reads up to %d: upgrade cure", path, found, format)
	}
	return nil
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
	for _, r := range records {
		if err := encode(&lines, r); err != nil {
			return span{}, err
		}
	}
	at, err := f.write(lines.Bytes())
	if err != nil {
		return span{}, err
	}
	return at, f.sync(at.offset + int64(at.size))
}

func (f *file) write(lines []byte) (span, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		return span{}, f.err
	}
	if _, err := f.f.WriteAt(lines, f.end); err != nil {
		_ = f.cutTail()
		return span{}, f.fail(err)
	}
	at := span{f.end, len(lines)}
	f.end += int64(at.size)
	return at, nil
}

// sync waits for the disk once for all the records that were written meanwhile.
func (f *file) sync(upTo int64) error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	if f.synced >= upTo {
		return nil
	}
	f.mu.Lock()
	end := f.end
	f.mu.Unlock()
	if err := f.f.Sync(); err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.fail(err)
	}
	f.synced = end
	return nil
}

// fail needs mu.
func (f *file) fail(err error) error {
	f.err = fmt.Errorf("%w (%w): make room on the disk and run the same command again", ErrWrite, err)
	return f.err
}

// read returns nil if the file has changed there.
func (f *file) read(at span) *generation {
	line := make([]byte, at.size)
	if _, err := f.f.ReadAt(line, at.offset); err != nil {
		return nil
	}
	if r := decode(line); r != nil {
		return r.Generation
	}
	return nil
}
