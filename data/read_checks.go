package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
)

// fault refuses the file, or only sets one series aside if the options ask for that.
func (r *reader) fault(key seriesKey, describe func() error) error {
	if !r.opts.SetAside {
		return describe()
	}
	if len(r.targets) <= 1 {
		key.target = everyTarget
	}
	if r.setAside == nil {
		r.setAside = map[seriesKey]string{}
	}
	if _, known := r.setAside[key]; !known {
		r.setAside[key] = describe().Error()
	}
	return nil
}

func (r *reader) faultAt(row int, format string, args ...any) error {
	return r.fault(seriesKey{r.groups.of(row), everyTarget}, func() error { return r.errorAt(row, format, args...) })
}

func (r *reader) isSetAside(key seriesKey) bool {
	return len(r.setAside) > 0 && (r.setAside[key] != "" || r.setAside[seriesKey{key.group, everyTarget}] != "")
}

func (r *reader) listSetAside() {
	for _, key := range slices.SortedFunc(maps.Keys(r.setAside), func(a, b seriesKey) int { return cmp.Or(a.group-b.group, a.target-b.target) }) {
		for target := range max(1, len(r.targets)) {
			if key.target == everyTarget || key.target == target && r.setAside[seriesKey{key.group, everyTarget}] == "" {
				r.reading.SetAside = append(r.reading.SetAside, SetAside{ID: r.idOf(seriesKey{key.group, target}), Reason: r.setAside[key]})
			}
		}
	}
	r.setAside = nil
}

