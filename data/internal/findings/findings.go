// Package findings collects what the steps of reading have to tell the user about one file.
package findings

import (
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// A Log holds the notes on a file, and words its errors.
type Log struct {
	Name string // of the file
	// Rows says that the source has rows, and no lines that a user could open it at.
	Rows bool
	// Lenient lets reading go on, with a guess, past a refusal that an option mends.
	Lenient bool

	Notes    []string
	Warnings []string // those of the notes that tell of a loss or a guess
	Problems []string // the refusals that were passed
}

// Errorf returns an error about the whole file.
func (l *Log) Errorf(format string, args ...any) error {
	return invalid.Errorf("%s: %s", l.Name, sentence(format, args))
}

// ErrorAt returns an error about one line.
func (l *Log) ErrorAt(line int, format string, args ...any) error {
	if l.Rows {
		return invalid.Errorf("%s, row %d: %s", l.Name, line, sentence(format, args))
	}
	return invalid.Errorf("%s:%d: %s", l.Name, line, sentence(format, args))
}

// Notef adds a note.
func (l *Log) Notef(format string, args ...any) {
	l.Notes = append(l.Notes, sentence(format, args))
}

// Warnf adds a note that says that the result lacks a series or a row, or rests on a guess.
func (l *Log) Warnf(format string, args ...any) {
	l.Notef(format, args...)
	l.Warnings = append(l.Warnings, l.Notes[len(l.Notes)-1])
}

// Adopt adds the notes on another file, under its name.
func (l *Log) Adopt(other *Log) {
	for _, note := range other.Notes {
		l.Notef("%s: %s", other.Name, note)
	}
	for _, warning := range other.Warnings {
		l.Warnings = append(l.Warnings, other.Name+": "+warning)
	}
}

// Refuse returns err, unless the log is lenient; the caller then carries on with a guess.
func (l *Log) Refuse(err error) error {
	if !l.Lenient {
		return err
	}
	l.Problems = append(l.Problems, err.Error())
	return nil
}

// sentence formats a message, and cuts short any text from the file that would flood the screen.
func sentence(format string, args []any) string {
	const longest = 2000
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = words.Clip(text, longest)
		}
	}
	return fmt.Sprintf(format, args...)
}
