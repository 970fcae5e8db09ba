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
	"strconv"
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

// A tableType is a format in which the server answers.
type tableType struct {
	mediaType string
	format    data.Format
	aliases   []string // in an Accept header
}

var tableTypes = []tableType{
	{"text/csv", data.CSV, []string{"*/*", "text/*", plainText}},
	{jsonType, data.JSON, []string{"application/*"}},
	{"application/vnd.apache.parquet", data.Parquet, []string{"application/parquet", "application/x-parquet"}},
}

// negotiate returns the type that the Accept headers like best. Of equals it takes the
// first that is named in full.
func negotiate(accept []string) (tableType, error) {
	wishes := strings.Join(accept, ",")
	if strings.TrimSpace(wishes) == "" {
		return tableTypes[0], nil
	}
	var best tableType
	var bestQuality float64
	for wish := range strings.SplitSeq(wishes, ",") {
		name, params, _ := mime.ParseMediaType(wish) // what cannot be read matches nothing
		quality, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			quality = 1
		}
		if strings.Contains(name, "*") {
			quality *= 0.9999 // qualities have three decimals
		}
		for _, t := range tableTypes {
			if quality > bestQuality && (name == t.mediaType || slices.Contains(t.aliases, name)) {
				best, bestQuality = t, quality
			}
		}
	}
	if bestQuality == 0 {
		return best, refuse(http.StatusNotAcceptable, "set Accept to text/csv, application/json or application/vnd.apache.parquet")
	}
	return best, nil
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
	return body, nil
}
