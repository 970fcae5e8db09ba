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
