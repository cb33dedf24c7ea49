package testmodel

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ollama/ollama/fs/ggml"
)

// TinySplit writes Tiny in two parts, and returns the path of the second.
func TinySplit(t testing.TB) (path string) {
	t.Helper()
	kv, tensors := tiny(nil)
	dir, half := t.TempDir(), len(tensors)/2
	for i, part := range [][]*ggml.Tensor{tensors[:half], tensors[half:]} {
		data, err := os.ReadFile(write(t, kv, part))
		if err != nil {
			t.Fatal(err)
		}
		// The writer has no 16-bit values, so these keys are spliced in after
		// the counts. The last one pads them to the tensors' alignment.
		const uint16Type, int32Type, preamble = 2, 5, 24
		keys := slices.Concat(
			entry("split.no", uint16Type, uint16(i)), entry("split.count", uint16Type, uint16(2)),
			entry("split.tensors.count", int32Type, int32(len(tensors))))
		keys = append(keys, entry(fmt.Sprintf("%0*d", 64-(len(keys)+14)%32, 0), uint16Type, uint16(0))...)
		binary.LittleEndian.PutUint64(data[preamble-8:], uint64(kv.Len()+4))

		path = filepath.Join(dir, fmt.Sprintf("tiny-%05d-of-00002.gguf", i+1))
		if err := os.WriteFile(path, slices.Insert(data, preamble, keys...), 0o600); err != nil {
			t.Fatal(err)
		}
		kv = ggml.KV{"general.architecture": "llama"}
	}
	return path
}

func entry(key string, kind uint32, value any) (data []byte) {
	for _, v := range []any{uint64(len(key)), []byte(key), kind, value} {
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return data
}