// checkRows finds the rows that have the wrong shape, no time or no id.
func (r *reader) checkRows() error {
	noID := make([]bool, len(r.groups.keys))
	for group, keys := range r.groups.keys {
		noID[group] = slices.Contains(keys, "")
	}
	checkIDs := slices.Contains(noID, true)
	for row := range r.rows {
		var err error
		switch badTime := r.axis.Keys.At(row) == column.Bad; {
		case len(r.misshapen) > 0 && r.misshapen[row] != "" && r.matters(row):
			err = r.faultAt(row, "%s", r.misshapen[row])
		case badTime:
			err = r.fault(seriesKey{r.groups.of(row), everyTarget}, func() error { return r.badTime(row) })
		case checkIDs && noID[r.groups.of(row)] && r.matters(row):
			name := r.sample.Names[r.roles.ID[slices.Index(r.groups.keys[r.groups.of(row)], "")]]
			err = r.faultAt(row, "column %q: the id is empty; fill it in on every row, or delete the row if it is a total", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// matters reports whether a row is used at all: after the as-of time, only future covariates are.
func (r *reader) matters(row int) bool { return r.visible(row) || r.hasFutureRows() }

func (r *reader) badTime(row int) error {
	text, name := r.times.Text(row), r.timeName()
	switch {
	case r.axis.reasons[row] != "":
		return r.errorAt(row, "column %q: the time %s", name, r.axis.reasons[row])
	case isTotalWord(text) || slices.ContainsFunc(r.groups.keys[r.groups.of(row)], isTotalWord):
		return r.errorAt(row, "column %q: %q is not a time, and this looks like a totals row; delete it", name, text)
	case text == "":
		return r.errorAt(row, "column %q: the time is empty; fill it in, or delete the row if it is a total", name)
	case r.opts.TimeFormat != "":
		return r.errorAt(row, "column %q: %q is not a time in data.time_format %q", name, text, r.opts.TimeFormat)
	case r.times.Example() != "":
		return r.errorAt(row, "column %q: %q is not a time like the others (%s); correct it, or set data.time_format", name, text, r.axis.As)
	}
	return r.errorAt(row, "column %q: %q is not a time; write it like 2024-01-31 13:00, or set data.time_format", name, text)
}

func isTotalWord(text string) bool {
	return slices.ContainsFunc([]string{"total", "sum", "gesamt", "合計", "総計", "小計"}, func(word string) bool {
		return strings.Contains(strings.ToLower(text), word)
	})
}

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
	sum, nonzero, values := 0.0, 0, &r.targets[0].Values
	for row := range r.rows - 1 {
		if x := values.At(row); !math.IsNaN(x) && x != 0 {
			sum, nonzero = sum+x, nonzero+1
		}
	}
	if last := values.At(r.rows - 1); nonzero >= 5 && math.Abs(last-sum) < 1e-9*math.Abs(sum) && math.Abs(sum) > 3*math.Abs(values.At(r.rows-2)) && values.At(0)*sum > 0 {
		for row := range r.rows - 1 {
			if values.At(row)*sum < 0 {
				return nil
			}
		}
		return r.faultAt(r.rows-1, "the last value is the sum of all the others, so this looks like a totals row; delete it")
	}
	return nil
}

func (r *reader) sortRows() error {
	var keep func(row int) bool
	if r.asOf != nil || len(r.setAside) > 0 {
		dropped := make([]bool, len(r.groups.keys))
		for key := range r.setAside {
			dropped[key.group] = dropped[key.group] || key.target == everyTarget
		}
		keep = func(row int) bool { return !dropped[r.groups.of(row)] && r.matters(row) }
	}
	r.sorted = arrange(r.groups, r.rows, &r.axis.Keys, keep)
	return nil
}

// rowsOf returns a group's sorted rows, or none if it has been set aside.
func (r *reader) rowsOf(group int) []int32 {
	if r.isSetAside(seriesKey{group, everyTarget}) {
		return nil
	}
	return r.sorted.of(group)
}

func (r *reader) checkDuplicates() error {
	r.duplicates = make([]int, len(r.groups.keys))
	for group := range r.groups.keys {
		rows := r.rowsOf(group)
		for i := 1; i < len(rows); i++ {
			if a, b := int(rows[i-1]), int(rows[i]); r.axis.Keys.At(a) == r.axis.Keys.At(b) && r.visible(b) {
				if err := r.duplicate(a, b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// duplicate counts two rows that fall on one step, and refuses them unless the options say how to combine them.
func (r *reader) duplicate(first, second int) error {
	key := seriesKey{r.groups.of(first), everyTarget}
	r.duplicates[key.group]++
	if r.opts.EveryRow || r.opts.Duplicates != "" && r.opts.Duplicates != DuplicatesError {
		return nil
	}
	err := r.fault(key, func() error {
		return r.errorAt(max(first, second), "%s has the time %s on both line %d and line %d; set data.duplicates to sum, mean or last%s",
			r.subject(key.group), r.axis.timeAt(first), r.lines.at(min(first, second)), r.lines.at(max(first, second)), r.duplicateHint(first))
	})
	if err == nil {
		return nil
	}
	r.opts.Duplicates = DuplicatesSum
	if len(r.targets) > 0 && r.targets[0].Values.At(first) == r.targets[0].Values.At(second) {
		r.opts.Duplicates = DuplicatesLast
	}
	return r.refuse(err)
}

func (r *reader) subject(group int) string {
	if keys := r.groups.keys[group]; len(keys) > 0 {
		return fmt.Sprintf("series %q", strings.Join(keys, "/"))
	}
	return "the series"
}

// duplicateHint names another cause where there may be one: a change of clocks, or an id column that is not in use.
func (r *reader) duplicateHint(first int) string {
	day, clock := civil.Split(r.axis.Keys.At(first))
	if r.axis.Kind == column.Calendar && !r.axis.zoned() && r.axis.clock < 0 && civil.Weekday(day) == 6 && clock >= civil.Hour && clock < 4*civil.Hour {
		return ", or data.timezone if the clocks went back then"
	}
	var candidates []string
	for c, name := range r.sample.Names {
		if kind := r.sample.Kinds[c]; r.roleOf(c) == RoleUnused && (kind == layout.Text || kind == layout.Number) {
			candidates = append(candidates, name)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf(", or add to --id (data.id) if one of %s tells series apart", layout.ListFirst(candidates, 5))
}
