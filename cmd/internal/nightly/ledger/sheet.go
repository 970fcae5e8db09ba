package ledger

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A sheet is stored in parts by step, since a night scores only a step or two of each.
const (
	mostParts      = 32
	leastPartCells = 1 << 12
)

// A Sheet is one run's forecasts: as the model gave them, with the factors by which their
// bands were widened.
type Sheet struct {
	Ref SheetRef // once it is stored

	layout
	heads []head
	parts [][]float64 // [part][series][step of the part][cell]; nil until read
}

// A SheetRef names a stored sheet.
type SheetRef struct {
	Heads store.Ref   `json:"heads"`
	Parts []store.Ref `json:"parts"`
}

// Needs lists the sheet's objects.
func (r SheetRef) Needs() []store.Ref { return append([]store.Ref{r.Heads}, r.Parts...) }

type layout struct {
	Horizon   int                  `json:"horizon"`
	Levels    []float64            `json:"levels"`
	PartSteps int                  `json:"part_steps"`
	Factors   [classes][][]float64 `json:"factors"` // [class][level][step]
}

// A head is all of a series' forecast but its cells.
type head struct {
	id, method string
	keys       []string
	timeline   data.Timeline
	class      class
	floor      float64
	scale      float64
	factors    []float64 // [level], times the layout's
}

// A cell is one step of a forecast: the mean, then the low and high bound of each level.
type cell []float64

func (c cell) mean() float64                   { return c[0] }
func (c cell) band(level int) (lo, hi float64) { return c[1+2*level], c[2+2*level] }

func (s *Sheet) cellWidth() int { return 1 + 2*len(s.Levels) }

func (s *Sheet) partSize() int { return len(s.heads) * s.PartSteps * s.cellWidth() }

func (s *Sheet) cell(series, step int) cell {
	width := s.cellWidth()
	return s.parts[step/s.PartSteps][(series*s.PartSteps+step%s.PartSteps)*width:][:width]
}

