package nightly

import (
	"errors"
	"os"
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

func TestDiffPutsTheLargestChangeFirst(t *testing.T) {
	s := newSite(t, "model: {kind: naive}\n")
	s.night(grid{{5, 10}, {5, 20}, {5, 30}}.csv(2))
	s.night(grid{{5, 10, 11}, {5, 20, 16}, nil, {5, 6, 7}}.csv(3))
	want := "unique_id,was,is,change\ns1,60,48,-12\ns0,30,33,3\ns2,90,,\ns3,,21,\n"
	if got := s.ask(func(r *Runs) error { return r.Diff(t.Context(), 1, 2, "") }); got != want {
		t.Errorf("got\n%s", got)
	}
}
