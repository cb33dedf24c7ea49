package gpucheck

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cure/internal/gguf"
	"cure/llm/llama"
)

func TestLogitsAgreeOnTheCPU(t *testing.T) {
	all, err := Logits(t.Context(), t.TempDir(), llama.CPU, func(string) {})
	if err != nil || len(all) != 6 {
		t.Fatal(all, err)
	}
	for _, a := range all {
		if !a.Passed || *a.Distance == 0 {
			t.Errorf("%+v", a)
		}
	}
}

// A cache of 4 bits stands for a kernel that is slightly wrong.
func TestASmallFaultInAttentionIsBeyondTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "small.gguf")
	if err := Small.write(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	want, _, err1 := logitsOf(t.Context(), path, llama.Options{Device: llama.CPU})
	got, _, err2 := logitsOf(t.Context(), path, llama.Options{Device: llama.CPU, KVType: llama.KVQ4})
	if err1 != nil || err2 != nil {
		t.Fatal(err1, err2)
	}
	if off := Distance(got[0], want[0]); off < limit {
		t.Errorf("the logits are only %g apart", off)
	}
	file, err := gguf.Open(path)
	info, _ := os.Stat(path)
	if err != nil || len(file.Layers) != 4 || file.Vocabulary != 1024 || file.CacheBytes != 4*128*2*2 || info.Size()-4*file.Layers[0]-2*file.Output > 1<<15 {
		t.Errorf("the file of %d bytes is read as %+v: %v", info.Size(), file.Shape, err)
	}
}

func TestSpeedsAreMeasuredForBothLayouts(t *testing.T) {
	s, err := Measure(t.Context(), t.TempDir(), Shape{"tiny", 1, 128, 128, 1, 1, 256}, 0, llama.CPU, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	if all := slices.Concat(s.Unified, s.Streams, s.Ceiling); len(all) != 12 || !(slices.Min(all) > 0) || !slices.IsSorted(s.Ceiling) {
		t.Errorf("got %+v", s)
	}
}
