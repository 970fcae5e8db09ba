package table

import (
	"io"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// FromFrame returns the rows of a data frame. Their lines count from 1.
func FromFrame(frame dataframe.DataFrame) *Table {
	t := &Table{Format: "data frame", Header: append([]string{}, frame.Names()...), Close: closeNothing}
	for _, kind := range frame.Types() {
		t.Types = append(t.Types, Type{Label: kind == series.String})
	}
	line := 0
	t.Next = func(row *Row) error {
		if line == frame.Nrow() {
			return io.EOF
		}
		row.Cells = row.Cells[:0]
		for c := range t.Header {
			row.Cells = append(row.Cells, elementText(frame.Elem(line, c)))
		}
		line++
		row.Line, row.Deliberate = line, true
		return nil
	}
	return t
}

func elementText(e series.Element) string {
	switch {
	case e.IsNA():
		return ""
	case e.Type() == series.Float: // gota's own text keeps six decimals
		return strconv.FormatFloat(e.Float(), 'f', -1, 64)
	}
	return e.String()
}
