package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

// RowCharts holds a chart for each row of a table, packed for assets/row_chart.js to draw.
// As SVG, ten thousand would take some hundreds of megabytes.
//
// A row's chart is the index of its frame, a space, and values as [pack] writes them. They are the
// actuals over the frame's history and its steps ahead; then, over the steps ahead, both bounds of
// each band, and each line.
type RowCharts struct {
	layout rowLayout
	rows   []string
}

type rowLayout struct {
	Frames  []rowFrame   `json:"frames"`
	Times   packedTimes  `json:"times"`
	Bands   []curveStyle `json:"bands"` // by rising level
	Lines   []curveStyle `json:"lines"`
	Figures int          `json:"figures"` // how many of a row's cells go under its title
	Palette palette      `json:"palette"`
}

// A rowFrame is the time axis of a chart, which most rows share.
type rowFrame struct {
	History int   `json:"history"` // points
	Ahead   int   `json:"ahead"`
	Stride  int   `json:"stride"`  // steps averaged in a point
	Cutoffs []int `json:"cutoffs"` // the last point before each forecast
	Axis    int   `json:"axis"`
}

// Layout returns, in JSON, what the rows' charts share.
func (c *RowCharts) Layout() (string, error) {
	text, err := json.Marshal(c.layout)
	return string(text), err
}

// The values in a row's chart.
const (
	leastRowValues = 280 // which keeps a page of 10,000 series under 10 MB
	mostRowValues  = 6000
)

// A rowPacker charts the subject's forecasts and bands, and its rivals' forecasts.
type rowPacker struct {
	backtest
	lines  []*eval.Evaluation
	bands  []int // indices of levels
	budget int   // values for a row
	axes   *timeAxes
}

func (b backtest) rowCharts(series []int, figures int) *RowCharts {
	p := rowPacker{backtest: b, lines: append([]*eval.Evaluation{b.subject}, b.rivals()...), axes: new(timeAxes)}
	p.budget = min(max(10_000*leastRowValues/len(series), leastRowValues), mostRowValues)
	if chart.Finite(b.subject.Overall.Coverage()) {
		p.bands = slices.Compact([]int{0, len(b.Levels) - 1})
	}
	c := &RowCharts{layout: rowLayout{Figures: figures, Bands: []curveStyle{}, Palette: newPalette()}}
	for pattern, e := range p.lines {
		c.layout.Lines = append(c.layout.Lines, curveStyle{b.title(e), hex(b.color(e)), chart.Dashes(pattern)})
	}
	for i, k := range p.bands {
		c.layout.Bands = append(c.layout.Bands, curveStyle{Label: chart.BandName(b.Levels[k]), Color: hex(chart.BandTint(b.color(b.subject), i, len(p.bands)))})
	}
	digits := 2
	if len(series)*p.budget <= exactBudget {
		digits = 5
	}
	places := map[string]int{}
	for _, i := range series {
		frame, values := p.chartOf(i)
		key := fmt.Sprint(frame)
		if _, seen := places[key]; !seen {
			places[key], c.layout.Frames = len(places), append(c.layout.Frames, frame)
		}
		c.rows = append(c.rows, fmt.Sprint(places[key], " ", pack(values, exponentOf(values, digits))))
	}
	c.layout.Times = p.axes.packed()
	return c
}

// chartOf shows as many of a series' last folds as are legible and fit the budget. Where
// even one does not fit, it averages steps.
func (p rowPacker) chartOf(series int) (rowFrame, []float64) {
	const legibleSteps, leastHistory = 200, 48
	s, folds := p.Panel.Series[series], p.subject.Forecasts[series]
	curves := 1 + 2*len(p.bands) + len(p.lines)
	last := folds[len(folds)-1]
	end := startOf(s, last) + last.Step(len(last.Actual)-1) + 1
	var start, history int
	for ; ; folds = folds[1:] {
		start = startOf(s, folds[0])
		if !p.Reconstruct { // which rebuilds smoothed values, unlike those before it
			history = min(max(2*p.Horizon, leastHistory), start)
		}
		if len(folds) == 1 || end-start <= legibleSteps && history+curves*(end-start) <= p.budget {
			break
		}
	}
	stride := (history+curves*(end-start)-1)/p.budget + 1
	history -= history % stride
	frame := rowFrame{History: history / stride, Ahead: (end - start + stride - 1) / stride, Stride: stride, Cutoffs: []int{}}
	frame.Axis = p.axes.add(s.Timeline.Shift(start+(frame.Ahead-1)*stride), frame.History+frame.Ahead, stride)
	for _, f := range folds {
		if point := (history+startOf(s, f)-start)/stride - 1; point >= 0 {
			frame.Cutoffs = append(frame.Cutoffs, point)
		}
	}
	curve := func(e *eval.Evaluation, of func(eval.FoldForecast) []float64) []float64 {
		steps := slices.Repeat([]float64{math.NaN()}, end-start)
		for _, f := range e.Forecasts[series] {
			for i, first := 0, startOf(s, f)-start; i < len(f.Actual) && f.Fold >= folds[0].Fold; i++ {
				if step := first + f.Step(i); step >= 0 && step < len(steps) && (f.Window == 0 || i%f.Window == f.Window-1) {
					steps[step] = of(f)[i]
				}
			}
		}
		return steps
	}
	actuals := slices.Repeat([]float64{math.NaN()}, history+end-start)
	if copy(actuals, s.Values[start-history:]); p.Reconstruct {
		actuals = curve(p.subject, func(f eval.FoldForecast) []float64 { return f.Actual })
	}
	values := appendMeans(nil, actuals, stride)
	for _, k := range p.bands {
		values = appendMeans(values, curve(p.subject, func(f eval.FoldForecast) []float64 { return f.Intervals[k].Lo }), stride)
		values = appendMeans(values, curve(p.subject, func(f eval.FoldForecast) []float64 { return f.Intervals[k].Hi }), stride)
	}
	for _, e := range p.lines {
		values = appendMeans(values, curve(e, func(f eval.FoldForecast) []float64 { return f.Mean }), stride)
	}
	return frame, values
}

// startOf returns the step of a series at which a forecast starts.
func startOf(s data.Series, f eval.FoldForecast) int {
	start, _ := s.Timeline.Index(f.Timeline.At(0))
	return start
}

// appendMeans adds the mean of the known values in each stretch of steps.
func appendMeans(means, steps []float64, stride int) []float64 {
	for stretch := range slices.Chunk(steps, stride) {
		var sum, n float64
		for _, v := range stretch {
			if chart.Finite(v) {
				sum, n = sum+v, n+1
			}
		}
		means = append(means, sum/n)
	}
	return means
}
