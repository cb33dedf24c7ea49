package table

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const cureEncoding = "save the file as UTF-8, or name its encoding, as in --encoding shift_jis"

// encodingAliases are Python's names for what the web calls otherwise.
var encodingAliases = map[string]string{
	"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "macroman": "macintosh", "mac_roman": "macintosh", "latin-1": "latin1", "utf-8-sig": "utf-8",
}

var marks = []struct {
	mark, name string
	encoding   encoding.Encoding
}{
	{"\xef\xbb\xbf", "UTF-8", unicode.UTF8},
	{"\xff\xfe\x00\x00", "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", "UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// decode returns a file as UTF-8 whose lines end in "\n", and the name of its encoding.
func (t *Table) decode(data, given string) (text, name string, err error) {
	enc, name, err := chooseEncoding(data, given)
	if err != nil {
		return "", "", err
	}
	if text = data; enc != unicode.UTF8 {
		if text, err = enc.NewDecoder().String(data); err != nil {
			return "", "", fmt.Errorf("%s is not %s (%w): %s", t.Source, name, err, cureEncoding)
		}
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	text = strings.ReplaceAll(strings.TrimLeft(text, "\ufeff"), "\n\ufeff", "\n") // of files joined together
	text = strings.TrimRight(text, "\x00\x1a")                                    // padding, and DOS's end of file

	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", "", t.errorf(lineAt(text, at), "there is a NUL byte here, so this is not text: remove it, or export the file again as CSV, .xlsx, JSON or Parquet")
	}
	bad := firstInvalid(text)
	if enc != unicode.UTF8 {
		bad = strings.IndexRune(text, utf8.RuneError)
	}
	if bad >= 0 {
		return "", "", t.errorf(lineAt(text, bad), "%s is not %s: retype it, or %s", wordAt(text, bad), name, cureEncoding)
	}
	if enc == charmap.Windows1252 && given == "" {
		at := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
		t.warnf(lineAt(text, at), "the file is not UTF-8, and is read as Windows-1252; if %s is wrong, %s", wordAt(text, at), cureEncoding)
	}
	return text, name, nil
}

func chooseEncoding(data, given string) (encoding.Encoding, string, error) {
	for _, m := range marks {
		if strings.HasPrefix(data, m.mark) {
			return m.encoding, m.name, nil
		}
	}
	if given != "" {
		enc, err := htmlindex.Get(cmp.Or(encodingAliases[strings.ToLower(given)], given))
		if err != nil {
			return nil, "", fmt.Errorf("--encoding %s is unknown: give a name such as utf-8, windows-1251, macintosh, gbk, big5, shift_jis or euc-kr", given)
		}
		return enc, given, nil
	}
	switch {
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16", nil
	case len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16", nil
	case !utf8.ValidString(data) && couldBeWestern(data):
		return charmap.Windows1252, "Windows-1252", nil
	}
	return unicode.UTF8, "UTF-8", nil
}

// couldBeWestern tells Windows-1252 from damaged UTF-8, which still has valid
// sequences, and from the encodings of other scripts, whose words are long
// runs of high bytes.
func couldBeWestern(data string) bool {
	const longestRun = 3 // as in “Éé
	var valid, invalid, inLongRuns, run int
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRuneInString(data[i:])
		switch {
		case r < utf8.RuneSelf:
			run = 0
		case size > 1:
			valid++
		case strings.IndexByte("\x81\x8d\x8f\x90\x9d", data[i]) >= 0: // unassigned
			return false
		default:
			invalid++
			if run++; run > longestRun {
				inLongRuns++
			}
		}
		i += size
	}
	return valid*20 < invalid && inLongRuns*20 < invalid
}

func firstInvalid(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func wordAt(text string, offset int) string {
	const breaks = " \t\n,;\""
	word := text[strings.LastIndexAny(text[:offset], breaks)+1:]
	if end := strings.IndexAny(word, breaks); end >= 0 {
		word = word[:end]
	}
	return Excerpt(word)
}
