package forecast

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
)

// maxGroups bounds the size of a model whose static covariates are nearly unique.
const maxGroups = 20_000

// groups holds the recent values of the training series that share static covariates, for
// new items with no history. The key "" is the whole panel.
type groups map[string]group

// A group sums up recent values. Its variance is that of one value of one series.
type group struct {
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
	Values   int     `json:"values"`
	Negative bool    `json:"negative"`         // some series of it is
	Counts   bool    `json:"counts,omitempty"` // every series of it is
}

func (m Model) newGroups(panel data.Panel, all []traits, recent int) groups {
	g := groups{}
	for i, s := range panel.Series {
		values := slices.DeleteFunc(slices.Clone(s.Values[max(len(s.Values)-recent, 0):]), math.IsNaN)
		if len(values) == 0 {
			continue
		}
		own := group{Values: len(values), Negative: !all[i].nonNegative, Counts: m.counts(all[i])}
		own.Mean, own.Variance = stat.PopMeanVariance(values, nil)
		if math.IsNaN(own.Variance) || math.IsInf(own.Variance, 0) {
			continue
		}
		for _, key := range groupKeys(panel, s) {
			old, ok := g[key]
			// A variance that overflows could not be saved.
			if merged := old.merge(own); (ok || len(g) < maxGroups) && merged.Variance <= math.MaxFloat64 {
				g[key] = merged
			}
		}
	}
	return g
}

func (g group) merge(other group) group {
	share, gap := float64(other.Values)/float64(g.Values+other.Values), other.Mean-g.Mean
	return group{
		Mean:     g.Mean + share*gap,
		Variance: (1-share)*g.Variance + share*other.Variance + share*(1-share)*gap*gap,
		Values:   g.Values + other.Values,
		Negative: g.Negative || other.Negative,
		Counts:   (g.Counts || g.Values == 0) && other.Counts,
	}
}

// groupKeys names the groups of a series: the panel, each static value, then all of them together.
func groupKeys(panel data.Panel, s data.Series) []string {
	keys := []string{""}
	for i, covariate := range panel.Static {
		value := strconv.FormatFloat(s.Static[i], 'g', -1, 64)
		if covariate.Categories != nil && !math.IsNaN(s.Static[i]) {
			value = covariate.Categories[int(s.Static[i])]
		}
		keys = append(keys, strconv.Quote(strings.ToLower(covariate.Name))+strconv.Quote(value))
	}
	if slices.Sort(keys); len(keys) > 2 {
		keys = append(keys, strings.Join(keys, ""))
	}
	return keys
}

// fill forecasts a series without values from the group that shares all its static
// covariates, else from the most uniform one that shares any, else from the whole panel.
func (g groups) fill(f *Forecast, panel data.Panel, s data.Series, autoMinimum bool) error {
	best, ok := g[""]
	if !ok {
		return data.Invalidf("series %q has no values, and no other series had any to forecast it from", s.ID)
	}
	f.Method = methodPanel
	keys := groupKeys(panel, s)[1:]
	for i, key := range keys {
		if found, ok := g[key]; ok && (f.Method == methodPanel || found.Variance < best.Variance || i >= len(panel.Static)) {
			best, f.Method = found, methodGroup
		}
	}
	for step := range f.Mean {
		f.Mean[step], f.VarNoise[step] = best.Mean, best.Variance
	}
	if f.whole, f.Counts = false, best.Counts; best.Negative && autoMinimum {
		f.Minimum = math.Inf(-1)
	}
	return nil
}
