package cli

import (
	"context"
	"os"
	"unicode/utf8"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/table"
)

// dataFlags are the flags of every command that reads questions. Each is needed
// only where a file leaves something open.
type dataFlags struct {
	QuestionColumn []string `group:"Data" sep:"none" placeholder:"NAME" help:"The column of questions, by name or number. Several, as in context,question, are joined."`
	OptionsColumn  []string `group:"Data" sep:"none" placeholder:"NAME" help:"The column that lists the options, or one for each, as in first,second; or none."`
	GoldColumn     string   `group:"Data" placeholder:"NAME" help:"The column of right answers, or none."`
	IDColumn       string   `group:"Data" placeholder:"NAME" help:"The column of ids, or none."`

	Kind      string `group:"Data" default:"" enum:",math,choice,text" placeholder:"KIND" help:"The kind of the questions without columns of options: math, choice or text."`
	GoldAs    string `group:"Data" default:"" enum:",letter,index,text" placeholder:"WAY" help:"How a gold names an option: letter, index or text."`
	IndexBase string `group:"Data" default:"" enum:",0,1" placeholder:"0|1" help:"The index of the first option."`
	Decimal   string `group:"Data" default:"" enum:",comma,point" placeholder:"MARK" help:"What comes before a gold's decimals: comma or point."`

	Format    string `group:"Data" default:"" enum:",csv,tsv,json,jsonl,text" placeholder:"FORMAT" help:"How to read a text file: csv, tsv, json, jsonl, or text for a question a line."`
	Delimiter string `group:"Data" placeholder:"CHAR" help:"The character between fields, or tab."`
	Encoding  string `group:"Data" placeholder:"NAME" help:"A text file's encoding, such as shift_jis."`
	Sheet     string `group:"Data" placeholder:"NAME" help:"A workbook's sheet."`
	NoHeader  bool   `group:"Data" help:"The first row is data. Columns are then known by number."`
}

func (f dataFlags) options(e *env) (dataset.Options, error) {
	form := table.Options{Format: table.Format(f.Format), Separator: f.Delimiter, Encoding: f.Encoding, Sheet: f.Sheet, NoHeader: f.NoHeader}
	if f.Format == "jsonl" {
		form.Format = table.JSON
	}
	if f.Format == "tsv" || f.Delimiter == "tab" || f.Delimiter == `\t` {
		form.Format, form.Separator = table.CSV, "\t"
	}
	if s := form.Separator; utf8.RuneCountInString(s) > 1 || s == `"` || s == "\n" {
		return dataset.Options{}, badinput.Errorf("--delimiter must be one character other than a quote, or tab")
	}
	if f.NoHeader && f.QuestionColumn == nil {
		return dataset.Options{}, badinput.Errorf("--no-header needs the number of the questions' column, as in --question-column 1")
	}
	return dataset.Options{
		Home: e.store.Home, Stdin: os.Stdin, Table: form,
		QuestionColumns: f.QuestionColumn, OptionColumns: f.OptionsColumn, GoldColumn: f.GoldColumn, IDColumn: f.IDColumn,
		Kind: extract.Kind(f.Kind), GoldAs: f.GoldAs, IndexBase: f.IndexBase, Decimal: f.Decimal,
	}, nil
}

// read reads questions, and shows any warnings about them.
func (f dataFlags) read(ctx context.Context, e *env, names []string) (*dataset.Set, error) {
	opts, err := f.options(e)
	if err != nil {
		return nil, err
	}
	var set *dataset.Set
	if err := interruptibly(ctx, func() (err error) { set, err = dataset.Read(opts, names...); return err }); err != nil {
		return nil, err
	}
	for _, w := range set.Warnings {
		e.display.Warn(w)
	}
	return set, nil
}

// interruptibly gives up on a read when ctx ends, since standard input can block for ever.
func interruptibly(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
