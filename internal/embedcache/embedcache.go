// Package embedcache remembers embeddings on disk, by model and text.
//
// A model's file is its vectors' length as a uint32, and then records of one
// size: the first 16 bytes of the text's SHA-256, the vector as float32s, and
// a CRC-32 of both. All numbers are little-endian. Texts are not stored.
package embedcache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"cure/llm"
)

const (
	headerSize = 4
	keySize    = 16
	sumSize    = 4
	widest     = 1 << 16
)

type key [keySize]byte

func keyOf(text string) key {
	sum := sha256.Sum256([]byte(text))
	return key(sum[:keySize])
}

// A Cache is an llm.Embedder that asks a model only for what is not stored.
// Several processes may share its file, but a Cache is for one goroutine.
type Cache struct {
	path  string
	model llm.Embedder
	warn  func(string)

	file    *os.File // nil if there is none to be had
	width   int
	offsets map[key]int64
	broken  bool // so that nothing more is stored
}

// Open returns the cache in dir for the model with that identity. One that
// cannot be read or written only costs time, and a warning.
func Open(dir, identity string, model llm.Embedder, warn func(string)) *Cache {
	c := &Cache{path: filepath.Join(dir, fmt.Sprintf("%x.v1", keyOf(identity))), model: model, warn: warn, offsets: map[key]int64{}}
	_ = os.MkdirAll(dir, 0o700) // what is wrong shows when a vector is to be stored
	var err error
	if c.file, err = os.OpenFile(c.path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		c.file, _ = os.Open(c.path)
	}
	size := c.readHeader()
	var k key
	for at := int64(headerSize); c.width > 0 && at+c.recordSize() <= size; at += c.recordSize() {
		if _, err := c.file.ReadAt(k[:], at); err == nil {
			c.offsets[k] = at
		}
	}
	return c
}

// readHeader sets the width, to 0 if there is none, and returns the file's size.
func (c *Cache) readHeader() int64 {
	header := make([]byte, headerSize)
	info, err := c.file.Stat()
	if err != nil {
		return 0
	}
	_, _ = c.file.ReadAt(header, 0)
	if c.width = int(binary.LittleEndian.Uint32(header)); c.width > widest {
		c.width = 0
	}
	return info.Size()
}

func (c *Cache) recordSize() int64 { return int64(keySize + 4*c.width + sumSize) }

// Embed implements llm.Embedder.
func (c *Cache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var missing []string
	for i, text := range texts {
		if vectors[i] = c.find(keyOf(text)); vectors[i] == nil {
			missing = append(missing, text)
		}
	}
	if missing == nil {
		return vectors, ctx.Err()
	}
	fresh, err := c.model.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	if len(fresh) != len(missing) {
		return nil, fmt.Errorf("the embedding model gave %d vectors for %d texts", len(fresh), len(missing))
	}
	if err := c.store(ctx, missing, fresh); err != nil && ctx.Err() == nil {
		c.broken = true
		c.warn(fmt.Sprintf("embeddings cannot be kept in %s (%v), so the next run will compute them again", filepath.Dir(c.path), err))
	}
	for i := range vectors {
		if vectors[i] == nil {
			vectors[i], fresh = fresh[0], fresh[1:]
		}
	}
	return vectors, nil
}

// find returns nil for a record that is missing or damaged.
func (c *Cache) find(k key) []float32 {
	at, ok := c.offsets[k]
	if !ok {
		return nil
	}
	record := make([]byte, c.recordSize())
	body := record[:len(record)-sumSize]
	if _, err := c.file.ReadAt(record, at); err != nil || key(body) != k || crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(record[len(body):]) {
		return nil
	}
	vector := make([]float32, c.width)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(body[keySize+4*i:]))
	}
	return vector
}

// store appends after the last whole record, and begins the file anew if its vectors have another length.
func (c *Cache) store(ctx context.Context, texts []string, vectors [][]float32) error {
	if c.broken {
		return nil
	}
	lock := flock.New(c.path, flock.SetFlag(os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil || c.file == nil {
		return cmp.Or(err, os.ErrPermission)
	}
	defer func() { _ = lock.Close() }()

	var data []byte
	end := c.readHeader()
	if width := len(vectors[0]); width == c.width {
		end -= (end - headerSize) % c.recordSize()
	} else {
		c.width, end, data = width, 0, binary.LittleEndian.AppendUint32(nil, uint32(width))
		clear(c.offsets)
	}
	for i, vector := range vectors {
		if len(vector) != c.width {
			continue
		}
		k, start := keyOf(texts[i]), len(data)
		data, _ = binary.Append(append(data, k[:]...), binary.LittleEndian, vector)
		data, c.offsets[k] = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:])), end+int64(start)
	}
	if err := c.file.Truncate(end); err != nil {
		return err
	}
	_, err := c.file.WriteAt(data, end)
	return err
}

// Close releases the file.
func (c *Cache) Close() { _ = c.file.Close() }
