package files

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
)

// standIn returns the URL of an object on a server that the handler plays.
func standIn(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return "s3://bucket/sales?anonymous=true&use_path_style=true&region=here&endpoint=" + server.URL
}

func TestABrokenDownloadGoesOn(t *testing.T) {
	const content = "y\n10\n20\n30\n"
	for name, c := range map[string]struct {
		breaks           int32
		changes, noRange bool
		want             string
	}{
		"twice":            {breaks: 2, want: "[10 20 30]"},
		"without ranges":   {breaks: 1, noRange: true, want: "[10 20 30]"},
		"every time":       {breaks: 9, want: "s3://bucket/sales: the download broke off after 9 bytes"},
		"on a new version": {breaks: 1, changes: true, want: "the object changed"},
	} {
		var requests atomic.Int32
		location := standIn(t, func(w http.ResponseWriter, r *http.Request) {
			n := requests.Add(1)
			if w.Header().Set("ETag", `"1"`); c.changes && n > 1 {
				w.Header().Set("ETag", `"2"`)
			}
			if c.noRange {
				r.Header.Del("Range")
			}
			if n <= c.breaks {
				w = cutWriter{w}
			}
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		})
		table, err := OpenTable(t.Context(), location)
		must(t, err)
		panel, _, err := data.Read(t.Context(), table, Name(location), data.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(panel.Series[0].Values)
		}
		if table.Close(); !strings.Contains(got, c.want) || errors.Is(err, data.ErrInvalid) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// A cutWriter sends three bytes of a body.
type cutWriter struct{ http.ResponseWriter }

func (w cutWriter) Write(p []byte) (int, error) {
	n, _ := w.ResponseWriter.Write(p[:3])
	return n, io.ErrClosedPipe
}

func TestAFailedListingIsNoAbsentObject(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		location := standIn(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("list-type") {
				w.WriteHeader(status)
			} else {
				w.WriteHeader(http.StatusNotFound)
			}
		})
		_, err := OpenTable(t.Context(), location)
		if statusOf(err) != status || errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), "s3://bucket/sales: listing") {
			t.Errorf("%d: %v", status, err)
		}
	}
}
