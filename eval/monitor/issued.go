package monitor

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

const (
	mostParts      = 32
	leastPartCells = 1 << 12
)

// A Class is a sort of forecast whose bands are adjusted together.
type Class int

// The classes, and their number.
const (
	Measured Class = iota
	Counted        // its bounds are whole numbers
	Classes
)

// Issued holds one run's forecasts: as the model gave them, with the factors by which their
// bands were widened.
type Issued struct {
	Horizon int
	Levels  []float64
	Factors [Classes][][]float64 // [class][level][step]
	Series  []IssuedSeries

	// Parts holds the [calibrate.Bands] by [part][series][step of the part], since a night scores
	// only a step or two of each run. A part that is nil is fetched when it is needed.
	Parts     [][]float64
	PartSteps int
	Fetch     func(ctx context.Context, part int) ([]float64, error)
}

// An IssuedSeries is all of a series' forecast but its bands.
type IssuedSeries struct {
	ID, Method string
	Keys       []string
	Timeline   data.Timeline
	Class      Class
	Floor      float64
	Cap        *float64  // nil for none
	Scale      float64   // of MASE; 0 for none
	Factors    []float64 // [level], times its class's
}

// A Source gives a run's forecasts back.
type Source interface {
	Open(ctx context.Context) (*Issued, error)
}

// Open makes forecasts in memory their own [Source].
func (f *Issued) Open(context.Context) (*Issued, error) { return f, nil }

// NewIssued returns the forecasts of a panel's series, with no band widened. There is at least
// one, and they have the same horizon and the same levels, of which there is at least one.
func NewIssued(panel data.Panel, season int, forecasts []forecast.Forecast) *Issued {
	f := &Issued{Horizon: len(forecasts[0].Mean), Series: make([]IssuedSeries, len(forecasts))}
	for _, interval := range forecasts[0].Intervals {
		f.Levels = append(f.Levels, interval.Level)
	}
	parts := min(max(len(forecasts)*f.Horizon/leastPartCells, 1), mostParts)
	f.PartSteps = (f.Horizon + parts - 1) / parts
	for step := 0; step < f.Horizon; step += f.PartSteps {
		f.Parts = append(f.Parts, make([]float64, f.PartSize()))
	}
	for c := range f.Factors {
		for range f.Levels {
			f.Factors[c] = append(f.Factors[c], ones(f.Horizon))
		}
	}
	for i, own := range forecasts {
		f.Series[i] = IssuedSeries{
			ID: own.ID, Method: own.Method, Keys: own.Keys, Timeline: own.Timeline, Floor: own.Minimum, Cap: calibrate.CapAt(own.Maximum()),
			Scale: eval.ScaleOf(panel.Series[i].Values, season).Absolute, Factors: ones(len(f.Levels)),
		}
		if own.Counts {
			f.Series[i].Class, f.Series[i].Floor = Counted, math.Ceil(own.Minimum)
		}
		for step, mean := range own.Mean {
			b := f.own(i, step)
			b[0] = mean
			for level, interval := range own.Intervals {
				b[1+2*level], b[2+2*level] = interval.Lo[step], interval.Hi[step]
			}
		}
	}
	return f
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func (s *IssuedSeries) support() calibrate.Support {
	return calibrate.Support{Whole: s.Class == Counted, Floor: s.Floor, Cap: s.Cap}
}

func (f *Issued) bandsSize() int { return 1 + 2*len(f.Levels) }

// PartSize returns the length of each part.
func (f *Issued) PartSize() int { return len(f.Series) * f.PartSteps * f.bandsSize() }

// own returns the model's own bands at a step that has been fetched.
func (f *Issued) own(series, step int) calibrate.Bands {
	size := f.bandsSize()
	return f.Parts[step/f.PartSteps][(series*f.PartSteps+step%f.PartSteps)*size:][:size]
}

func (f *Issued) fetch(ctx context.Context, step int) (err error) {
	if part := step / f.PartSteps; f.Parts[part] == nil {
		f.Parts[part], err = f.Fetch(ctx, part)
	}
	return err
}

// FetchAll fetches every part, as the methods without a context need.
func (f *Issued) FetchAll(ctx context.Context) (err error) {
	for step := 0; err == nil && step < f.Horizon; step += f.PartSteps {
		err = f.fetch(ctx, step)
	}
	return err
}

// A stretcher gives the bands as they were published. Each answer replaces the last.
type stretcher struct {
	*Issued
	bands   calibrate.Bands
	factors []float64
}

func (f *Issued) stretcher() stretcher {
	return stretcher{f, make(calibrate.Bands, f.bandsSize()), make([]float64, len(f.Levels))}
}

func (f stretcher) published(series, step int) calibrate.Bands {
	f.factorsOf(f.factors, series, step)
	f.own(series, step).Stretch(f.bands, f.factors, f.Series[series].support())
	return f.bands
}

func (f *Issued) factorsOf(to []float64, series, step int) {
	s := &f.Series[series]
	for level, own := range s.Factors {
		to[level] = own * f.Factors[s.Class][level][step]
	}
}

// Published returns the forecasts' means and widened bands, to be written or drawn. They have no
// variances; [calibrate.Stretched] is the distribution that the bands belong to.
func (f *Issued) Published() []forecast.Forecast {
	forecasts, stretcher := make([]forecast.Forecast, len(f.Series)), f.stretcher()
	for i, s := range f.Series {
		block := make([]float64, f.Horizon*f.bandsSize())
		column := func(field int) []float64 { return block[field*f.Horizon:][:f.Horizon:f.Horizon] }
		forecasts[i] = forecast.Forecast{ID: s.ID, Keys: s.Keys, Method: s.Method, Timeline: s.Timeline, Minimum: s.Floor, Mean: column(0)}
		for level, percent := range f.Levels {
			forecasts[i].Intervals = append(forecasts[i].Intervals, forecast.Interval{Level: percent, Lo: column(1 + 2*level), Hi: column(2 + 2*level)})
		}
		for step := range f.Horizon {
			for field, value := range stretcher.published(i, step) {
				block[field*f.Horizon+step] = value
			}
		}
	}
	return forecasts
}

// IDs lists the series, in order.
func (f *Issued) IDs() []string {
	ids := make([]string, len(f.Series))
	for i, s := range f.Series {
		ids[i] = s.ID
	}
	return ids
}

// Adopt widens the bands exactly as other forecasts of the same series were.
func (f *Issued) Adopt(other *Issued) {
	f.Factors = other.Factors
	for i := range f.Series {
		f.Series[i].Factors = other.Series[i].Factors
	}
}

// Equal reports whether the models' own forecasts are the same, bit for bit.
func (f *Issued) Equal(other *Issued) bool {
	same := func(a, b IssuedSeries) bool { return a.ID == b.ID && a.Method == b.Method && a.Class == b.Class }
	return slices.EqualFunc(f.Series, other.Series, same) && slices.EqualFunc(f.Parts, other.Parts, slices.Equal)
}
