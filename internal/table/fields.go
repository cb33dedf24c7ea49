package table

import (
	"errors"
	"strings"
)

// A splitter cuts delimited text into records. encoding/csv either refuses a
// quote inside a field, as in 5" nail, or lets an unclosed one swallow the
// rows after it; this takes the first and refuses the second.
type splitter struct {
	rest string
	// separator is empty for one field a line.
	separator string
	// line is the one on which rest starts.
	line int
}

var errQuote = errors.New(`a field opens with a quote that does not close where the field ends: close it, and write a quote inside it twice, as in "a 5"" nail"`)

// record returns the next record's fields, appended to buffer.
func (s *splitter) record(buffer []string) ([]string, error) {
	for {
		field, err := s.field()
		if err != nil {
			return nil, err
		}
		buffer = append(buffer, field)
		if s.rest == "" || len(buffer) > maxColumns {
			return buffer, nil
		}
		if s.rest[0] == '\n' {
			s.rest, s.line = s.rest[1:], s.line+1
			return buffer, nil
		}
		s.rest = s.rest[len(s.separator):]
	}
}

// field reads up to the next separator or the end of the line.
func (s *splitter) field() (string, error) {
	if inside, quoted := strings.CutPrefix(s.skipSpace(s.rest), `"`); quoted {
		end := closingQuote(inside)
		if end < 0 {
			return "", errQuote
		}
		breaks := strings.Count(inside[:end], "\n")
		if after := s.skipSpace(inside[end+1:]); s.atEnd(after) {
			s.rest, s.line = after, s.line+breaks
			return strings.ReplaceAll(inside[:end], `""`, `"`), nil
		}
		// The quotes belong to the text, as in: "Ciao" means what?
		if breaks > 0 || strings.HasSuffix(inside[:end], `\`) || s.separator != "" && strings.Contains(inside[:end], s.separator) {
			return "", errQuote
		}
	}
	stop := byte('\n')
	if s.separator != "" {
		stop = s.separator[0]
	}
	end := 0
	for end < len(s.rest) && s.rest[end] != '\n' && (s.rest[end] != stop || !s.atEnd(s.rest[end:])) {
		end++
	}
	field := s.rest[:end]
	s.rest = s.rest[end:]
	return field, nil
}

func (s *splitter) atEnd(text string) bool {
	return text == "" || text[0] == '\n' || s.separator != "" && strings.HasPrefix(text, s.separator)
}

func (s *splitter) skipSpace(text string) string {
	if s.separator == " " {
		return text
	}
	return strings.TrimLeft(text, " ")
}

// closingQuote returns the offset of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; !strings.HasPrefix(text[at:], `""`) {
			return at
		}
	}
}
