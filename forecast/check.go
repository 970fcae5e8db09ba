package forecast

import (
	"cmp"
	"fmt"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/memory"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// checkFit reports why the model cannot be fitted to a panel.
func (m Model) checkFit(train data.Panel) error {
	if err := m.Validate(); err != nil {
		return err
	}
	if len(train.Series) == 0 {
		return data.Invalidf("the panel has no series")
	}
	return cmp.Or(
		require(m.Holidays == "" || train.Frequency.Duration() != 0, "data.holidays",
			"the times are step numbers, which have no holidays; give dates or remove it"),
		require(m.Horizon > 0 || m.Task == TaskReconstruct, "forecast.horizon", "a forecast needs the number of steps ahead"),
		m.checkSeries(train),
		m.checkSigns(train),
	)
}

// checkPanel reports why the predictor cannot forecast a panel.
func (p *Predictor) checkPanel(panel data.Panel) error {
	planned := panel
	if len(p.model.Outputs.Groups) > 0 { // the panel may be a shard, which holds only members without plans
		planned.Series = nil
	}
	if err := cmp.Or(p.model.CheckFuture(planned), p.model.checkSeries(panel), p.model.CheckRanges(p.ranges, panel)); err != nil {
		return err
	}
	if !p.frequency.SameStep(panel.Frequency) {
		return data.Invalidf("the model was trained on data that is %s, but this is %s; train a model on it",
			p.frequency.Describe(), panel.Frequency.Describe())
	}
	return nil
}

func (m Model) checkSeries(panel data.Panel) error {
	for _, s := range panel.Series {
		if err := cmp.Or(checkCovariates(panel, s), m.CheckLikelihood(s)); err != nil {
			return err
		}
	}
	return nil
}

// checkCovariates refuses a series, built by hand, that lacks what its panel declares.
func checkCovariates(panel data.Panel, s data.Series) error {
	check := func(field string, covariates []data.Covariate, columns, least int, column func(i int) []float64) error {
		for i, c := range covariates {
			if i >= columns || len(column(i)) < least {
				return data.Invalidf("series %q lacks values of the covariate %q, which its panel declares; "+
					"put them in Series.%s[%d], with NaN where one is missing", s.ID, c.Name, field, i)
			}
			unknown := func(code float64) bool { return code < 0 || code >= float64(len(c.Categories)) }
			if c.Categories != nil && slices.ContainsFunc(column(i), unknown) {
				return data.Invalidf("series %q has a value of the covariate %q that is no index into its %d categories",
					s.ID, c.Name, len(c.Categories))
			}
		}
		return nil
	}
	return cmp.Or(
		check("Past", panel.Past, len(s.Past), len(s.Values), func(i int) []float64 { return s.Past[i] }),
		check("Future", panel.Future, len(s.Future), 0, func(i int) []float64 { return s.Future[i] }),
		check("Static", panel.Static, len(s.Static), 1, func(i int) []float64 { return s.Static[i : i+1] }),
	)
}

// CheckMemory reports, without training, that the forecasts of so many series could not be held
// at once under the process's memory limit, as [runtime/debug.SetMemoryLimit] or GOMEMLIMIT sets
// it. [Predictor.Stream] has no such limit.
func (m Model) CheckMemory(series int) error {
	const perSeries, perStep, perBand = 600, 48, 16 // bytes
	bytes := float64(series) * float64(perSeries+m.Horizon*(perStep+perBand*len(m.BandLevels())))
	if m.Outputs.joint() {
		bytes += 16 * float64(m.replays(series)) * float64(series) * float64(m.Horizon)
	}
	return memory.Check(bytes, fmt.Sprintf("holding %d forecasts of %d steps", series, m.Horizon), "use a shorter horizon, or fewer series at a time")
}

// CheckLikelihood reports, without training, why the model's likelihood does not suit a series.
func (m Model) CheckLikelihood(s data.Series) error {
	if m.Likelihood != NegativeBinomial || !m.Kind.Network() {
		return nil
	}
	t := support.TraitsOf(s.Values)
	return require(t.Whole && t.NonNegative, "model.likelihood",
		"series %q has fractions or negative values, so it is no negative binomial; use auto or gaussian", s.ID)
}
