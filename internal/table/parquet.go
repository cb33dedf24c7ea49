package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func (t *Table) readParquet(data string) (err error) {
	damaged := func(cause any) error {
		return fmt.Errorf("%s is not a whole Parquet file (%v): download or export it again", t.Source, cause)
	}
	defer func() {
		if cause := recover(); cause != nil { // the library indexes by what the file says
			err = damaged(cause)
		}
	}()
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)), parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true))
	if err != nil {
		return damaged(err)
	}
	t.Form = "Parquet"
	for _, c := range file.Root().Columns() {
		t.Columns = append(t.Columns, c.Name())
	}
	a := assembler{leaves: make([][]parquet.Value, len(file.Schema().Columns()))}
	line, batch := 0, make([]parquet.Row, 256)
	for _, group := range file.RowGroups() {
		rows := group.Rows()
		defer rows.Close() //nolint:errcheck // it reads from memory
		for more := true; more; {
			n, err := rows.ReadRows(batch)
			if err != nil && !errors.Is(err, io.EOF) {
				return damaged(err)
			}
			more = err == nil && n > 0
			for _, values := range batch[:n] {
				line++
				if err := t.add(a.row(line, file.Root(), values)); err != nil {
					return err
				}
				if a.size > MaxBytes || line > 2*maxRows {
					return fmt.Errorf("cannot read %s: unpacked, %w", t.Source, errTooLarge)
				}
			}
		}
	}
	if int64(line) != file.NumRows() {
		return damaged(fmt.Sprintf("it has %d of %d rows", line, file.NumRows()))
	}
	return nil
}

// An assembler turns a row's leaf values back into lists and objects, by their
// levels. Unlike the library's maps, it keeps the order of fields.
type assembler struct {
	// leaves has the values that are left in each leaf column.
	leaves [][]parquet.Value
	size   int
}

func (a *assembler) row(line int, root *parquet.Column, values parquet.Row) Row {
	values.Range(func(leaf int, values []parquet.Value) bool {
		a.leaves[leaf] = values
		return true
	})
	row := Row{Line: line, Cells: make([]Cell, len(root.Columns()))}
	for i, c := range root.Columns() {
		row.Cells[i] = a.field(c)
		row.Cells[i].Column = int32(i)
		a.size += len(row.Cells[i].Text)
	}
	return row
}

func (a *assembler) field(c *parquet.Column) Cell {
	first := c
	for !first.Leaf() {
		first = first.Columns()[0]
	}
	left := &a.leaves[first.Index()]
	defined := (*left)[0].DefinitionLevel() >= c.MaxDefinitionLevel()
	if !defined {
		a.skip(c)
	}
	if !c.Repeated() && defined {
		return a.value(c)
	} else if !c.Repeated() {
		return Cell{Type: Null}
	}
	fields := c.Columns()
	isMap := len(fields) == 2 && fields[0].Name() == "key" && fields[1].Name() == "value" && (c.Name() == "key_value" || c.Name() == "map")
	text := []byte{'['}
	for defined {
		switch {
		case isMap:
			text = appendJSON(append(appendString(text, a.field(fields[0]).Text), ':'), a.field(fields[1]))
		case len(fields) == 1 && (c.Name() == "list" || c.Name() == "bag"):
			text = appendJSON(text, a.field(fields[0]))
		default:
			text = appendJSON(text, a.value(c))
		}
		if len(*left) == 0 || (*left)[0].RepetitionLevel() < c.MaxRepetitionLevel() {
			break
		}
		text = append(text, ',')
	}
	if text = append(text, ']'); isMap {
		text[0], text[len(text)-1] = '{', '}'
	}
	return Cell{Text: string(text), Type: Nested}
}

// skip passes over a field that is null or an empty list.
func (a *assembler) skip(c *parquet.Column) {
	if c.Leaf() {
		a.leaves[c.Index()] = a.leaves[c.Index()][1:]
	}
	for _, child := range c.Columns() {
		a.skip(child)
	}
}

