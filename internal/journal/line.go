package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
)

// A line ends with the CRC-32 of all that comes before this field.
const (
	sumField = `,"crc":"`
	sumEnd   = len(sumField) + 8 + len(`"}`)
)

func encode(lines *bytes.Buffer, r record) error {
	start, encoder := lines.Len(), json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	lines.Truncate(lines.Len() - len("}\n"))
	fmt.Fprintf(lines, "%s%08x\"}\n", sumField, crc32.ChecksumIEEE(lines.Bytes()[start:]))
	return nil
}

// decode returns nil if the line is damaged. One without a checksum is taken as it is.
func decode(line []byte) *record {
	line = bytes.TrimRight(line, "\r\n")
	if body := len(line) - sumEnd; body > 0 && bytes.HasPrefix(line[body:], []byte(sumField)) {
		if string(line[body+len(sumField):len(line)-2]) != fmt.Sprintf("%08x", crc32.ChecksumIEEE(line[:body])) {
			return nil
		}
	}
	r := &record{}
	if json.Unmarshal(line, r) != nil {
		return nil
	}
	return r
}

// Within a text, the quotes of this would be escaped.
var opening = regexp.MustCompile(`\{"(settings|question|neighbors|generation|result)":\{`)

// salvage finds the intact records in a damaged line, which has taken in its
// neighbors if the damage hit the end of one. Their spans are within the line.
func salvage(line []byte, visit func(span, *record) error) error {
	for _, at := range opening.FindAllIndex(line, -1) {
		var raw json.RawMessage
		if json.NewDecoder(bytes.NewReader(line[at[0]:])).Decode(&raw) != nil || !bytes.Contains(raw, []byte(sumField)) {
			continue
		}
		if r := decode(raw); r != nil {
			if err := visit(span{int64(at[0]), len(raw)}, r); err != nil {
				return err
			}
		}
	}
	return nil
}
