package check

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// An Effect compares two forecasts of a series over the steps that both cover.
type Effect struct {
	ID      string
	Steps   int
	Was, Is float64 // the sums of the means
	// Distance is how far the mean or a bound of the widest band has moved, whichever is further, in half-widths of that band.
	Distance float64

	wasLo, wasHi, isLo, isHi float64 // the sums of those bounds
}

func widest(f forecast.Forecast) forecast.Interval { return f.Intervals[len(f.Intervals)-1] }

func byID(forecasts []forecast.Forecast) map[string]*forecast.Forecast {
	all := make(map[string]*forecast.Forecast, len(forecasts))
	for i := range forecasts {
		all[forecasts[i].ID] = &forecasts[i]
	}
	return all
}

// effectOf takes no half-width to be under floor.
func effectOf(was, is forecast.Forecast, floor float64) Effect {
	onto := func(values []float64) []float64 { return lay(values, was.Timeline, is.Timeline, len(is.Mean)) }
	e, reach, band := Effect{ID: is.ID}, 0.0, widest(is)
	lo, hi := onto(widest(was).Lo), onto(widest(was).Hi)
	for i, mean := range onto(was.Mean) {
		if !math.IsNaN(mean) {
			e.Steps, e.Was, e.Is, reach = e.Steps+1, e.Was+mean, e.Is+is.Mean[i], reach+max((hi[i]-lo[i])/2, floor)
			e.wasLo, e.wasHi, e.isLo, e.isHi = e.wasLo+lo[i], e.wasHi+hi[i], e.isLo+band.Lo[i], e.isHi+band.Hi[i]
			e.Distance += max(math.Abs(is.Mean[i]-mean), math.Abs(band.Lo[i]-lo[i]), math.Abs(band.Hi[i]-hi[i]))
		}
	}
	if e.Distance /= reach; reach == 0 {
		e.Distance = 0
	}
	return e
}

// Changes compares each series of which two runs share a step, the largest change first.
func Changes(before, now []forecast.Forecast) (changes []Effect) {
	olds := byID(before)
	for _, f := range now {
		if old := olds[f.ID]; old != nil {
			changes = append(changes, effectOf(*old, f, 0))
		}
	}
	slices.SortStableFunc(changes, largestFirst)
	return slices.DeleteFunc(changes, func(e Effect) bool { return e.Steps == 0 })
}

func largestFirst(a, b Effect) int { return cmp.Compare(math.Abs(b.Is-b.Was), math.Abs(a.Is-a.Was)) }

// leastReach is the least half-width, as a share of a series' size: one that stands still has a band of no width.
const leastReach = 0.05

// floor is that half-width, and more for a series that is often 0, whose band may leave out its sales.
func (f *finding) floor() float64 { return f.size * max(leastReach, f.zeroShare) }

// Measure is the second step. It forecasts tonight's steps from the stored history, then with the
// revisions, then with the new values too. It spares the series whose new values were as forecast,
// unless so many were not that the rest may have moved with them.
func (fs *Findings) Measure(ctx context.Context, predictor *forecast.Predictor) error {
	model, published, surprised := predictor.Model(), byID(fs.Published), 0
	for _, f := range fs.series {
		surprised += OneIf[int](f.surprised)
	}
	var measured []*finding
	var variants [3][]data.Series
	for _, f := range fs.series {
		changed := f.was > 0 || f.withdrawn > 0
		switch {
		case len(f.now.Values) == 0 || model.CheckFuture(data.Panel{Series: []data.Series{*f.now}, Future: fs.Tonight.Future}) != nil:
			f.revisions.Distance = math.Inf(1) // nothing shows that they are harmless
		case changed || f.surprised || f.arrived > 0 && 10*surprised > len(fs.series):
			stored, revised := *f.now, *f.now
			history, _ := f.history()
			stored.Values, revised.Values = history[:len(f.now.Values)], slices.Clone(f.now.Values)
			for i, was := range stored.Values {
				if arrives(was, revised.Values[i]) || f.topsUp(i, was, revised.Values[i]) {
					revised.Values[i] = was
				}
			}
			measured, variants[0], variants[2] = append(measured, f), append(variants[0], stored), append(variants[2], *f.now)
			if changed {
				variants[1] = append(variants[1], revised)
			}
		case published[f.now.ID] != nil:
			fs.total += sizeOf(*published[f.now.ID])
		}
	}
	forecasts, err := predictEach(ctx, predictor, fs.Tonight, variants[:]...)
	if err != nil {
		return err
	}
	revisions := byID(forecasts[1])
	for i, f := range measured {
		revised := *cmp.Or(revisions[f.now.ID], &forecasts[0][i])
		f.revisions, f.arrivals = effectOf(forecasts[0][i], revised, f.floor()), effectOf(revised, forecasts[2][i], f.floor())
		fs.total += sizeOf(forecasts[0][i])
	}
	return nil
}

func sizeOf(f forecast.Forecast) (sum float64) {
	for _, mean := range f.Mean {
		sum += math.Abs(mean)
	}
	return sum
}

// predictEach forecasts several sets of series that have a panel's columns.
func predictEach(ctx context.Context, predictor *forecast.Predictor, panel data.Panel, sets ...[]data.Series) ([][]forecast.Forecast, error) {
	forecasts := make([][]forecast.Forecast, len(sets))
	predictor, err := predictor.With(func(m *forecast.Model) { m.Passes, m.Progress = new(0), nil })
	for i := 0; i < len(sets) && err == nil; i++ {
		if panel.Series = sets[i]; len(sets[i]) > 0 {
			forecasts[i], err = predictor.Predict(ctx, panel)
		}
	}
	return forecasts, err
}

// withUsualPlan returns a series with its last known covariate in place of each planned one that
// lies outside its history, by over a quarter of that range. It names the last that does.
func withUsualPlan(s data.Series, covariates []data.Covariate, horizon int) (_ data.Series, name string, planned value) {
	s.Future = slices.Clone(s.Future)
	for c, column := range s.Future {
		least, most, last := math.Inf(1), math.Inf(-1), math.NaN()
		for i, x := range column[:min(len(column), len(s.Values)+horizon)] {
			switch margin := (most - least) / 4; {
			case math.IsNaN(x) || covariates[c].Categories != nil:
			case i < len(s.Values):
				least, most, last = min(least, x), max(most, x), x
			case x < least-margin || x > most+margin:
				s.Future[c] = slices.Clone(s.Future[c])
				s.Future[c][i], name, planned = last, covariates[c].Name, value{s.Timeline.At(i), last, x}
			}
		}
	}
	return s, name, planned
}
