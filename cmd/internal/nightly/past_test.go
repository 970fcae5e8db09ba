package nightly

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
)

func TestEveryKeptRunReplaysFromTheStoreAlone(t *testing.T) {
	g, s := weekly(3, 90), newSite(t, network+"nightly: {keep: 5, retrain: 9}\n")
	var published []string
	for day := 60; day < 85; day++ {
		g[day%3][day-9]++ // each night rewrites some history
		s.night(g.csv(day))
		published = append(published, s.get("forecast.csv"))
		s.check(os.Remove(s.path("data.csv")))
		if oldest := max(len(published)-4, 1); s.replay(oldest) != published[oldest-1] || s.replay(0) != published[len(published)-1] {
			t.Fatalf("day %d: a replay differs", day)
		}
	}
	s.configure("model: {kind: naive}\nforecast: {horizon: 9, levels: [50]}\ntrain: {threads: 2}\n")
	if s.replay(23) != published[22] {
		t.Error("a replay depends on today's config")
	}
	if _, err := s.open().Get(t.Context(), 20); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), "keeps runs 21 to 25") {
		t.Error(err)
	}
}

var fixture = flag.String("fixture", "", "write a store of the current format into this `folder`, which must not exist")

const (
	fixtureJob   = "model: {hidden: [4], dropout: [0.1], passes: 4, window: 14}\ntrain: {steps: 20, precision: float32}\nnightly: {retrain: 3}\n"
	fixtureDays  = 44
	fixtureRuns  = 5
	fixtureStore = "testdata/format"
)

// writeFixture makes the store of a new format, to be committed beside those of earlier ones:
//
//	go test ./cmd/internal/nightly -run TestEarlierStoresOpen -fixture testdata/format2
func writeFixture(t *testing.T, folder string) {
	g, s := weekly(2, fixtureDays), newSite(t, fixtureJob).onDisk()
	for run := 1; run <= fixtureRuns; run++ {
		s.night(g.csv(fixtureDays - fixtureRuns + run))
		s.put(fmt.Sprintf("published-%d.csv", run), s.get("forecast.csv"))
	}
	s.put("ledger.csv", s.ask(func(r *Runs) error { return r.WriteLedger(t.Context(), "") }))
	for _, name := range []string{"data.csv", "forecast.csv", "forecast.html", "runs/lock"} {
		s.check(os.Remove(s.path(name)))
	}
	s.check(os.CopyFS(folder, os.DirFS(s.dir)))
}

func TestEarlierStoresOpen(t *testing.T) {
	if *fixture != "" {
		writeFixture(t, *fixture)
	}
	folders, _ := filepath.Glob(fixtureStore + "*")
	if len(folders) == 0 {
		t.Fatal("no stores")
	}
	for _, folder := range folders {
		s := &site{TB: t, dir: t.TempDir()}
		s.check(os.CopyFS(s.dir, os.DirFS(folder)))
		s.load()
		for run := 1; run <= fixtureRuns; run++ {
			s.requireClose(s.replay(run), s.get(fmt.Sprintf("published-%d.csv", run)))
		}
		s.requireClose(s.ask(func(r *Runs) error { return r.WriteLedger(t.Context(), "") }), s.get("ledger.csv"))
		g := weekly(2, fixtureDays+1)
		if again, next := s.night(g.csv(fixtureDays)), s.night(g.csv(fixtureDays+1)); again.Changed || next.Trained || next.Scored != 2*4 {
			t.Errorf("%s: %+v, then %+v", folder, again, next)
		}
		s.rollback(2)
		s.requireClose(s.get("forecast.csv"), s.get("published-2.csv"))
	}
}

// requireClose compares tables, allowing for the float32 rounding of another processor.
func (s *site) requireClose(got, want string) {
	s.Helper()
	split := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\n", ","), ",") }
	gots, wants := split(got), split(want)
	if len(gots) != len(wants) {
		s.Fatalf("got\n%s\nwant\n%s", got, want)
	}
	for i, cell := range gots {
		if cell != wants[i] && math.Abs(s.number(cell)-s.number(wants[i])) > 1e-4*math.Abs(s.number(wants[i])) {
			s.Fatalf("got %s, want %s in\n%s", cell, wants[i], want)
		}
	}
}
