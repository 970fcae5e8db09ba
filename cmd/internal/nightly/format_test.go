package nightly

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/forecast"
)

// The stores in testdata were written by earlier releases, and are never written again.

func siteFrom(t *testing.T, folder string) *site {
	s := &site{TB: t, dir: t.TempDir()}
	s.check(os.CopyFS(s.dir, os.DirFS(folder)))
	s.load()
	return s
}

func (s *site) ledger() string {
	s.Helper()
	return s.ask(func(r *Runs) error { return r.WriteLedger(s.Context(), 0, "") })
}

func TestAFormat1StoreReplaysAndRollsBack(t *testing.T) {
	const days, runs = 44, 5
	s := siteFrom(t, "testdata/format1")
	for run := 1; run <= runs; run++ {
		s.requireClose(s.replay(run), s.get(fmt.Sprintf("published-%d.csv", run)), 1e-4)
	}
	s.requireClose(s.ledger(), s.get("ledger.csv"), 0)
	g := weekly(2, days+1)
	if again, next := s.night(g.csv(days)), s.night(g.csv(days+1)); again.Changed || next.Trained || next.Scored != 2*4 {
		t.Errorf("%+v, then %+v", again, next)
	}
	if due := s.night(weekly(2, days+2).csv(days + 2)); !due.Trained || due.Training.Warm || due.Training.Gate == nil {
		t.Errorf("a model of format 1 must meet a fresh challenger in the gate: %+v", due.Training)
	}
	s.rollback(2)
	s.requireClose(s.get("forecast.csv"), s.get("published-2.csv"), 0)
}

// The folder's make.sh says what is in such a store, and makes one for a new format.
func TestEveryFormatCarriesOnWithItsLedgerWhole(t *testing.T) {
	folders, _ := filepath.Glob("testdata/format*-shop")
	if len(folders) == 0 {
		t.Fatal("no stores")
	}
	for _, folder := range folders {
		s := siteFrom(t, folder)
		s.requireClose(s.ledger(), s.get("ledger.csv"), 0)
		if first := s.get("ledger-1.csv"); first != "" {
			s.requireClose(s.ask(func(r *Runs) error { return r.WriteLedger(t.Context(), 1, "") }), first, 0)
		}
		s.requireKeys(s.ask(func(r *Runs) error { return r.List(t.Context(), true) }), s.get("list.jsonl"))

		s.job.AsOf = "2024-03-31T10:00:00+02:00"
		if again, err := s.try(Options{}); err != nil || again.Changed {
			t.Errorf("%s: %+v, %v", folder, again, err)
		}
		s.requireClose(s.get("forecast.csv"), s.get("published.csv"), 0)

		s.job.AsOf = "2024-03-31T12:00:00+02:00"
		next, err := s.try(Options{})
		s.check(err)
		text, err := json.Marshal(next)
		s.check(err)
		s.requireKeys(string(text), s.get("next.json"))
		s.requireClose(s.ledger(), s.get("next-ledger.csv"), 1e-12)
	}
}

func TestAFormat3StoreKeepsItsReachesAndItsWideFile(t *testing.T) {
	s := siteFrom(t, "testdata/format3-shop")
	if state := must(s.open().load(t.Context())).state; len(state.File.Flags) == 0 {
		t.Error("no row is flagged")
	}
	s.job.Config.Nightly.Keep = 10
	for _, run := range []int{18, 19} {
		s.rollback(run)
		s.requireClose(s.get("forecast.csv"), s.get(fmt.Sprintf("published-%d.csv", run)), 0)
	}
}

func TestAFormat2StoreKeepsItsAnalogModel(t *testing.T) {
	s := siteFrom(t, "testdata/format2-analog")
	s.requireClose(s.replay(3), s.get("published.csv"), 1e-4)
	s.requireClose(s.ledger(), s.get("ledger.csv"), 0)

	s.job.AsOf = "2024-05-03"
	next, err := s.try(Options{})
	if s.check(err); next.Run != 4 || next.Arrived != 4 || next.Scored != 12 || next.Status != "healthy" {
		t.Errorf("%+v", next)
	}
	s.requireClose(s.ledger(), s.get("next-ledger.csv"), 1e-12)
	s.requireClose(s.get("forecast.csv"), s.get("next-published.csv"), 1e-4)
}

func TestAFormat1ForecastInSeveralPartsKeepsItsOrder(t *testing.T) {
	s := siteFrom(t, "testdata/format1-long")
	s.rollback(1)
	rows := s.table(s.get("forecast.csv"))
	for i, cells := range rows {
		series, step := i/4100, 10+i%4100
		if want := fmt.Sprintf("%c %d %d.5", 'a'+series, step, 10+10*series+step%3); strings.Join(cells[:3], " ") != want {
			t.Fatalf("row %d is %q, want %s", i, cells, want)
		}
	}
	if len(rows) != 2*4100 {
		t.Errorf("%d rows", len(rows))
	}
}

// requireClose compares tables, within a share that allows for another processor's rounding.
func (s *site) requireClose(got, want string, share float64) {
	s.Helper()
	split := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\n", ","), ",") }
	gots, wants := split(got), split(want)
	if len(gots) != len(wants) {
		s.Fatalf("got\n%s\nwant\n%s", got, want)
	}
	for i, cell := range gots {
		if cell != wants[i] && math.Abs(s.number(cell)-s.number(wants[i])) > share*math.Abs(s.number(wants[i])) {
			s.Fatalf("got %s, want %s in\n%s", cell, wants[i], want)
		}
	}
}

// requireKeys compares lines of JSON. A later release may add keys, but changes none.
func (s *site) requireKeys(got, want string) {
	s.Helper()
	gots, wants := json.NewDecoder(strings.NewReader(got)), json.NewDecoder(strings.NewReader(want))
	for wants.More() {
		var has, had map[string]json.RawMessage
		s.check(gots.Decode(&has))
		s.check(wants.Decode(&had))
		for key, value := range had {
			if key != "forecast_change" && string(has[key]) != string(value) { // the new forecast is float32 arithmetic
				s.Errorf("run %s: %s is %s, and was %s", had["run"], key, has[key], value)
			}
		}
	}
}

func TestAStoredAnalogModelMeetsOtherWeightsInTheGate(t *testing.T) {
	s := siteFrom(t, "testdata/format2-analog")
	s.check(files.Write(t.Context(), s.path("poor.weights"), must(forecast.Pretraining{Steps: 1}.Run(t.Context())).Save))
	s.configure(strings.Replace(s.get("job.yaml"), "passes: 4", "passes: 4, weights: poor.weights", 1))
	s.job.AsOf = "2024-05-05"
	if got := must(s.try(Options{})); !got.Trained || got.Training.Warm || got.Training.Gate == nil || got.Promoted != (got.Model == 4 && got.Rule == "") {
		t.Errorf("%+v %+v", got, got.Training)
	}
	s.requireClose(s.replay(3), s.get("published.csv"), 1e-4)
}
