package nightly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// The ledger must equal a count made from scratch, from the published files and the final
// actuals, however the actuals came: late, revised, withdrawn, or after a series was away.
func TestLedgerCountsEverythingOnce(t *testing.T) {
	for seed := range uint64(3) {
		const first, days, horizon = 40, 62, 4
		final, random := weekly(9, days), rand.New(rand.NewPCG(seed, 0))
		s := newSite(t, baseline+"nightly: {keep: 2}\n")
		issued := map[[3]int]row{} // by series, cutoff and day; a later file replaces an earlier one
		run := func(file string) {
			s.night(file)
			for _, r := range s.published() {
				issued[[3]int{r.series, r.cutoff, r.day}] = r
			}
		}
		for day := first; day < days; day++ {
			for range 1 + random.IntN(2) {
				run(garbled(final, day, random))
			}
		}
		run(final.csv(days))

		type sums struct{ n, bias, size, held float64 }
		want, total := map[string]sums{}, 0.0
		for _, r := range issued {
			if r.day < days {
				key, y := fmt.Sprint("s", r.series, " ", r.day-r.cutoff), final[r.series][r.day]
				w := want[key]
				want[key], total = sums{w.n + 1, w.bias + y - r.mean, w.size + math.Abs(y-r.mean), w.held + check.OneIf[float64](r.holds(y))}, total+1
			}
		}
		lines := s.table(s.ledger())
		for _, c := range lines {
			w := want[c[0]+" "+c[1]]
			for column, expected := range map[int]float64{2: w.n, 3: w.bias / w.n, 4: w.size / w.n, 6: w.held / w.n} {
				if !(math.Abs(s.number(c[column])-expected) < 1e-6*max(math.Abs(expected), 1)) {
					t.Fatalf("seed %d: the ledger has %v, want %v in column %d", seed, c, expected, column)
				}
			}
		}
		now, err := s.open().load(t.Context())
		s.check(err)
		if byNight := now.ledger.Latest(days).Scores; len(lines) != len(final)*horizon || byNight != total {
			t.Errorf("seed %d: %d lines, and %v scores by night of %v", seed, len(lines), byNight, total)
		}
	}
}

// garbled returns a day's file with the faults of a live system. The last series is spared.
func garbled(final grid, days int, random *rand.Rand) string {
	g, pick := final.clone(), random.Perm(len(final)-1)
	g[pick[0]][days-1], g[pick[0]][days-2] = math.NaN(), math.NaN() // late
	g[pick[1]][days-1-random.IntN(9)] *= 1e3                        // mistyped
	g[pick[2]][days-2-random.IntN(9)] = math.NaN()                  // withdrawn
	g[pick[3]] = nil                                                // away
	for day := range random.IntN(10) {
		g[pick[4]][day] = math.NaN() // a window that rolls
	}
	return strings.Replace(g.csv(days), fmt.Sprintf("s%d,%s,", pick[5], date(20)), fmt.Sprintf("s%d,%s,kg", pick[5], date(20)), 1)
}

func TestARevisionTakesBackItsWidening(t *testing.T) {
	g := weekly(20, 120)
	wrong := g.clone()
	for i := range wrong {
		wrong[i][109] *= 1.5
	}
	s := newSite(t, baseline)
	var before Summary
	for day := 100; day < 110; day++ {
		before = s.night(g.csv(day))
	}
	misled, mended := s.night(wrong.csv(110)), s.night(g.csv(110))
	if widest(misled) < 1.3*widest(before) || math.Abs(widest(mended)/widest(before)-1) > 0.05 || mended.Revised != 20 || mended.Scored != 0 {
		t.Errorf("widening %v, then %v, then %v after %+v", widest(before), widest(misled), widest(mended), mended)
	}
}

func TestAnExtraLevelForOneNightCostsNoScores(t *testing.T) {
	g, s, undisturbed := weekly(3, 60), newSite(t, baseline), newSite(t, baseline)
	for day := 48; day <= 60; day++ {
		if s.configure(baseline); day == 54 {
			s.configure(baseline + "forecast: {horizon: 4, levels: [50, 80, 95]}\n")
		}
		if got, want := s.night(g.csv(day)), undisturbed.night(g.csv(day)); got.Scored != want.Scored || got.Trained != want.Trained {
			t.Fatalf("day %d:\n got %+v\nwant %+v", day, got, want)
		}
	}
	want := undisturbed.table(undisturbed.ledger())
	for i, cells := range s.table(s.ledger()) {
		if extra := cells[5]; extra != "0" && extra != "1" || !slices.Equal(slices.Delete(cells, 5, 6), want[i]) {
			t.Errorf("got %v and %q, want %v and one score", cells, extra, want[i])
		}
	}
	if s.get("forecast.csv") != undisturbed.get("forecast.csv") || !strings.Contains(s.replay(7), "plume-lo-50") {
		t.Error("the bands must be as before, and a replay have its own run's levels")
	}
}

// scores lists the first series' scores at each step of the horizon, in the ledger of a run.
func (s *site) scores(run int) string {
	s.Helper()
	var counts []string
	table := s.table(s.ask(func(r *Runs) error { return r.WriteLedger(s.Context(), run, "") }))
	for _, cells := range table {
		if cells[0] == table[0][0] {
			counts = append(counts, cells[2])
		}
	}
	return strings.Join(counts, " ")
}

