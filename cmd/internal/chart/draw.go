package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// maxPoints is the most points drawn of one line; more than a figure has room to show.
const maxPoints = 2000

func textStyle(size vg.Length, ink color.Color) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// drawAxes draws the chart without its title and legend.
func (c Chart) drawAxes(canvas draw.Canvas) {
	p := plot.New()
	p.BackgroundColor = nil
	size := canvas.Size()
	labelWidth := 58.0
	if c.X.Unit == Calendar {
		labelWidth = 75
	}
	c.X.apply(&p.X, c.extent(true), 0.01, float64(size.X)/labelWidth)
	c.Y.apply(&p.Y, c.extent(false), 0.04, max(float64(size.Y)/40, 6.5))
	p.Y.Width, p.Y.Tick.Width, p.Y.Tick.Length = 0, 0, 2
	p.Y.Label.Padding = 4
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: Faint, Width: 0.7}}, marks{c})
	area := draw.Crop(canvas, 1, -6, 3, -4)
	// The library makes room for the last label, but not for a first one that is wider than the other axis.
	if ticks := p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max); len(ticks) > 0 {
		inner := p.DataCanvas(area)
		area.Min.X += max(area.Min.X-inner.X(p.X.Norm(ticks[0].Value))+p.X.Tick.Label.Width(ticks[0].Label)/2, 0)
	}
	p.Draw(area)
}

func (a Axis) apply(axis *plot.Axis, data span, margin, ticks float64) {
	if a.Clip {
		data = spanOf()
	}
	data.add(a.Include)
	switch {
	case data.lo > data.hi:
		data = span{0, 1}
	case data.hi-data.lo <= 1e-12*math.Abs(data.hi):
		pad := max(math.Abs(data.hi)/10, 1)
		if a.Unit == Steps || a.Unit == Calendar {
			pad = 1
		}
		data = span{data.lo - pad, data.hi + pad}
	}
	axis.Min, axis.Max = data.lo, data.hi
	if pad := margin * (data.hi - data.lo); !a.Clip {
		if axis.Max += pad; data.lo != 0 || !slices.Contains(a.Include, 0) {
			axis.Min -= pad
		}
	}
	axis.Padding = 0
	axis.LineStyle = draw.LineStyle{Color: Tint(Muted, 0.6), Width: 0.7}
	axis.Tick.LineStyle, axis.Tick.Length = axis.LineStyle, 4
	axis.Tick.Marker = ticker{a.Unit, ticks}
	axis.Label.Text = a.Label
	for _, style := range []*text.Style{&axis.Tick.Label, &axis.Label.TextStyle} {
		style.Color, style.Font = Muted, textStyle(11, Muted).Font
	}
}

// A span is the range of some values; lo is above hi if there were none.
type span struct{ lo, hi float64 }

func spanOf(values ...float64) span {
	s := span{math.Inf(1), math.Inf(-1)}
	s.add(values)
	return s
}

func (s *span) add(values []float64) {
	for _, v := range values {
		if Finite(v) {
			s.lo, s.hi = min(s.lo, v), max(s.hi, v)
		}
	}
}

// extent returns the range of the data across the chart, or up it.
func (c Chart) extent(across bool) span {
	x, y := spanOf(c.Cutoffs...), spanOf()
	for _, line := range c.Lines {
		x.add(line.X)
		y.add(line.Y)
	}
	for _, band := range c.Bands {
		reach := spanOf(band.X...)
		x.add([]float64{reach.lo - band.BarWidth/2, reach.hi + band.BarWidth/2})
		y.add(band.Lo)
		y.add(band.Hi)
	}
	if across {
		return x
	}
	return y
}

// marks draws a chart's data between its axes.
type marks struct{ Chart }

func (m marks) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	pen := pen{Canvas: canvas, at: func(a, b float64) vg.Point { return vg.Point{X: x(a), Y: y(b)} }}
	for _, band := range m.Bands {
		pen.band(band)
	}
	for _, cutoff := range m.Cutoffs {
		rule := draw.LineStyle{Color: Tint(Muted, 0.7), Width: 0.7, Dashes: []vg.Length{2, 2}}
		canvas.StrokeLine2(rule, x(cutoff), canvas.Min.Y, x(cutoff), canvas.Max.Y)
	}
	for _, line := range m.Lines {
		pen.line(line)
	}
}

