package nightly

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/store"
)

const (
	baseline = "model: {kind: seasonal-naive}\n"
	network  = "model: {hidden: [8], dropout: [0.05], passes: 4, window: 21}\ntrain: {steps: 60, batch: 32, learning_rate: 0.01, threads: 1}\n"
)

// morning is the time of every run.
var morning = time.Date(2025, 3, 4, 4, 30, 0, 0, time.UTC)

// memory is a store that counts what passes through it.
type memory struct {
	mu            sync.Mutex
	objects       map[string][]byte
	read, written int
}

func (m *memory) Read(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	content, ok := m.objects[key]
	if m.read += len(content); !ok {
		return nil, fs.ErrNotExist
	}
	return content, nil
}

func (m *memory) Write(_ context.Context, key string, content []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.objects[key], m.written = content, m.written+len(content)
	return nil
}

func (m *memory) MovePointer(ctx context.Context, key string, content []byte) error {
	return m.Write(ctx, key, content)
}

func (m *memory) List(_ context.Context, prefix string) ([]string, error) {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.objects)), func(key string) bool { return !strings.HasPrefix(key, prefix) }), nil
}

func (m *memory) Delete(_ context.Context, key string) error {
	delete(m.objects, key)
	return nil
}

func (m *memory) Lock(context.Context) error { return nil }
func (m *memory) Close() error               { return nil }
func (m *memory) Guard() files.Guard         { return nil }

func (m *memory) clone() *memory { return &memory{objects: maps.Clone(m.objects)} }

func (m *memory) size() (bytes int) {
	for _, content := range m.objects {
		bytes += len(content)
	}
	return bytes
}

// A site is a folder with a job in it. Unless onDisk, its store is in memory and it draws no report.
type site struct {
	testing.TB
	dir    string
	job    *job.Job
	engine job.Engine
	memory *memory
	stdout bytes.Buffer
	waited time.Duration // since morning
}

func newSite(t testing.TB, settings string) *site {
	s := &site{TB: t, dir: t.TempDir(), memory: &memory{objects: map[string][]byte{}}}
	s.configure(settings)
	return s
}

func (s *site) onDisk() *site {
	s.memory = nil
	return s
}

func (s *site) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) put(name, content string) { s.check(os.WriteFile(s.path(name), []byte(content), 0o666)) }

func (s *site) get(name string) string {
	content, _ := os.ReadFile(s.path(name))
	return string(content)
}

func (s *site) configure(settings string) {
	if !strings.Contains(settings, "data:") {
		settings += "data: {path: data.csv}\n"
	}
	if !strings.Contains(settings, "forecast:") {
		settings += "forecast: {horizon: 4}\n"
	}
	s.put("job.yaml", settings)
	s.load()
}

func (s *site) load() {
	c, err := config.Load(s.path("job.yaml"))
	s.check(err)
	s.job = &job.Job{Config: c, ConfigPath: s.path("job.yaml"), Stdout: &s.stdout}
	s.engine = job.Local(s.job)
}

func (s *site) open() *Runs {
	runs, err := Open(s.Context(), s.job)
	s.check(err)
	if runs.now = morning.Add(s.waited); s.memory != nil {
		runs.store = store.New(s.memory, "memory")
		runs.write = func(_ context.Context, location string, write func(io.Writer) error) error {
			if location == runs.report {
				return nil
			}
			var content bytes.Buffer
			s.check(write(&content))
			return os.WriteFile(location, content.Bytes(), 0o666)
		}
	}
	return runs
}

func (s *site) try(opts Options) (Summary, error) {
	runs := s.open()
	defer runs.Close()
	return runs.tonight(s.Context(), s.engine, opts)
}

// night runs the job on a file.
func (s *site) night(file string) Summary {
	s.Helper()
	s.put("data.csv", file)
	summary, err := s.try(Options{})
	s.check(err)
	return summary
}

// ask returns what a command on the store prints.
func (s *site) ask(command func(*Runs) error) string {
	s.Helper()
	runs := s.open()
	defer runs.Close()
	s.stdout.Reset()
	s.check(command(runs))
	return s.stdout.String()
}

