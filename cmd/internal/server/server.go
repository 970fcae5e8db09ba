// Package server answers HTTP requests by running the command line's own commands.
//
// A request's query becomes a command's flags, its body the standard input, and the
// standard output its answer. So a flag or a key that is added to a command is served at
// once, and one that names a file or a URL is refused by its type, [config.Path].
package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/console"
)

// Options says what to serve. The zero value of each limit is its default.
type Options struct {
	// Each of these builds its command afresh, for one request.
	Forecast, Predict, Evaluate, Detect, Inspect func() *cobra.Command

	Models []string // the locations of saved models
	Token  string   // if set, requests must bear it

	MaxBody     int64         // in bytes
	MaxRequests int           // at work or waiting
	Timeout     time.Duration // of a request, from its headers to its answer

	Console *console.Console
}

// A Server is the handler of every route.
type Server struct {
	Options
	mux      *http.ServeMux
	origins  *http.CrossOriginProtection
	models   map[string]*model
	admitted chan struct{} // a place for each request at work or waiting
	working  chan struct{}
	metrics  metrics
	ballast  atomic.Int64 // its size in bytes
}

// New loads the models and returns the server.
func New(ctx context.Context, opts Options) (*Server, error) {
	opts.MaxBody, opts.MaxRequests = cmp.Or(opts.MaxBody, DefaultMaxBody), cmp.Or(opts.MaxRequests, DefaultMaxRequests)
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	s := &Server{
		Options: opts, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
		admitted: make(chan struct{}, opts.MaxRequests),
		working:  make(chan struct{}, 2*runtime.GOMAXPROCS(0)), // so that a long job need not hold up the short ones
	}
	if err := s.loadModels(ctx); err != nil {
		return nil, err
	}
	for _, r := range s.routes() {
		pattern := r.path
		if pattern == "/" {
			pattern += "{$}" // or it would match every path
		}
		s.mux.Handle(pattern, s.handle(r))
	}
	s.mux.Handle("/", s.handle(route{path: "other", answer: func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "there is no such route; /openapi.json lists them")
	}}))
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// A route is one method on one path. The handlers and the OpenAPI document are both made from it.
type route struct {
	method, path  string
	name, summary string
	public        bool // it needs no token

	command   func() *cobra.Command // if set, the route runs it
	withModel bool
	answers   []answerType // the first is the default

	answer    func(http.ResponseWriter, *http.Request) error // otherwise
	mediaType string
}

func (s *Server) routes() []route {
	return []route{
		{method: http.MethodPost, path: "/v1/forecast", name: "forecast", command: s.Forecast, answers: tableAndPageTypes},
		{method: http.MethodPost, path: "/v1/models/{name}/predict", name: "predict", command: s.Predict, withModel: true, answers: tableAndPageTypes},
		{method: http.MethodPost, path: "/v1/evaluate", name: "evaluate", command: s.Evaluate, answers: tableAndPageTypes},
		{method: http.MethodPost, path: "/v1/detect", name: "detect", command: s.Detect, answers: tableTypes},
		{method: http.MethodPost, path: "/v1/inspect", name: "inspect", command: s.Inspect, answers: []answerType{jsonAnswer}},
		{method: http.MethodGet, path: "/", name: "page", summary: "Give the page on which to drop a file", public: true, answer: s.writeDropPage, mediaType: htmlType},
		{method: http.MethodGet, path: "/healthz", name: "health", summary: "Say that the server is up", public: true, answer: health, mediaType: plainText},
		{method: http.MethodGet, path: "/metrics", name: "metrics", summary: "Give metrics in Prometheus's text format", answer: s.writeMetrics, mediaType: plainText},
		{method: http.MethodGet, path: "/openapi.json", name: "openapi", summary: "Give this document", answer: s.writeOpenAPI, mediaType: jsonType},
	}
}

func (rt route) methods() []string {
	if rt.method == http.MethodGet {
		return []string{http.MethodGet, http.MethodHead}
	}
	return []string{rt.method}
}

func (s *Server) handle(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, status := time.Now(), http.StatusOK
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		err := s.respond(rt, w, r)
		if err != nil {
			status = statusOf(err)
		}
		s.metrics.observe(rt.path, status, time.Since(start))
		switch _, sent := errors.AsType[sentError](err); {
		case err == nil || sent:
		case r.Body == http.NoBody:
			writeProblem(w, err)
		default:
			refuseUnread(w, r, err, start.Add(s.Timeout))
		}
	}
}

func (s *Server) respond(rt route, w http.ResponseWriter, r *http.Request) error {
	if err := s.guard(rt, w, r); err != nil {
		return err
	}
	switch {
	case rt.method != "" && !slices.Contains(rt.methods(), r.Method):
		w.Header()["Allow"] = rt.methods()
		return refuse(http.StatusMethodNotAllowed, "%s takes %s, not %s", rt.path, rt.method, r.Method)
	case rt.command != nil:
		return s.runCommand(rt, w, r)
	}
	return rt.answer(w, r)
}

func health(w http.ResponseWriter, _ *http.Request) error {
	send(w, http.StatusOK, plainText, []byte("ok\n"))
	return nil
}
