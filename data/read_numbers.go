package data

import (
	"fmt"
	"math"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
)

// settleNumbers fixes the decimal mark of each column, and finds the cells that are not numbers.
func (r *reader) settleNumbers() error {
	r.numbersAs = map[int]string{}
	var columns []numberColumn
	for i, numbers := range r.targets {
		columns = append(columns, numberColumn{Numbers: numbers, index: r.roles.Target[i], target: i, visible: r.visible})
	}
	for _, c := range r.covariates {
		if err := r.classify(c); err != nil {
			return err
		}
		if c.index >= 0 && c.Categories == nil {
			columns = append(columns, numberColumn{Numbers: &c.numbers, index: c.index, target: everyTarget, visible: r.visibility(c)})
		}
	}
	proven := map[byte]bool{}
	for i := range columns {
		columns[i].evidence = columns[i].Evidence(columns[i].visible)
		proven[columns[i].evidence.Mark] = true
	}
	for _, c := range columns {
		if err := r.settleColumn(c, proven); err != nil {
			return err
		}
	}
	return r.checkTotal()
}

type numberColumn struct {
	*column.Numbers
	index, target int
	visible       func(row int) bool
	evidence      column.Evidence
}

func (r *reader) settleColumn(c numberColumn, proven map[byte]bool) error {
	name, e := r.sample.Names[c.index], c.evidence
	mark, sure := r.decimalMark(e, proven)
	if !sure {
		err := r.errorAt(e.DoubtfulRow, `column %q: in %q the %q may be a decimal mark or a thousands mark; set data.decimal to "." or ","`,
			name, c.Text(e.DoubtfulRow), string(e.Doubtful))
		if err := r.refuse(err); err != nil {
			return err
		}
		r.opts.Decimal = string(mark)
	}
	r.numbersAs[c.index] = "numbers"
	if e.Mark != 0 || e.Doubtful != 0 {
		r.decimal = string(mark)
		if e.Mark == 0 && e.Doubtful != mark {
			r.numbersAs[c.index] = fmt.Sprintf("numbers with %q between thousands", string(e.Doubtful))
		} else if mark == ',' {
			r.numbersAs[c.index] = "numbers with a decimal comma"
		}
	}
	return c.Settle(mark, c.visible, func(row int) error {
		return r.fault(seriesKey{r.groups.of(row), c.target}, func() error { return r.badNumber(c, row, mark) })
	})
}

// decimalMark decides by the option, the column's own cells, the other columns, and then by custom.
func (r *reader) decimalMark(e column.Evidence, proven map[byte]bool) (mark byte, sure bool) {
	other := map[byte]byte{'.': ',', ',': '.'}
	switch {
	case r.opts.Decimal != "" && r.delimiter != 0:
		return r.opts.Decimal[0], true
	case e.Mark != 0:
		return e.Mark, true
	case e.Doubtful == 0 || r.delimiter == 0 && e.Doubtful == '.':
		return '.', true
	case proven['.'] != proven[',']:
		return map[bool]byte{true: '.', false: ','}[proven['.']], true
	case r.opts.Hints.Decimal == "." || r.opts.Hints.Decimal == ",":
		return r.opts.Hints.Decimal[0], true
	case e.LooksGrouped:
		return other[e.Doubtful], e.Doubtful == ',' || r.delimiter == ';'
	case r.delimiter == ',':
		return '.', true
	}
	// Semicolons and dates such as 31.01.2024 come from places that write a decimal comma.
	continental := r.delimiter == ';' || r.times != nil && strings.Count(r.times.Example(), ".") == 2
	return e.Doubtful, e.Doubtful == '.' && !continental
}

func (r *reader) badNumber(c numberColumn, row int, mark byte) error {
	name, text := r.sample.Names[c.index], c.Text(row)
	switch lower := strings.ToLower(strings.TrimLeft(text, "+-")); {
	case !c.IsText(row):
		return r.errorAt(row, "column %q: %q does not use the column's decimal mark %q; write every number the same way, or set data.decimal", name, text, string(mark))
	case lower == "inf" || lower == "infinity" || lower == "∞":
		return r.errorAt(row, "column %q: %q is not a finite number; correct it, or leave the cell empty", name, text)
	}
	return r.errorAt(row, "column %q: %q is not a number; write it like 1234%c5, or leave the cell empty", name, text, mark)
}

// checkTotal catches a totals row where no time column gives it away.
func (r *reader) checkTotal() error {
	if r.times != nil || len(r.targets) == 0 || r.rows < 6 || r.isPoints {
		return nil
	}
	sum, positive, values := 0.0, 0, &r.targets[0].Values
	for row := range r.rows - 1 {
		if x := values.At(row); x < 0 {
			return nil // the sum of mixed signs may equal any value
		} else if x > 0 {
			sum, positive = sum+x, positive+1
		}
	}
	// A series that doubles also ends with the sum of the rest.
	if positive >= 5 && math.Abs(values.At(r.rows-1)-sum) < 1e-9*sum && sum > 2.5*values.At(r.rows-2) {
		return r.faultAt(r.rows-1, "the last value is the sum of all the others, so this looks like a totals row; delete it")
	}
	return nil
}
