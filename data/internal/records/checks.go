package records

import (
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
)

// checkRows finds the rows that have the wrong shape, no time or no id.
func checkRows(r *Records) error {
	noID := make([]bool, len(r.Groups.Keys))
	for group, keys := range r.Groups.Keys {
		noID[group] = slices.Contains(keys, "")
	}
	checkIDs := slices.Contains(noID, true)
	for row := range r.Rows {
		var err error
		switch {
		case len(r.Misshapen) > 0 && r.Misshapen[row] != "" && r.matters(row):
			err = r.FaultAt(row, "%s", r.Misshapen[row])
		case r.Axis.Keys.At(row) == column.Bad:
			err = r.Fault(Key{r.Groups.Of(row), EveryTarget}, func() error { return badTime(r, row) })
		case checkIDs && noID[r.Groups.Of(row)] && r.matters(row):
			name := r.Sample.Names[r.Roles.ID[slices.Index(r.Groups.Keys[r.Groups.Of(row)], "")]]
			err = r.FaultAt(row, "column %q: the id is empty; fill it in on every row, or delete the row if it is a total", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func badTime(r *Records, row int) error {
	text, name := r.Times.Text(row), r.TimeName()
	switch {
	case r.Axis.Reasons[row] != "":
		return r.ErrorAt(row, "column %q: the time %s", name, r.Axis.Reasons[row])
	case isTotalWord(text) || slices.ContainsFunc(r.Groups.Keys[r.Groups.Of(row)], isTotalWord):
		return r.ErrorAt(row, "column %q: %q is not a time, and this looks like a totals row; delete it", name, text)
	case text == "":
		return r.ErrorAt(row, "column %q: the time is empty; fill it in, or delete the row if it is a total", name)
	case r.Times.Format != "":
		return r.ErrorAt(row, "column %q: %q is not a time in data.time_format %q", name, text, r.Times.Format)
	case r.Times.Example() != "":
		return r.ErrorAt(row, "column %q: %q is not a time like the others (%s); correct it, or set data.time_format", name, text, r.Axis.As)
	}
	return r.ErrorAt(row, "column %q: %q is not a time; write it like 2024-01-31 13:00, or set data.time_format", name, text)
}

func isTotalWord(text string) bool {
	return slices.ContainsFunc([]string{"total", "sum", "gesamt", "合計", "総計", "小計"}, func(word string) bool {
		return strings.Contains(strings.ToLower(text), word)
	})
}

// checkTotal catches a totals row where no time column gives it away.
func checkTotal(r *Records) error {
	if r.Times != nil || len(r.Targets) == 0 || r.Rows < 6 {
		return nil
	}
	sum, positive, values := 0.0, 0, &r.Targets[0].Values
	for row := range r.Rows - 1 {
		if x := values.At(row); x < 0 {
			return nil // the sum of mixed signs may equal any value
		} else if x > 0 {
			sum, positive = sum+x, positive+1
		}
	}
	// A series that doubles also ends with the sum of the rest.
	if positive >= 5 && math.Abs(values.At(r.Rows-1)-sum) < 1e-9*sum && sum > 2.5*values.At(r.Rows-2) {
		return r.FaultAt(r.Rows-1, "the last value is the sum of all the others, so this looks like a totals row; delete it")
	}
	return nil
}
