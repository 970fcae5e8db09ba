package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Trace is values at times, in order.
type Trace struct {
	Times  []data.Time
	Values []float64
}

// TraceOf returns the steps of a series from first up to but not including
// last, as far as it has them.
func TraceOf(s data.Series, first, last int) Trace {
	last = max(min(last, len(s.Values)), 0)
	first = min(max(first, 0), last)
	return TraceOn(s.Timeline.Shift(first), s.Values[first:last])
}

// TraceOn returns values at the steps of a timeline.
func TraceOn(timeline data.Timeline, values []float64) Trace {
	times := make([]data.Time, len(values))
	for i := range times {
		times[i] = timeline.At(i)
	}
	return Trace{Times: times, Values: values}
}

// ValuesAt returns a series' values at the first n steps of another timeline, with NaN for those that it lacks.
func ValuesAt(s data.Series, timeline data.Timeline, n int) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, n)
	for i := range values {
		if step, onGrid := s.Timeline.Index(timeline.At(i)); onGrid && step >= 0 && step < len(s.Values) {
			values[i] = s.Values[step]
		}
	}
	return values
}

// A Prediction is a mean with bands around it, at the mean's times.
type Prediction struct {
	Mean      Trace
	Intervals []forecast.Interval // by rising level
}

// PredictionOf returns what a fan shows of a forecast.
func PredictionOf(f forecast.Forecast) Prediction {
	return Prediction{Mean: TraceOn(f.Timeline, f.Mean), Intervals: f.Intervals}
}

// A Fan shows predictions with their bands beside what happened. Any part may be empty.
type Fan struct {
	Title, Subtitle string
	History         Trace        // what the model saw
	Predictions     []Prediction // several for the folds of a backtest
	Truth           Trace        // what then happened
	Marked          Trace        // points to circle, such as anomalies
	Threshold       Trace        // a value that the series may reach
	Cutoffs         []data.Time
	MeanLabel       string      // default: forecast
	MarkedLabel     string      // default: no entry in the legend
	Color           color.NRGBA // default: Color(0)
}

// NewFan returns the fan of a forecast, with the recent history of its series
// and whatever the series holds of the steps forecast.
func NewFan(s data.Series, f forecast.Forecast) Fan {
	start, _ := s.Timeline.Index(f.Timeline.At(0))
	return Fan{
		Title:       f.ID,
		History:     TraceOf(s, start-historyShown(len(f.Mean)), start),
		Predictions: []Prediction{PredictionOf(f)},
		Truth:       TraceOf(s, start, start+len(f.Mean)),
		Cutoffs:     []data.Time{f.Timeline.At(-1)},
	}
}

// historyShown is enough steps to judge a forecast by, without crowding it out.
func historyShown(horizon int) int { return max(3*horizon, 36) }

// Chart lays the fan out.
func (f Fan) Chart() Chart {
	c := Chart{Title: f.Title, Subtitle: f.Subtitle}
	place := func(times []data.Time) []float64 {
		x := make([]float64, len(times))
		for i, t := range times {
			x[i], c.X.Unit = Position(t)
		}
		return x
	}
	add := func(label string, t Trace, ink color.NRGBA, style Style) {
		if len(t.Values) > 0 {
			c.Lines = append(c.Lines, Line{Label: label, X: place(t.Times), Y: t.Values, Color: ink, Style: style})
		}
	}
	ink := cmp.Or(f.Color, Color(0))
	add("history", f.joinedHistory(), Muted, Thin)
	for _, p := range f.Predictions {
		x := place(p.Mean.Times)
		for i, interval := range slices.Backward(p.Intervals) {
			c.Bands = append(c.Bands, Band{Label: BandName(interval.Level), X: x, Lo: interval.Lo, Hi: interval.Hi, Color: BandTint(ink, i, len(p.Intervals))})
		}
		add(cmp.Or(f.MeanLabel, "forecast"), p.Mean, ink, Solid)
	}
	add("actual", f.Truth, Ink, Thin)
	add("value to reach", f.Threshold, Alarm, Dashed)
	add(f.MarkedLabel, f.Marked, Alarm, Rings)
	c.Cutoffs = place(f.Cutoffs)
	return c
}

// joinedHistory runs the history on to the first true value, so that the two read as one series.
func (f Fan) joinedHistory() Trace {
	h := f.History
	if n := len(h.Times); n > 0 && len(f.Truth.Times) > 0 && h.Times[n-1].Compare(f.Truth.Times[0]) < 0 {
		h.Times, h.Values = append(slices.Clip(h.Times), f.Truth.Times[0]), append(slices.Clip(h.Values), f.Truth.Values[0])
	}
	return h
}

// BandTint returns the colour of the i-th of n bands, by rising level, around a line of a colour.
func BandTint(ink color.NRGBA, i, n int) color.NRGBA {
	return Tint(ink, 0.17+0.3*float64(n-1-i)/float64(n))
}

// BandName returns what legends call an interval, such as "95% band".
func BandName(level float64) string { return strconv.FormatFloat(level, 'f', -1, 64) + "% band" }
