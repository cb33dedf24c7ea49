package gguf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxLayers bounds the arrays that are read, which hold a value per layer.
const maxLayers = 512

// The types of metadata value that have no fixed size, and the sizes of the rest.
const (
	typeUint32 = 4
	typeString = 8
	typeArray  = 9
)

var sizeOfType = map[uint64]uint64{0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}

var errHeaderCut = errors.New("is cut short or damaged: its header runs past its end; download or copy it again")

// checkHeader walks a header and holds every length in it against the file's
// size. The readers that follow trust those lengths: they would allocate
// whatever a damaged one asks for. Its errors continue a sentence that starts
// with the file's name.
func checkHeader(r io.Reader, size int64) error {
	w := walker{r: bufio.NewReaderSize(r, 1<<16), left: uint64(size)}
	if start, _ := w.r.Peek(64); !bytes.HasPrefix(start, []byte("GGUF")) {
		return fmt.Errorf("is not a GGUF model: %s", guess(start))
	}
	w.skip(4, 1)
	if version := w.uint(4); w.err == nil && version != 2 && version != 3 {
		return fmt.Errorf("is in GGUF version %d, but only versions 2 and 3 can be read: fetch another copy", version)
	}
	tensors, keys := w.uint(8), w.uint(8)
	for ; keys > 0 && w.err == nil; keys-- {
		w.keyValue()
	}
	for ; tensors > 0 && w.err == nil; tensors-- {
		w.name()
		dims := w.uint(4)
		w.require(dims <= 4, "a tensor has too many dimensions")
		w.skip(dims, 8)
		w.skip(1, 4+8) // its type and offset
	}
	return w.err
}

// guess names what a file that is no GGUF looks like, and what to do.
func guess(start []byte) string {
	switch {
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return "it is a Git LFS pointer; run `git lfs pull`, or use `cure pull`"
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")):
		return "it is a web page; download the model itself, with `cure pull`"
	case len(start) > 8 && start[8] == '{':
		return "it looks like safetensors; convert its folder with `cure pull FOLDER`"
	}
	return "name a .gguf file, or a model that `cure models` lists"
}

// A walker does nothing more once it has an error.
type walker struct {
	r    *bufio.Reader
	left uint64
	err  error
}

func (w *walker) require(ok bool, fault string) {
	if !ok && w.err == nil {
		w.err = fmt.Errorf("is damaged: %s; download or copy it again", fault)
	}
}

// take returns whether count items of the given size remain, and uses them up.
func (w *walker) take(count, size uint64) bool {
	if w.err == nil && count > w.left/size {
		w.err = errHeaderCut
	}
	if w.err == nil {
		w.left -= count * size
	}
	return w.err == nil
}

func (w *walker) check(_ int, err error) {
	if err != nil {
		w.err = fmt.Errorf("cannot be read: %w", err)
	}
}

func (w *walker) skip(count, size uint64) {
	if w.take(count, size) {
		w.check(w.r.Discard(int(count * size)))
	}
}

func (w *walker) uint(size uint64) uint64 {
	var b [8]byte
	if w.take(1, size) {
		w.check(io.ReadFull(w.r, b[:size]))
	}
	return binary.LittleEndian.Uint64(b[:])
}

func (w *walker) name() string {
	n := w.uint(8)
	w.require(n > 0 && n < 1<<16, "a name in its header is unreadable")
	if !w.take(n, 1) {
		return ""
	}
	b := make([]byte, n)
	w.check(io.ReadFull(w.r, b))
	return string(b)
}

func (w *walker) keyValue() {
	key, kind, count := w.name(), w.uint(4), uint64(1)
	if key == "general.alignment" {
		a := w.uint(4)
		w.require(kind == typeUint32 && a > 0 && a&(a-1) == 0, "its alignment is not a power of two")
		return
	}
	if kind == typeArray {
		kind, count = w.uint(4), w.uint(8)
		perLayer := strings.Contains(key, ".attention.head_count")
		w.require(!perLayer || count > 0 && count <= maxLayers, key+" does not have a value per layer")
	}
	if kind != typeString {
		w.require(sizeOfType[kind] > 0, key+" has an unknown type")
		w.skip(count, max(sizeOfType[kind], 1))
		return
	}
	for ; count > 0 && w.err == nil; count-- {
		n := w.uint(8)
		w.require(n < 1<<28, key+" is unreadable")
		w.skip(n, 1)
	}
}
