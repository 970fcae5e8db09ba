package record

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval/monitor"
)

// classes is the number of classes of forecast in a store: measured, then counted.
const classes = 2

// Forecasts names a run's stored forecasts: an object with all but the bands, and the bands in parts.
type Forecasts struct {
	Heads store.Ref   `json:"heads"`
	Parts []store.Ref `json:"parts"`
}

// Needs lists the objects.
func (f Forecasts) Needs() []store.Ref { return append([]store.Ref{f.Heads}, f.Parts...) }

type forecastsHead struct {
	Horizon   int                  `json:"horizon"`
	Levels    []float64            `json:"levels"`
	PartSteps int                  `json:"part_steps"`
	Factors   [classes][][]float64 `json:"factors"`        // [class][level][step]
	Caps      map[int]float64      `json:"caps,omitempty"` // by the series' index
}

// PutForecasts stores a run's forecasts.
func PutForecasts(ctx context.Context, to *store.Store, issued *monitor.Issued) (f Forecasts, err error) {
	f.Parts = make([]store.Ref, len(issued.Parts))
	for i, part := range issued.Parts {
		if f.Parts[i], err = to.Encode(ctx, func(e *store.Encoder) { e.Floats(part...) }); err != nil {
			return f, err
		}
	}
	caps := map[int]float64{}
	for i, s := range issued.Series {
		if s.Cap != nil {
			caps[i] = *s.Cap
		}
	}
	f.Heads, err = to.Encode(ctx, func(e *store.Encoder) {
		e.JSON(forecastsHead{issued.Horizon, issued.Levels, issued.PartSteps, issued.Factors, caps})
		e.Int(len(issued.Series))
		for _, s := range issued.Series {
			e.Text(s.ID)
			e.Text(s.Method)
			e.Texts(s.Keys)
			e.Timeline(s.Timeline)
			e.Int(int(s.Class))
			e.Floats(s.Floor, s.Scale)
			e.Floats(s.Factors...)
		}
	})
	return f, err
}

// Get reads the forecasts whole.
func (f Forecasts) Get(ctx context.Context, from *store.Store) (*monitor.Issued, error) {
	issued, err := f.In(from).Open(ctx)
	if err != nil {
		return nil, err
	}
	return issued, issued.FetchAll(ctx)
}

// In returns the source that reads the forecasts from a store, as they are needed.
func (f Forecasts) In(from *store.Store) monitor.Source { return source{f, from} }

type source struct {
	Forecasts
	store *store.Store
}

func (s source) Open(ctx context.Context) (*monitor.Issued, error) {
	issued := &monitor.Issued{Parts: make([][]float64, len(s.Parts))}
	issued.Fetch = func(ctx context.Context, part int) (bands []float64, err error) {
		err = s.store.Decode(ctx, s.Parts[part], func(d *store.Decoder) { bands = d.Floats(make([]float64, issued.PartSize())) })
		return bands, err
	}
	return issued, s.store.Decode(ctx, s.Heads, func(d *store.Decoder) {
		var head forecastsHead
		d.JSON(&head)
		d.Require(head.PartSteps > 0 && head.PartSteps*len(s.Parts) >= head.Horizon)
		issued.Horizon, issued.Levels, issued.PartSteps, issued.Factors = head.Horizon, head.Levels, head.PartSteps, head.Factors
		issued.Series = make([]monitor.IssuedSeries, d.Count())
		levels := len(head.Levels)
		factors := make([]float64, len(issued.Series)*levels)
		for i := range issued.Series {
			issued.Series[i] = monitor.IssuedSeries{
				ID: d.Text(), Method: d.Text(), Keys: d.Texts(), Timeline: d.Timeline(), Class: monitor.Class(d.Int()),
				Floor: d.Float(), Scale: d.Float(), Factors: d.Floats(factors[i*levels:][:levels]),
			}
			if limit, ok := head.Caps[i]; ok {
				issued.Series[i].Cap = &limit
			}
		}
	})
}
