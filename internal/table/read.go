package table

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Format is a way to read a text file. Binary files are known by their content.
type Format string

// The formats of text.
const (
	JSON  Format = "json" // JSON Lines too
	CSV   Format = "csv"  // with any separator
	Lines Format = "text" // one cell a line
)

// Options say what Read cannot find out by itself. Only Score is required.
type Options struct {
	// Score says how well some names do as the header; 0 if they cannot be it.
	Score func(names []string) int
	// LoneColumn names the only column of a file that has no names.
	LoneColumn string

	Format    Format
	Encoding  string
	Separator string
	Sheet     string
	// NoHeader says that the first row is data. The columns are named 1, 2 and so on.
	NoHeader bool
}

// Read reads a table. The name is for messages, and its extension is a hint.
// If no row does as the header, the first is taken.
func Read(name string, r io.Reader, opts Options) (*Table, error) {
	t := &Table{Source: name}
	data, err := load(r)
	if err == nil && strings.HasPrefix(data, "\x1f\x8b") {
		name = strings.TrimSuffix(strings.ToLower(name), ".gz")
		if r, err = gzip.NewReader(strings.NewReader(data)); err == nil {
			data, err = load(r)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", t.Source, err)
	}
	switch {
	case strings.HasPrefix(data, "PK\x03\x04"):
		err = t.readWorkbook(data, opts)
	case strings.HasPrefix(data, "PAR1\x15"), strings.HasPrefix(data, "PAR1") && strings.HasSuffix(data, "PAR1"):
		err = t.readParquet(data)
	default:
		err = t.readText(data, strings.ToLower(filepath.Ext(name)), opts)
	}
	return t, err
}

var errTooLarge = fmt.Errorf("it holds more than %d GiB: split it, or remove the columns that are not needed", MaxBytes>>30)

// load reads in pieces, so that nothing is copied before it is known to fit.
func load(r io.Reader) (string, error) {
	piece := int64(1 << 16)
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			piece = info.Size() + 1
		}
	}
	var pieces []string
	for total := int64(0); total <= MaxBytes && piece <= MaxBytes+1; piece = min(2*piece, 1<<24) {
		var data strings.Builder
		data.Grow(int(piece))
		n, err := io.CopyN(&data, r, piece)
		if pieces, total = append(pieces, data.String()), total+n; errors.Is(err, io.EOF) && total <= MaxBytes {
			return strings.Join(pieces, ""), nil
		} else if err != nil && total <= MaxBytes {
			return "", fmt.Errorf("%w; copy or export it again", err)
		}
	}
	return "", errTooLarge
}

// foreign are the files that people mistake for tables, by how they begin.
var foreign = []struct{ magic, what string }{
	{"\xd0\xcf\x11\xe0", "an Office file in the old format, or one with a password: save it as .xlsx without a password, or as CSV"},
	{"%PDF-", "a PDF: copy its contents into a spreadsheet or a text file"},
	{`{\rtf`, "rich text: save it as plain text"},
	{"GGUF\x03", "a model: name it with --model"},
	{"ARROW1", "an Arrow file: export it as Parquet or JSON Lines"},
	{"version https://git-lfs", "a Git LFS pointer: fetch the file itself with `git lfs pull`"},
}

var (
	looksLikeJSON   = regexp.MustCompile(`^\s*(\{\s*(\}|["'][^"'\n]*["']\s*:)|\[\s*[\[{"\]])`)
	looksLikeMarkup = regexp.MustCompile(`^\s*(?i:<\?xml|<!doctype|<html|<table)`)
	openingFence    = regexp.MustCompile("^\\s*```\\w*[ \t]*\n")
)

func (t *Table) readText(data, ext string, opts Options) error {
	for _, f := range foreign {
		if strings.HasPrefix(data, f.magic) {
			return fmt.Errorf("%s is %s", t.Source, f.what)
		}
	}
	text, encoding, err := t.decode(data, opts.Encoding)
	if err != nil {
		return err
	}
	text = withoutFence(text)
	head := text[:min(len(text), 4096)]
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case opts.Format == Lines:
		err = t.readLines(text, opts)
	case opts.Format == JSON, opts.Format == "" && (ext == ".json" || ext == ".jsonl" || ext == ".ndjson" || looksLikeJSON.MatchString(head)):
		err = t.readJSON(text, opts)
	case opts.Format == "" && looksLikeMarkup.MatchString(head):
		return fmt.Errorf("%s is a web page or XML: open it in a spreadsheet, and save it as .xlsx or CSV", t.Source)
	case opts.Format == "" && opts.Separator == "" && !opts.NoHeader && (ext == ".txt" || ext == ".text" || ext == ""):
		err = t.readLinesOrTable(text, opts)
	default:
		err = t.readDelimited(text, opts)
	}
	t.Form += ", " + cmp.Or(encoding, "UTF-8")
	return err
}

// withoutFence blanks the Markdown fence around a text that was copied from a chat.
func withoutFence(text string) string {
	opening := openingFence.FindString(text[:min(len(text), 100)])
	if inner, closed := strings.CutSuffix(strings.TrimRight(text[len(opening):], " \t\n"), "\n```"); opening != "" && closed {
		return strings.Repeat("\n", strings.Count(opening, "\n")) + inner
	}
	return text
}
