package forecast

import (
	"fmt"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// numberColumns names the cells that come before like.
func (e *Explanation) numberColumns() []string {
	names := []string{"baseline", "trend", "season"}
	if e != nil {
		for _, effect := range e.Effects {
			names = append(names, "effect-"+effect.Name)
		}
	}
	return names
}

// checkExplained says why a forecast's reasons cannot stand in the table that starts with first.
func (t Table) checkExplained(f, first Forecast) error {
	switch {
	case !t.Explain:
	case f.Explanation == nil:
		return data.Invalidf("the forecast of %q has no explanation; set Model.Explain", f.ID)
	case !slices.Equal(f.Explanation.numberColumns(), first.Explanation.numberColumns()):
		return data.Invalidf("the forecasts of %q and %q have different drivers", first.ID, f.ID)
	}
	return nil
}

// writeExplanation adds the baseline, its parts, the effects and the analogs of one step to a table's row.
func (f Forecast) writeExplanation(table *data.TableWriter, step int) {
	const leastShare = 0.005 // would read 0%
	baseline, trend := f.Explanation.Baseline[step], f.Explanation.Trend[step]
	table.Number(baseline)
	table.Number(trend)
	table.Number(baseline - trend)
	for _, effect := range f.Explanation.Effects {
		table.Number(effect.Values[step])
	}
	var like []string
	for _, analog := range f.Explanation.Like[step] {
		if analog.Share > leastShare {
			like = append(like, fmt.Sprintf("%s (%.0f%%)", f.Timeline.At(analog.Step), 100*analog.Share))
		}
	}
	table.Text(strings.Join(like, "; "))
}
