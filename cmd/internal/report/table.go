package report

import (
	"html/template"
	"strconv"
	"strings"
	"unicode"
)

// rowsShown is how many rows of a searchable table a page shows at first.
const rowsShown = 20

// A Table is rows under headings. On a page, a click on a heading sorts it.
type Table struct {
	Caption    string
	Columns    []Column
	Rows       [][]Cell
	Searchable bool       // on a page, offer a search box and show a few rows at a time
	Best       string     // what the cell with the tone [Best] is best at
	Charts     *RowCharts // if set, a click on a row opens its chart
}

// definitions returns what a page prints under the table.
func (t Table) definitions() (facts []Fact) {
	if t.Best != "" {
		facts = append(facts, Fact{"best", t.Best})
	}
	for _, c := range t.Columns {
		if c.Help != "" {
			facts = append(facts, Fact{c.Name, c.Help})
		}
	}
	return facts
}

// A Column is a heading.
type Column struct {
	Name    string
	Help    string // its definition, which a page prints under the table
	Numeric bool   // aligned right, and sorted by its cells' values
}

// A Cell is text, with the value by which a numeric column sorts it.
type Cell struct {
	Text  string
	Value float64 // NaN sorts last
	Tone  Tone
}

// Text returns a cell of text.
func Text(s string) Cell { return Cell{Text: s} }

// Value returns the cell of a number, written by a function such as [Number] or [Percent].
func Value(v float64, format func(float64) string) Cell { return Cell{Text: format(v), Value: v} }

// Markdown returns the table in Markdown.
func (t Table) Markdown() string {
	var b strings.Builder
	for _, c := range t.Columns {
		b.WriteString("| " + markdownText(c.Name) + " ")
	}
	b.WriteString("|\n" + strings.Repeat("|---", len(t.Columns)) + "|\n")
	for _, row := range t.Rows {
		for _, cell := range row {
			b.WriteString("| " + markdownText(cell.Text) + " ")
		}
		b.WriteString("|\n")
	}
	return b.String()
}

// markdownText keeps text from ending its cell or becoming markup.
func markdownText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\|<*`[", r) {
			b.WriteByte('\\')
		}
		if unicode.IsControl(r) {
			r = ' '
		}
		b.WriteRune(r)
	}
	return b.String()
}

// htmlRows writes the body of the table. With thousands of rows a template
// would take seconds, and the optional end tags a fifth of the file.
func (t Table) htmlRows() template.HTML {
	var b strings.Builder
	for i, row := range t.Rows {
		b.WriteString("<tr")
		if t.Searchable && i >= rowsShown {
			b.WriteString(" hidden")
		}
		if t.Charts != nil {
			b.WriteString(` data-chart="` + template.HTMLEscapeString(t.Charts.rows[i]) + `"`)
		}
		b.WriteByte('>')
		for j, cell := range row {
			b.WriteString("<td")
			if t.Columns[j].Numeric {
				b.WriteString(" data-v=" + strconv.FormatFloat(cell.Value, 'g', 7, 64))
			}
			if cell.Tone != "" {
				b.WriteString(` class="` + template.HTMLEscapeString(string(cell.Tone)) + `"`)
			}
			b.WriteString(">" + template.HTMLEscapeString(cell.Text))
		}
		b.WriteByte('\n')
	}
	return template.HTML(b.String())
}