func (s *site) replay(run int) string {
	s.Helper()
	return s.ask(func(r *Runs) error { return r.Replay(s.Context(), run, "", false) })
}

func (s *site) rollback(run int) (summary Summary) {
	s.ask(func(r *Runs) (err error) {
		summary, err = r.Rollback(s.Context(), run)
		return err
	})
	return summary
}

// files returns every file of the site.
func (s *site) files() map[string]string {
	all := map[string]string{}
	s.check(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = s.get(name)
		}
		return err
	}))
	return all
}

// restore makes the site's files these, and no others.
func (s *site) restore(files map[string]string) {
	now := s.files()
	for name := range now {
		if _, wanted := files[name]; !wanted {
			s.check(os.Remove(s.path(name)))
		}
	}
	for name, content := range files {
		if old, ok := now[name]; !ok || old != content {
			s.put(name, content)
		}
	}
}

func (s *site) requireFiles(want map[string]string, when string) {
	s.Helper()
	got := s.files()
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		has, found := got[name]
		wanted, expected := want[name]
		if name == "forecast.html" { // it also says whether the last attempt found anything new
			has, wanted = verdictOf(has), verdictOf(wanted)
		}
		if has != wanted || found != expected {
			s.Fatalf("%s: %s differs (found %v, expected %v)", when, name, found, expected)
		}
	}
}

// verdictOf returns the first line of a report's verdict, after its tone.
func verdictOf(page string) string {
	_, verdict, _ := strings.Cut(page, `<div class="verdict `)
	verdict, _, _ = strings.Cut(verdict, "</p>")
	return strings.Replace(verdict, `"><p>`, ": ", 1)
}

// A grid is daily values by series and day. NaN has no row.
type grid [][]float64

var dayZero = time.Date(2020, 1, 6, 0, 0, 0, 0, time.UTC)

func date(day int) string { return dayZero.AddDate(0, 0, day).Format(time.DateOnly) }

// weekly returns noisy series with a weekly pattern.
func weekly(series, days int) grid {
	g := make(grid, series)
	for i := range g {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		for day := range days {
			g[i] = append(g[i], math.Round(100*(200+30*math.Sin(float64(i)+float64(day)*2*math.Pi/7)+5*random.NormFloat64()))/100)
		}
	}
	return g
}

func (g grid) clone() grid {
	copied := make(grid, len(g))
	for i := range g {
		copied[i] = slices.Clone(g[i])
	}
	return copied
}

// csv returns the file of so many days, series by series.
func (g grid) csv(days int) string {
	file, dates := []byte("unique_id,ds,y\n"), make([]string, days)
	for day := range dates {
		dates[day] = "," + date(day) + ","
	}
	for i, values := range g {
		id := fmt.Sprint("s", i)
		for day, value := range values[:min(days, len(values))] {
			if !math.IsNaN(value) {
				file = append(strconv.AppendFloat(append(append(file, id...), dates[day]...), value, 'f', -1, 64), '\n')
			}
		}
	}
	return string(file)
}

// A row is a line of a published forecast with the default levels.
type row struct {
	series, day, cutoff          int
	mean, lo95, lo80, hi80, hi95 float64
}

func (r row) holds(y float64) bool { return r.lo95 <= y && y <= r.hi95 }

func (s *site) table(text string) [][]string {
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	s.check(err)
	return lines[1:]
}

func (s *site) number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	s.check(err)
	return value
}

func (s *site) published() (rows []row) {
	day := func(text string) int {
		at, err := time.Parse(time.DateOnly, text)
		s.check(err)
		return int(at.Sub(dayZero).Hours() / 24)
	}
	for _, c := range s.table(s.get("forecast.csv")) {
		rows = append(rows, row{int(s.number(c[0][1:])), day(c[1]), day(c[7]), s.number(c[2]), s.number(c[3]), s.number(c[4]), s.number(c[5]), s.number(c[6])})
	}
	return rows
}
