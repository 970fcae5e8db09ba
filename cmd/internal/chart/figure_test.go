package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/plume-forecast/plume/data"
)

func TestFigureDrawsAwkwardData(t *testing.T) {
	nan, x := math.NaN(), []float64{1, 2, 3}
	figure := Figure{Title: "a\x00b", Caption: strings.Repeat("long ", 200)}
	for _, y := range [][]float64{{0, 0, 0}, {nan, nan, nan}, {nan, 1, nan}, {1e9, 1e9 + 0.25, 1e9}, {-1e150, 0, 1e150}, {1e-300, 0, 0}, {1, math.Inf(1), 2}} {
		figure.Charts = append(figure.Charts, Chart{
			Title: "<b>&東京", X: Axis{Unit: Unit(len(figure.Charts) % 4)},
			Lines: []Line{{Label: "]]>", X: x, Y: y}}, Bands: []Band{{X: x, Lo: y, Hi: y}},
		})
	}
	figure.Charts = append(figure.Charts, Chart{})
	var picture, drawing bytes.Buffer
	if err := errors.Join(figure.Write(&picture, PNG), figure.Write(&drawing, SVG)); err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(&picture); err != nil {
		t.Error(err)
	}
	if strings.Contains(drawing.String(), "NaN") {
		t.Error("the SVG holds a NaN")
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(drawing.Bytes(), &svg); err != nil || !slices.Contains(svg.Texts, "<b>&東京") {
		t.Errorf("the SVG's texts are %q: %v", svg.Texts, err)
	}
}

func TestTextThatTheFontLacks(t *testing.T) {
	style := textStyle(10, Ink)
	written := func(fonts *fontFallback) string {
		var canvas recorder.Canvas
		fonts.Canvas = &canvas
		fonts.FillString(style.Handler.Cache().Lookup(style.Font, 10), vg.Point{}, "東京")
		return canvas.Actions[0].(*recorder.FillString).String
	}
	if got := written(&fontFallback{searched: true}); got != `\u6771\u4eac` {
		t.Errorf("with no fonts, got %q", got)
	}
	if len(wideCoverageFonts()) == 0 {
		t.Skip("fonts-noto-cjk is not installed")
	}
	if got := written(&fontFallback{}); got != "東京" {
		t.Errorf("with the system's fonts, got %q; is fonts-noto-cjk installed?", got)
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	y := make([]float64, 100_000)
	y[12_345], y[77_777] = 9, -9
	points := pen{at: func(_, y float64) vg.Point { return vg.Point{Y: vg.Length(y)} }}.points(y, y, 0, len(y))
	if len(points) > maxPoints || !slices.Contains(points, vg.Point{Y: 9}) || !slices.Contains(points, vg.Point{Y: -9}) {
		t.Errorf("%d points were kept, and must include both spikes", len(points))
	}
}

func TestTicks(t *testing.T) {
	at := func(year int, month time.Month, day int) float64 {
		x, _ := Position(data.Date(year, month, day))
		return x
	}
	for want, c := range map[string]struct {
		unit   Unit
		lo, hi float64
	}{
		"0|20k|40k|60k|80k":                      {Numbers, 0, 90_000},
		"-0.1|0|0.1|0.2":                         {Numbers, -0.15, 0.2},
		"1000000000.0|1000000000.1|1000000000.2": {Numbers, 1e9, 1e9 + 0.26},
		"1|2|3":                                  {Steps, 0.9, 3.1},
		"85%|90%|95%|100%":                       {Shares, 0.84, 1},
		"1 Mar 2024|06:00|12:00|18:00|2 Mar":     {Calendar, at(2024, 3, 1), at(2024, 3, 2)},
		"4 Mar 2024|11 Mar|18 Mar|25 Mar":        {Calendar, at(2024, 3, 1), at(2024, 3, 29)},
		"Oct 2023|Jan 2024|Apr 2024|Jul 2024":    {Calendar, at(2023, 8, 15), at(2024, 8, 1)},
		"1200|1400|1600":                         {Calendar, at(1066, 1, 1), at(1700, 1, 1)},
	} {
		var labels []string
		for _, tick := range (ticker{c.unit, 5}).Ticks(c.lo, c.hi) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
