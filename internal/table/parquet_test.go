package table_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"cure/internal/table"
)

type option struct {
	Letter string   `parquet:"letter"`
	Words  []string `parquet:"words,list"`
}

type record struct {
	Q      string            `parquet:"q,zstd"`
	Score  *float32          `parquet:"score"`
	List   []option          `parquet:"list,list"`
	Map    map[string]string `parquet:"map"`
	Struct *option           `parquet:"struct"`
	Bare   []int64           `parquet:"bare"`
	When   time.Time         `parquet:"when,timestamp(microsecond)"`
	Price  int64             `parquet:"price,decimal(2:10)"`
}

func parquetFile(t *testing.T) string {
	var out bytes.Buffer
	day := time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)
	if err := parquet.Write(&out, []record{
		{"x", new(float32(0.1)), []option{{"A", []string{"p", "q"}}, {"B", nil}}, map[string]string{"A": "<"}, &option{"C", []string{"r"}}, []int64{1, 2}, day, -150},
		{Q: "y", Score: new(float32(math.NaN())), When: day.Add(time.Hour)},
	}, parquet.MaxRowsPerRowGroup(1)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestParquet(t *testing.T) {
	got, err := read("f", parquetFile(t), table.Options{})
	wantTable(t, "nested", got, err, "q|score|list|map|struct|bare|when|price / "+
		`x|0.1|[{"letter":"A","words":["p","q"]},{"letter":"B","words":[]}]|{"A":"<"}|{"letter":"C","words":["r"]}|[1,2]|2024-01-02|-1.50 / `+
		"y||[]|{}||[]|2024-01-02 01:00:00|0.00")
}

func TestCutParquetIsRefused(t *testing.T) {
	content := parquetFile(t)
	for _, cut := range []string{content[:len(content)/2], content[:len(content)-1], content[:40] + content[len(content)/2:]} {
		_, err := read("f.parquet", cut, table.Options{})
		wantError(t, err, "f.parquet is not a whole Parquet file")
	}
}
