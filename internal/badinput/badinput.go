// Package badinput marks the errors that the user can cure by changing the
// command or its files. They end the program with exit code 2.
package badinput

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark returns err as bad input, or nil if err is nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Errorf formats an error and marks it.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err is marked, or wraps an error that is.
func Is(err error) bool { return errors.As(err, &marked{}) }
