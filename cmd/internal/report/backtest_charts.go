package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func (b backtest) color(e *eval.Evaluation) color.NRGBA {
	return chart.Color(slices.Index(b.drawn, e))
}

func (b backtest) chartSections() []Section {
	fans := Section{Title: "Forecasts against what happened", Link: "Forecasts", Intro: "The shaded bands should hold the actual values as often as they promise. Dotted lines mark the latest cutoffs; the figures are over all of them."}
	steps := Section{Title: "Looking further ahead", Link: "By step", Intro: "Error should grow gently with the steps ahead, and coverage should stay level."}
	if b.Reconstruct {
		fans.Title, fans.Intro = "Reconstructions against what happened", "The last position of each window of the test part."
		steps.Title, steps.Intro = "Along the window", "Error and coverage at each position of the window."
	}
	if len(b.drawn) < len(b.Models) {
		fans.Intro += fmt.Sprintf(" The charts show the best %d of %d models.", len(b.drawn), len(b.Models))
	}
	parts := Section{Title: "Where the uncertainty comes from", Link: "Uncertainty", Intro: "The variance has three parts: dropout within a member, disagreement between members, and the noise that the model expects to remain."}
	curves := Section{Title: "Training", Intro: "The loss of each member in the last fold, on the examples that it trained on."}
	for _, e := range b.drawn {
		fans.Sections = append(fans.Sections, Section{Title: b.title(e), Charts: b.fans(e)})
		if isNetwork(e) {
			parts.Charts = append(parts.Charts, b.varianceParts(e))
		}
		if len(e.Curves) > 0 {
			curves.Charts = append(curves.Charts, b.trainingCurves(e))
		}
	}
	steps.Charts = b.byStep()
	for _, charts := range [][]chart.Chart{parts.Charts, curves.Charts} {
		if len(charts) == 1 {
			charts[0].Wide = true
		}
	}
	return slices.DeleteFunc([]Section{fans, b.calibrationSection(), steps, parts, curves}, func(s Section) bool { return len(s.Charts)+len(s.Sections) == 0 })
}

// BacktestFigure returns each model's forecasts against the truth, as the report shows them.
func BacktestFigure(r *eval.Result) chart.Figure {
	b := newBacktest(r)
	var figure chart.Figure
	for _, e := range b.drawn {
		b.drawn = []*eval.Evaluation{e} // one colour, to suit the one legend
		fans := b.fans(e)
		for i := range fans {
			fans[i].Title = e.Label + " · " + fans[i].Title
		}
		figure.Charts, figure.Columns = append(figure.Charts, fans...), max(figure.Columns, len(fans))
	}
	return figure
}

// fans shows the model's best, typical and worst series, or all of them if they are no more.
func (b backtest) fans(e *eval.Evaluation) []chart.Chart {
	ranked := scoredSeries(e)
	if scaled := slices.DeleteFunc(slices.Clone(ranked), func(i int) bool { return math.IsNaN(e.BySeries[i].MASE) }); len(scaled) >= 3 {
		ranked = scaled
	}
	slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(b.Measure.Of(e.BySeries[i]), b.Measure.Of(e.BySeries[j])) })
	roles := make([]string, len(ranked))
	if n := len(ranked); n >= 3 {
		ranked, roles = []int{ranked[0], ranked[n/2], ranked[n-1]}, []string{"Best: ", "Typical: ", "Worst: "}
	}
	charts := make([]chart.Chart, len(ranked))
	for i, series := range ranked {
		wide, s := len(ranked) < 3, e.BySeries[series]
		fan := b.fan(e.Forecasts[series], wide)
		fan.Title, fan.Color = roles[i]+b.Panel.Series[series].ID, b.color(e)
		fan.Subtitle = fmt.Sprintf("%s %s · off by %s", b.Measure, fixed(b.Measure.Of(s), 2), miss(s))
		if chart.Finite(s.Coverage()) {
			fan.Subtitle += " · band held " + wholePercent(s.Coverage())
		}
		charts[i] = fan.Chart()
		charts[i].Wide = wide
	}
	return charts
}

// fan shows as many of a series' last folds as stay legible.
func (b backtest) fan(folds []eval.FoldForecast, wide bool) chart.Fan {
	if b.Reconstruct {
		return reconstructionFan(folds[0])
	}
	room := 50 // steps
	if wide {
		room = 200
	}
	folds = folds[max(len(folds)-max(room/b.Horizon, 1), 0):]
	s := b.Panel.Series[folds[0].Series]
	start, _ := s.Timeline.Index(folds[0].Timeline.At(0))
	end, _ := s.Timeline.Index(folds[len(folds)-1].Timeline.At(b.Horizon))
	fan := chart.Fan{History: chart.TraceOf(s, start-max(b.Horizon, room/3), start), Truth: chart.TraceOf(s, start, end)}
	for _, fold := range folds {
		prediction := chart.PredictionOf(fold.Forecast)
		prediction.Intervals = slices.DeleteFunc(slices.Clone(fold.Intervals), func(band forecast.Interval) bool { return !slices.ContainsFunc(band.Lo, chart.Finite) })
		fan.Predictions = append(fan.Predictions, prediction)
		if len(folds) <= 12 {
			fan.Cutoffs = append(fan.Cutoffs, fold.Timeline.At(-1))
		}
	}
	return fan
}

