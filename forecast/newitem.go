package forecast

import (
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/newitem"
)

const unlikeWarning = "it has no values, and the other series differ too much in size to stand in for it; name what it shares with some of them in data.static"

// Unlike returns, by id, why each series has nothing to be forecast from: it has no values, and
// shares no static covariate or telling id column with the training series, which are of all sizes.
// [Predictor.Predict] gives such a series their mean, with a warning.
func (p *Predictor) Unlike(panel data.Panel) map[string]string {
	reasons := map[string]string{}
	for _, s := range panel.Series {
		if p.groups.Unlike(panel, s) {
			reasons[s.ID] = unlikeWarning
		}
	}
	return reasons
}

// Unlike is [Predictor.Unlike] for the predictor that the panel would train.
func (m Model) Unlike(panel data.Panel) map[string]string {
	if !slices.ContainsFunc(panel.Series, func(s data.Series) bool { return arith.Observed(s.Values) == 0 }) {
		return nil
	}
	p := Predictor{groups: newitem.Learn(m.withDefaults().settings(panel.SeasonLength()), panel)}
	return p.Unlike(panel)
}
