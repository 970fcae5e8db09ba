package report

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/plume-forecast/plume/eval"
)

// Summary returns what the evaluate command prints: the comparison table, the
// other metrics, the verdict, the segments, and how the test was made.
func Summary(r *eval.Result) string {
	b := newBacktest(r)
	v := b.verdict()
	verdict := v.headline + "\n"
	for _, point := range v.points {
		verdict += point.Value + "\n"
	}
	parts := []string{
		Comparison(r).Markdown(),
		aligned(transposed(textOf(b.modelTable("", append(b.errorColumns(), b.bandColumns()...))))),
		verdict,
	}
	for _, t := range b.segmentTables() {
		more := ""
		if t.Columns[0].Name = t.Caption; len(t.Rows) > rowsShown {
			t.Rows, more = t.Rows[:rowsShown], "… and smaller ones; with -o, segments.csv has them all\n"
		}
		parts = append(parts, aligned(textOf(t))+more)
	}
	for _, t := range b.outputTables() {
		t.Columns[0].Name = t.Caption
		parts = append(parts, aligned(textOf(t)))
	}
	return strings.Join(append(parts, strings.Join(slices.Concat(b.method(), b.caveats()), "\n")+"\n"), "\n")
}

// textOf returns a table's headings and then its rows.
func textOf(t Table) [][]string {
	lines := make([][]string, 1+len(t.Rows))
	for c, column := range t.Columns {
		lines[0] = append(lines[0], column.Name)
		for i, row := range t.Rows {
			lines[1+i] = append(lines[1+i], row[c].Text)
		}
	}
	return lines
}

func transposed(lines [][]string) [][]string {
	turned := make([][]string, len(lines[0]))
	for _, line := range lines {
		for c, cell := range line {
			turned[c] = append(turned[c], cell)
		}
	}
	return turned
}

// aligned lays cells out for a terminal: the first column to the left, the rest to the right.
func aligned(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for c, cell := range line {
			widths[c] = max(widths[c], runewidth.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		row := runewidth.FillRight(line[0], widths[0])
		for c, cell := range line[1:] {
			row += "  " + runewidth.FillLeft(cell, widths[1+c])
		}
		text.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return text.String()
}
