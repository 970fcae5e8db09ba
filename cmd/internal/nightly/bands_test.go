package nightly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

const (
	simulatedNights = 120
	shockNight      = 40
	judgedNights    = 50
)

// stretches cuts a real daily series into a panel of stretches of 52 weeks.
func stretches(t testing.TB, name string, series int) grid {
	text, err := os.ReadFile(testenv.RealData(t, name))
	s := &site{TB: t}
	s.check(err)
	var values []float64
	for _, line := range s.table(string(text)) {
		values = append(values, s.number(line[len(line)-1]))
	}
	return slices.Collect(slices.Chunk(values[:364*series], 364))
}

// noisier multiplies, from a day on, how far each value lies from the median of its
// neighbours, which are a lag apart.
func (g grid) noisier(from, lag int, times float64) grid {
	changed := g.clone()
	for i, values := range g {
		for day := from; day < len(values); day++ {
			var near []float64
			for other := day - 3*lag; other <= day+3*lag && other < len(values); other += lag {
				if other != day {
					near = append(near, values[other])
				}
			}
			slices.Sort(near)
			usual := (near[len(near)/2] + near[(len(near)-1)/2]) / 2
			changed[i][day] = usual + times*(values[day]-usual)
		}
	}
	return changed
}

// simulate runs the nights that end with the grid, and judges the published files alone:
// it returns the coverage and the interval score of the 95% band over the last nights' actuals.
func simulate(t testing.TB, settings string, g grid) (coverage, score float64) {
	s, days, scores := newSite(t, settings), len(g[0]), 0.0
	for day := days - simulatedNights + 1; day <= days; day++ {
		s.night(g.csv(day))
		for _, r := range s.published() {
			if !slices.IsSorted([]float64{r.lo95, r.lo80, r.hi80, r.hi95}) {
				t.Fatalf("the bands are not nested: %+v", r)
			}
			if r.day >= days-judgedNights && r.day < days {
				y := g[r.series][r.day]
				coverage, scores = coverage+check.OneIf[float64](r.holds(y)), scores+1
				score += r.hi95 - r.lo95 + 40*(max(r.lo95-y, 0)+max(y-r.hi95, 0))
			}
		}
	}
	return coverage / scores, score / scores
}

const shockDay = 364 - simulatedNights + shockNight - 1

func TestCoverageReturnsAfterTheNoiseTriples(t *testing.T) {
	t.Parallel()
	g := stretches(t, "files/melbourne-daily.csv", 10).noisier(shockDay, 2, 3)
	const job = "forecast: {horizon: 7, minimum: none}\n"
	adaptive, _ := simulate(t, baseline+job, g)
	fixed, _ := simulate(t, baseline+job+"nightly: {bands: fixed}\n", g)
	// A network's own bands follow the noise in its window, and must not be widened twice.
	learned, _ := simulate(t, network+job, g)
	t.Logf("coverage %.3f, with fixed bands %.3f, and of a network %.3f", adaptive, fixed, learned)
	if math.Abs(adaptive-0.95) > 0.03 || fixed > 0.8 || math.Abs(learned-0.95) > 0.03 {
		t.Error("want 0.95 within 0.03, but far less with fixed bands")
	}
}

// BenchmarkNoiseTriples reports coverage, not time, with the default model.
func BenchmarkNoiseTriples(b *testing.B) {
	for _, set := range []struct {
		name        string
		series, lag int
	}{{"melbourne-daily", 10, 2}, {"us-births", 20, 7}, {"melbourne-daily", 1, 2}} {
		for _, model := range [][2]string{{"default", ""}, {"tiny", network}, {"seasonal-naive", baseline}} {
			for _, times := range []float64{3, 1} {
				b.Run(fmt.Sprintf("%s/series=%d/%s/noise=%v", set.name, set.series, model[0], times), func(b *testing.B) {
					g := stretches(b, "files/"+set.name+".csv", set.series).noisier(shockDay, set.lag, times)
					job := model[1] + "forecast: {horizon: 7, minimum: none}\n"
					for b.Loop() {
						adaptive, score := simulate(b, job, g)
						fixed, fixedScore := simulate(b, job+"nightly: {bands: fixed}\n", g)
						b.ReportMetric(100*adaptive, "%covered")
						b.ReportMetric(100*fixed, "%covered-fixed")
						b.ReportMetric(score/fixedScore, "interval-score/fixed")
					}
				})
			}
		}
	}
}

