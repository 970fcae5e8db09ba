// Package newitem forecasts a series that has no values from the training series that are like it.
package newitem

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// The methods.
const (
	methodGroup = "group-mean"
	methodPanel = "panel-mean"
)

// maxGroups bounds the size of a model whose static covariates are nearly unique.
const maxGroups = 20_000

// Groups holds the recent values of the training series that share static covariates, for
// new items with no history. The key "" is the whole panel.
type Groups map[string]Group

// A Group sums up recent values. Its variance is that of one value of one series.
type Group struct {
	Mean     float64
	Variance float64
	Values   int
	Negative bool // some series of it is
	Counts   bool // every series of it is
}

// Learn sums up the last horizon or season of each series, whichever is longer.
func Learn(settings family.Settings, panel data.Panel) Groups {
	g, recent := Groups{}, max(settings.Horizon, settings.Season)
	for _, s := range panel.Series {
		values := slices.DeleteFunc(slices.Clone(s.Values[max(len(s.Values)-recent, 0):]), math.IsNaN)
		if len(values) == 0 {
			continue
		}
		t := support.TraitsOf(s.Values)
		own := Group{Values: len(values), Negative: !settings.NonNegative(t), Counts: settings.Counts(t)}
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

func (g Group) merge(other Group) Group {
	share, gap := float64(other.Values)/float64(g.Values+other.Values), other.Mean-g.Mean
	return Group{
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

// likest returns the group that shares all of a series' static covariates, else the most uniform
// one that shares any, else the whole panel. The method is empty if there is none.
func (g Groups) likest(panel data.Panel, s data.Series) (best Group, method string) {
	best, ok := g[""]
	if !ok {
		return best, ""
	}
	method = methodPanel
	for i, key := range groupKeys(panel, s)[1:] {
		if found, ok := g[key]; ok && (method == methodPanel || found.Variance < best.Variance || i >= len(panel.Static)) {
			best, method = found, methodGroup
		}
	}
	return best, method
}

// Siblings is as in [family.Settings].
func (g Groups) Siblings(panel data.Panel, s data.Series) (mean, variance float64) {
	// A group with few more values than the series may be little but the series itself.
	if best, _ := g.likest(panel, s); best.Values > 3*len(s.Values) {
		return best.Mean, best.Variance
	}
	return 0, 0
}

// Fill forecasts a series without values from its likest group.
func (g Groups) Fill(p *predictive.Prediction, settings family.Settings, panel data.Panel, s data.Series) error {
	var best Group
	if best, p.Method = g.likest(panel, s); p.Method == "" {
		return data.Invalidf("series %q has no values, and no other series had any to forecast it from", s.ID)
	}
	for step := range p.Mean {
		factor := 1.0
		if p.Factors != nil && !best.Negative {
			factor = p.Factors[step]
		}
		p.Mean[step], p.VarNoise[step] = factor*best.Mean, factor*factor*best.Variance
	}
	p.NegativeBinomial, p.Floor = best.Counts, settings.Floor(support.Traits{NonNegative: !best.Negative})
	p.KeepMoments, p.Lag = best.Mean > p.Floor, 1
	return nil
}
