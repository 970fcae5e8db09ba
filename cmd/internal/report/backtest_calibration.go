package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

const calibrationName = "Calibration error"

// calibrationError is the mean distance of a model's calibration curve from the diagonal, over
// the central bands of 10% to 90%. It is NaN for a model without a distribution.
func calibrationError(e *eval.Evaluation) float64 {
	if !hasDistribution(e) {
		return math.NaN()
	}
	var sum float64
	for tenths := 1; tenths < 10; tenths++ {
		sum += math.Abs(e.PIT.Central(tenths) - float64(tenths)/10)
	}
	return sum / 9
}

func calibrationColumn() modelColumn {
	return modelColumn{
		calibrationName, "how far the share held is from the share promised, on average over the bands of 10%, 20%, … 90%; 0 is perfect",
		func(e *eval.Evaluation) Cell { return Value(calibrationError(e), Percent) },
	}
}

// calibrationSentence names the model whose bands come nearest to their promise.
func (b backtest) calibrationSentence() string {
	contest := those(b.ranking, hasDistribution)
	if len(contest) < 2 {
		return ""
	}
	best := slices.MinFunc(contest, func(x, y *eval.Evaluation) int { return cmp.Compare(calibrationError(x), calibrationError(y)) })
	return fmt.Sprintf("%s is the best calibrated: what its bands hold is on average %s points from what they promise. ",
		sentenceCase(b.name(best)), fixed(100*calibrationError(best), 1))
}

func (b backtest) calibrationSection() Section {
	return Section{
		Title: "Do the bands keep their promise?", Link: "Bands", Charts: append([]chart.Chart{b.calibration()}, b.histograms()...),
		Intro: b.calibrationSentence() +
			"On the diagonal, a band holds as many values as it promises. A curve below it means that the bands are too narrow, and a curve above it that they are too wide. " +
			"The PIT histograms show where actual values fell in each forecast's distribution. Flat is right; a U means bands that are too narrow, a hump bands that are too wide, and a slope a bias.",
	}
}

func (b backtest) calibration() chart.Chart {
	whole := []float64{0, 1}
	c := chart.Chart{
		Title: "Promised against actual coverage",
		X:     chart.Axis{Label: "promised", Unit: chart.Shares, Include: whole}, Y: chart.Axis{Label: "held", Unit: chart.Shares, Include: whole},
		Lines: []chart.Line{{X: whole, Y: whole, Color: chart.Muted, Style: chart.Dashed}},
	}
	for _, e := range b.drawn {
		held := map[float64]float64{}
		for tenths := 0; tenths < 10 && hasDistribution(e); tenths++ {
			held[float64(tenths)/10] = e.PIT.Central(tenths)
		}
		curve, bands := b.line(e), chart.Line{Color: b.color(e), Style: chart.Dots}
		for _, band := range e.Overall.Bands {
			if chart.Finite(band.Fair) {
				bands.X, bands.Y, held[band.Level/100] = append(bands.X, band.Level/100), append(bands.Y, band.Fair), band.Fair
			}
		}
		curve.X = slices.Sorted(maps.Keys(held))
		for _, promised := range curve.X {
			curve.Y = append(curve.Y, held[promised])
		}
		if len(held) > 0 {
			c.Lines = append(c.Lines, curve, bands)
		}
	}
	if c.Subtitle = "dots are the coverage in the table"; b.boundsHoldValues() {
		c.Subtitle = "dots are the fair coverage in the table"
	}
	return c
}

// histograms returns the PIT histogram of each model that has one, all on one scale.
func (b backtest) histograms() (charts []chart.Chart) {
	var tallest float64
	for _, e := range b.drawn {
		if hasDistribution(e) {
			c := b.histogram(e)
			charts, tallest = append(charts, c), max(tallest, slices.Max(c.Bands[0].Hi))
		}
	}
	for i := range charts {
		charts[i].Y.Include = append(charts[i].Y.Include, tallest)
	}
	return charts
}

func (b backtest) histogram(e *eval.Evaluation) chart.Chart {
	// Few values would make twenty bars ragged.
	merged := 1
	if e.Overall.Points < 2000 {
		merged = 2
	}
	width := float64(merged) / float64(len(e.PIT))
	bars := chart.Band{Color: chart.Tint(b.color(e), 0.7), BarWidth: 0.88 * width}
	for i := 0; i < len(e.PIT); i += merged {
		var share float64
		for _, bin := range e.PIT[i : i+merged] {
			share += bin
		}
		bars.X, bars.Lo, bars.Hi = append(bars.X, float64(i)/float64(len(e.PIT))+width/2), append(bars.Lo, 0), append(bars.Hi, share)
	}
	return chart.Chart{
		Title: b.title(e), Subtitle: "PIT histogram",
		X: chart.Axis{Label: "percentile of the forecast", Unit: chart.Shares, Include: []float64{0, 1}}, Y: chart.Axis{Unit: chart.Shares, Include: []float64{0, 2 * width}},
		Bands: []chart.Band{bars}, Lines: []chart.Line{{X: []float64{0, 1}, Y: []float64{width, width}, Color: chart.Ink, Style: chart.Dashed}},
	}
}
