package report

import (
	"maps"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
)

// pack writes values, rounded to multiples of 10^exponent, as text that unpack in assets/plot.js
// reads. A smooth curve takes a character or two a value, where JSON would take ten.
//
// The text is a sequence of whole numbers, each in base64 digits of five bits, the lowest first,
// with the sixth bit set on all but the last. The first is the exponent. Each other is 0 for a
// missing value, or else one more than its change from the last value. Signs alternate: 0, −1, 1, −2.
func pack(values []float64, exponent int) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	const mostDigits = 14 // so that JavaScript holds every change exactly
	exponent = max(exponent, magnitude(largest(values))-mostDigits, -300)
	text := make([]byte, 0, 2*len(values)+2)
	put := func(n uint64) {
		for ; n >= 32; n >>= 5 {
			text = append(text, digits[32+n%32])
		}
		text = append(text, digits[n])
	}
	zigzag := func(n int64) uint64 { return uint64(n<<1 ^ n>>63) }
	put(zigzag(int64(exponent)))
	unit, last := math.Pow10(exponent), int64(0)
	for _, v := range values {
		if !chart.Finite(v) {
			put(0)
			continue
		}
		n := int64(math.Round(v / unit))
		put(1 + zigzag(n-last))
		last = n
	}
	return string(text)
}

// magnitude returns the power of ten of a positive number's first digit, and 0 for 0.
func magnitude(v float64) int {
	if v == 0 {
		return 0
	}
	return int(math.Floor(math.Log10(v)))
}

func largest(values []float64) (size float64) {
	for _, v := range values {
		if chart.Finite(v) {
			size = max(size, math.Abs(v))
		}
	}
	return size
}

// exponentOf returns the rounding that keeps so many digits of the usual change from one value to
// the next. That is their geometric mean, so that one spike does not flatten the rest.
func exponentOf(values []float64, digits int) int {
	var bits, changes int
	last, whole := 0.0, true
	for _, v := range values {
		if chart.Finite(v) && v != last {
			_, exponent := math.Frexp(v - last)
			bits, changes, last, whole = bits+exponent-1, changes+1, v, whole && v == math.Trunc(v)
		}
	}
	exponent := magnitude(math.Exp2(float64(bits)/float64(max(changes, 1)))) + 1 - digits
	if whole {
		return max(exponent, 0)
	}
	return exponent
}

// timeAxes collects the times along a page's charts. Most charts share theirs.
type timeAxes struct {
	places map[string]int
	axes   [][]data.Time
}

// add returns the index of the axis of n points, a stride apart, that ends at a timeline's step 0.
// Axes that differ only in length are one, so a chart takes the last of its times.
func (a *timeAxes) add(end data.Timeline, n, stride int) int {
	key := timelineKey(end) + Count(stride)
	place, seen := a.places[key]
	if !seen {
		if a.places == nil {
			a.places = map[string]int{}
		}
		place, a.axes = len(a.axes), append(a.axes, nil)
		a.places[key] = place
	}
	var earlier []data.Time
	for back := n - 1; back >= len(a.axes[place]); back-- {
		earlier = append(earlier, end.At(-back*stride))
	}
	if earlier != nil {
		a.axes[place] = append(earlier, a.axes[place]...)
	}
	return place
}

// timelineKey is the same for timelines that have the same times at every step.
func timelineKey(l data.Timeline) string {
	return l.At(-1).String() + " " + l.At(0).String() + " " + l.At(1).String() + " " + l.Frequency().String() + " "
}

// packedTimes is every time on a page, in order, and each axis as packed indices of them.
type packedTimes struct {
	Names []string `json:"names"`
	Axes  []string `json:"axes"`
}

func (a *timeAxes) packed() (p packedTimes) {
	index := map[data.Time]int{}
	for _, axis := range a.axes {
		for _, t := range axis {
			index[t] = 0
		}
	}
	for i, t := range slices.SortedFunc(maps.Keys(index), data.Time.Compare) {
		index[t], p.Names = i, append(p.Names, t.String())
	}
	for _, axis := range a.axes {
		indices := make([]float64, len(axis))
		for i, t := range axis {
			indices[i] = float64(index[t])
		}
		p.Axes = append(p.Axes, pack(indices, 0))
	}
	return p
}

// A palette gives the script the colours of package chart.
type palette struct {
	Ink    string   `json:"ink"`
	Muted  string   `json:"muted"`
	Grid   string   `json:"grid"`
	Alarm  string   `json:"alarm"`
	Colors []string `json:"colors"`
}

func newPalette() palette {
	p := palette{Ink: hex(chart.Ink), Muted: hex(chart.Muted), Grid: hex(chart.Faint), Alarm: hex(chart.Alarm)}
	for i := range maxModelsDrawn {
		p.Colors = append(p.Colors, hex(chart.Color(i)))
	}
	return p
}

// A curveStyle says how the script names and draws a line or a band.
type curveStyle struct {
	Label  string    `json:"label"`
	Color  string    `json:"color"`
	Dashes []float64 `json:"dashes,omitempty"`
}
