package nightly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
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
				want[key], total = sums{w.n + 1, w.bias + y - r.mean, w.size + math.Abs(y-r.mean), w.held + truth(r.holds(y))}, total+1
			}
		}
		lines := s.table(s.ask(func(r *Runs) error { return r.WriteLedger(t.Context(), "") }))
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

func TestLedgerStartsAgainForOtherLevels(t *testing.T) {
	g, s := weekly(2, 50), newSite(t, network)
	s.night(g.csv(48))
	s.configure(network + "forecast: {horizon: 4, levels: [50]}\n")
	changed, next := s.night(g.csv(49)), s.night(g.csv(50))
	if changed.Trained || changed.Scored != 0 || !strings.Contains(fmt.Sprint(changed.Notes), "ledger starts again") || next.Scored != 2 {
		t.Errorf("%+v, then %+v", changed, next)
	}
	if !strings.HasPrefix(s.replay(3), "unique_id,ds,plume,plume-lo-50,") || !strings.Contains(s.replay(1), "plume-lo-95") {
		t.Error("a replay must have its own run's levels")
	}
}

func TestAMistypedDateCostsNoScores(t *testing.T) {
	g, s := weekly(4, 100), newSite(t, baseline)
	s.night(g.csv(50))
	s.night(g.csv(51) + "s0," + date(400) + ",200\n")
	for day := 52; day <= 100; day++ {
		s.night(g.csv(day))
	}
	now, err := s.open().load(t.Context())
	s.check(err)
	if book := now.ledger; book.Account("s1").Line(0).Scores != 50 || book.Latest(1).Scores != 4*4 || book.Open[0].Run <= 2 {
		t.Errorf("%+v, last night %+v, open since run %d", book.Account("s1").Line(0), book.Latest(1), book.Open[0].Run)
	}
}
