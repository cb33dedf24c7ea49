package gguf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxLayers bounds the arrays that are read, which hold a value per layer.
const maxLayers = 512

// Some types of metadata value, and the sizes of those that have a fixed one.
const (
	typeUint32  = 4
	typeInt32   = 5
	typeFloat32 = 6
	typeString  = 8
	typeArray   = 9
)

var sizeOfType = map[uint64]uint64{0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}

const (
	tokensKey     = "tokenizer.ggml.tokens"
	scoresKey     = "tokenizer.ggml.scores"
	tokenTypesKey = "tokenizer.ggml.token_type"
)

// llama.cpp reads these arrays without checking the type of their elements.
var elementTypes = map[string]uint64{tokensKey: typeString, scoresKey: typeFloat32, tokenTypesKey: typeInt32, "tokenizer.ggml.merges": typeString}

// These types of tensor are retired, or not for weights. llama.cpp crashes on them.
var unusableTensorTypes = []uint64{4, 5, 9, 15, 24, 25, 26, 27, 28, 31, 32, 33, 36, 37, 38}

var errHeaderCut = errors.New("is cut short or damaged: its header runs past its end; download or copy it again")

// checkHeader walks a header and holds every length in it against the file's
// size. The readers that follow trust what they find: they would allocate
// whatever a damaged length asks for, or divide by a zero. Its errors continue a sentence that starts
// with the file's name.
func checkHeader(r io.Reader, size int64) error {
	w := walker{r: bufio.NewReaderSize(r, 1<<16), left: uint64(size), lengths: map[string]uint64{}}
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
		w.tensor()
	}
	for _, key := range []string{scoresKey, tokenTypesKey} {
		n, ok := w.lengths[key]
		w.require(!ok || n >= w.lengths[tokensKey], key+" is shorter than the vocabulary")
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
	// lengths has the length of each array so far.
	lengths map[string]uint64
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
		w.lengths[key] = count
		perLayer := strings.Contains(key, ".attention.head_count")
		w.require(!perLayer || count > 0 && count <= maxLayers, key+" does not have a value per layer")
	}
	if want, ok := elementTypes[key]; ok {
		_, isArray := w.lengths[key]
		// Some converters write the token types without a sign.
		w.require(isArray && (kind == want || want == typeInt32 && kind == typeUint32), key+" has the wrong type")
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

func (w *walker) tensor() {
	name, dims := w.name(), w.uint(4)
	w.require(dims > 0 && dims <= 4, "the tensor "+name+" has an impossible shape")
	for ; dims > 0 && w.err == nil; dims-- {
		w.require(w.uint(8) > 0, "the tensor "+name+" is empty")
	}
	w.require(!slices.Contains(unusableTensorTypes, w.uint(4)), "the tensor "+name+" is of a type that llama.cpp does not run")
	w.skip(1, 8) // its offset
}
