package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sales is two series of 60 days, one with a name that is not ASCII.
var sales = func() string {
	text := "店,day,units\n"
	for day := range 60 {
		text += fmt.Sprintf("north,%d,%d\n東京,%[1]d,%[3]d\n", day+1, 50+day%7*5+day*day%3, 20+day/3)
	}
	return text
}()

// A site is a server on loopback.
type site struct {
	*httptest.Server
	t     *testing.T
	token string
	doc   openAPI
}

type openAPI struct {
	Paths map[string]map[string]struct {
		Parameters []struct{ Name, In string }
		Responses  map[string]struct{ Content map[string]json.RawMessage }
	}
}

func start(t *testing.T, change func(*server.Options)) *site {
	t.Helper()
	opts := cli.Served()
	if change != nil {
		change(&opts)
	}
	s := &site{Server: httptest.NewServer(must(server.New(t.Context(), opts))), t: t, token: opts.Token}
	t.Cleanup(s.Close)
	if err := json.Unmarshal([]byte(s.do("GET /openapi.json", "").body), &s.doc); err != nil {
		t.Fatal(err)
	}
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) detail() string {
	var problem struct{ Detail string }
	_ = json.Unmarshal([]byte(r.body), &problem) // anything else has no detail
	return problem.Detail
}

// request returns a request such as "POST /v1/forecast", with headers such as "Accept: text/csv".
func (s *site) request(line string, body io.Reader, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.URL+target, body))
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	return request
}

func (s *site) do(line, body string, headers ...string) reply {
	s.t.Helper()
	return s.send(s.request(line, strings.NewReader(body), headers...))
}

// send also holds every answer of every test to the OpenAPI document.
func (s *site) send(request *http.Request) reply {
	s.t.Helper()
	response, err := s.Client().Do(request)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	r := reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
	path := request.URL.Path
	if strings.HasPrefix(path, "/v1/models/") {
		path = "/v1/models/{name}/predict"
	}
	if operation, ok := s.doc.Paths[path][strings.ToLower(request.Method)]; ok && r.status != http.StatusInternalServerError {
		mediaType, _, _ := strings.Cut(r.header.Get("Content-Type"), ";")
		if _, documented := operation.Responses[strconv.Itoa(r.status)].Content[mediaType]; !documented {
			s.t.Errorf("%s: the document lacks a %d of %s", path, r.status, mediaType)
		}
	}
	return r
}

func (s *site) expect(r reply, status int, words string) {
	s.t.Helper()
	if r.status != status || !strings.Contains(r.body+r.detail(), words) {
		s.t.Errorf("got %d %.300s, want %d with %q", r.status, r.body, status, words)
	}
}

// plume runs the command line on a standard input.
func plume(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	root := cli.Plume()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&notes)
	err = root.ExecuteContext(t.Context())
	return out.String(), notes.String(), err
}

// standIn returns a command that does what a test needs in the place of forecast.
func standIn(run func(*cobra.Command) error) func() *cobra.Command {
	return func() *cobra.Command {
		return &cobra.Command{Use: "forecast", RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd) }}
	}
}
