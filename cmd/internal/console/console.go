// Package console shows warnings, notes and progress on standard error.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vbauerster/mpb/v8"
	"golang.org/x/term"

	"github.com/plume-forecast/plume/forecast"
)

// A Console is safe for concurrent use. A nil Console shows nothing.
type Console struct {
	*screen
	quiet bool                      // it shows only warnings
	known func(warning string) bool // if set, it tells the warnings that count as notes
}

// A screen is shared by a console and those made from it.
type screen struct {
	w        io.Writer
	terminal bool
	watch    func(label string, p forecast.Progress) // if set, it takes the progress
	events   *json.Encoder                           // in place of w, for a client

	mu    sync.Mutex
	bars  *mpb.Progress // nil unless a bar is on the screen
	bar   *mpb.Bar
	owner *meter
}

// New returns a console on w, which draws bars if w is a terminal.
func New(w io.Writer) *Console {
	file, ok := w.(*os.File)
	return &Console{screen: &screen{w: w, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}}
}

// Watched returns a console on w that shows only warnings and notes, and gives its progress to watch.
func Watched(w io.Writer, watch func(label string, p forecast.Progress)) *Console {
	return &Console{screen: &screen{w: w, watch: watch}}
}

// Quiet returns a console like c that shows only warnings.
func (c *Console) Quiet() *Console {
	if c == nil {
		return nil
	}
	return &Console{screen: c.screen, quiet: true, known: c.known}
}

// Knowing returns a console like c on which the warnings that the user has already had are notes.
func (c *Console) Knowing(known func(warning string) bool) *Console {
	if c == nil {
		return nil
	}
	return &Console{screen: c.screen, quiet: c.quiet, known: known}
}

// Notef shows one line, unless the console is quiet.
func (c *Console) Notef(format string, args ...any) {
	if c != nil && !c.quiet {
		c.show(fmt.Sprintf(format, args...))
	}
}

const warningPrefix = "warning: "

// Warnf says that a result lacks a series or a row, or rests on a guess.
func (c *Console) Warnf(format string, args ...any) {
	switch warning := fmt.Sprintf(format, args...); {
	case c == nil:
	case c.known != nil && c.known(warning):
		c.Notef("note: %s", warning)
	default:
		c.show(warningPrefix + warning)
	}
}

// Notes shows each sentence as a note, or as a warning if it is among the warnings.
func (c *Console) Notes(notes []string, warnings ...string) {
	for _, note := range notes {
		if slices.Contains(warnings, note) {
			c.Warnf("%s", note)
		} else {
			c.Notef("note: %s", note)
		}
	}
}

// Relay shows a line that another console wrote.
func (c *Console) Relay(line string) {
	if warning, ok := strings.CutPrefix(line, warningPrefix); ok {
		c.Warnf("%s", warning)
	} else {
		c.Notef("%s", line)
	}
}

func (s *screen) show(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.events != nil {
		s.sendLine(line)
		return
	}
	s.eraseBar() // the next report draws it again
	fmt.Fprintln(s.w, Printable(line))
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
