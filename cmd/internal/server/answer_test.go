package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/server"
)

func TestAcceptIsHeeded(t *testing.T) {
	s := start(t, nil)
	for accept, want := range map[string]string{
		"text/csv;q=0, */*":                           "application/json",
		"*/*, text/*;q=0, application/json;q=0":       "application/vnd.apache.parquet",
		"text/csv;q=0.1, */*;q=0.5":                   "application/json",
		"application/json, text/csv":                  "application/json",
		"text/*":                                      "text/csv",
		"text/html, text/csv;q=0.5":                   "text/html",
		"text/html, image/gif, *; q=.2, */*; q=.2":    "text/csv", // Java's own
		"text/csv;q=0, text/html;q=0, text/*":         "application/problem+json",
		"*/*;q=0":                                     "application/problem+json",
		"text/event-stream, application/json; q=0.99": "text/event-stream",
	} {
		if got := s.do(naive, sales, "Accept: "+accept).header.Get("Content-Type"); !strings.HasPrefix(got, want) {
			t.Errorf("Accept: %s gave %s, want %s", accept, got, want)
		}
	}
	s.expect(s.do("POST /v1/detect", sales, "Accept: text/html"), 406, "text/csv")
}

func TestPagesAndMetricsAreTheCommandLines(t *testing.T) {
	t.Chdir(t.TempDir())
	s := start(t, nil)
	const query = "?horizon=3&model=naive&as-of=50"
	for command, output := range map[string]string{"forecast": "page.html", "evaluate": "."} {
		if _, _, err := plume(t, sales, command, "-", "--horizon", "3", "--model", "naive", "--as-of", "50", "-o", output); err != nil {
			t.Fatal(err)
		}
	}
	for file, request := range map[string][2]string{"page.html": {"forecast", "text/html"}, "report.html": {"evaluate", "text/html"}, "metrics.csv": {"evaluate", "*/*"}} {
		if r := s.do("POST /v1/"+request[0]+query, sales, "Accept: "+request[1]); r.body != string(must(os.ReadFile(file))) {
			t.Errorf("%v is not %s: %d %.200s", request, file, r.status, r.body)
		}
	}
	s.expect(s.do("POST /v1/evaluate"+query, sales, "Accept: application/json"), 200, `"metric":"mase"`)
	s.expect(s.do("POST /v1/evaluate?horizon=3&set=evaluate.compare=[{passes:%205000}]", sales), 413, "model.passes")
	s.expect(s.do("POST /v1/forecast?horizon=0", sales, "Accept: text/event-stream"), 200, "event: problem\ndata: {\"title\":\"Bad Request\"")
	s.expect(s.do("GET /metrics", ""), 200, `route="/v1/forecast",status="400"`)
}

func TestThePageNeedsNoTokenAndItsRequestsDo(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Token = "secret" })
	if r := s.do("GET /", "", "Authorization: "); r.status != 200 || strings.Contains(r.body, "secret") || !strings.Contains(r.header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("got %d, with %v", r.status, r.header)
	}
	for _, line := range []string{"POST /v1/inspect", "POST /v1/evaluate?horizon=1"} {
		s.expect(s.do(line, sales, "Authorization: "), 401, "Bearer TOKEN")
		s.expect(s.do(line, sales, "Sec-Fetch-Site: cross-site"), 403, "another site")
	}
	open := start(t, nil)
	open.expect(open.do("GET /", "", "Host: shop.example"), 403, "PLUME_TOKEN")
}

// As Python's urllib does, the client sends all of its body before it reads.
func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Token, o.MaxBody = "secret", 1<<20 })
	body := strings.Repeat("x", 24<<20)
	for want, head := range map[int]string{
		401: "/v1/forecast HTTP/1.1",
		400: "/v1/forecast?horizn=1 HTTP/1.1\r\nAuthorization: Bearer secret",
		413: "/v1/forecast HTTP/1.1\r\nAuthorization: Bearer secret",
	} {
		connection := must(new(net.Dialer).DialContext(t.Context(), "tcp", s.Listener.Addr().String()))
		_, err := fmt.Fprintf(connection, "POST %s\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", head, len(body), body)
		if err != nil {
			t.Fatalf("%d: %v", want, err)
		}
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil {
			t.Fatalf("%d: %v", want, err)
		}
		if detail := must(io.ReadAll(response.Body)); response.StatusCode != want || !strings.Contains(string(detail), "detail") {
			t.Errorf("got %d %s, want %d", response.StatusCode, detail, want)
		}
		response.Body.Close()
		connection.Close()
	}
}
