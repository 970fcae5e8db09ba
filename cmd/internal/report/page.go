package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
)

var (
	//go:embed assets/page.html
	pageTemplate string
	//go:embed assets/page.css
	pageStyle string
	//go:embed assets/*.js
	scripts embed.FS
)

// script returns the one script of every page. A file comes after those that it calls.
func script() string {
	text := "\"use strict\";\n"
	for _, name := range []string{"dom", "format", "plot", "list", "row_chart", "table", "viewer_series", "viewer_grid", "viewer"} {
		part, _ := scripts.ReadFile("assets/" + name + ".js") // it is embedded
		text += string(part)
	}
	return text
}

// ScriptSource returns the source by which a Content-Security-Policy allows a script.
func ScriptSource(script string) string {
	hash := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

// Assets returns what a page needs in order to look like the reports and to hold one in a frame:
// their style sheet, their script's functions for making elements, and its [ScriptSource].
func Assets() (style, dom, source string) {
	part, _ := scripts.ReadFile("assets/dom.js") // it is embedded
	return pageStyle, string(part), ScriptSource(script())
}

// A Page is a report in one HTML file. Empty parts are left out.
type Page struct {
	Kicker   string // the kind of report, in small type above the title
	Title    string
	Subtitle string
	Verdict  string // the one sentence to remember
	Summary  string // a few more, under it
	Points   []Fact // and then these, a line each
	Tone     Tone   // of the verdict
	Cards    []Card
	Viewer   *Viewer
	Sections []Section
	Footer   string
}

// A Tone colours a figure by whether it is welcome.
type Tone string

// The tones. The zero value is neutral.
const (
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
	Best Tone = "best" // of a cell: the row that won
)

// A Card is one headline figure.
type Card struct {
	Label, Value, Note string
	Tone               Tone
}

// A Section is a part of a page. Its parts appear in the order of its fields.
type Section struct {
	Title    string
	Link     string // its name among the page's links; default: the title
	Intro    string
	Viewer   *Viewer
	Tables   []Table
	Charts   []chart.Chart // in a grid; they share a legend if theirs are all the same
	Notes    []string
	Facts    []Fact
	Code     string    // shown as typed, such as a config
	Sections []Section // under smaller headings
}

// A Fact is a name and its value.
type Fact struct{ Name, Value string }

// WriteHTML writes the page.
func (p Page) WriteHTML(w io.Writer) error {
	pageScript := script()
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":        func() template.CSS { return template.CSS(pageStyle) },
		"script":       func() template.JS { return template.JS(pageScript) },
		"scriptSource": func() string { return ScriptSource(pageScript) },
		"content":      (*Viewer).json,
		"svg":          chart.Chart.InlineSVG,
		"rows":         Table.htmlRows,
		"legend":       chart.LegendOf,
		"sharedLegend": sharedLegend,
		"swatch":       swatch,
		"hex":          hex,
		"dashes":       func(pattern int) string { return strings.Trim(fmt.Sprint(chart.Dashes(pattern)), "[]") },
		"anchor":       anchor,
		"definitions":  Table.definitions,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}

// sharedLegend returns the legend of several charts if one of them has it all, else nil.
func sharedLegend(charts []chart.Chart) []chart.LegendEntry {
	all := chart.LegendOf(charts...)
	for _, c := range charts {
		if len(charts) > 1 && len(chart.LegendOf(c)) == len(all) {
			return all
		}
	}
	return nil
}

// swatch names the style sheet's class for the entry's sample.
func swatch(e chart.LegendEntry) string {
	if e.Area {
		return "area"
	}
	return [...]string{chart.Solid: "solid", chart.Thin: "thin", chart.Dashed: "dashed", chart.Dots: "dot", chart.Rings: "ring"}[e.Style]
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// anchor returns the id of a section with a title, such as "how-this-was-made".
func anchor(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return r < 'a' || r > 'z' }), "-")
}
