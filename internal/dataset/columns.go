package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cure/internal/table"
)

// A field is the columns that share a name, as "Answer" and "answer" do in JSON.
type field []int

// columns says where a file keeps each part of a question. Of the fields for
// one purpose, the first that has a value in a row counts.
type columns struct {
	table *table.Table
	keys  []string

	question, list, gold, id []field
	// joined says that all of question count, and each has one option apiece.
	joined bool
	each   []field
}

func findColumns(t *table.Table, opts Options) (*columns, error) {
	c := &columns{table: t, keys: keys(t.Columns), joined: len(opts.QuestionColumns) > 0}
	var errs [4]error
	c.question, errs[0] = c.flagged("--question-column", opts.QuestionColumns...)
	c.each, errs[1] = c.flagged("--options-column", opts.OptionColumns...)
	c.gold, errs[2] = c.flagged("--gold-column", opts.GoldColumn)
	c.id, errs[3] = c.flagged("--id-column", opts.IDColumn)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if c.question == nil {
		c.question = c.usual(nil, slices.Concat(questionNames, vagueQuestionNames))
	}
	if c.question == nil {
		return nil, fmt.Errorf(`%s: no column is known to hold the questions (it has %s): call one "question", or name it with --question-column, `+
			"after --no-header if the first row is data; for plain text with a question a line, give --format text", t.Source, table.Excerpts(t.Columns))
	}
	switch {
	case len(c.each) == 1 && len(c.each[0]) > 1 && !t.Keyed:
		c.each = c.each[0].split()
	case len(c.each) == 1:
		c.list, c.each = c.each, nil
	case len(opts.OptionColumns) == 0:
		if err := c.findOptions(); err != nil {
			return nil, err
		}
	}
	if opts.GoldColumn == "" {
		c.gold = c.usual(c.named(goldNames), vagueGoldNames)
	}
	if opts.IDColumn == "" {
		c.id = c.usual(nil, idNames)
	}
	return c, nil
}

func (c *columns) findOptions() error {
	family, missing := optionFamily(c.keys)
	if missing != "" {
		return fmt.Errorf("%s: the columns of options skip %q: rename them in order, or name them with --options-column", c.table.Source, missing)
	}
	if c.list, c.each = c.usual(nil, optionsNames), c.named(family); c.each != nil {
		return nil
	}
	var apiece field
	if repeats := c.named(repeatedNames); repeats != nil {
		apiece = repeats[0]
	} else if c.list != nil && c.table.Workbook { // one heading merged over them all
		apiece = field{c.list[0][0]}
		for i := apiece[0] + 1; i < len(c.keys) && c.table.Columns[i] == "" && (field{i}).filled(c.table.Rows[0]); i++ {
			apiece = append(apiece, i)
		}
	}
	if len(apiece) > 1 {
		c.list, c.each = nil, apiece.split()
	}
	// A quiz lists its "answers", and says elsewhere which is right.
	if answers := c.named([]string{"answers"}); c.list == nil && c.each == nil && answers != nil && c.table.Rows[0].Cell(answers[0][0]).Type == table.Nested &&
		len(c.named(slices.Concat(goldNames, []string{"correct"}))) > 1 {
		c.list = answers
	}
	return nil
}

