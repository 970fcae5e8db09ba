package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

const (
	// A panel is replayed from as many cutoffs as fit in replaySteps, within these bounds.
	leastReplays, mostReplays = 12, 48
	replaySteps               = 1 << 18
	// Where even the least would be slow, a network's totals take fewer, and lean on the errors of all
	// series. Samples and groups cannot: only the cutoffs show what series share.
	fewReplays = 5
	leastKnown = 4 // values before a cutoff
)

// An extent is the size of the training panel. It sets the cutoffs of a replay, which so do not
// depend on the other series that are predicted. Older model files have none.
type extent struct{ Series, Steps int }

func extentOf(panel data.Panel) extent {
	lengths := make([]int, len(panel.Series))
	for i, s := range panel.Series {
		lengths[i] = len(s.Values)
	}
	return extent{len(lengths), arith.Median(lengths)}
}

// JointIsCheap reports whether [Outputs.Joint] would add only seconds to so many series.
func (m Model) JointIsCheap(series int) bool { return series*m.Horizon*leastReplays <= replaySteps }

// replays returns the number of past cutoffs for a panel of so many series.
func (m Model) replays(series int) int {
	switch {
	case m.JointIsCheap(series):
		return min(replaySteps/max(series*m.Horizon, 1), mostReplays)
	case m.Outputs.Joint || len(m.Outputs.Groups) > 0 || !cmp.Or(m.Kind, LSTM).Network():
		return leastReplays
	}
	return fewReplays
}

// replayGrid returns cutoffs that cover up to three quarters of a typical series, and go round the
// season. Where the horizon would take most of that, the latest have outcomes for only a part of it.
func (p *Predictor) replayGrid() predictive.Grid {
	horizon := p.model.Horizon
	span := 3 * cmp.Or(p.extent.Steps, 16*horizon) / 4
	g := predictive.Grid{Steps: horizon, Season: p.season, Nearest: max(min(horizon, span/2), 1)}
	g.Cutoffs = p.model.replays(p.extent.Series)
	g.Stride = max(min((span-g.Nearest+g.Cutoffs/2)/g.Cutoffs, max(horizon, p.season)), 1)
	for !coprime(g.Stride, p.season) {
		g.Stride++
	}
	return g
}

func coprime(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}

// replay forecasts each series of a batch from past cutoffs, and gives its prediction the errors.
func (p *Predictor) replay(ctx context.Context, s family.Settings, batch data.Panel, predictions []predictive.Prediction) error {
	grid := p.replayGrid()
	part, size := batch, max(ensemble.BatchSize(s.Horizon, len(p.curves))/grid.Cutoffs, 1)
	for part.Series = range slices.Chunk(batch.Series, size) {
		var requests []family.Replay
		starts := []int{0} // of each series' requests
		for i, series := range part.Series {
			seed := random.Mix(s.Seed, math.Float64bits(series.Cutoff().Number()))
			predictions[i].Past = predictive.NewPast(grid, seed)
			for back := grid.Nearest; back <= min(grid.Nearest+(grid.Cutoffs-1)*grid.Stride, furthestBack(series)); back += grid.Stride {
				out := predictive.NewPrediction(s.Horizon)
				out.Cap = predictions[i].Cap
				requests = append(requests, family.Replay{Series: i, Back: back, Out: out})
			}
			starts = append(starts, len(requests))
		}
		if err := p.predictFromCutoffs(ctx, s, part, requests); err != nil {
			return err
		}
		err := parallel.Each(ctx, len(part.Series), s.Threads, func(i int) error {
			past, values := predictions[i].Past, support.Held(part.Series[i].Values, (*float64)(s.Minimum), (*float64)(s.Maximum))
			for cutoff, q := range requests[starts[i]:starts[i+1]] {
				if q.Out.Method != "" && q.Out.Finite() {
					past.Record(cutoff, q.Out, values[len(values)-q.Back:])
				}
			}
			if _, fair := p.fitted.(family.Replayer); !fair && len(p.curves) > 0 {
				past.Discount()
			}
			return nil
		})
		if err != nil {
			return err
		}
		predictions = predictions[len(part.Series):]
	}
	return nil
}

// furthestBack leaves a quarter of a series before any cutoff: a forecast from far less history
// than there is now says little of this one.
func furthestBack(s data.Series) int {
	first := slices.IndexFunc(s.Values, func(y float64) bool { return !math.IsNaN(y) })
	if first < 0 {
		return 0
	}
	length := len(s.Values) - first
	return length - max(length/4, leastKnown)
}

// predictFromCutoffs works for any family, by predicting from the series cut short.
func (p *Predictor) predictFromCutoffs(ctx context.Context, s family.Settings, batch data.Panel, requests []family.Replay) error {
	if len(requests) == 0 {
		return nil
	} else if replayer, ok := p.fitted.(family.Replayer); ok {
		return replayer.Replay(ctx, s, batch, requests)
	}
	heads, answers := batch, make([]predictive.Prediction, len(requests))
	heads.Series = make([]data.Series, len(requests))
	for i, q := range requests {
		series := batch.Series[q.Series]
		heads.Series[i], answers[i] = series.Head(len(series.Values)-q.Back), q.Out
	}
	err := p.fitted.Predict(ctx, s, heads, answers)
	for i := range requests {
		requests[i].Out = answers[i]
	}
	return err
}
