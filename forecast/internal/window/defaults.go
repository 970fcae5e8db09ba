package window

import (
	"cmp"
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/sliding"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
)

// MaxWindow bounds a window, a patch and a horizon.
const MaxWindow = 20_000

// A census is what the defaults know of the series that train.
type census struct {
	series  int
	points  int // observed
	typical int // the median length
}

func takeCensus(series []data.Series) census {
	c := census{series: len(series)}
	lengths := make([]int, len(series))
	for i, s := range series {
		lengths[i] = len(s.Values)
		c.points += arith.Observed(s.Values)
	}
	if len(lengths) > 0 {
		c.typical = arith.Median(lengths)
	}
	return c
}

// newLayout returns what the forecaster reads from this panel.
func newLayout(s family.Settings, panel data.Panel, c census) *Layout {
	season := s.Season
	patch := cmp.Or(s.Patch, min(defaultPatch(season, s.Horizon), cmp.Or(s.Window, MaxWindow)))
	return &Layout{
		Horizon: s.Horizon, Season: season, Patch: patch, FewSeries: c.series < sliding.FewSeries,
		Window:   cmp.Or(s.Window, defaultWindow(season, s.Horizon, patch, c.typical)),
		Cycles:   Cycles(panel.Frequency, c.typical, c.series),
		Holidays: s.Holidays,
		Past:     covariate.Past.Inputs(panel), Future: covariate.Future.Inputs(panel), Static: covariate.Static.Inputs(panel),
	}
}

// defaultPatch returns a short season, or a part of a long one that suits the horizon, and
// more where the decoder would otherwise take over 16 steps.
func defaultPatch(season, horizon int) int {
	const shortest, longest, mostSteps = 4, 31, 16
	patch := season * ((shortest + season - 1) / season)
	if season > longest {
		patch = min(max(horizon/3, shortest), 24)
	}
	return patch * (1 + (horizon-1)/(mostSteps*patch))
}

// defaultWindow returns two horizons and at least 40 steps, or 14 seasons where these are days
// or a few steps, in at most 16 patches. A longer one scored worse: the base already holds the
// distant past, and the network only memorises it.
func defaultWindow(season, horizon, patch, typical int) int {
	wanted := max(2*horizon, 40)
	if season <= 7 || smoothing.IsDay(season) {
		wanted = max(wanted, 14*season)
	}
	patches := min((wanted+patch-1)/patch, 16, 3*typical/4/patch)
	return min(max(patches, 1)*patch, MaxWindow)
}

// sized fills in the settings that follow from the amount of data.
func sized(s family.Sizes, c census) family.Sizes {
	units, batch := 96, 128
	switch {
	case c.points < 2000:
		units, batch = 32, 32
	case c.points < 20_000:
		units, batch = 48, 64
	case c.points < 200_000:
		units = 64
	}
	if s.Batch = cmp.Or(s.Batch, batch); s.Hidden == nil {
		s.Hidden = []int{units}
	}
	return s
}

// defaultSteps returns the length of training. Structure, from 0 to 1, says how much long
// seasonal series have to teach.
func defaultSteps(c census, batch int, structure float64, warm bool) int {
	// Small data stops before it is memorised; only large data repays long training.
	root := math.Sqrt(float64(c.points))
	steps := min(12*root*math.Sqrt(max(128/float64(batch), 1)), 0.8*float64(c.points), 3000)
	if c.points >= 200_000 {
		steps = max(steps, 5*root*(1+6*structure))
	}
	if warm {
		steps /= 4
	}
	return int(min(max(steps, 60), 20_000))
}
