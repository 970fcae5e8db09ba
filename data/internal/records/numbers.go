package records

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Marks says how a file's numbers were read.
type Marks struct {
	As      map[int]string // by column, for the user
	Decimal string         // the mark that the numbers showed
	Guessed string         // the mark that was taken for want of data.decimal
}

// settleNumbers fixes the decimal mark of each column, and finds the cells that are not numbers.
func settleNumbers(r *Records, opts timeseries.Options) error {
	r.Marks.As = map[int]string{}
	var columns []numberColumn
	for i, numbers := range r.Targets {
		columns = append(columns, numberColumn{Numbers: numbers, index: r.Roles.Target[i], target: i, visible: r.Axis.Visible})
	}
	for _, c := range r.Covariates {
		if err := classify(r, c, opts.Hints.Categorical); err != nil {
			return err
		}
		if c.Index >= 0 && c.Categories == nil {
			columns = append(columns, numberColumn{Numbers: &c.Numbers, index: c.Index, target: EveryTarget, visible: visibility(r, c)})
		}
	}
	proven := map[byte]bool{}
	for i := range columns {
		columns[i].evidence = columns[i].Evidence(columns[i].visible)
		proven[columns[i].evidence.Mark] = true
	}
	for _, c := range columns {
		if err := settleColumn(r, c, proven, opts); err != nil {
			return err
		}
	}
	return nil
}

type numberColumn struct {
	*column.Numbers
	index, target int
	visible       func(row int) bool
	evidence      column.Evidence
}

func settleColumn(r *Records, c numberColumn, proven map[byte]bool, opts timeseries.Options) error {
	name, e := r.Sample.Names[c.index], c.evidence
	mark, sure := decimalMark(r, e, proven, opts)
	if !sure {
		err := r.ErrorAt(e.DoubtfulRow, `column %q: in %q the %q may be a decimal mark or a thousands mark; set data.decimal to "." or ","`,
			name, c.Text(e.DoubtfulRow), string(e.Doubtful))
		err = invalid.Ask(err, "Which is the decimal mark in numbers such as "+c.Text(e.DoubtfulRow)+"?",
			invalid.Choose("A point, as in 1,234.5", "data.decimal", "."), invalid.Choose("A comma, as in 1.234,5", "data.decimal", ","))
		if err := r.Log.Refuse(err); err != nil {
			return err
		}
		r.Marks.Guessed = string(mark)
	}
	r.Marks.As[c.index] = "numbers"
	if e.Mark != 0 || e.Doubtful != 0 {
		r.Marks.Decimal = string(mark)
		if e.Mark == 0 && e.Doubtful != mark {
			r.Marks.As[c.index] = fmt.Sprintf("numbers with %q between thousands", string(e.Doubtful))
		} else if mark == ',' {
			r.Marks.As[c.index] = "numbers with a decimal comma"
		}
	}
	return c.Settle(mark, r.Axis.AsOf != nil, c.visible, func(row int) error {
		return r.Fault(Key{r.Groups.Of(row), c.target}, func() error { return badNumber(r, c, row, mark) })
	})
}

// decimalMark decides by the option, the column's own cells, the other columns, and then by custom.
func decimalMark(r *Records, e column.Evidence, proven map[byte]bool, opts timeseries.Options) (mark byte, sure bool) {
	other := map[byte]byte{'.': ',', ',': '.'}
	switch given := cmp.Or(opts.Decimal, r.Marks.Guessed); {
	case given != "" && r.Delimiter != 0:
		return given[0], true
	case e.Mark != 0:
		return e.Mark, true
	case e.Doubtful == 0 || r.Delimiter == 0 && e.Doubtful == '.':
		return '.', true
	case proven['.'] != proven[',']:
		return map[bool]byte{true: '.', false: ','}[proven['.']], true
	case opts.Hints.Decimal == "." || opts.Hints.Decimal == ",":
		return opts.Hints.Decimal[0], true
	case e.LooksGrouped:
		return other[e.Doubtful], e.Doubtful == ',' || r.Delimiter == ';'
	case r.Delimiter == ',':
		return '.', true
	}
	// Semicolons and dates such as 31.01.2024 come from places that write a decimal comma.
	continental := r.Delimiter == ';' || r.Times != nil && strings.Count(r.Times.Example(), ".") == 2
	return e.Doubtful, e.Doubtful == '.' && !continental
}

func badNumber(r *Records, c numberColumn, row int, mark byte) error {
	name, text := r.Sample.Names[c.index], c.Text(row)
	switch lower := strings.ToLower(strings.TrimLeft(text, "+-")); {
	case !c.IsText(row):
		return r.ErrorAt(row, "column %q: %q does not use the column's decimal mark %q; write every number the same way, or set data.decimal", name, text, string(mark))
	case lower == "inf" || lower == "infinity" || lower == "∞":
		return r.ErrorAt(row, "column %q: %q is not a finite number; correct it, or leave the cell empty", name, text)
	}
	advice := ""
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		advice = "; list it under data.missing if it stands for no value"
	}
	return r.ErrorAt(row, "column %q: %q is not a number; write it like 1234%c5, or leave the cell empty%s", name, text, mark, advice)
}
