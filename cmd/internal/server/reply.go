package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/data"
)

const (
	plainText   = "text/plain"
	jsonType    = "application/json"
	htmlType    = "text/html"
	eventsType  = "text/event-stream"
	problemType = "application/problem+json"

	noteHeader = "Plume-Note"
	// statusClientLeft is nginx's status for a client that left. Only the metrics ever show it.
	statusClientLeft = 499
)

// A problem is a refusal, in the form of RFC 9457.
type problem struct {
	Title    string              `json:"title"`
	Status   int                 `json:"status"`
	Detail   string              `json:"detail"`
	Question *data.QuestionError `json:"question,omitempty"`
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) error {
	return &problem{Status: status, Detail: fmt.Sprintf(format, args...)}
}

// statusOf returns the status of an error. A job touches no file and no network, so
// even what is not plainly bad input, such as training that diverges, is the request's doing.
func statusOf(err error) int {
	switch p, refused := errors.AsType[*problem](err); {
	case refused:
		return p.Status
	case errors.Is(err, data.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, data.ErrInvalid):
		return http.StatusBadRequest
	}
	return http.StatusUnprocessableEntity
}

func problemOf(err error) problem {
	status := statusOf(err)
	question, _ := errors.AsType[*data.QuestionError](err)
	return problem{http.StatusText(status), status, console.Printable(err.Error()), question}
}

func writeProblem(w http.ResponseWriter, err error) {
	p := problemOf(err)
	if p.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	body, _ := json.Marshal(p) // text and numbers
	send(w, p.Status, problemType, append(body, '\n'))
}

// sendTimeout is how long a client has to take its answer.
const sendTimeout = 2 * time.Minute

// send writes a whole answer. If that fails the client has gone, and there is no one to tell.
func send(w http.ResponseWriter, status int, mediaType string, body []byte) {
	if strings.HasPrefix(mediaType, "text/") {
		mediaType += "; charset=utf-8"
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// addNotes gives each line that a command printed on standard error a header, with % and what
// is not ASCII percent-encoded. They are cut to fit the buffers of common proxies.
func addNotes(header http.Header, printed string) {
	const longest, room = 1000, 3000
	lines, used := strings.Split(strings.TrimSuffix(printed, "\n"), "\n"), 0
	for i, line := range lines {
		var note []byte
		for _, r := range line {
			if len(note) > longest {
				note = append(note, "..."...)
				break
			}
			note = appendEncoded(note, r)
		}
		if used += len(noteHeader) + len(note); used > room {
			header.Add(noteHeader, fmt.Sprintf("and %d more notes", len(lines)-i))
			return
		}
		if len(note) > 0 {
			header.Add(noteHeader, string(note))
		}
	}
}

func appendEncoded(note []byte, r rune) []byte {
	if r >= ' ' && r <= '~' && r != '%' {
		return append(note, byte(r))
	}
	for _, b := range []byte(string(r)) {
		note = fmt.Appendf(note, "%%%02X", b)
	}
	return note
}
