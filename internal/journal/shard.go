package journal

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const maxShards = 10_000

// A Shard is one of Count parts of a run, written "2/3". The zero Shard is a whole run.
type Shard struct {
	// Number counts from 1.
	Number, Count int
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Number, s.Count) }

// MarshalText implements encoding.TextMarshaler.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Shard) UnmarshalText(text []byte) error {
	number, count, _ := strings.Cut(string(text), "/")
	var err1, err2 error
	s.Number, err1 = strconv.Atoi(number)
	s.Count, err2 = strconv.Atoi(count)
	if errors.Join(err1, err2) != nil || s.Number < 1 || s.Number > s.Count || s.Count > maxShards {
		return fmt.Errorf("%q is no shard: give i/n, with i from 1 to n and n up to %d, as in 2/3", text, maxShards)
	}
	return nil
}
