package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
)

// The grid may have maxSteps steps, and stepsForARow more for each row, but no more than maxCells values.
const (
	maxSteps     = 10_000_000
	stepsForARow = 100
)

// checkGrid refuses a grid that misrepresents the rows, before anything is allocated for it.
func (r *reader) checkGrid(longest int) error {
	spacing := r.calendar.spacing
	irregular := r.opts.Frequency == "" && spacing.diffs > 0 && !spacing.isRegular()
	plausible := !irregular || spacing.share() >= 0.25 || spacing.unit >= days || spacing.unit == numbers && r.axis.Decimals == 0
	if plausible {
		if err := r.checkFarTime(); err != nil {
			return err
		}
	}
	if irregular {
		if err := r.checkIrregular(longest, plausible); err != nil || r.calendar.numbered {
			return err
		}
	}
	if err := r.checkSales(""); err != nil {
		return err
	}
	return r.checkGridSize()
}

// checkIrregular refuses uneven times, unless data.gaps says that the steps between them are just gaps.
func (r *reader) checkIrregular(longest int, plausible bool) error {
	rows := r.suspectRows(longest)
	times := gather(nil, rows, r.axis.Keys.At)
	index, keeping := len(times)-1, 0.0
	if len(times) > 1 {
		index, _, keeping = straggler(times, r.axis.Kind == column.Steps)
	}
	oneOff := index >= 0 && keeping >= 0.8 && len(times) > 4
	if !oneOff && r.opts.Gaps != "" && (plausible || r.calendar.spacing.share() >= 0.02) {
		return nil
	}
	const way = "set `frequency: none` (data.frequency) to number the rows in order"
	if !oneOff && plausible {
		if err := r.checkSales("; if the times are just irregular, " + way); err != nil || r.opts.Gaps != "" {
			return err
		}
	}
	row, advice := int(rows[max(index, 0)]), "the times are irregular, so no frequency fits"
	if oneOff {
		advice = "the times are irregular: this one is out of step with the rest, so correct it"
	} else if plausible {
		advice += fmt.Sprintf("; set data.gaps if the data is %s with many rows absent", r.calendar.frequency.Describe())
	}
	if r.axis.zoned() && r.axis.place == nil || r.axis.Kind == column.Unix && r.axis.place == nil {
		advice += "; set data.timezone if the times follow a local clock"
	}
	err := r.errorAt(row, "column %q, at %s: %s; to use the times as they are, %s", r.timeName(), r.axis.timeAt(row), advice, way)
	if group := r.groups.of(row); oneOff && r.opts.SetAside && len(r.groups.keys) > 1 {
		return r.retryWithout(group, err)
	}
	if err := r.refuse(err); err != nil {
		return err
	}
	r.opts.Frequency, r.opts.Gaps = NoFrequency, ""
	r.numberSteps(longest)
	return nil
}

// suspectRows returns a row for each time of the series that is likeliest to make the panel irregular.
func (r *reader) suspectRows(longest int) []int32 {
	rows, spacing := r.visibleRows(longest), r.calendar.spacing
	for group := 0; group < len(r.groups.keys) && spacing.share() < 0.25; group++ {
		if t := gather(nil, r.visibleRows(group), r.gridValue); len(t) > 2 && tallyOf(spacing.unit, t).gcd == spacing.gcd {
			rows = r.visibleRows(group)
			break
		}
	}
	return slices.CompactFunc(slices.Clone(rows), func(a, b int32) bool { return r.axis.Keys.At(int(a)) == r.axis.Keys.At(int(b)) })
}

// retryWithout sets a group aside and finds the calendar of the others.
func (r *reader) retryWithout(group int, reason error) error {
	const maxRetries = 20 // each one passes over all the rows
	if r.retries++; !r.opts.SetAside || r.retries > maxRetries {
		return reason
	}
	_ = r.fault(seriesKey{group, everyTarget}, func() error { return reason }) // nil, since series may be set aside
	r.calendar = calendar{}
	return r.findCalendar()
}

// checkFarTime refuses a row or two that lie far from all others, as a mistyped year does.
func (r *reader) checkFarTime() error {
	few, least := 2, int64(30)
	if len(r.sorted.rows) < 8 { // so few rows show only a gross error
		few, least = 1, maxSteps
	}
	type timed struct {
		period int64
		row    int
	}
	f := r.calendar.frequency
	var ends []timed
	for group := range r.groups.keys {
		rows := r.rowsOf(group)
		for i := 0; i < len(rows); i++ {
			if i == few+1 {
				i = max(i, len(rows)-few-1)
			}
			ends = append(ends, timed{f.period(r.gridValue(int(rows[i]))) / f.count(), int(rows[i])})
		}
	}
	if len(ends) < 2*few+2 {
		return nil
	}
	slices.SortFunc(ends, func(a, b timed) int { return int(max(-1, min(1, a.period-b.period))) })
	last := len(ends) - 1
	span := min(ends[last-few].period-ends[few].period+int64(2*few), 1<<56)
	far := max(least, 2*span)
	if r.opts.Gaps != "" {
		far = max(least, 20*span)
	}
	for i := range few {
		for _, pair := range [][2]timed{{ends[i], ends[i+1]}, {ends[last-i], ends[last-i-1]}} {
			if gap := max(pair[0].period-pair[1].period, pair[1].period-pair[0].period); gap > far && (gap > 20*span || len(r.rowsOf(r.groups.of(pair[0].row))) > few) {
				row, otherwise := pair[0].row, ""
				if r.opts.Gaps == "" && gap <= max(30, 20*span) {
					otherwise = ", or set data.gaps if the gap is real"
				}
				return r.retryWithout(r.groups.of(row), r.errorAt(row, "column %q: %s is %d steps (%s) from the nearest other time, %s; correct it or delete the row%s",
					r.timeName(), r.axis.timeAt(row), gap, f.Describe(), r.axis.timeAt(pair[1].row), otherwise))
			}
		}
	}
	return nil
}