func reconstructionFan(t eval.FoldForecast) chart.Fan {
	lastOfEach := func(flat []float64) []float64 {
		var last []float64
		for window := range slices.Chunk(flat, t.Window) {
			last = append(last, window[t.Window-1])
		}
		return last
	}
	timeline := t.Timeline.Shift(t.Window - 1)
	p := chart.Prediction{Mean: chart.TraceOn(timeline, lastOfEach(t.Mean)), Intervals: slices.Clone(t.Intervals)}
	for i, band := range p.Intervals {
		p.Intervals[i].Lo, p.Intervals[i].Hi = lastOfEach(band.Lo), lastOfEach(band.Hi)
	}
	return chart.Fan{Predictions: []chart.Prediction{p}, Truth: chart.TraceOn(timeline, lastOfEach(t.Actual)), MeanLabel: "reconstruction"}
}

// line returns an empty line in a model's colour and pattern.
func (b backtest) line(e *eval.Evaluation) chart.Line {
	return chart.Line{Label: b.title(e), Color: b.color(e), Pattern: slices.Index(b.drawn, e)}
}

func (b backtest) stepAxis() chart.Axis {
	axis := chart.Axis{Label: b.stepName() + "s ahead", Unit: chart.Steps, Include: []float64{1, float64(len(b.drawn[0].ByStep))}}
	if b.Reconstruct {
		axis.Label = "position in the window"
	}
	return axis
}

// alongSteps returns the middle of each stretch of steps, and the mean of a score over it.
func alongSteps(e *eval.Evaluation, stretch int, score func(eval.Scores) float64) (x, y []float64) {
	for steps := range slices.Chunk(e.ByStep, stretch) {
		var sum, points float64
		for _, s := range steps {
			if v := score(s); chart.Finite(v) {
				sum, points = sum+v*float64(s.Points), points+float64(s.Points)
			}
		}
		x, y = append(x, float64(len(x)*stretch)+float64(len(steps)+1)/2), append(y, sum/points)
	}
	return x, y
}

// stretch returns how many steps to average, so that a curve shows its trend
// and not the luck of a few values. It keeps at least four points.
func (b backtest) stretch() int {
	const enoughValues = 80
	e := b.drawn[0]
	stretch := max(min(enoughValues*len(e.ByStep)/e.Overall.Points, len(e.ByStep)/4), 1)
	if 2*stretch > b.Season && b.Season <= len(e.ByStep)/4 {
		return max(stretch/b.Season, 1) * b.Season // whole seasons are alike
	}
	return stretch
}

func (b backtest) byStep() []chart.Chart {
	newChart := func(title, subtitle string, y chart.Axis, score func(eval.Scores) float64) chart.Chart {
		if b.stretch() > 1 {
			subtitle += fmt.Sprintf(", in means of %d steps", b.stretch())
		}
		c := chart.Chart{Title: title, Subtitle: subtitle, X: b.stepAxis(), Y: y}
		for _, e := range b.drawn {
			line := b.line(e)
			if line.X, line.Y = alongSteps(e, b.stretch(), score); slices.ContainsFunc(line.Y, chart.Finite) {
				c.Lines = append(c.Lines, line)
			}
		}
		return c
	}
	zero, promised := []float64{0}, b.topLevel()/100
	coverage := newChart("Coverage", "of the "+chart.BandName(b.topLevel()), chart.Axis{Unit: chart.Shares, Include: []float64{promised - 0.1, 1}}, eval.Scores.Coverage)
	coverage.Lines = append(coverage.Lines, chart.Line{X: coverage.X.Include, Y: []float64{promised, promised}, Color: chart.Ink, Style: chart.Dashed})
	return []chart.Chart{
		newChart("Error", string(b.Measure), chart.Axis{Include: zero}, b.Measure.Of),
		newChart("Off by", "WAPE", chart.Axis{Unit: chart.Shares, Include: zero}, func(s eval.Scores) float64 { return s.WAPE / 100 }),
		coverage,
	}
}

func (b backtest) varianceParts(e *eval.Evaluation) chart.Chart {
	shares := e.Overall.Parts
	c := chart.Chart{
		Title:    b.title(e),
		Subtitle: fmt.Sprintf("dropout %s, members %s, noise %s", Percent(shares[0]), Percent(shares[1]), Percent(shares[2])),
		X:        b.stepAxis(), Y: chart.Axis{Unit: chart.Shares, Include: []float64{0, 1}, Clip: true},
	}
	floor := make([]float64, len(e.ByStep))
	for k, part := range []chart.Band{{Label: "dropout", Color: chart.Ink}, {Label: "members", Color: chart.Tint(chart.Alarm, 0.65)}, {Label: "noise", Color: chart.Tint(chart.Muted, 0.28)}} {
		part.X, part.Hi = alongSteps(e, 1, func(s eval.Scores) float64 { return s.Parts[k] })
		for i := range floor {
			part.Hi[i] += floor[i]
		}
		if part.Lo, floor = floor, part.Hi; len(floor) <= 60 {
			part.BarWidth = 0.85
		}
		c.Bands = append(c.Bands, part)
	}
	return c
}

func (b backtest) trainingCurves(e *eval.Evaluation) chart.Chart {
	c := chart.Chart{Title: b.title(e), Subtitle: "loss", X: chart.Axis{Label: "share of training", Unit: chart.Shares, Include: []float64{0, 1}}}
	for member, curve := range e.Curves {
		line := chart.Line{Label: fmt.Sprint("member ", member+1), Y: curve, Color: chart.Color(member), Style: chart.Thin}
		if len(e.Curves) == len(e.Model.Dropout) {
			line.Label = fmt.Sprintf("dropout %.4g%%", 100*e.Model.Dropout[member])
		}
		for i := range curve {
			line.X = append(line.X, float64(i+1)/float64(len(curve)))
		}
		c.Lines = append(c.Lines, line)
	}
	return c
}