// NewSheet returns the sheet of the forecasts of a panel's series, with no band widened.
// There is at least one.
func NewSheet(panel data.Panel, season int, forecasts []forecast.Forecast) *Sheet {
	s := &Sheet{heads: make([]head, len(forecasts))}
	s.Horizon = len(forecasts[0].Mean)
	for _, interval := range forecasts[0].Intervals {
		s.Levels = append(s.Levels, interval.Level)
	}
	parts := min(max(len(forecasts)*s.Horizon/leastPartCells, 1), mostParts)
	s.PartSteps = (s.Horizon + parts - 1) / parts
	for step := 0; step < s.Horizon; step += s.PartSteps {
		s.parts = append(s.parts, make([]float64, s.partSize()))
	}
	for c := range s.Factors {
		for range s.Levels {
			s.Factors[c] = append(s.Factors[c], ones(s.Horizon))
		}
	}
	for i, f := range forecasts {
		s.heads[i] = head{
			id: f.ID, method: f.Method, keys: f.Keys, timeline: f.Timeline, class: classOf(f), floor: f.Minimum,
			scale: Scale(panel.Series[i].Values, season), factors: ones(len(s.Levels)),
		}
		if s.heads[i].class == counted {
			s.heads[i].floor = math.Ceil(f.Minimum)
		}
		for step, mean := range f.Mean {
			c := s.cell(i, step)
			c[0] = mean
			for level, interval := range f.Intervals {
				c[1+2*level], c[2+2*level] = interval.Lo[step], interval.Hi[step]
			}
		}
	}
	return s
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// Scale returns the mean absolute change over a season in the recent values, or over one
// step where they hold no season. It is 0 where nothing changes.
func Scale(values []float64, season int) float64 {
	const recent = 100
	for _, lag := range []int{season, 1} {
		sum, n := 0.0, 0
		for i := len(values) - 1; i >= lag && n < max(recent, season); i-- {
			if change := math.Abs(values[i] - values[i-lag]); !math.IsNaN(change) {
				sum, n = sum+change, n+1
			}
		}
		if sum > 0 {
			return sum / float64(n)
		}
	}
	return 0
}

// IDs lists the series, in order.
func (s *Sheet) IDs() []string {
	ids := make([]string, len(s.heads))
	for i, h := range s.heads {
		ids[i] = h.id
	}
	return ids
}

// Adopt widens the bands exactly as those of another sheet of the same series were.
func (s *Sheet) Adopt(other *Sheet) {
	s.Factors = other.Factors
	for i := range s.heads {
		s.heads[i].factors = other.heads[i].factors
	}
}

// Equal reports whether two whole sheets hold the same forecasts, bit for bit.
func (s *Sheet) Equal(other *Sheet) bool {
	sameHead := func(a, b head) bool { return a.id == b.id && a.method == b.method && a.class == b.class }
	return slices.EqualFunc(s.heads, other.heads, sameHead) && slices.EqualFunc(s.parts, other.parts, slices.Equal)
}

// Published returns the forecasts of a whole sheet with their bands widened. They have no variances.
func (s *Sheet) Published() []forecast.Forecast {
	forecasts, published := make([]forecast.Forecast, len(s.heads)), make(cell, s.cellWidth())
	for i, h := range s.heads {
		block := make([]float64, s.Horizon*len(published))
		column := func(field int) []float64 { return block[field*s.Horizon:][:s.Horizon:s.Horizon] }
		f := forecast.Forecast{ID: h.id, Keys: h.keys, Method: h.method, Timeline: h.timeline, Minimum: h.floor, Mean: column(0)}
		for level, percent := range s.Levels {
			f.Intervals = append(f.Intervals, forecast.Interval{Level: percent, Lo: column(1 + 2*level), Hi: column(2 + 2*level)})
		}
		for step := range s.Horizon {
			s.widen(published, i, step)
			for field, value := range published {
				block[field*s.Horizon+step] = value
			}
		}
		forecasts[i] = f
	}
	return forecasts
}

// Put stores the sheet, and sets its Ref.
func (s *Sheet) Put(ctx context.Context, to *store.Store) (err error) {
	s.Ref.Parts = make([]store.Ref, len(s.parts))
	for i, part := range s.parts {
		if s.Ref.Parts[i], err = to.Encode(ctx, func(e *store.Encoder) { e.Floats(part...) }); err != nil {
			return err
		}
	}
	s.Ref.Heads, err = to.Encode(ctx, func(e *store.Encoder) {
		e.JSON(s.layout)
		e.Int(len(s.heads))
		for _, h := range s.heads {
			e.Text(h.id)
			e.Text(h.method)
			e.Texts(h.keys)
			e.Timeline(h.timeline)
			e.Int(int(h.class))
			e.Floats(h.floor, h.scale)
			e.Floats(h.factors...)
		}
	})
	return err
}

// GetSheet reads a whole sheet.
func GetSheet(ctx context.Context, from *store.Store, ref SheetRef) (*Sheet, error) {
	s, err := getHeads(ctx, from, ref)
	for step := 0; err == nil && step < s.Horizon; step++ {
		err = s.load(ctx, from, step)
	}
	return s, err
}

// getHeads reads a sheet without its cells.
func getHeads(ctx context.Context, from *store.Store, ref SheetRef) (*Sheet, error) {
	s := &Sheet{Ref: ref, parts: make([][]float64, len(ref.Parts))}
	return s, from.Decode(ctx, ref.Heads, func(d *store.Decoder) {
		d.JSON(&s.layout)
		d.Require(s.PartSteps > 0 && s.PartSteps*len(ref.Parts) >= s.Horizon)
		s.heads = make([]head, d.Count())
		factors := make([]float64, len(s.heads)*len(s.Levels))
		for i := range s.heads {
			s.heads[i] = head{
				id: d.Text(), method: d.Text(), keys: d.Texts(), timeline: d.Timeline(), class: class(d.Int()),
				floor: d.Float(), scale: d.Float(), factors: d.Floats(factors[i*len(s.Levels):][:len(s.Levels)]),
			}
		}
	})
}

// load makes sure that the cells of a step have been read.
func (s *Sheet) load(ctx context.Context, from *store.Store, step int) error {
	part := step / s.PartSteps
	if s.parts[part] != nil {
		return nil
	}
	return from.Decode(ctx, s.Ref.Parts[part], func(d *store.Decoder) { s.parts[part] = d.Floats(make([]float64, s.partSize())) })
}
