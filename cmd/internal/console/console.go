// Package console shows notes and progress on standard error.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/vbauerster/mpb/v8"
	"golang.org/x/term"
)

// A Console is safe for concurrent use. A nil Console shows nothing.
type Console struct {
	w        io.Writer
	terminal bool
	still    bool // it shows no progress

	mu    sync.Mutex
	bars  *mpb.Progress // nil unless a bar is on the screen
	bar   *mpb.Bar
	owner *meter
}

// New returns a console on w, which draws bars if w is a terminal.
func New(w io.Writer) *Console {
	file, ok := w.(*os.File)
	return &Console{w: w, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// WithoutProgress returns a console on w that shows only notes.
func WithoutProgress(w io.Writer) *Console { return &Console{w: w, still: true} }

// Notef shows one line.
func (c *Console) Notef(format string, args ...any) {
	if c == nil {
		return
	}
	line := Printable(fmt.Sprintf(format, args...)) + "\n"
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseBar() // the next report draws it again
	fmt.Fprint(c.w, line)
}

// Notes shows each sentence as a note.
func (c *Console) Notes(notes []string) {
	for _, note := range notes {
		c.Notef("note: %s", note)
	}
}

// Printable replaces the control characters by which text from a file could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
