package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/plume-forecast/plume/forecast"
)

// progressInterval is how often a client hears of progress.
const progressInterval = 200 * time.Millisecond

// A progressEvent says how far a stage, such as "training", has come.
type progressEvent struct {
	Stage string `json:"stage"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// A fileEvent is one file of a command's result.
type fileEvent struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

func (c *call) watch(stage string, p forecast.Progress) {
	if p.Total > 0 {
		c.progress.Store(&progressEvent{stage, p.Done, p.Total})
	}
}

// attach adds a file to the answer. The files share its limit.
func (c *call) attach(name string, write func(io.Writer) error) error {
	file := answer{limit: c.answer.limit}
	if err := write(&file); err != nil {
		return err
	}
	c.answer.limit -= int64(file.buffer.Len())
	c.files = append(c.files, fileEvent{name, file.buffer.Bytes()})
	return nil
}

// streamEvents answers with server-sent events: progress while the call runs, then its notes, and
// then either a problem, or its files and done. One run so gives a page and all its downloads, and
// the server need keep nothing. A problem is returned too, for the metrics.
func (s *Server) streamEvents(ctx context.Context, w http.ResponseWriter, c *call, finished <-chan error) error {
	w.Header().Set("Content-Type", eventsType)
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the progress back
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	var err error
	for running := true; running; {
		select {
		case <-ticker.C:
			if p := c.progress.Swap(nil); p != nil {
				sendEvent(w, "progress", p)
			}
		case err = <-finished:
			running = false
		case <-ctx.Done():
			running = false
		}
	}
	if ctx.Err() != nil {
		err = s.errStopped(ctx)
	} else {
		for note := range strings.Lines(c.notes.String()) {
			sendEvent(w, "note", strings.TrimSuffix(note, "\n"))
		}
	}
	if err != nil {
		sendEvent(w, "problem", problemOf(err))
		return sentError{err}
	}
	for _, file := range c.files {
		sendEvent(w, "file", file)
	}
	sendEvent(w, "done", len(c.files))
	return nil
}

// A sentError is one that the client has already been told.
type sentError struct{ error }

func (e sentError) Unwrap() error { return e.error }

// sendEvent writes one event. If that fails the client has gone, which ends the request's context.
func sendEvent[T any](w http.ResponseWriter, name string, value T) {
	connection := http.NewResponseController(w)
	_ = connection.SetWriteDeadline(time.Now().Add(sendTimeout))
	fmt.Fprintf(w, "event: %s\ndata: ", name)
	_ = json.NewEncoder(w).Encode(value)
	fmt.Fprintln(w)
	_ = connection.Flush()
}
