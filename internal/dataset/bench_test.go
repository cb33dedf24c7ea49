package dataset_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"cure/internal/dataset"
)

type quizRow struct {
	ID       int64  `parquet:"id"`
	Question string `parquet:"question"`
	A        string `parquet:"a"`
	B        string `parquet:"b"`
	C        string `parquet:"c"`
	D        string `parquet:"d"`
	Answer   string `parquet:"answer"`
}

// quiz writes choices, sums and questions in words, in turn, in each format.
func quiz(b *testing.B, dir string, count int) {
	rows := make([]quizRow, count)
	for i := range rows {
		r := quizRow{ID: int64(i), Answer: fmt.Sprint(i * 7), Question: fmt.Sprintf(
			"A warehouse, which stands at the edge of the town (by the river), receives its deliveries every morning and sends them on in the evening. What does the clerk write under entry no%d?", i)}
		switch i % 3 {
		case 0:
			r.A, r.B, r.C, r.D, r.Answer = fmt.Sprint("Crates of ", i), fmt.Sprint("Sacks of ", i), "Both of these", "Neither", "B"
		case 1:
			r.Answer = "the day's deliveries"
		}
		rows[i] = r
	}
	var first bytes.Buffer
	if err := parquet.Write(&first, rows); err != nil {
		b.Fatal(err)
	}
	files := map[string][]byte{"parquet": first.Bytes()}
	set, err := dataset.Read(dataset.Options{Stdin: bytes.NewReader(first.Bytes())}, "-")
	for _, format := range []string{"csv", "jsonl", "xlsx"} {
		if err == nil {
			files[format], err = set.Files[0].Table.Encode("q." + format)
		}
	}
	files["json"] = fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(files["jsonl"], []byte("}\n{"), []byte("},\n{")))
	for format, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "q."+format), data, 0o600)
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

func BenchmarkLongQuestions(b *testing.B) {
	var content string
	for _, q := range []string{strings.Repeat("(A) ", 200_000), "x\n" + strings.Repeat("A. ", 100_000) + "\nB. y", "Which?\nA. x\nB. " + strings.Repeat("y\n", 400_000)} {
		content += fmt.Sprintf("{\"question\": %q}\n", q)
	}
	for b.Loop() {
		if _, err := dataset.Read(dataset.Options{Stdin: strings.NewReader(content)}, "-"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{20_000, 200_000} {
		dir := b.TempDir()
		quiz(b, dir, count)
		for _, format := range []string{"csv", "jsonl", "json", "parquet", "xlsx"} {
			b.Run(fmt.Sprintf("%s/%d", format, count), func(b *testing.B) {
				b.ReportAllocs()
				path, before := filepath.Join(dir, "q."+format), heap()
				var set *dataset.Set
				for b.Loop() {
					var err error
					if set, err = dataset.Read(dataset.Options{}, path); err != nil || len(set.Rows) != count {
						b.Fatal(err)
					}
				}
				b.ReportMetric(heap()-before, "kept-MB")
				runtime.KeepAlive(set)
				if info, err := os.Stat(path); err == nil {
					b.ReportMetric(float64(info.Size())/1e6, "file-MB")
				}
			})
		}
	}
}
