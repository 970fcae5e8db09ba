// Package newitem forecasts a series that has no values, or one, from the training series that are like it.
package newitem

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// The methods.
const (
	methodGroup = "group-mean"
	methodPanel = "panel-mean"
)

// maxGroups bounds the size of a model whose static covariates are nearly unique.
const maxGroups = 20_000

// Groups holds the recent values of the training series that share static covariates or an
// id column, for new items. The key "" is the whole panel.
type Groups map[string]Group

// A Group sums up recent values. Its variance is that of one value of one series.
type Group struct {
	Mean     float64
	Variance float64
	Values   int
	Negative bool    // some series of it is
	Counts   bool    // every series of it is
	Noise    float64 // the mean of its series' variances over their squared means
	Mixed    bool    // its series differ too much in size for their mean to stand for any
}

// Learn sums up the last horizon or season of each series, whichever is longer.
func Learn(settings family.Settings, panel data.Panel) Groups {
	const mostNoise = 9 // for a series whose mean is near 0
	g, recent, own := Groups{}, max(settings.Horizon, settings.Season), make([]Group, len(panel.Series))
	for i, s := range panel.Series {
		values := slices.DeleteFunc(slices.Clone(s.Values[max(len(s.Values)-recent, 0):]), math.IsNaN)
		if len(values) == 0 {
			continue
		}
		t := support.TraitsOf(s.Values)
		mean, variance := stat.PopMeanVariance(values, nil)
		if variance <= math.MaxFloat64 {
			own[i] = Group{Mean: mean, Variance: variance, Values: len(values), Negative: !settings.NonNegative(t), Counts: settings.Counts(t)}
			own[i].Noise = min(variance/max(mean*mean, math.SmallestNonzeroFloat64), mostNoise)
			g.add(own[i], groupKeys(panel, s)...)
		}
	}
	if all, ok := g[""]; ok {
		all.Mixed = spreadWithin(own, func(int) string { return "" }) > mostSpread
		g[""] = all
	}
	// An id column says what a series is like only if it sorts the series by size, as a unit does.
	for column := range idColumns(panel) {
		key := func(i int) string { return idKey(panel, panel.Series[i], column) }
		if spreadWithin(own, key) <= mostSpread {
			for i := range own {
				g.add(own[i], key(i))
			}
		}
	}
	return g
}

// mostSpread is the sd of the logarithms of two equal sets of series, one twenty times the size of the other.
const mostSpread = 1.5

// spreadWithin returns the sd of the logarithm of a series' size, about that of the others with its
// key. It is NaN if no two have the same.
func spreadWithin(series []Group, key func(i int) string) float64 {
	logs, squares, freedom := map[string]arith.Moments{}, 0.0, 0
	for i, s := range series {
		if size := math.Hypot(s.Mean, math.Sqrt(s.Variance)); size > 0 {
			k := key(i)
			m := logs[k]
			squares, freedom = squares-m.Sums, freedom+min(m.Count, 1)
			m.Add(math.Log(size))
			logs[k], squares = m, squares+m.Sums
		}
	}
	return math.Sqrt(max(squares, 0) / float64(freedom))
}

func (g Groups) add(series Group, keys ...string) {
	for _, key := range keys {
		old, ok := g[key]
		// A variance that overflows could not be saved.
		if merged := old.merge(series); series.Values > 0 && (ok || len(g) < maxGroups) && merged.Variance <= math.MaxFloat64 {
			g[key] = merged
		}
	}
}

func idColumns(panel data.Panel) int {
	return len(panel.IDColumns) * arith.OneIf[int](len(panel.IDColumns) > 1)
}

func idKey(panel data.Panel, s data.Series, column int) string {
	if column >= len(s.Keys) { // a sum
		return "id"
	}
	return "id" + strconv.Quote(strings.ToLower(panel.IDColumns[column])) + strconv.Quote(s.Keys[column])
}

func (g Group) merge(other Group) Group {
	share, gap := float64(other.Values)/float64(g.Values+other.Values), other.Mean-g.Mean
	return Group{
		Mean:     g.Mean + share*gap,
		Variance: (1-share)*g.Variance + share*other.Variance + share*(1-share)*gap*gap,
		Noise:    g.Noise + share*(other.Noise-g.Noise),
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

// nearest is likest, but turns to the id columns where no static covariate is shared.
func (g Groups) nearest(panel data.Panel, s data.Series) (best Group, method string) {
	if best, method = g.likest(panel, s); method != methodPanel {
		return best, method
	}
	for column := range min(idColumns(panel), len(s.Keys)) {
		found, ok := g[idKey(panel, s, column)]
		if ok && (method == methodPanel || found.Variance*best.Mean*best.Mean < best.Variance*found.Mean*found.Mean) {
			best, method = found, methodGroup
		}
	}
	return best, method
}

// Unlike reports whether a series has no values, and no group whose mean could stand for it.
func (g Groups) Unlike(panel data.Panel, s data.Series) bool {
	if slices.ContainsFunc(s.Values, func(y float64) bool { return !math.IsNaN(y) }) {
		return false
	}
	best, _ := g.nearest(panel, s)
	return best.Mixed
}

// Fill forecasts a series of at most one value from its nearest group.
func (g Groups) Fill(p *predictive.Prediction, settings family.Settings, panel data.Panel, s data.Series) error {
	const leastValues = 4 // or the group may be little but the series itself
	best, method := g.nearest(panel, s)
	if best.Negative {
		p.Factors, p.OwnFactor = nil, 0
	}
	switch own := slices.IndexFunc(s.Values, func(y float64) bool { return !math.IsNaN(y) }); {
	case own < 0 && method == "":
		return data.Invalidf("series %q has no values, and no other series had any to forecast it from", s.ID)
	case own < 0:
	case best.Values < leastValues || best.Noise*best.Mean == 0:
		t := support.TraitsOf(s.Values)
		p.Floor, p.Rounded, p.KeepBand = settings.Floor(t), settings.Counts(t), true
		return rule.Fill(p, rule.Naive, settings, s)
	default:
		best = best.given(s.Values[own] / cmp.Or(p.OwnFactor, 1))
	}
	for step := range p.Mean {
		factor := 1.0
		if p.Factors != nil {
			factor = p.Factors[step]
		}
		p.Mean[step], p.VarNoise[step] = factor*best.Mean, factor*factor*best.Variance
	}
	p.Method, p.NegativeBinomial, p.Floor = method, best.Counts, settings.Floor(support.Traits{NonNegative: !best.Negative})
	p.KeepMoments, p.Lag = best.Mean > p.Floor, 1
	return nil
}

// given returns the group as it describes a series with one value. That value counts for more
// the more the group's series differ from each other, beside their own noise.
func (g Group) given(value float64) Group {
	const leastBetween = 0.1 // of the variance: a new series need not be like a few old ones
	between := max((g.Variance-g.Noise*g.Mean*g.Mean)/(1+g.Noise), leastBetween*g.Variance)
	noise := g.Noise * min(g.Mean*g.Mean, cmp.Or(value*value, math.Inf(1)))
	if g.Negative { // noise does not grow with a level that may be 0
		noise = g.Variance - between
	}
	weight := between / (between + noise)
	mean := g.Mean + weight*(value-g.Mean)
	g.Variance = weight*noise + g.Noise*mean*mean
	if g.Negative {
		g.Variance = (1 + weight) * noise
	}
	g.Mean, g.Negative, g.Counts = mean, g.Negative || value < 0, g.Counts && value >= 0 && value == math.Trunc(value)
	return g
}
