package window

import (
	"context"
	"fmt"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/sliding"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// maxTrainingSeries is more than the longest default training can learn from. A larger
// panel trains on an even spread of its series.
const maxTrainingSeries = 1 << 15

// Family is the [family.Family] of the window network.
type Family struct{}

type plan struct {
	sliding.Plan
	layout *Layout
}

// Plan is as in [family.Family].
func (Family) Plan(ctx context.Context, s family.Settings, train data.Panel, from family.Fitted) (family.Plan, error) {
	train = ensemble.Recent(train, s.Season)
	series, err := trainingSeries(ctx, s, train)
	if err != nil {
		return nil, err
	}
	c := takeCensus(series)
	if c.points < leastPoints {
		return family.Untrained(s.Sizes, &model{}), nil
	}
	p, err := newPlan(s, train, c, from)
	if err != nil {
		return nil, err
	}
	series = arith.EvenlySpaced(series, maxTrainingSeries)
	if err := p.CheckMemory(p.Settings, p.layout.bytes(series)); err != nil {
		return nil, err
	}
	prepared, structure, err := p.prepare(ctx, train, series)
	if err != nil {
		return nil, err
	}
	p.Schedule(prepared, func(int) int { return defaultSteps(c, p.Settings.Batch, structure, p.From != nil) })
	if members, _ := p.Work(); members == 0 {
		return family.Untrained(s.Sizes, &model{}), nil
	}
	return p, nil
}

// trainingSeries returns the series that no fallback takes. Which those are depends on whether they are few.
func trainingSeries(ctx context.Context, s family.Settings, panel data.Panel) (series []data.Series, err error) {
	all := make([]traits, len(panel.Series))
	err = parallel.Each(ctx, len(all), s.Threads, func(i int) error {
		all[i] = traitsOf(panel.Series[i].Values, s.Season)
		return nil
	})
	among := func(few bool) (kept []data.Series) {
		for i, candidate := range panel.Series {
			if all[i].learnable() && !intermittent(s, candidate, all[i], few) {
				kept = append(kept, candidate)
			}
		}
		return kept
	}
	if series = among(false); len(series) < sliding.FewSeries {
		series = among(true)
	}
	return series, err
}

// newPlan settles the layout and the sizes, taking those of the earlier model where they fit.
func newPlan(s family.Settings, panel data.Panel, c census, from family.Fitted) (p *plan, err error) {
	p = &plan{layout: newLayout(s, panel, c)}
	if earlier, ok := from.(*model); ok && earlier.continues(s, p.layout) {
		p.From, p.layout, s.Hidden, s.Pretrain = earlier.networks, earlier.layout, earlier.trained.Hidden, 0
	}
	s.Window, s.Patch = p.layout.Window, p.layout.Patch
	s.Sizes = sized(s.Sizes, c)
	p.Settings, p.Recency, p.Optimiser, p.Shrinkage = s, 1, p.optimiser, shrinkage
	p.Pretraining = func(source sliding.Source, ex *nn.Example, known int) { source.(*Series).FillPretraining(ex, known) }
	if c.series < sliding.FewSeries {
		p.Recency, p.Variant = 0.5, func(source sliding.Source) sliding.Source { return source.(*Series).UpsideDown() }
	}
	p.Architecture, err = p.layout.architecture(s)
	return p, err
}

func (l *Layout) architecture(s family.Settings) (sliding.Architecture, error) {
	return sliding.NewArchitecture(s, nn.Config{Encoder: l.Encoder(), Decoder: l.Decoder(), Outputs: l.Patch, Linear: l.Linear()}, l.Horizon)
}

// bytes returns about what the series take once they are prepared, with and without their held-out steps.
func (l *Layout) bytes(series []data.Series) (total float64) {
	const perStep = 7 // the values, and the blend's states
	for _, s := range series {
		ahead := len(l.Future) + int(arith.OneIf[float32](l.Holidays != ""))
		if ahead > 0 || showsYear(year.steps(s.Timeline.Frequency()), l.Season, len(s.Values)) {
			ahead++ // the effects
		}
		total += 2 * 4 * float64((perStep+len(l.Past))*len(s.Values)+ahead*(len(s.Values)+l.Horizon))
	}
	return total
}

func (p *plan) optimiser(t *nn.Training) {
	const (
		weightDecay   = 0.1
		averagedParts = 20 // the final weights are a moving average over about this part of the steps
	)
	peak := p.Settings.LearningRate
	if p.From != nil {
		peak /= 3 // enough to follow the new data without forgetting the old
	}
	t.LearningRate, t.WeightDecay, t.Clip = nn.OneCycle(peak, t.Steps), weightDecay, 1
	t.Average = max(1-averagedParts/float64(t.Steps), 0)
}

// continues reports whether a model with that layout can start from m's weights and calibration.
func (m *model) continues(s family.Settings, layout *Layout) bool {
	if m.networks == nil {
		return false
	}
	outline := func(s family.Settings, l *Layout) string {
		var inputs [3][]string
		for role, all := range [][]covariate.Input{l.Past, l.Future, l.Static} {
			for _, input := range all {
				inputs[role] = append(inputs[role], fmt.Sprint(input.Name, input.Categories == nil))
			}
		}
		return fmt.Sprintln(l.Horizon, l.Season, l.Holidays, inputs, s.Cell(), s.Dropout, s.Masks(), s.Residual(), s.Likelihood, s.Calibrate(), s.Arithmetic())
	}
	return outline(s, layout) == outline(m.trained, m.layout) &&
		(s.Window == 0 || s.Window == m.layout.Window) && (s.Patch == 0 || s.Patch == m.layout.Patch) &&
		(s.Hidden == nil || slices.Equal(s.Hidden, m.trained.Hidden))
}

// prepare readies each series with and without its held-out steps. It also returns
// their median [Series.Structure], which is 0 for a short one.
func (p *plan) prepare(ctx context.Context, panel data.Panel, series []data.Series) ([]sliding.Series, float64, error) {
	const longSeasons = 20
	reader, err := p.layout.Reader(panel)
	if err != nil {
		return nil, 0, err
	}
	prepared, structures, season := make([]sliding.Series, len(series)), make([]float64, len(series)), p.Settings.Season
	err = parallel.Each(ctx, len(series), p.Settings.Threads, func(i int) error {
		s := series[i]
		how := Treatment{Known: len(s.Values), Counts: p.Settings.Counts(support.TraitsOf(s.Values))}
		whole, err := reader.Prepare(ctx, s, how)
		if err != nil {
			return err
		}
		if len(s.Values) >= longSeasons*season {
			structures[i] = whole.Structure()
		}
		prepared[i] = sliding.Series{Values: s.Values, Late: whole, Early: whole, Known: len(s.Values)}
		how.Known -= p.heldSteps(len(s.Values), len(series))
		if how.Known < len(s.Values) && traitsOf(s.Values[:how.Known], season).learnable() {
			prepared[i].Known = how.Known
			prepared[i].Early, err = reader.Prepare(ctx, s, how)
		}
		return err
	})
	return prepared, arith.Median(structures), err
}

// heldSteps returns how many steps at the end of a series are held out at first.
func (p *plan) heldSteps(length, series int) int {
	const (
		heldPaths         = 300 // horizons wanted over the whole panel
		leastHeldHorizons = 2   // for each series, since all of a panel may share one horizon's luck
	)
	s := p.Settings
	switch {
	case p.From != nil:
		return 0
	case s.Residual():
		return int(math.Round(sliding.ResidualShare * float64(length)))
	case !s.Calibrate():
		return 0
	}
	wanted := max(s.Horizon*heldPaths/series, leastHeldHorizons*s.Horizon, 4*heldPaths/series)
	return max(min(wanted, length/5), min(s.Horizon, length/3))
}

func (p *plan) Assemble(members []ensemble.Member) (family.Fitted, error) {
	networks, err := p.Ensemble(members)
	return &model{trained: p.Settings, layout: p.layout, networks: networks}, err
}