// A pen draws in the units of the data.
type pen struct {
	draw.Canvas
	at func(x, y float64) vg.Point
}

func (p pen) band(b Band) {
	fill := func(points ...vg.Point) { p.FillPolygon(b.Color, p.ClipPolygonY(points)) }
	bar := func(i int, least vg.Length) {
		from, to := p.at(b.X[i]-b.BarWidth/2, b.Lo[i]), p.at(b.X[i]+b.BarWidth/2, b.Hi[i])
		from.X, to.X = from.X-least, to.X+least
		fill(from, vg.Point{X: to.X, Y: from.Y}, to, vg.Point{X: from.X, Y: to.Y})
	}
	for first, end := range runs(b.Lo, b.Hi) {
		switch {
		case b.BarWidth > 0:
			for i := first; i < end; i++ {
				bar(i, 0)
			}
		case end-first == 1:
			bar(first, 3)
		default:
			back := p.points(b.X, b.Lo, first, end)
			slices.Reverse(back)
			fill(append(p.points(b.X, b.Hi, first, end), back...)...)
		}
	}
}

func (p pen) line(l Line) {
	var drawn vg.Point
	glyph := func(i int) {
		// Of points that crowd one spot, the first stands for all.
		if at := p.at(l.X[i], l.Y[i]); math.Abs(float64(at.X-drawn.X))+math.Abs(float64(at.Y-drawn.Y)) > 1 {
			p.DrawGlyph(l.Style.glyph(l.Color), at)
			drawn = at
		}
	}
	for first, end := range runs(l.Y, l.Y) {
		if l.Style < Dots && end-first > 1 {
			p.StrokeLines(l.Style.stroke(l.Color, l.Pattern), p.ClipLinesY(p.points(l.X, l.Y, first, end))...)
			continue
		}
		for i := first; i < end; i++ {
			glyph(i)
		}
	}
}

// points places one run of a curve. Of a long curve it keeps the lowest and the
// highest point of each short stretch, so that no spike is lost.
func (p pen) points(x, y []float64, first, end int) []vg.Point {
	var points []vg.Point
	stretch := 2*len(y)/maxPoints + 1
	for from := first; from < end; from += stretch {
		low, high := from, from
		for i := from; i < min(from+stretch, end); i++ {
			if y[i] < y[low] {
				low = i
			}
			if y[i] > y[high] {
				high = i
			}
		}
		for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
			points = append(points, p.at(x[i], y[i]))
		}
	}
	return points
}

// runs yields the bounds of each stretch in which both curves are finite.
func runs(a, b []float64) func(yield func(first, end int) bool) {
	return func(yield func(first, end int) bool) {
		first := 0
		for i := 0; i <= len(a); i++ {
			if i < len(a) && Finite(a[i]) && Finite(b[i]) {
				continue
			}
			if i > first && !yield(first, i) {
				return
			}
			first = i + 1
		}
	}
}

func (s Style) stroke(ink color.Color, pattern int) draw.LineStyle {
	switch s {
	case Thin:
		return draw.LineStyle{Color: ink, Width: 1}
	case Dashed:
		return draw.LineStyle{Color: ink, Width: 1.1, Dashes: []vg.Length{4, 3}}
	default:
		style := draw.LineStyle{Color: ink, Width: 1.7}
		for _, length := range Dashes(pattern) {
			style.Dashes = append(style.Dashes, vg.Length(length))
		}
		return style
	}
}

func (s Style) glyph(ink color.Color) draw.GlyphStyle {
	switch s {
	case Rings:
		return draw.GlyphStyle{Color: ink, Radius: 3.5, Shape: ring{}}
	case Thin:
		return draw.GlyphStyle{Color: ink, Radius: 1.5, Shape: draw.CircleGlyph{}}
	default:
		return draw.GlyphStyle{Color: ink, Radius: 2.4, Shape: draw.CircleGlyph{}}
	}
}

// ring is a circle with a heavier line than draw.RingGlyph's.
type ring struct{}

func (ring) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.4})
	var path vg.Path
	path.Move(vg.Point{X: at.X + style.Radius, Y: at.Y})
	path.Arc(at, style.Radius, 0, 2*math.Pi)
	c.Stroke(path)
}

// Finite reports whether a value can be drawn or written: it is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
