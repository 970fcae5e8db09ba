package server_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/server"
)

func train(t *testing.T, path, kind string) {
	t.Helper()
	if _, _, err := plume(t, sales, "train", "-", "--horizon", "3", "--model", kind, "-o", path); err != nil {
		t.Fatal(err)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestAnswersAreTheCommandLines(t *testing.T) {
	t.Chdir(t.TempDir())
	train(t, "sales.plume", "naive")
	s := start(t, func(o *server.Options) { o.Models = []string{"sales.plume"} })
	for target, command := range map[string]string{
		"/v1/forecast?horizon=3&set=train.steps=2&set=train.batch=8&seed=5":       "forecast - --horizon 3 --set train.steps=2 --set train.batch=8 --seed 5",
		"/v1/forecast?horizon=3&model=polynomial&levels=50,90&details&as-of=40":   "forecast - --horizon 3 --model polynomial --levels 50,90 --details --as-of 40",
		"/v1/forecast?horizon=3&model=naive&samples=2&series=%E6%9D%B1%E4%BA%AC":  "forecast - --horizon 3 --model naive --samples 2 --series 東京",
		"/v1/models/sales/predict?total=2&levels=99":                              "predict sales.plume - --total 2 --levels 99",
		"/v1/detect?model=naive&warmup=20&sensitivity=5":                          "detect - --model naive --warmup 20 --sensitivity 5",
		"/v1/forecast?horizon=1&model=naive&quiet":                                "forecast - --horizon 1 --model naive --quiet",
		"/v1/forecast?model=naive":                                                "forecast - --model naive",
		"/v1/forecast?horizon=soon":                                               "forecast - --horizon soon",
		"/v1/forecast?horizon=3&target=price":                                     "forecast - --horizon 3 --target price",
		"/v1/forecast?horizon=3&samples=0":                                        "forecast - --horizon 3 --samples 0",
		"/v1/forecast?horizon=3&as-of=":                                           "forecast - --horizon 3 --as-of=",
		"/v1/models/sales/predict?model=gru":                                      "predict sales.plume - --model gru",
		"/v1/detect?sensitivity=9000":                                             "detect - --sensitivity 9000",
		"/v1/forecast?horizon=3&model=naive&set=model.degree=2&set=data.season=7": "forecast - --horizon 3 --model naive --set model.degree=2 --set data.season=7",
	} {
		s.expectSame(target, sales, strings.Fields(command)...)
	}
}

// expectSame holds an answer and its notes to what the command line prints.
func (s *site) expectSame(target, body string, args ...string) reply {
	s.t.Helper()
	stdout, stderr, err := plume(s.t, body, args...)
	r := s.do("POST "+target, body)
	if err != nil && (r.status != 400 || r.detail() != err.Error()) || err == nil && (r.status != 200 || r.body != stdout || stdout == "") {
		s.t.Errorf("%s:\n got %d %s\nwant %s%v", target, r.status, r.body, stdout, err)
	}
	var notes string
	for _, note := range r.header.Values("Plume-Note") {
		notes += must(url.PathUnescape(note)) + "\n"
	}
	if stderr = regexp.MustCompile(`(?m)^\w+ing: \d+%.*\n`).ReplaceAllString(stderr, ""); notes != stderr {
		s.t.Errorf("%s: the notes are %q, want %q", target, notes, stderr)
	}
	return r
}

// shops is three series with a lead time, whose prices are known for three days more.
func shops() string {
	text := "store,brand,day,units,price,wait\n"
	for i, id := range []string{"1,A", "1,B", "2,A"} {
		for day := range 43 {
			price, units := 4+(day*day+i)%3, ""
			if day < 40 {
				units = strconv.Itoa(100 + 20*i + day%7*3 + day*day%5 - 8*price)
			}
			text += fmt.Sprintf("%s,%d,%s,%d,%d\n", id, day+1, units, price, 1+i)
		}
	}
	return text
}

func TestOutputsAreTheCommandLines(t *testing.T) {
	t.Chdir(t.TempDir())
	argsOf := func(query string) (args []string) {
		for flag := range strings.SplitSeq(query, "&") {
			args = append(args, "--"+must(url.QueryUnescape(flag)))
		}
		return args
	}
	const model = "horizon=3&id=store,brand&time=day&target=units&set=data.future=price&set=train.tune=false&set=model.passes=2"
	if _, _, err := plume(t, shops(), append([]string{"train", "-", "-o", "shops.plume"}, argsOf(model)...)...); err != nil {
		t.Fatal(err)
	}
	s := start(t, func(o *server.Options) { o.Models = []string{"shops.plume"} })
	const predict = "/v1/models/shops/predict"
	plain := s.do("POST "+predict, shops()).body
	for _, c := range []struct {
		query  string
		status int
		words  string
	}{
		{"groups=store,store/brand,total", 200, "store=1/brand=B"},
		{"set=forecast.groups=[[brand],[]]&series=total&samples=2", 200, "total"},
		{"total=2&above=150", 200, "plume-above"},
		{"total=wait&groups=total&quantiles=0.9", 200, "plume-q-90"},
		{"quantiles=0.5,0.99", 200, "plume-q-50,plume-q-99"},
		{"scenario=price*1.1&scenario=price%2B1", 200, "plume"},
		{"explain&scenario=price=5", 200, "season,effect-price"},
		{"groups=region", 400, "region"},
		{"total=4", 400, "horizon"},
		{"quantiles=95", 400, "0.95"},
		{"scenario=promo=0", 400, "promo"},
	} {
		s.expect(s.expectSame("/v1/forecast?"+model+"&"+c.query, shops(), append([]string{"forecast", "-"}, argsOf(model+"&"+c.query)...)...), c.status, c.words)
		r := s.expectSame(predict+"?"+c.query, shops(), append([]string{"predict", "shops.plume", "-"}, argsOf(c.query)...)...)
		if s.expect(r, c.status, c.words); r.body == plain {
			t.Errorf("%s changed nothing", c.query)
		}
	}
	if again := s.do("POST "+predict, shops()).body; again != plain {
		t.Errorf("the requests changed the served model:\n got %s\nwant %s", again, plain)
	}
}

func TestFormats(t *testing.T) {
	t.Chdir(t.TempDir())
	s := start(t, nil)
	const line = "POST /v1/forecast?horizon=2&model=naive"
	for accept, extension := range map[string]string{
		"application/json": "json", "*/*, application/json": "json",
		"*/*": "csv", "text/html, */*;q=0.8": "csv", "application/vnd.apache.parquet": "parquet", "text/csv;q=0.5, application/x-parquet": "parquet",
	} {
		if _, _, err := plume(t, sales, "forecast", "-", "--horizon", "2", "--model", "naive", "-o", "out."+extension); err != nil {
			t.Fatal(err)
		}
		if r := s.do(line, gzipped(sales), "Accept: "+accept); r.body != string(must(os.ReadFile("out."+extension))) || !strings.Contains(r.header.Get("Content-Type"), extension) {
			t.Errorf("Accept: %s gave %s: %.100q", accept, r.header.Get("Content-Type"), r.body)
		}
	}
	s.expect(s.do(line, sales, "Accept: image/png, text/csv;q=0"), 406, "text/csv")
	s.expect(s.do(line, sales, "Content-Type: multipart/form-data; boundary=x"), 415, "--data-binary")
	s.expect(s.do(line, ""), 400, "the body is empty")
	s.expect(s.do(line+"&horizn=2", sales), 400, `unknown parameter "horizn"`)
	s.expect(s.do(line+"&a;b", sales), 400, "the query cannot be read")
	s.expect(s.do("GET /v1/forecast", ""), 405, "takes POST")
	s.expect(s.do("GET /v2", ""), 404, "/openapi.json")
	s.expect(s.do("GET /metrics", ""), 200, `plume_serve_request_seconds_count{route="/v1/forecast",status="400"} 3`)
}

func TestAReplacedModelIsLoadedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sales.plume")
	train(t, path, "naive")
	s := start(t, func(o *server.Options) { o.Models = []string{path} })
	const line = "POST /v1/models/sales/predict?details"
	s.expect(s.do(line, sales), 200, ",naive")
	train(t, path, "polynomial")
	s.expect(s.do(line, sales), 200, ",polynomial")

	must(0, os.WriteFile(path, []byte("half a file"), 0o600))
	s.expect(s.do(line, sales), 200, ",polynomial")
	must(0, os.Remove(path))
	s.expect(s.do(line, sales), 200, ",polynomial")
	s.expect(s.do("GET /metrics", ""), 200, "failed_model_loads_total 1\n")
	train(t, path, "naive")
	s.expect(s.do(line, sales), 200, ",naive")

	s.expect(s.do("POST /v1/models/..%2Fsales/predict", sales), 404, "use sales")
	if _, err := server.New(t.Context(), server.Options{Models: []string{path, path}}); err == nil || !strings.Contains(err.Error(), "rename one") {
		t.Errorf("two models of one name gave %v", err)
	}
}

// The harness checks every status and type of answer. This checks the routes and their parameters.
func TestOpenAPIDescribesTheHandlers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.plume")
	train(t, path, "naive")
	s := start(t, func(o *server.Options) { o.Models = []string{path} })
	commands := map[string]string{
		"/v1/forecast": "forecast", "/v1/models/{name}/predict": "predict", "/v1/detect": "detect", "/v1/evaluate": "evaluate",
		"/v1/inspect": "", "/": "", "/healthz": "", "/metrics": "", "/openapi.json": "",
	}
	if got, want := slices.Sorted(maps.Keys(s.doc.Paths)), slices.Sorted(maps.Keys(commands)); !slices.Equal(got, want) {
		t.Errorf("the paths are %q, want %q", got, want)
	}
	for pattern, operations := range s.doc.Paths {
		target := strings.Replace(pattern, "{name}", "m", 1)
		for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
			_, documented := operations[strings.ToLower(method)]
			if status := s.do(method+" "+target, "").status; documented == (status == 405) || status == 404 {
				t.Errorf("%s %s gives %d, and documented is %v", method, pattern, status, documented)
			}
		}
		if commands[pattern] == "" {
			continue
		}
		var documented, accepted []string
		for _, p := range operations["post"].Parameters {
			if p.In == "query" {
				documented = append(documented, p.Name)
			}
		}
		cmd, _, _ := cli.Plume().Find([]string{commands[pattern]})
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if detail := s.do("POST "+target+"?"+flag.Name+"=1", "").detail(); !flag.Hidden && !regexp.MustCompile("^unknown parameter|names a file").MatchString(detail) {
				accepted = append(accepted, flag.Name)
			}
		})
		if slices.Sort(documented); len(accepted) < 10 || !slices.Equal(documented, slices.Sorted(slices.Values(accepted))) {
			t.Errorf("%s documents %q, and accepts %q", pattern, documented, accepted)
		}
	}
}

func TestRequestsLeaveNothingBehind(t *testing.T) {
	s := start(t, nil)
	heapAfter := func(rounds int) int {
		for range rounds {
			s.expect(s.do("POST /v1/forecast?horizon=2&model=naive&season=7", sales), 200, "north")
			s.expect(s.do("POST /v1/detect?season=0", sales), 400, "season")
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // pools empty on the second
		runtime.ReadMemStats(&memory)
		return int(memory.HeapAlloc)
	}
	if before, after := heapAfter(10), heapAfter(200); after-before > 200_000 {
		t.Errorf("400 requests kept %d bytes", after-before)
	}
}