// flagged finds the columns that a flag names, by name or else by number.
// "none" names none, unless a column is called so.
func (c *columns) flagged(flag string, names ...string) (fields []field, _ error) {
	for _, name := range names {
		f := c.where(func(i int) bool { return name != "" && table.Trim(c.table.Columns[i]) == name })
		if f == nil {
			f = c.where(func(i int) bool { return c.keys[i] != "" && c.keys[i] == key(name) })
		}
		number, _ := strconv.Atoi(name)
		switch {
		case f != nil:
		case name == "", name == "none" && flag != "--question-column":
			continue
		case number >= 1 && number <= len(c.keys):
			f = field{number - 1}
		case strings.Contains(name, ","):
			several, err := c.flagged(flag, strings.Split(name, ",")...)
			if fields = append(fields, several...); err != nil {
				return nil, err
			}
			continue
		default:
			return nil, fmt.Errorf("%s has no column %s: give %s one of %s", c.table.Source, table.Excerpt(name), flag, table.Excerpts(c.table.Columns))
		}
		if flag == "--gold-column" && isResultColumn(c.table.Columns[f[0]]) {
			return nil, fmt.Errorf("%s: %s holds what a model said, which is never gold: once you have checked it, rename the column", c.table.Source, name)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func (c *columns) where(match func(column int) bool) (f field) {
	for i := range c.keys {
		if match(i) {
			f = append(f, i)
		}
	}
	return f
}

// named returns the fields that have these keys, and no purpose yet.
func (c *columns) named(keys []string) (fields []field) {
	taken := c.used()
	for _, k := range keys {
		if f := c.where(func(i int) bool { return c.keys[i] == k && !slices.Contains(taken, i) }); f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// usual adds fields by their names. One that has a value in the same row as an
// earlier one is left out, since it must hold something else.
func (c *columns) usual(fields []field, keys []string) []field {
	for _, f := range c.named(keys) {
		if len(fields) == 0 || !slices.ContainsFunc(c.table.Rows, func(r table.Row) bool {
			return f.filled(r) && slices.ContainsFunc(fields, func(earlier field) bool { return earlier.filled(r) })
		}) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (c *columns) used() []int {
	return slices.Concat(slices.Concat(c.question, c.list, c.each, c.gold, c.id)...)
}

// split makes a field of each column.
func (f field) split() (fields []field) {
	for _, i := range f {
		fields = append(fields, field{i})
	}
	return fields
}

func (f field) filled(r table.Row) bool {
	return slices.ContainsFunc(f, func(i int) bool { return table.Trim(r.Cell(i).Text) != "" })
}

// value returns the first cell of some fields that has a value, trimmed.
func (c *columns) value(r table.Row, fields ...field) (found table.Cell, _ error) {
	for _, f := range fields {
		for _, i := range f {
			cell := r.Cell(i)
			switch cell.Text = table.Trim(cell.Text); {
			case cell.Type == table.Fault && strings.HasPrefix(cell.Text, "="):
				return cell, fmt.Errorf("%s holds a formula whose result was not saved: open the file in a spreadsheet, and save it", c.name(i))
			case cell.Type == table.Fault && !slices.Contains(slices.Concat(c.gold...), i):
				return cell, fmt.Errorf("%s holds the error %s: mend or clear the cell", c.name(i), cell.Text)
			case cell.Text == "":
			case found.Text != "" && found.Text != cell.Text:
				return cell, fmt.Errorf("two columns, %s and %s, are named alike but differ: rename one, or choose with --question-column, --gold-column or the like", c.name(int(found.Column)), c.name(i))
			default:
				found = cell
			}
		}
		if found.Text != "" {
			break
		}
	}
	return found, nil
}

// text is value for what must be text or a number, or a list of just one.
func (c *columns) text(r table.Row, fields ...field) (table.Cell, error) {
	cell, err := c.value(r, fields...)
	if err != nil || cell.Type != table.Nested {
		return cell, err
	}
	var ok bool
	if cell.Text, ok = onlyItem(cell.Text); !ok {
		return cell, fmt.Errorf("%s must be one text or number, not a list or an object: change it, or name another column (--gold-column none reads no gold)", c.name(int(cell.Column)))
	}
	return cell, nil
}

func (c *columns) name(column int) string {
	if name := table.Trim(c.table.Columns[column]); name != "" {
		return table.Excerpt(name)
	}
	return fmt.Sprintf("column %d", column+1)
}

// nameNumbered gives the columns of a file without a header the usual names,
// so that the results can be read without flags.
func (c *columns) nameNumbered() {
	for name, fields := range map[string][]field{"question": c.question, "options": c.list, "answer": c.gold, "id": c.id} {
		if len(fields) == 1 {
			c.table.Columns[fields[0][0]] = name
		}
	}
	for k, f := range c.each {
		c.table.Columns[f[0]] = "option_" + strings.ToLower(letter(k))
	}
}

// describe fills in the names of the columns.
func (c *columns) describe(f *File) {
	names := func(fields ...field) (all []string) {
		for _, i := range slices.Concat(fields...) {
			all = append(all, cmp.Or(table.Trim(c.table.Columns[i]), c.name(i)))
		}
		return all
	}
	used := c.used()
	f.Question, f.Options, f.Gold, f.ID = names(c.question...), names(slices.Concat(c.list, c.each)...), names(c.gold...), names(c.id...)
	f.Unread = names(c.where(func(i int) bool { return !slices.Contains(used, i) && c.keys[i] != "" }))
}
