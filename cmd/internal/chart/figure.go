package chart

import (
	"bytes"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/plume-forecast/plume/data"
)

// MaxCharts is the most charts that one figure holds.
const MaxCharts = 48

// An ImageFormat is a kind of picture file.
type ImageFormat string

// The formats of a figure.
const (
	PNG ImageFormat = ".png"
	SVG ImageFormat = ".svg"
)

// ImageFormatOf chooses a format by the ending of a file's name.
func ImageFormatOf(name string) (ImageFormat, error) {
	format := ImageFormat(strings.ToLower(filepath.Ext(name)))
	if format != PNG && format != SVG {
		return "", data.Invalidf("cannot draw %s: end the name with .png or .svg", name)
	}
	return format, nil
}

// A Figure is a picture of charts in a grid, under one legend.
type Figure struct {
	Title   string
	Charts  []Chart
	Columns int    // default: 1 for up to three charts, 2 for up to eight, else 3
	Caption string // a line at the foot, such as the data's credit
}

// The measures of a figure, in points.
const (
	figureMargin = 16
	rowHeight    = 19
)

// Write draws the figure.
func (f Figure) Write(w io.Writer, format ImageFormat) error {
	if len(f.Charts) == 0 || len(f.Charts) > MaxCharts {
		return data.Invalidf("a plot holds 1 to %d charts, not %d; choose series with --series", MaxCharts, len(f.Charts))
	}
	l := f.layout()
	if format == SVG {
		canvas := vgsvg.New(l.size.X, l.size.Y)
		f.draw(draw.New(canvas), l)
		// The viewer chooses fonts, and with this rule finds one for any script.
		const fonts = `<style>text{font-family:"Liberation Sans",Arial,Helvetica,sans-serif!important}</style>`
		_, err := fmt.Fprintf(w, "%s%s\n</svg>\n", unclosedSVG(canvas), fonts)
		return err
	}
	canvas := vgimg.NewWith(vgimg.UseWH(l.size.X, l.size.Y), vgimg.UseDPI(120))
	f.draw(draw.NewCanvas(&fontFallback{Canvas: canvas}, l.size.X, l.size.Y), l)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// unclosedSVG returns the canvas's document without its end tag.
func unclosedSVG(canvas *vgsvg.Canvas) string {
	var svg bytes.Buffer
	_, _ = canvas.WriteTo(&svg) // a buffer takes everything
	return strings.TrimSuffix(strings.TrimSpace(svg.String()), "</svg>")
}

type figureLayout struct {
	size, cell vg.Point
	columns    int
	legend     [][]LegendEntry // [row][entry]
}

func (f Figure) layout() figureLayout {
	l := figureLayout{columns: f.Columns}
	switch n := len(f.Charts); {
	case l.columns > 0:
	case n <= 3:
		l.columns = 1
	case n <= 8:
		l.columns = 2
	default:
		l.columns = 3
	}
	switch {
	case len(f.Charts) == 1:
		l.cell = vg.Point{X: 760, Y: 340}
	case l.columns == 1:
		l.cell = vg.Point{X: 760, Y: 210}
	default:
		l.cell = vg.Point{X: 390, Y: 230}
	}
	width := l.cell.X * vg.Length(l.columns)
	var used vg.Length
	for _, entry := range LegendOf(f.Charts...) {
		if used += entry.width(); len(l.legend) == 0 || used > width {
			l.legend, used = append(l.legend, nil), entry.width()
		}
		l.legend[len(l.legend)-1] = append(l.legend[len(l.legend)-1], entry)
	}
	rows := (len(f.Charts) + l.columns - 1) / l.columns
	height := l.cell.Y*vg.Length(rows) + rowHeight*vg.Length(len(l.legend))
	if f.Title != "" {
		height += rowHeight + 6
	}
	if f.Caption != "" {
		height += rowHeight
	}
	l.size = vg.Point{X: width + 2*figureMargin, Y: height + 2*figureMargin}
	return l
}

func (f Figure) draw(canvas draw.Canvas, l figureLayout) {
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	top, width := l.size.Y-figureMargin, l.size.X-2*figureMargin
	if f.Title != "" {
		writeText(canvas, textStyle(16, Ink), vg.Point{X: figureMargin, Y: top - 15}, f.Title, width)
		top -= rowHeight + 6
	}
	for i, chart := range f.Charts {
		corner := vg.Point{X: figureMargin + l.cell.X*vg.Length(i%l.columns), Y: top - l.cell.Y*vg.Length(i/l.columns+1)}
		cell := draw.Canvas{Canvas: canvas.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(l.cell)}}
		chart.drawTitled(draw.Crop(cell, 0, -8, 8, 0))
		if i == len(f.Charts)-1 {
			top = corner.Y
		}
	}
	for _, row := range l.legend {
		top -= rowHeight
		at := vg.Point{X: figureMargin, Y: top + 6}
		for _, entry := range row {
			entry.draw(canvas, at, width)
			at.X += entry.width()
		}
	}
	writeText(canvas, textStyle(9, Muted), vg.Point{X: figureMargin, Y: figureMargin}, f.Caption, width)
}