func widest(s Summary) float64 { return float64(s.Bands[len(s.Bands)-1].Widening) }

func TestBandsOfCountsWidenInWholeNumbers(t *testing.T) {
	g, random := make(grid, 12), rand.NewPCG(1, 2)
	for i := range g {
		for day := range 130 {
			rate := 1.0
			if day >= 100 {
				rate = distuv.Gamma{Alpha: 0.15, Beta: 0.05, Src: random}.Rand()
			}
			g[i] = append(g[i], distuv.Poisson{Lambda: rate + 1e-9, Src: random}.Rand())
		}
	}
	s := newSite(t, network+"nightly: {retrain: 100}\n")
	var last Summary
	for day := 95; day <= 110; day++ {
		if last = s.night(g.csv(day)); widest(last) < 1 {
			t.Fatalf("day %d: counts were narrowed by %v", day, widest(last))
		}
		for _, r := range s.published() {
			bounds := []float64{0, r.lo95, r.lo80, r.hi80, r.hi95}
			if !slices.IsSorted(bounds) || slices.ContainsFunc(bounds, func(x float64) bool { return x != math.Trunc(x) || math.Signbit(x) }) {
				t.Fatalf("day %d: %+v", day, r)
			}
		}
	}
	if widest(last) < 1.1 {
		t.Errorf("widening %v", widest(last))
	}
}

func TestOneNoisySeriesWidensAlone(t *testing.T) {
	g := weekly(20, 440)
	g[0] = g.noisier(400, 7, 4)[0]
	s := newSite(t, baseline)
	widths := func() (first, second float64) {
		rows := s.published()
		return rows[0].hi95 - rows[0].lo95, rows[4].hi95 - rows[4].lo95
	}
	s.night(g.csv(400))
	noisy, steady := widths()
	for day := 401; day <= 440; day++ {
		s.night(g.csv(day))
	}
	if first, second := widths(); first < 2.5*noisy || second > 1.25*steady {
		t.Errorf("widths went from %.1f to %.1f, and from %.1f to %.1f", noisy, first, steady, second)
	}
}

func TestOneBadDayIsForgottenAndIsNoDrift(t *testing.T) {
	g := weekly(20, 330)
	for i := range g {
		g[i][310] += 60
	}
	s, widenings := newSite(t, "model: {kind: polynomial, degree: 0}\nnightly: {retrain: 100}\n"), map[int]float64{}
	for day := 300; day <= 323; day++ {
		summary := s.night(g.csv(day))
		if widenings[day] = widest(summary); summary.Trained && day > 300 {
			t.Errorf("day %d: %+v", day, summary.Training)
		}
	}
	if widenings[311] < 1.15*widenings[310] || widenings[323] > 1.02 {
		t.Error(widenings)
	}
}

// The files of a job that reads a whole file under --as-of are those of one that never had the later rows.
func TestNothingAfterAsOfIsUsed(t *testing.T) {
	g := weekly(3, 90).noisier(76, 7, 9)
	settings := network + "nightly: {retrain: 3}\n"
	cut, whole := newSite(t, settings), newSite(t, settings)
	for day := 70; day <= 78; day++ {
		whole.job.AsOf = date(day - 1)
		a, b := cut.night(g.csv(day)), whole.night(g.csv(90))
		if cut.get("forecast.csv") != whole.get("forecast.csv") || a.Trained != b.Trained || !strings.Contains(cut.get("forecast.csv"), date(day)) {
			t.Fatalf("day %d: the forecasts differ", day)
		}
	}
}
