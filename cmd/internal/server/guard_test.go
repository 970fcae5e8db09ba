package server_test

import (
	"errors"
	"io"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/server"
	"github.com/plume-forecast/plume/data"
)

const naive = "POST /v1/forecast?horizon=1&model=naive"

// Address binds nothing.
func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for listen, want := range map[string]string{
		"127.0.0.1:8080": "127.0.0.1:8080", "localhost:0": "127.0.0.1:0", "[::1]:80": "[::1]:80",
		":8080": "", "0.0.0.0:8080": "", "[::]:8080": "", "192.0.2.1:8080": "", "localhost.example:8080": "",
	} {
		if got, err := server.Address(listen, ""); got != want || errors.Is(err, data.ErrInvalid) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", listen, got, err, want)
		}
		if _, err := server.Address(listen, "secret"); err != nil {
			t.Errorf("%s with a token: %v", listen, err)
		}
	}
	for _, listen := range []string{"8080", "localhost:http", "localhost:70000"} {
		if _, err := server.Address(listen, "secret"); !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%s: got %v", listen, err)
		}
	}
}

// These names are only ever headers of requests to the test's own server.
func TestAnotherSiteCannotUseIt(t *testing.T) {
	s := start(t, nil)
	for _, headers := range [][]string{
		{"Origin: https://shop.example", "Content-Type: text/plain"}, // a form, in an old browser
		{"Origin: null"},
		{"Sec-Fetch-Site: cross-site"},
		{"Sec-Fetch-Site: same-site", "Origin: http://localhost:3000"},
		{"Host: shop.example:8080", "Origin: http://shop.example:8080", "Sec-Fetch-Site: same-origin"}, // a rebound name
		{"Host: 127.0.0.1.shop.example"},
	} {
		s.expect(s.do(naive, sales, headers...), 403, "")
	}
	s.expect(s.do("GET /metrics", "", "Host: shop.example"), 403, "PLUME_TOKEN")
	for _, host := range []string{"localhost:8080", "[::1]:8080", "127.0.0.1"} {
		s.expect(s.do(naive, sales, "Host: "+host), 200, "north")
	}
}

func TestToken(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Token = "secret" })
	s.expect(s.do(naive, sales, "Host: plume.example"), 200, "north")
	for _, authorization := range []string{"", "Bearer", "Bearer secre", "Bearer secrets", "Basic secret"} {
		for _, line := range []string{naive, "GET /metrics", "GET /openapi.json"} {
			s.expect(s.do(line, "", "Authorization: "+authorization), 401, "Bearer TOKEN")
		}
	}
	s.expect(s.do("GET /healthz", "", "Authorization: "), 200, "ok")
}

func TestNoRequestNamesALocation(t *testing.T) {
	t.Chdir(t.TempDir())
	s := start(t, nil)
	const refusal = "names a file or a URL"
	location := regexp.MustCompile("`(FILE|DIR|MODEL|URL|PATH|SQL)S?`")
	served := cli.Served()
	for _, cmd := range []*cobra.Command{served.Forecast(), served.Predict(), served.Evaluate(), served.Detect(), served.Inspect()} {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if location.MatchString(flag.Usage) && flag.Value.Type() != config.PathType {
				t.Errorf("%s --%s names a location; add it with addPathFlag", cmd.Name(), flag.Name)
			}
		})
	}
	for _, query := range []string{"output=out.csv", "plot=out.png", "config=job.yaml", "query=select+1", "table=forecasts"} {
		s.expect(s.do(naive+"&"+query, sales), 400, refusal)
	}
	s.expect(s.do("POST /v1/detect?from=m.plume", sales), 400, refusal)
	s.expect(s.do(naive+"&o=out.csv", sales), 400, "unknown parameter")
	for _, set := range []string{
		"data.path=in.csv", "data.future_path='-'", "data={future_path: in.csv}", "nightly.store=runs", "evaluate.compare=[{path: old.csv}]",
		"model.weights=mine.weights", "evaluate.compare=[{weights: mine.weights}]",
		"data.query=select 1", "data.future_query=select 1", "nightly.table=forecasts",
	} {
		s.expect(s.do(naive+"&set="+url.QueryEscape(set), sales), 400, refusal)
	}
	if left := must(os.ReadDir(".")); len(left) > 0 {
		t.Errorf("the requests wrote %v", left)
	}
}

// Even a flag that someone forgets to give its type could not reach a file.
func TestAJobCannotReachFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("own.csv", []byte(sales), 0o600))
	s := start(t, func(o *server.Options) {
		o.Forecast = standIn(func(cmd *cobra.Command) error {
			_, err := files.Open(cmd.Context(), "own.csv")
			return errors.Join(err, files.CheckWritable(cmd.Context(), "own.csv"), files.Write(cmd.Context(), "own.csv", func(io.Writer) error { return nil }))
		})
	})
	if r := s.do("POST /v1/forecast", sales); strings.Count(r.detail(), "cannot name a file") != 3 || string(must(os.ReadFile("own.csv"))) != sales {
		t.Errorf("got %d %s", r.status, r.body)
	}
}