// drawTitled gives the subtitle a line of its own, since an SVG's viewer may set the title in a wider font.
func (c Chart) drawTitled(cell draw.Canvas) {
	heading := func(line string, style text.Style) {
		if line != "" {
			writeText(cell, style, vg.Point{X: cell.Min.X, Y: cell.Max.Y - style.Font.Size - 1}, line, cell.Size().X)
			cell.Max.Y -= style.Font.Size + 6
		}
	}
	heading(c.Title, textStyle(13, Ink))
	heading(c.Subtitle, textStyle(10.5, Muted))
	c.drawAxes(cell)
}

const swatchWidth = 18

func (e LegendEntry) width() vg.Length {
	return swatchWidth + 5 + textWidth(textStyle(11, Ink), e.Label) + 16
}

func (e LegendEntry) draw(canvas draw.Canvas, at vg.Point, room vg.Length) {
	middle := vg.Point{X: at.X + swatchWidth/2, Y: at.Y + 4}
	switch {
	case e.Area:
		canvas.StrokeLine2(draw.LineStyle{Color: e.Color, Width: 10}, at.X, middle.Y, at.X+swatchWidth, middle.Y)
	case e.Style >= Dots:
		canvas.DrawGlyph(e.Style.glyph(e.Color), middle)
	default:
		canvas.StrokeLine2(e.Style.stroke(e.Color, e.Pattern), at.X, middle.Y, at.X+swatchWidth, middle.Y)
	}
	at.X += swatchWidth + 5
	writeText(canvas, textStyle(11, Ink), at, e.Label, room)
}

// writeText writes one line from a point on its baseline, cut to fit the room.
func writeText(canvas draw.Canvas, style text.Style, at vg.Point, line string, room vg.Length) {
	line = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) { // XML forbids most of them
			return ' '
		}
		return r
	}, line)
	for width := textWidth(style, line); width > room; width = textWidth(style, line) {
		columns := int(vg.Length(runewidth.StringWidth(line)) * room / width)
		if columns < 2 {
			return
		}
		line = runewidth.Truncate(line, columns, "…")
	}
	if line != "" {
		canvas.SetColor(style.Color)
		canvas.FillString(style.Handler.Cache().Lookup(style.Font, style.Font.Size), at, line)
	}
}

// textWidth allows a full square for each wide character, which the built-in font lacks.
func textWidth(style text.Style, line string) vg.Length {
	var wide vg.Length
	narrow := strings.Map(func(r rune) rune {
		if runewidth.RuneWidth(r) == 2 {
			wide += style.Font.Size
			return -1
		}
		return r
	}, line)
	if wide > 0 {
		return 1.12*style.Width(narrow) + wide // the fonts that have them are broader
	}
	return style.Width(line)
}

// InlineSVG draws the chart's axes and data as an element of a page. The page sets the
// title and the legend as text, which wraps and is in the reader's own fonts.
func (c Chart) InlineSVG(class string, width, height float64) template.HTML {
	canvas := vgsvg.New(vg.Length(width), vg.Length(height))
	c.drawAxes(draw.New(canvas))
	_, body, _ := strings.Cut(unclosedSVG(canvas), "<g ")
	return template.HTML(fmt.Sprintf(`<svg class="%s" viewBox="0 0 %g %g" role="img" aria-label="%s"><g %s</svg>`,
		class, width, height, template.HTMLEscapeString(c.Title), body))
}
