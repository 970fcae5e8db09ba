package server

import (
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
)

// parameters returns the flags of a command that a request may set.
func parameters(cmd *cobra.Command) (flags []*pflag.Flag) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() != config.PathType {
			flags = append(flags, flag)
		}
	})
	return flags
}

// setFlags gives a command the flags that a query stands for.
func setFlags(cmd *cobra.Command, rawQuery string) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return data.Invalidf("the query cannot be read: %w", err)
	}
	var args []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		flag := cmd.Flags().Lookup(name)
		switch {
		case flag == nil:
			var names []string
			for _, flag := range parameters(cmd) {
				names = append(names, flag.Name)
			}
			return data.Invalidf("unknown parameter %q; use %s", name, strings.Join(names, ", "))
		case flag.Value.Type() == config.PathType:
			return data.Invalidf("%s names a file or a URL, or a part of a database, which a request cannot; send the data as the body", name)
		}
		for _, value := range query[name] {
			if value == "" {
				value = flag.NoOptDefVal // so that ?details is --details
			}
			args = append(args, "--"+name+"="+value)
		}
	}
	if err := cmd.ParseFlags(args); err != nil {
		return data.Invalidf("%w", err)
	}
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return data.Invalidf("%w", err)
	}
	return nil
}

// nameOf returns the name that a request's Content-Disposition gives its body, if any.
func nameOf(r *http.Request) string {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition")) // what cannot be read gives no name
	return params["filename"]
}

// checkBody refuses from its headers alone a body that could not be used.
func (s *Server) checkBody(r *http.Request) error {
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") {
		return refuse(http.StatusUnsupportedMediaType, "send the file itself as the body, not a form; with curl, use --data-binary @FILE")
	}
	if r.ContentLength > s.MaxBody {
		return s.errBodyTooLarge()
	}
	return nil
}

func (s *Server) errBodyTooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "the body is over %s bytes; gzip it, send fewer series, or raise --max-body", report.Count(int(s.MaxBody)))
}

// readBody reads the whole body before any work starts: a slow client then holds no
// worker, and net/http notices that a client has left only once its body is read.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request, deadline time.Time) ([]byte, error) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(deadline) // without a connection there is no wait
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, s.MaxBody))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, s.errBodyTooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, s.errTimeout()
	case err != nil:
		return nil, data.Invalidf("the body was cut short: %w", err)
	case len(body) == 0:
		return nil, data.Invalidf("the body is empty; send the data in it, as with curl --data-binary @FILE")
	}
	_ = connection.SetReadDeadline(time.Time{})
	r.Body = http.NoBody
	return body, nil
}

// refuseUnread sends a refusal, and then discards the rest of the body until the deadline. Many
// clients send all of theirs before they listen, and would otherwise see only a broken pipe.
func refuseUnread(w http.ResponseWriter, r *http.Request, err error, deadline time.Time) {
	connection := http.NewResponseController(w)
	_ = connection.EnableFullDuplex() // these fail only where there is no connection to wait on
	_ = connection.SetReadDeadline(deadline)
	w.Header().Set("Connection", "close")
	writeProblem(w, err)
	_ = connection.Flush()
	_, _ = io.Copy(io.Discard, r.Body)
}
