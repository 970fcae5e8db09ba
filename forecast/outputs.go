package forecast

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// maxQuantiles and maxGroupings are far above real use.
const maxQuantiles, maxGroupings = 999, 64

// Outputs say what is wanted of a model besides each step's mean and bands. They are saved with
// it, and may change after training. [Outputs.Table] writes them, and package reconcile adds the groups.
type Outputs struct {
	Quantiles []float64 `json:"quantiles,omitempty"` // probabilities between 0 and 1
	Above     *float64  `json:"above,omitempty"`     // a value whose chance of being exceeded is wanted
	// Reaches asks, in place of the steps, whether and when each series gets to a value.
	Reaches *float64 `json:"reaches,omitempty"`
	// Total asks for the sum of so many steps. TotalColumn, in its place, names a static
	// covariate that holds each series' own number, such as its lead time.
	Total       int    `json:"total,omitempty"`
	TotalColumn string `json:"total_column,omitempty"`
	// Groups lists the id or static columns of each level of sums. A level of none is the sum of all.
	Groups [][]string `json:"groups,omitempty"`
	// Joint has each series forecast from up to 48 past cutoffs too, at that many times the cost.
	// Those errors set the spread of [Forecast.Total], and tie the [Forecast.Samples] of different
	// series together. A total or Reaches implies it.
	Joint bool `json:"joint,omitempty"`
}

// Totals reports whether sums of steps are wanted.
func (o Outputs) Totals() bool { return o.Total > 0 || o.TotalColumn != "" }

func (o Outputs) joint() bool { return o.Joint || o.Totals() || o.Reaches != nil }

func (o Outputs) validate() error {
	impossible := slices.IndexFunc(o.Quantiles, func(p float64) bool { return !(p > 0 && p < 1) })
	if impossible >= 0 {
		return require(false, "forecast.quantiles", "%v is no probability between 0 and 1; write 95%% as 0.95", o.Quantiles[impossible])
	}
	return cmp.Or(
		require(len(o.Quantiles) <= maxQuantiles, "forecast.quantiles", "there are %d; the limit is %d", len(o.Quantiles), maxQuantiles),
		require(o.Above == nil || math.Abs(*o.Above) <= math.MaxFloat64, "forecast.above", "it must be a number"),
		require(o.Reaches == nil || math.Abs(*o.Reaches) <= math.MaxFloat64, "forecast.reaches", "it must be a number"),
		require(o.Total >= 0, "forecast.total", "it must be a number of steps, 1 or more"),
		require(o.Total == 0 || o.TotalColumn == "", "forecast.total", "give a number or a column, not both"),
		require(len(o.Groups) <= maxGroupings, "forecast.groups", "there are %d levels; the limit is %d", len(o.Groups), maxGroupings),
	)
}

// Table returns the table that shows the outputs of a panel's forecasts of so many steps.
func (o Outputs) Table(panel data.Panel, horizon int) (t Table, err error) {
	t = Table{Quantiles: slices.Compact(slices.Sorted(slices.Values(o.Quantiles))), Above: o.Above, Reaches: o.Reaches, Total: o.Total}
	if err := cmp.Or(o.validate(), t.Validate(horizon)); err != nil || o.TotalColumn == "" {
		return t, err
	}
	column := slices.IndexFunc(panel.Static, func(c data.Covariate) bool { return strings.EqualFold(c.Name, o.TotalColumn) })
	if column < 0 || panel.Static[column].Categories != nil {
		return t, require(false, "forecast.total", "%q is not a column of numbers with one value for each series", o.TotalColumn)
	}
	t.Totals = make(map[string]int, len(panel.Series))
	for _, s := range panel.Series {
		steps, problem := s.Static[column], ""
		switch {
		case math.IsNaN(steps):
			return t, require(false, "forecast.total", "series %q has no %s; give it a number of steps", s.ID, o.TotalColumn)
		case steps < 1 || steps != math.Trunc(steps):
			problem = "it must be a whole number of steps, 1 or more"
		case steps > float64(horizon):
			problem = "raise the horizon, which is " + strconv.Itoa(horizon)
		}
		if problem != "" {
			return t, require(false, "forecast.total", "series %q has a %s of %v; %s", s.ID, o.TotalColumn, steps, problem)
		}
		t.Totals[s.ID] = int(steps)
	}
	return t, nil
}

// Summed reports whether the table has one row a series, for a sum of steps.
func (t Table) Summed() bool { return t.Total > 0 || t.Totals != nil }

// Rows returns a forecast as the table shows it: its total, if the table has totals.
func (t Table) Rows(f Forecast) (Forecast, error) {
	if !t.Summed() {
		return f, nil
	}
	p := f.prediction()
	if t.Totals == nil || p.Members == nil {
		return f.Total(cmp.Or(t.Totals[f.ID], t.Total))
	}
	shortest, longest := math.MaxInt, 0
	for _, m := range p.Members {
		shortest, longest = min(shortest, t.Totals[m.ID]), max(longest, t.Totals[m.ID])
	}
	switch {
	case shortest < 1:
		return f.Total(shortest)
	case shortest == longest || longest > len(f.Mean):
		return f.Total(longest)
	case t.Explain:
		return f, data.Invalidf("a sum of totals of different lengths has no explanation; leave out the groups, or give the total as a number")
	}
	return f.settleTotal(p.TotalOfMembers(func(id string) int { return t.Totals[id] }, longest), longest), nil
}

// TailColumns names the columns of the table's quantiles, then that of its chance of exceeding Above.
func (t Table) TailColumns() (names []string) {
	for _, p := range t.Quantiles {
		names = append(names, "plume-q-"+strconv.FormatFloat(100*p, 'g', 12, 64)) // 100·0.07 is 7.000000000000001
	}
	if t.Above != nil {
		names = append(names, "plume-above")
	}
	return names
}

// Tails returns the cells of [Table.TailColumns] at one step.
func (t Table) Tails(f Forecast, step int) (cells []float64) {
	if len(t.Quantiles) == 0 && t.Above == nil {
		return nil
	}
	d := f.prediction().At(step)
	for _, p := range t.Quantiles {
		cells = append(cells, d.Quantile(p))
	}
	if t.Above != nil {
		cells = append(cells, 1-d.CDF(*t.Above))
	}
	return cells
}