func TestAnotherHorizonKeepsTheScores(t *testing.T) {
	g, s := weekly(2, 60), newSite(t, baseline)
	for i, horizon := range []int{2, 2, 2, 4, 1, 1, 1, 1} {
		s.configure(baseline + fmt.Sprintf("forecast: {horizon: %d}\n", horizon))
		s.night(g.csv(50 + i))
	}
	if got := s.scores(0); got != "7 4 1 1" {
		t.Errorf("scores by step: %s", got)
	}
}

func TestAnotherTargetHasALedgerOfItsOwn(t *testing.T) {
	file := func(days int) string {
		return strings.Replace(strings.ReplaceAll(weekly(2, 60).csv(days), "\n", ",7\n"), ",7", ",other", 1)
	}
	s := newSite(t, "")
	run := func(target string, from, to int) (last Summary) {
		s.configure(baseline + "data: {path: data.csv, target: " + target + "}\nnightly: {keep: 3}\n")
		for day := from; day <= to; day++ {
			last = s.night(file(day))
		}
		return last
	}
	run("y", 40, 44)
	if got := run("other", 45, 45); !strings.Contains(fmt.Sprint(got.Notes), "plume runs ledger 1 prints") {
		t.Errorf("%+v", got)
	}
	if s.rollback(0); s.scores(0) != "4 3 2 1" {
		t.Errorf("after a rollback: %s", s.scores(0))
	}
	if run("other", 45, 50); s.scores(0) != "5 4 3 2" || s.scores(1) != "4 3 2 1" {
		t.Errorf("the new ledger has %s, and the first %s", s.scores(0), s.scores(1))
	}
	if run("y", 51, 51); s.scores(0) != "5 5 5 5" || s.scores(8) != "5 4 3 2" {
		t.Errorf("the first ledger has %s, and the other %s", s.scores(0), s.scores(8))
	}
}

// closedOn returns the grid without rows on some weekdays, of which Monday is 0, before a day.
func (g grid) closedOn(before int, weekdays ...int) grid {
	g = g.clone()
	for _, values := range g {
		for day := range before {
			if slices.Contains(weekdays, day%7) {
				values[day] = math.NaN()
			}
		}
	}
	return g
}

func TestAnotherCalendarTrainsAnewAndKeepsTheLedger(t *testing.T) {
	g := weekly(3, 130)
	const unscheduled = baseline + "data: {path: data.csv, schedule: none}\n"
	for name, c := range map[string]struct {
		job         string
		first, then grid
	}{
		"a schedule is found": {unscheduled, g.closedOn(130, 6), g.closedOn(130, 6)},
		"weekends open":       {baseline, g.closedOn(130, 5, 6), g},
		"Sundays open":        {baseline, g.closedOn(130, 6), g},
	} {
		s := newSite(t, c.job)
		for day := 113; day <= 116; day++ { // up to a Thursday
			s.night(c.first.csv(day))
		}
		s.configure(baseline)
		got := s.night(c.then.csv(117))
		if !got.Promoted || got.Training.Cause != record.InputsChanged || got.Scored != 3*4 || got.Revised > 0 || s.scores(0) != "4 3 2 1" {
			t.Errorf("%s: %+v %+v, with scores %s", name, got, got.Training, s.scores(0))
		}
		if again := s.night(c.then.csv(117)); again.Changed || !strings.Contains(fmt.Sprint(again.Concerns), "calendar") {
			t.Errorf("%s: %+v", name, again)
		}
	}
}

func TestAScheduleForOneNightScoresEachStepOnce(t *testing.T) {
	g, s, undisturbed := weekly(2, 70), newSite(t, baseline), newSite(t, baseline)
	for day := 50; day <= 66; day++ {
		if s.configure(baseline); day == 57 { // a Monday, whose forecast stays within the week
			s.configure(baseline + "data: {path: data.csv, schedule: Mon-Sat}\n")
		} else if day == 58 {
			g[0][55] += 9 // a Sunday is revised while it is away
		}
		s.night(g.csv(day))
		undisturbed.night(g.csv(day))
	}
	for i, want := range undisturbed.table(undisturbed.ledger()) {
		if got := s.table(s.ledger())[i]; got[2] != want[2] || math.Abs(s.number(got[3])-s.number(want[3])) > 1e-6 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestClosuresAreStoredAndAreNews(t *testing.T) {
	g := weekly(3, 64)
	g[1] = g.closedOn(64, 2)[1] // hours of its own
	file := func(closed int) string {
		text := strings.Replace(strings.ReplaceAll(g.csv(64), "\n", ",\n"), "y,", "y,open", 1)
		return text + fmt.Sprintf("s2,%s,,1\ns2,%s,,%d\n", date(64), date(65), 1-closed)
	}
	s := newSite(t, baseline+"data: {path: data.csv, available: open}\n")
	s.night(file(0))
	if again, closed := s.night(file(0)), s.night(file(1)); again.Changed || !closed.Changed || s.replay(2) != s.get("forecast.csv") {
		t.Errorf("%+v, then %+v", again, closed)
	}
	if known := must(s.open().load(t.Context())).known.Panel; !known.Series[1].IsClosed(65) || !known.Series[2].IsClosed(65) || known.Series[0].IsClosed(65) {
		t.Errorf("%+v", known)
	}
}