// checkSales refuses small whole numbers with many absent rows and no zeros, until data.gaps is set.
func (r *reader) checkSales(otherwise string) error {
	if r.opts.Gaps != "" || r.calendar.numbered {
		return nil
	}
	var suspects []string
	absent, zeros, series := 0, 0, 0
	for group := range r.groups.keys {
		rows, line := r.visibleRows(group), r.calendar.lines[group]
		if len(rows) < 2 {
			continue
		}
		series += len(r.targets)
		steps := int((line.frequency.period(r.gridValue(int(rows[len(rows)-1])))-line.period)/line.frequency.count()) + 1
		if gaps := steps - len(rows) + r.duplicates[group]; gaps*10 >= steps {
			for target, numbers := range r.targets {
				if small, n := smallCounts(&numbers.Values, rows); small {
					suspects, absent, zeros = append(suspects, r.idOf(seriesKey{group, target})), absent+gaps, zeros+n
				}
			}
		}
	}
	if absent < 5 || zeros*50 > absent || len(suspects)*20 < series {
		return nil
	}
	r.opts.Gaps = GapsZero
	return r.refuse(r.errorf("%d steps have no row, yet the values of %s are small whole numbers and never 0, like sales with no row for a day without any; "+
		"set data.gaps to zero (--set data.gaps=zero) if an absent row means 0, or to missing if it means unknown%s", absent, layout.ListFirst(suspects, 3), otherwise))
}

// smallCounts reports whether the rows hold whole numbers that are mostly small, and counts the zeros.
func smallCounts(values *column.Chunks[float64], rows []int32) (ok bool, zeros int) {
	small, known, least := 0, 0, math.Inf(1)
	for _, row := range rows {
		switch x := values.At(int(row)); {
		case math.IsNaN(x):
			continue
		case x != math.Trunc(x):
			return false, 0
		case x == 0:
			zeros++
		case x > 0 && x <= 30:
			small, least = small+1, min(least, x)
		}
		known++
	}
	return (small+zeros)*2 > known && least <= 10, zeros
}

func (r *reader) checkGridSize() error {
	c := &r.calendar
	if r.opts.Gaps == GapsZero {
		r.extendToEnd()
	}
	steps, widest := 0, 0
	for group, n := range c.lengths {
		if steps += n; n-len(r.rowsOf(group)) > c.lengths[widest]-len(r.rowsOf(widest)) {
			widest = group
		}
	}
	limit := min(maxSteps+stepsForARow*len(r.sorted.rows), maxCells/(len(r.targets)+len(r.opts.Past)+len(r.opts.Future)))
	if steps <= limit {
		r.noteSlowSeries()
		return nil
	}
	rows := r.rowsOf(widest)
	row, widestGap := int(rows[len(rows)-1]), int64(0)
	for i := 1; i < len(rows); i++ {
		if gap := r.gridValue(int(rows[i])) - r.gridValue(int(rows[i-1])); gap > widestGap {
			row, widestGap = int(rows[i]), gap
		}
	}
	return r.errorAt(row, "column %q: the gaps, such as the one before %s, would spread %d rows over more than the limit of %d steps (%s); "+
		"correct the time, or set `frequency: none` to number the rows", r.timeName(), r.axis.timeAt(row), len(r.sorted.rows), limit, c.frequency.Describe())
}

// extendToEnd lengthens every series to the panel's last visible row.
func (r *reader) extendToEnd() {
	c, last := &r.calendar, -1
	for group := range r.groups.keys {
		if rows := r.visibleRows(group); len(rows) > 0 && (last < 0 || r.gridValue(int(rows[len(rows)-1])) > r.gridValue(last)) {
			last = int(rows[len(rows)-1])
		}
	}
	for group, line := range c.lines {
		if c.lengths[group] > 0 {
			step, _ := line.Index(r.axis.timeAt(last))
			c.lengths[group] = max(c.lengths[group], min(step, maxCells)+1)
		}
	}
}

// noteSlowSeries names the series that never have two successive steps, and so may be of another frequency.
func (r *reader) noteSlowSeries() {
	if r.opts.Gaps != "" {
		return
	}
	var slow []string
	for group, steps := range r.calendar.lengths {
		rows, f := r.rowsOf(group), r.calendar.frequency
		if len(rows) >= 6 && steps >= 2*len(rows)-1 {
			if t := tallyOf(f.unit, gather(nil, rows, r.gridValue)); t.least > f.count() {
				slow = append(slow, r.idOf(seriesKey{group, 0}))
			}
		}
	}
	if len(slow) > 0 {
		r.note("the frequency is %s, but %s never has rows at two successive steps; the steps between are masked", r.calendar.frequency.Describe(), layout.ListFirst(slow, 5))
	}
}
