package console

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/plume-forecast/plume/forecast"
)

// An Event is one line of JSON for a client: a program that runs plume, as the Python package does.
type Event[T any] struct {
	Kind  string `json:"kind"` // note, warning, progress, error, or what [Send] was given
	Value T      `json:"value"`
}

// ForClient returns a console that writes everything on w as events.
func ForClient(w io.Writer) *Console { return &Console{screen: &screen{events: json.NewEncoder(w)}} }

// Send gives an event to the console's client, if it has one.
func Send[T any](c *Console, kind string, value T) {
	if c != nil && c.events != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		_ = c.events.Encode(Event[T]{kind, value}) // a client that has left needs no news
	}
}

func (s *screen) sendLine(line string) {
	event := Event[string]{"note", strings.TrimPrefix(line, "note: ")}
	if warning, ok := strings.CutPrefix(line, warningPrefix); ok {
		event = Event[string]{"warning", warning}
	}
	_ = s.events.Encode(event)
}

func (m *meter) send(p forecast.Progress, elapsed time.Duration) {
	if elapsed-m.lastTime >= barDelay {
		m.lastTime = elapsed
		_ = m.console.events.Encode(Event[string]{"progress", m.label + ": " + status(int64(p.Done), int64(p.Total), elapsed)})
	}
}
