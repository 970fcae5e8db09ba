package nightly

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
)

// A chain is generated daily sales, with the job that forecasts them.
type chain struct {
	*site
	*rand.Rand
	sales grid
	name  string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// cheap models keep the tests short.
var cheap = []string{"seasonal-naive", "seasonal-naive", "moving-average"}

func newChain(t testing.TB, models []string, seed uint64, days int) chain {
	c := chain{Rand: rand.New(rand.NewPCG(seed, 27))}
	series, noise := pick(c.Rand, 1, 4, 4, 10), pick(c.Rand, 0.03, 0.08, 0.15)
	model, horizon := pick(c.Rand, models...), pick(c.Rand, 7, 14)
	settings := fmt.Sprintf("model: {kind: %s}\nforecast: {horizon: %d}\nnightly: {keep: 2}\n", model, horizon)
	if model == "lstm" {
		settings += "train: {tune: false}\n"
	}
	c.site = newSite(t, settings)
	c.name = fmt.Sprintf("seed %d (%d series, noise %v, %s, horizon %d)", seed, series, noise, model, horizon)
	for range series {
		level, swing, phase, growth := 200*math.Exp(0.6*c.NormFloat64()), 0.3*c.Float64(), c.Float64(), 0.001*c.NormFloat64()
		values := make([]float64, days)
		for day := range values {
			values[day] = math.Round(level * math.Exp(growth*float64(day)+swing*math.Sin(phase+float64(day)*2*math.Pi/7)+noise*c.NormFloat64()))
		}
		c.sales = append(c.sales, values)
	}
	return c
}

// spoiled returns the sales with one fault, at any place, size and share of the series.
func (c chain) spoiled() (g grid, what string) {
	g, days := c.sales.clone(), len(c.sales[0])
	length := int(math.Pow(float64(days), c.Float64()) + 0.5)
	end := pick(c.Rand, days, days, days-1, length+c.IntN(days-length+1))
	from, hit := max(end-length, 0), c.Perm(len(g))[:1+c.IntN(len(g))]
	kind := pick(c.Rand, "scaled", "scaled", "zeroed", "shifted", "delayed", "cut", "padded", "swapped")
	factor, lag := math.Pow(pick(c.Rand, 2.0, 2, 10, 1000), pick(c.Rand, -1.0, 1)*(0.2+0.8*c.Float64())), 1+c.IntN(10)
	for _, i := range hit {
		for day := from; day < end; day++ {
			switch kind {
			case "scaled":
				g[i][day] = math.Round(g[i][day] * factor)
			case "zeroed":
				g[i][day] = 0
			case "shifted":
				g[i][day] = math.Round(g[i][day] + (factor-1)*c.sales[i][0])
			case "delayed":
				g[i][day] = c.sales[i][max(day-lag, 0)]
			case "cut":
				g[i][day] = math.NaN()
			case "swapped":
				g[i][day] = c.sales[(i+1)%len(g)][day]
			}
		}
		if kind == "padded" {
			g[i] = append(g[i], make([]float64, min(length, 40))...)
		}
	}
	return g, fmt.Sprintf("%s (%.3g), days %d to %d of series %v", kind, factor, from, end, hit)
}

func (s *site) total() (sum float64) {
	for _, r := range s.published() {
		sum += r.mean
	}
	return sum
}

// countFaults runs faulty files, each on the same store, and returns those that were Healthy
// though the total of the forecast was over 10% from that of the sound file.
func countFaults(t testing.TB, models []string, firstSeed, chains uint64, each int) (counts map[string]float64, missed []string) {
	const days = 120
	counts = map[string]float64{}
	for seed := firstSeed; seed < firstSeed+chains; seed++ {
		c := newChain(t, models, seed, days)
		c.night(c.sales.csv(days - 1))
		eve := c.memory.clone()
		c.waited = 24 * time.Hour
		c.night(c.sales.csv(days))
		sound := c.total()
		for range each {
			g, what := c.spoiled()
			c.memory = eve.clone()
			c.put("data.csv", g.csv(2*days))
			got, err := c.try(Options{})
			outcome := outcomeOf(c.site, got, err)
			if counts[outcome]++; outcome == "healthy" && math.Abs(c.total()/sound-1) > 0.1 {
				missed = append(missed, fmt.Sprintf("%s: %s moved the total by %.1f%%", c.name, what, 100*(c.total()/sound-1)))
			}
		}
	}
	return counts, missed
}

func outcomeOf(s *site, got Summary, err error) string {
	if errors.Is(err, data.ErrInvalid) {
		return "refused"
	}
	if s.check(err); len(got.SetAside) > 0 {
		return "set-aside"
	}
	return string(got.Status)
}

// live adds to the sales eight holidays a year, a closure of up to five weeks every other year,
// a shop that shuts for some days twice a year, and three launches a year.
func (c chain) live(from int) grid {
	g, days := c.sales.clone(), len(c.sales[0])
	for day := from; day < days; day++ {
		switch chance := 365 * c.Float64(); {
		case chance < 8:
			g = g.changed(day, day+1, times(pick(c.Rand, 0.3, 0.6, 0.8, 1.3, 1.6)))
		case chance < 8.5:
			g = g.changed(day, day+3+c.IntN(33), times(math.NaN()))
		case chance < 10.5:
			i := c.IntN(len(g))
			g[i] = g[i:i+1].changed(day, day+2+c.IntN(6), times(pick(c.Rand, 0, math.NaN())))[0]
		case chance < 13.5:
			g = append(g, c.sales[:1].changed(0, day, times(math.NaN())).changed(day, day+7, times(0.3))[0])
		}
	}
	return g
}

// countNights runs ordinary nights. One row in twenty is up to two days late, and half of the
// chains export the newest day up to a fifth short.
func countNights(t testing.TB, models []string, firstSeed, chains uint64, nights int) (counts map[string]float64, unhealthy []string) {
	const start = 90
	counts = map[string]float64{}
	for seed := firstSeed; seed < firstSeed+chains; seed++ {
		c := newChain(t, models, seed, start+nights)
		final, short := c.live(start), pick(c.Rand, 0, 0.2)
		c.night(final.csv(start))
		for day := start; day < start+nights; day++ {
			g := final.clone()
			for i, values := range g {
				values[day] = math.Round(values[day] * (1 - short*c.Float64()))
				for age := range 2 {
					if rand.New(rand.NewPCG(seed, uint64(1000*i+day-age))).Float64() < 0.05/float64(1+4*age) {
						values[day-age] = math.NaN()
					}
				}
			}
			c.waited += 24 * time.Hour
			c.put("data.csv", g.csv(day+1))
			got, err := c.try(Options{})
			if err == nil && !got.Changed {
				continue // no file came: the job says so, and judges nothing
			}
			if outcome := outcomeOf(c.site, got, err); outcome != string(record.Healthy) {
				unhealthy = append(unhealthy, fmt.Sprint(c.name, " day ", day, ": ", err, got.Concerns, got.LookAt[:min(len(got.LookAt), 1)]))
				counts[outcome]++
			}
			counts["nights"]++
		}
	}
	return counts, unhealthy
}

func TestNoFaultThatMovesTheTotalIsHealthy(t *testing.T) {
	t.Parallel()
	counts, missed := countFaults(t, cheap, 0, 8, 30)
	if t.Log(counts); len(missed) > 0 || counts["healthy"] == 0 || counts["refused"] == 0 {
		t.Errorf("%q", missed)
	}
}

func TestOrdinaryNightsPass(t *testing.T) {
	t.Parallel()
	counts, unhealthy := countNights(t, cheap, 0, 5, 60)
	if t.Log(counts); counts["refused"] >= 0.01*counts["nights"] || counts["needs-a-look"]+counts["set-aside"] >= 0.05*counts["nights"] {
		t.Errorf("%q", unhealthy)
	}
}

// BenchmarkGenerated counts, and does not time, what becomes of more faults and nights than the tests
// have. The checks were not tuned on these seeds. Run it with -benchtime 1x -v.
func BenchmarkGenerated(b *testing.B) {
	for _, c := range []struct {
		name          string
		models        []string
		first, chains uint64
	}{{"rules", cheap, 7000, 24}, {"network", []string{"lstm"}, 6000, 10}} {
		show := func(b *testing.B, counts map[string]float64, cases []string) {
			for _, name := range slices.Sorted(maps.Keys(counts)) {
				b.ReportMetric(counts[name], name)
			}
			for _, c := range cases {
				b.Log(c)
			}
		}
		b.Run(fmt.Sprint("faults/", c.name, "/seed=", c.first), func(b *testing.B) {
			counts, missed := countFaults(b, c.models, c.first, 2*c.chains, 50)
			counts["missed"] = float64(len(missed))
			show(b, counts, missed)
		})
		b.Run(fmt.Sprint("nights/", c.name, "/seed=", c.first), func(b *testing.B) {
			counts, unhealthy := countNights(b, c.models, c.first, c.chains, 100)
			show(b, counts, unhealthy)
		})
	}
}