func (a *assembler) value(c *parquet.Column) Cell {
	if c.Leaf() {
		value := a.leaves[c.Index()][0]
		a.skip(c)
		return parquetCell(value, c.Type().LogicalType())
	}
	fields := c.Columns()
	if len(fields) == 1 && fields[0].Repeated() { // the wrapper of a list or a map
		return a.field(fields[0])
	}
	var text []byte
	for _, f := range fields {
		text = appendJSON(append(appendString(append(text, ','), f.Name()), ':'), a.field(f))
	}
	return Cell{Text: "{" + string(text[1:]) + "}", Type: Nested}
}

func parquetCell(v parquet.Value, logical *format.LogicalType) Cell {
	if logical != nil {
		if c, ok := logicalCell(v, logical.Value); ok {
			return c
		}
	}
	switch v.Kind() {
	case parquet.Boolean:
		return Cell{Text: strconv.FormatBool(v.Boolean()), Type: Bool}
	case parquet.Int32, parquet.Int64:
		return Cell{Text: v.String(), Type: Number}
	case parquet.Float:
		return floatCell(float64(v.Float()), 32)
	case parquet.Double:
		return floatCell(v.Double(), 64)
	case parquet.Int96: // Spark's timestamps: nanoseconds, and a Julian day
		parts := v.Int96()
		return timeCell(time.Unix((int64(parts[2])-2440588)*86400, int64(parts[1])<<32|int64(parts[0])))
	}
	if !utf8.Valid(v.ByteArray()) {
		return Cell{Text: fmt.Sprintf("%x", v.ByteArray()), Type: String}
	}
	return Cell{Text: string(v.ByteArray()), Type: String}
}

func logicalCell(v parquet.Value, logical format.LogicalTypeValue) (Cell, bool) {
	units := func(unit format.TimeUnit) time.Time {
		switch unit.Value.(type) {
		case *format.MilliSeconds:
			return time.UnixMilli(v.Int64())
		case *format.MicroSeconds:
			return time.UnixMicro(v.Int64())
		}
		return time.Unix(0, v.Int64())
	}
	switch l := logical.(type) {
	case *format.DateType:
		return timeCell(time.Unix(int64(v.Int32())*86400, 0)), true
	case *format.TimestampType:
		return timeCell(units(l.Unit)), true
	case *format.TimeType:
		return Cell{Text: units(l.Unit).UTC().Format("15:04:05.999999999"), Type: String}, true
	case *format.IntType:
		if !l.IsSigned && v.Kind() == parquet.Int32 {
			return Cell{Text: strconv.FormatUint(uint64(v.Uint32()), 10), Type: Number}, true
		}
		return Cell{Text: strconv.FormatUint(v.Uint64(), 10), Type: Number}, !l.IsSigned
	case *format.DecimalType:
		whole := big.NewInt(v.Int64())
		if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
			bytes := v.ByteArray()
			if whole.SetBytes(bytes); len(bytes) > 0 && bytes[0] >= 0x80 {
				whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
			}
		}
		scale := min(max(l.Scale, 0), 1000)
		value := new(big.Rat).SetFrac(whole, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
		return Cell{Text: value.FloatString(int(scale)), Type: Number}, true
	}
	return Cell{}, false
}

func floatCell(value float64, bits int) Cell {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return Cell{Type: Null}
	case math.IsInf(value, 0):
		return Cell{Text: strings.Replace(fmt.Sprint(value), "+", "", 1), Type: String}
	case size != 0 && (size < 1e-9 || size >= 1e21):
		return Cell{Text: strconv.FormatFloat(value, 'e', -1, bits), Type: Number}
	}
	return Cell{Text: strconv.FormatFloat(value, 'f', -1, bits), Type: Number}
}

func timeCell(at time.Time) Cell {
	return Cell{Text: strings.TrimSuffix(at.UTC().Format("2006-01-02 15:04:05.999999999"), " 00:00:00"), Type: String}
}
