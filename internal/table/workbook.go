package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// A workbook is an open .xlsx file. excelize writes these, but its streaming
// reader does not say which cells are numbers, and rounds them as they are shown.
type workbook struct {
	parts map[string]*zip.File
	// room is what may still be decompressed.
	room    uint64
	sheets  []sheet
	strings []string
	// formats has the number format of each cell style.
	formats  []numberFormat
	from1904 bool
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// readWorkbook reads the one visible sheet that has a header, unless opts name another.
func (t *Table) readWorkbook(data string, opts Options) error {
	w, err := openWorkbook(data)
	if err != nil {
		return t.damagedWorkbook(err)
	}
	var names, fitting []string
	var best *Table
	for _, s := range w.sheets {
		names = append(names, s.Name)
		if opts.Sheet == "" && s.State != "" && s.State != "visible" || opts.Sheet != "" && !strings.EqualFold(Trim(s.Name), Trim(opts.Sheet)) {
			continue
		}
		read := &Table{Source: t.Source, Workbook: true, spans: map[int]int{}, Form: fmt.Sprintf("workbook, sheet %q", s.Name)}
		if len(w.sheets) > 1 {
			read.Source += "[" + s.Name + "]"
		}
		if err := w.readSheet(read, s.part); err != nil {
			return err
		}
		if read.takeHeader(opts) > 0 && len(read.Rows) > 0 {
			best, fitting = read, append(fitting, s.Name)
		} else if best == nil || fitting == nil && len(read.Rows) > len(best.Rows) {
			best = read
		}
	}
	switch {
	case best == nil:
		return fmt.Errorf("%s has no such sheet: give --sheet one of %s", t.Source, Excerpts(names))
	case len(fitting) > 1:
		return fmt.Errorf("%s has several sheets that could be meant (%s): choose one with --sheet", t.Source, Excerpts(fitting))
	}
	*t = *best
	return nil
}

func (t *Table) damagedWorkbook(err error) error {
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("cannot read %s: unpacked, %w", t.Source, err)
	}
	return fmt.Errorf("%s is not a whole .xlsx workbook (%w): save it again as .xlsx or CSV; if it is an archive, unpack it", t.Source, err)
}

func openWorkbook(data string) (*workbook, error) {
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	w := &workbook{parts: map[string]*zip.File{}, room: MaxBytes}
	for _, f := range archive.File {
		w.parts[partName(f.Name)] = f
	}
	main := "xl/workbook.xml"
	if links, err := w.links(""); err == nil {
		main = cmp.Or(target(links, "officeDocument"), main)
	}
	var book struct {
		XMLName    xml.Name `xml:"workbook"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	if err := w.unmarshal(main, &book); err != nil {
		return nil, err
	}
	links, err := w.links(main)
	if err != nil {
		return nil, err
	}
	for _, s := range book.Sheets {
		if i := slices.IndexFunc(links, func(l link) bool { return l.ID == s.Link && path.Base(l.Type) == "worksheet" }); i >= 0 {
			s.part = links[i].Target
			w.sheets = append(w.sheets, s)
		}
	}
	w.from1904 = book.Properties.From1904
	return w, cmp.Or(w.readStyles(target(links, "styles")), w.readStrings(target(links, "sharedStrings")))
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// links returns what a part refers to, with targets from the archive's root.
func (w *workbook) links(part string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	err := w.unmarshal(dir+"_rels/"+name+".rels", &list)
	for i, l := range list.Links {
		if !path.IsAbs(l.Target) {
			list.Links[i].Target = path.Join(dir, l.Target)
		}
	}
	return list.Links, err
}

func target(links []link, kind string) string {
	for _, l := range links {
		if path.Base(l.Type) == kind {
			return l.Target
		}
	}
	return ""
}

func (w *workbook) read(part string) ([]byte, error) {
	f := w.parts[partName(part)]
	if f == nil {
		return nil, fmt.Errorf("it has no %s", part)
	}
	if f.UncompressedSize64 > w.room { // archive/zip holds a part to its stated size
		return nil, errTooLarge
	}
	w.room -= f.UncompressedSize64
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, f.UncompressedSize64, f.UncompressedSize64+1) // the lexer appends a byte
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, r) // for the checksum
	return data, err
}

func (w *workbook) unmarshal(part string, v any) error {
	data, err := w.read(part)
	if err != nil {
		return err
	}
	return xml.Unmarshal(data, v)
}

func (w *workbook) readStyles(part string) error {
	if w.parts[partName(part)] == nil {
		return nil
	}
	type style struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []style `xml:"numFmts>numFmt"`
		Cells  []style `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, s := range styles.Custom {
		custom[s.ID] = parseFormat(s.Code)
	}
	for _, s := range styles.Cells {
		if _, known := custom[s.ID]; !known {
			custom[s.ID] = parseFormat(builtinFormat(s.ID))
		}
		w.formats = append(w.formats, custom[s.ID])
	}
	return nil
}

func (w *workbook) readStrings(part string) error {
	if w.parts[partName(part)] == nil {
		return nil
	}
	data, err := w.read(part)
	if err != nil {
		return err
	}
	for x := newElements(data); x.next(); {
		if x.opens("si") {
			if w.strings = append(w.strings, x.richText("si")); len(w.strings) > maxCells {
				return errTooLarge
			}
		}
	}
	return nil
}
