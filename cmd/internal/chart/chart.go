package chart

import (
	"image/color"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// A Chart describes one plot. NaN leaves a gap in a line or a band.
type Chart struct {
	Title, Subtitle string
	X, Y            Axis
	Bands           []Band    // drawn first, in order
	Lines           []Line    // drawn over the bands, in order
	Cutoffs         []float64 // vertical rules
	Wide            bool      // on a page, take the whole width
}

// An Axis says how to label one direction of a chart. It grows to hold the data.
type Axis struct {
	Label   string
	Unit    Unit
	Include []float64 // values to show even if no data is there, such as 0
	Clip    bool      // show only the span of Include
}

// A Unit decides where an axis has ticks and how they read.
type Unit int

// The units of an axis.
const (
	Numbers  Unit = iota
	Steps         // whole numbers, never abbreviated
	Shares        // 0.95 reads 95%
	Calendar      // see [Position]
)

// Position returns where a time lies on an axis, and the unit of that axis.
func Position(t data.Time) (float64, Unit) {
	wall, ok := t.Calendar()
	if !ok {
		return t.Number(), Steps
	}
	return data.WallClock(wall).Number(), Calendar
}

// A Line is a sequence of points, by rising X. It enters the legend if it has a label.
type Line struct {
	Label string
	X, Y  []float64
	Color color.NRGBA
	Style Style
	// Pattern breaks a solid line into dashes of its own, so that lines which
	// run together show through each other. 0 is unbroken.
	Pattern int
}

// Dashes returns the lengths, in points, of the strokes and gaps of a [Line.Pattern].
func Dashes(pattern int) []float64 {
	patterns := [...][]float64{nil, {7, 4}, {2, 3}, {9, 3, 2, 3}, {4, 6}, {12, 7}, {2, 7}, {6, 3, 2, 3, 2, 3}}
	return patterns[pattern%len(patterns)]
}

// A Style is a way to draw a [Line].
type Style int

// The styles of a line.
const (
	Solid Style = iota
	Thin
	Dashed
	Dots  // points without a line
	Rings // points circled, to mark them
)

// A Band is the area between two curves. It enters the legend if it has a label.
type Band struct {
	Label     string
	X, Lo, Hi []float64
	Color     color.NRGBA
	BarWidth  float64 // if positive, each point is a bar of this width in units of X
}

// The colours that mean the same in every chart.
var (
	Ink   = color.NRGBA{0x1f, 0x29, 0x37, 0xff} // what happened
	Muted = color.NRGBA{0x6b, 0x72, 0x80, 0xff} // history, guides and labels
	Alarm = color.NRGBA{0xd1, 0x24, 0x2f, 0xff} // what needs a look
	Faint = color.NRGBA{0xe5, 0xe7, 0xeb, 0xff} // the grid
)

// Color returns the colour of the i-th model. The first few stay apart for
// colour-blind readers.
func Color(i int) color.NRGBA {
	palette := [...]color.NRGBA{
		{0x00, 0x68, 0xb4, 0xff}, {0xe0, 0x82, 0x00, 0xff}, {0x00, 0x96, 0x6e, 0xff}, {0xb8, 0x5a, 0x9c, 0xff},
		{0x4a, 0xa8, 0xde, 0xff}, {0x8c, 0x5a, 0x2b, 0xff}, {0x6a, 0x4c, 0xc4, 0xff}, {0x8a, 0x94, 0x1c, 0xff},
	}
	return palette[i%len(palette)]
}

// Tint returns c mixed with white; strength 1 is c itself.
func Tint(c color.NRGBA, strength float64) color.NRGBA {
	mix := func(v uint8) uint8 { return uint8(255 - strength*(255-float64(v))) }
	return color.NRGBA{mix(c.R), mix(c.G), mix(c.B), 0xff}
}

// A LegendEntry names one line or band.
type LegendEntry struct {
	Label   string
	Color   color.NRGBA
	Style   Style
	Pattern int
	Area    bool
}

// LegendOf lists each label of the charts once, lines first.
func LegendOf(charts ...Chart) []LegendEntry {
	var entries []LegendEntry
	add := func(e LegendEntry) {
		if e.Label != "" && !slices.ContainsFunc(entries, func(old LegendEntry) bool { return old.Label == e.Label }) {
			entries = append(entries, e)
		}
	}
	for _, c := range charts {
		for _, line := range c.Lines {
			add(LegendEntry{Label: line.Label, Color: line.Color, Style: line.Style, Pattern: line.Pattern})
		}
	}
	for _, c := range charts {
		for _, band := range slices.Backward(c.Bands) {
			add(LegendEntry{Label: band.Label, Color: band.Color, Area: true})
		}
	}
	return entries
}
