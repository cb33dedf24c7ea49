package table

import (
	"slices"

	"github.com/tidwall/gjson"
)

// document reads a file that is one object: a row, a wrapper around the list
// of rows, whole columns by name, or rows by their ids.
func (r *jsonReader) document(object gjson.Result) error {
	var names, listNames []string
	var values, lists []gjson.Result
	object.ForEach(func(name, value gjson.Result) bool {
		names, values = append(names, name.Str), append(values, value)
		if first := value.Get("0"); value.IsArray() && (first.IsObject() && r.opts.Score(keys(first)) > 0 || first.Type == gjson.String && r.opts.Score([]string{name.Str}) > 0) {
			listNames, lists = append(listNames, name.Str), append(lists, value)
		}
		return true
	})
	allNested := len(values) > 0 && !slices.ContainsFunc(values, func(v gjson.Result) bool { return v.Type != gjson.JSON })
	ofTexts := len(lists) == 1 && !lists[0].Get("0").IsObject()
	switch {
	case allNested && r.opts.Score(names) > 0 && len(lists) == 0:
		return r.byColumn(names, values)
	case object.Get("columns").IsArray() && object.Get("data.0").IsArray():
		return r.bySplit(object.Get("columns").Array(), object.Get("data"))
	case ofTexts:
		names, values = r.beside(names, values, func(v gjson.Result) bool { return v.Type == gjson.JSON })
		return r.byColumn(names, values)
	case len(lists) == 1:
		r.beside(names, values, func(v gjson.Result) bool { return v.Index == lists[0].Index })
		return r.list(lists[0])
	case len(lists) > 1:
		return r.errorf(r.lineAt(lists[1].Index), "the file has several lists of rows (%s): put each in a file of its own", Excerpts(listNames))
	case allNested && values[0].IsObject() && r.opts.Score(keys(values[0])) > 0:
		return r.byKey(names, values)
	}
	return r.row(object)
}

// beside returns the fields of a wrapper that are wanted, and warns of any prose among the rest.
func (r *jsonReader) beside(names []string, values []gjson.Result, wanted func(gjson.Result) bool) (keptNames []string, kept []gjson.Result) {
	for i, v := range values {
		if wanted(v) {
			keptNames, kept = append(keptNames, names[i]), append(kept, v)
		} else if isSentence(v.Str) {
			r.warnf(r.lineAt(v.Index), "%s stands beside the list of rows and is not read; if they need it, put it in each", Excerpt(names[i]))
		}
	}
	return keptNames, kept
}

// bySplit reads a list of names and a list of rows, each a list.
func (r *jsonReader) bySplit(names []gjson.Result, rows gjson.Result) (err error) {
	for _, name := range names {
		r.Columns = append(r.Columns, name.String())
	}
	rows.ForEach(func(_, values gjson.Result) bool {
		row := Row{Line: r.lineAt(values.Index)}
		for i, value := range values.Array() {
			row.Cells = append(row.Cells, jsonCell(int32(i), value))
		}
		if len(row.Cells) == len(names) {
			err = r.add(row)
		} else {
			err = r.errorf(row.Line, "this row does not have one value for each of the %d columns: mend it", len(names))
		}
		return err == nil
	})
	return err
}

func keys(object gjson.Result) (names []string) {
	object.ForEach(func(name, _ gjson.Result) bool {
		names = append(names, name.Str)
		return true
	})
	return names
}

// byColumn reads what pandas writes by default: each column as a list, or by row label.
func (r *jsonReader) byColumn(names []string, columns []gjson.Result) error {
	var rows []Row
	byLabel := map[string]int{}
	for i, values := range columns {
		column, count := r.column(names[i]), 0
		values.ForEach(func(label, value gjson.Result) bool {
			at, known := byLabel[label.String()]
			if !known {
				at, byLabel[label.String()] = len(rows), len(rows)
				rows = append(rows, Row{Line: r.lineAt(value.Index)})
			}
			rows[at].Cells, count = append(rows[at].Cells, jsonCell(column, value)), count+1
			return true
		})
		if count != len(rows) || i > 0 && len(rows) > 0 && len(rows[len(rows)-1].Cells) != i+1 {
			return r.errorf(r.lineAt(values.Index), "%s does not have one value for each row: give every column the same length, or make the file a list of objects", Excerpt(names[i]))
		}
	}
	for _, row := range rows {
		if err := r.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (r *jsonReader) byKey(ids []string, rows []gjson.Result) error {
	name := "id"
	if slices.ContainsFunc(rows, func(row gjson.Result) bool { return row.Get(name).Exists() }) {
		name = "row"
	}
	for i, row := range rows {
		if err := r.row(row, Cell{Text: ids[i], Type: String, Column: r.column(name)}); err != nil {
			return err
		}
	}
	return nil
}
