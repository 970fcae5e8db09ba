package column

import (
	"math"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
)

// Numbers is a column of numbers. Values is final only after Settle.
type Numbers struct {
	Values Floats

	classes Chunks[cell.Class]
	seen    [cell.Text + 1]int
	quotes  quotes
}

// quotesOfAClass is how many cells of each class of number are remembered for messages.
const quotesOfAClass = 16

// Add appends a cell.
func (n *Numbers) Add(text string) {
	x, class := cell.Number(text)
	n.AddRead(text, x, class)
}

// AddRead appends a cell that [cell.Number] has read.
func (n *Numbers) AddRead(text string, x float64, class cell.Class) {
	if n.seen[class]++; class == cell.Text || class > cell.Plain && n.seen[class] <= quotesOfAClass {
		n.quotes.keep(n.Values.Len(), text)
	}
	n.Values.Append(x)
	n.classes.Append(class)
}

// Text returns a row's cell, for a message.
func (n *Numbers) Text(row int) string {
	if _, kept := n.quotes[row]; kept || !n.classes.At(row).IsNumber() {
		return n.quotes.text(row)
	}
	text := strconv.FormatFloat(n.Values.At(row), 'f', -1, 64)
	if class := n.classes.At(row); class == cell.Comma || class == cell.CommaEither {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

// IsText reports whether a row's cell is no number under either decimal mark.
func (n *Numbers) IsText(row int) bool { return n.classes.At(row) == cell.Text }

// Evidence is what some rows of a column show about its decimal mark.
type Evidence struct {
	Mark byte // '.' or ',' if cells prove it, by a majority where they disagree; else 0

	Doubtful     byte // the mark in cells such as 1,234, or 0 if there are none
	DoubtfulRow  int
	LooksGrouped bool // 987 stands beside 1,230, which no format of fractions writes
}

// Evidence examines the rows for which visible is true.
func (n *Numbers) Evidence(visible func(row int) bool) (e Evidence) {
	if n.seen[cell.Point]+n.seen[cell.Comma]+n.seen[cell.PointEither]+n.seen[cell.CommaEither] == 0 {
		return e
	}
	var counts [cell.Text + 1]int
	endsInZero, thousandUnmarked := false, false
	unanimous := n.seen[cell.PointEither]+n.seen[cell.CommaEither] == 0 && min(n.seen[cell.Point], n.seen[cell.Comma]) == 0
	for row := range n.classes.Len() {
		if unanimous && counts[cell.Point]+counts[cell.Comma] > 0 {
			break
		}
		if !visible(row) {
			continue
		}
		class := n.classes.At(row)
		counts[class]++
		switch class {
		case cell.Plain:
			thousandUnmarked = thousandUnmarked || math.Abs(n.Values.At(row)) >= 1000
		case cell.PointEither, cell.CommaEither:
			endsInZero = endsInZero || int64(math.Round(n.Values.At(row)*1000))%10 == 0
			if e.Doubtful == 0 {
				e.Doubtful, e.DoubtfulRow = ".,"[class-cell.PointEither], row
			}
		}
	}
	e.LooksGrouped = endsInZero && counts[cell.Plain] > 0 && !thousandUnmarked
	if counts[cell.Comma] > counts[cell.Point] {
		e.Mark = ','
	} else if counts[cell.Point] > 0 {
		e.Mark = '.'
	}
	return e
}

// Settle reads the column with a decimal mark, and calls bad for each visible
// row that is then no number. Rows that are not visible become missing; hides says whether there may be any.
func (n *Numbers) Settle(mark byte, hides bool, visible func(row int) bool, bad func(row int) error) error {
	wrong, thousands := cell.Comma, cell.CommaEither
	if mark == ',' {
		wrong, thousands = cell.Point, cell.PointEither
	}
	if !hides && n.seen[wrong]+n.seen[thousands]+n.seen[cell.Text] == 0 {
		return nil
	}
	for row := range n.Values.Edit() {
		switch class := n.classes.At(row); {
		case !visible(row):
			n.Values.Set(row, math.NaN())
		case class == thousands:
			n.Values.Set(row, math.Round(n.Values.At(row)*1000))
		case class == wrong || class == cell.Text:
			if err := bad(row); err != nil {
				return err
			}
			n.Values.Set(row, math.NaN())
		}
	}
	return nil
}

// IsFilled reports whether a row's cell holds anything but a missing value.
func (n *Numbers) IsFilled(row int) bool { return n.classes.At(row) != cell.Missing }

// IsEmpty reports whether every cell is missing.
func (n *Numbers) IsEmpty() bool { return n.seen[cell.Missing] == n.Values.Len() }

// IsWordy reports whether more cells are text than are numbers.
func (n *Numbers) IsWordy() bool { return 2*n.seen[cell.Text] > n.Values.Len()-n.seen[cell.Missing] }

// Clear makes a row's cell missing.
func (n *Numbers) Clear(row int) {
	n.Values.Set(row, math.NaN())
	n.classes.Set(row, cell.Missing)
}
