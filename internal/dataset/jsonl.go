package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const maxLine = 16 << 20

// readLines reads JSON Lines: an object on each line that is not blank. Its
// errors give the file and line, and the example of a good line.
func readLines(path string, r io.Reader, example string, visit func(place string, f fields) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLine)
	n := 1
	for ; scanner.Scan(); n++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		place := fmt.Sprintf("%s:%d", path, n)
		f, err := parseObject(line, example)
		if err == nil {
			err = visit(place, f)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over %d MiB: put each row on a line of its own", path, n, maxLine>>20)
	}
	return scanner.Err()
}

func parseObject(line []byte, example string) (fields, error) {
	if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return nil, errors.New("this is not UTF-8 text: save the file as JSON Lines in UTF-8")
	}
	if line[0] != '{' {
		return nil, fmt.Errorf("this is not a JSON object: the file must be JSON Lines, with one row on each line, as in %s", example)
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, fmt.Errorf("this is not complete JSON (%w): each line must hold one whole object, as in %s", err, example)
	}
	if decoder.InputOffset() < int64(len(line)) {
		return nil, errors.New("text follows the object: put each row on a line of its own, with no comma after it")
	}
	f := fields{}
	for name, value := range object {
		name = strings.ToLower(strings.TrimSpace(name))
		if _, twice := f[name]; twice {
			return nil, fmt.Errorf("two fields are named %q: rename one", name)
		}
		f[name] = value
	}
	return f, nil
}
