package data

import (
	"fmt"
	"slices"
	"sort"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
)

// A calendar is the grid on which the rows are laid.
type calendar struct {
	frequency Frequency
	numbered  bool // each row is a step, whatever its time
	byInstant bool // steps are counted in elapsed time, across changes of offset
	spacing   tally
	lines     []Timeline // by group
	lengths   []int      // by group, the steps from its first row to its last
}

// visibleRows returns a group's sorted rows up to the as-of time.
func (r *reader) visibleRows(group int) []int32 {
	rows := r.rowsOf(group)
	return rows[:sort.Search(len(rows), func(i int) bool { return !r.visible(int(rows[i])) })]
}

func (r *reader) findCalendar() error {
	longest := 0
	for group := range r.groups.keys {
		if len(r.visibleRows(group)) > len(r.visibleRows(longest)) {
			longest = group
		}
	}
	if len(r.visibleRows(longest)) == 0 {
		return r.nothingLeft()
	}
	if r.opts.numbersRows() || r.opts.EveryRow {
		r.numberSteps(longest)
		return nil
	}
	if err := r.chooseFrequency(longest); err != nil {
		return err
	}
	r.layLines()
	return r.checkGrid(longest)
}

// measure tallies the spacing of the visible rows.
func (r *reader) measure(byInstant bool) *detector {
	d := newDetector(r.axis.Kind == column.Steps)
	var walls, instants []int64
	for group := range r.groups.keys {
		rows := r.visibleRows(group)
		if walls = gather(walls, rows, r.axis.wall); byInstant {
			instants = gather(instants, rows, r.axis.Keys.At)
			d.add(walls, instants)
		} else {
			d.add(walls, walls)
		}
	}
	return d
}

func (r *reader) detect() (*detector, Frequency) {
	c := &r.calendar
	d := r.measure(r.axis.zoned())
	c.spacing, c.byInstant = d.best(), r.axis.zoned()
	if c.byInstant && !c.spacing.isRegular() { // such as 00:00, 06:00, 12:00 and 18:00, summer and winter
		if onWall := r.measure(false); onWall.best().isRegular() {
			d, c.spacing, c.byInstant = onWall, onWall.best(), false
		}
	}
	f := unanchored(c.spacing.unit)
	f.extra, f.decimals = max(1, c.spacing.gcd)-1, r.axis.Decimals
	return d, f
}

func (t tally) isRegular() bool { return !t.failed && t.share() >= 0.25 && t.fullness() >= 0.02 }

func (r *reader) chooseFrequency(longest int) error {
	c := &r.calendar
	d, f := r.detect()
	first := r.axis.timeAt(int(r.rowsOf(longest)[0]))
	given, givenErr := ParseFrequency(r.opts.Frequency)
	hint, hintErr := ParseFrequency(r.opts.Hints.Frequency)
	switch {
	case givenErr == nil && (given.unit == numbers) != first.isNumber():
		return r.errorf("data.frequency is %s, which does not suit times such as %s; leave it out, and set data.season if you know it", given, first)
	case givenErr == nil:
		f = r.inAxisDecimals(given)
	case hintErr == nil && r.suits(r.inAxisDecimals(hint), d):
		f, c.spacing = r.inAxisDecimals(hint), tally{}
	case c.spacing.diffs == 0:
		f = r.assumeFrequency()
	}
	c.byInstant = c.byInstant && f.unit == microseconds
	c.frequency, _ = f.anchoredTo(gather(nil, r.visibleRows(longest)[:min(len(r.visibleRows(longest)), 1000)], r.axis.wall))
	return nil
}

// inAxisDecimals gives a distance between step numbers as many decimals as the step numbers have, or them as many as it.
func (r *reader) inAxisDecimals(f Frequency) Frequency {
	if f.unit != numbers || r.axis.Kind != column.Steps {
		return f
	}
	if from := r.axis.Decimals; f.decimals > from {
		for row := range r.rows {
			if key := r.axis.Keys.At(row); key != column.Bad {
				r.axis.Keys.Set(row, rescale(key, from, f.decimals))
			}
		}
		r.axis.Decimals = f.decimals
	}
	return Frequency{extra: rescale(f.count(), f.decimals, r.axis.Decimals) - 1, decimals: r.axis.Decimals}
}

// suits reports whether the times lie on an earlier file's frequency, and do not show a slower one.
func (r *reader) suits(hint Frequency, d *detector) bool {
	t := d.in(hint.unit)
	return !t.failed && t.gcd%hint.count() == 0 && (t.diffs < 3 || t.least == hint.count() || r.opts.Gaps == GapsZero && t.gcd == hint.count())
}

// assumeFrequency goes by how the times are written, when no series has two.
func (r *reader) assumeFrequency() Frequency {
	f := every(civil.Hour, microseconds)
	switch a := &r.axis; {
	case a.Kind == column.Steps:
		return r.inAxisDecimals(Frequency{})
	case a.Months > 0:
		return Frequency{extra: int64(a.Months) - 1, unit: months, day: 1}
	case a.clock == 0:
		f = every(1, days)
	}
	r.note("no series has two times, so the frequency is taken to be %s; set data.frequency if it is not", f.Describe())
	return f
}

func (r *reader) numberSteps(longest int) {
	c := &r.calendar
	*c = calendar{numbered: true}
	if r.opts.EveryRow && !r.opts.numbersRows() {
		c.frequency = r.typicalFrequency(longest)
	}
	for group := range r.groups.keys {
		n := len(r.rowsOf(group))
		if !r.opts.EveryRow {
			n = len(gather(nil, r.rowsOf(group), r.axis.Keys.At))
		}
		c.lines, c.lengths = append(c.lines, Timeline{}.Shift(1)), append(c.lengths, n)
	}
}

// typicalFrequency returns the frequency, or for uneven times the median step if many steps are near it.
func (r *reader) typicalFrequency(longest int) Frequency {
	if given, err := ParseFrequency(r.opts.Frequency); err == nil {
		return given
	}
	_, f := r.detect()
	times := gather(nil, r.visibleRows(longest), r.axis.wall)
	if r.calendar.spacing.isRegular() && r.calendar.spacing.share() >= 0.5 {
		f, _ = f.anchoredTo(times)
		return f
	}
	if len(times) < 3 || r.axis.Kind == column.Steps {
		return Frequency{}
	}
	slices.Sort(times)
	_, usual, _ := straggler(slices.Compact(times), false)
	for _, unit := range []int64{civil.Day, civil.Hour, civil.Minute, civil.Second, civil.Millisecond} {
		if rounded := (usual + unit/2) / unit * unit; rounded > 0 && max(rounded-usual, usual-rounded) <= usual/20 {
			usual = rounded
			break
		}
	}
	if usual%civil.Day == 0 {
		return every(usual/civil.Day, days)
	}
	return every(usual, microseconds)
}

// gridValue returns a row's time as the calendar counts it.
func (r *reader) gridValue(row int) int64 {
	if r.calendar.byInstant {
		return r.axis.Keys.At(row)
	}
	return r.axis.wall(row)
}

// layLines gives each group its timeline.
func (r *reader) layLines() {
	c := &r.calendar
	c.lines, c.lengths = make([]Timeline, len(r.groups.keys)), make([]int, len(r.groups.keys))
	var times, lastTimes []int64
	f := c.frequency
	for group := range r.groups.keys {
		rows := r.rowsOf(group)
		if len(rows) == 0 {
			continue
		}
		if f.unit > businessDays { // the anchor may differ between series
			if times = gather(times, rows, r.gridValue); !slices.Equal(times, lastTimes) {
				f, _ = c.frequency.anchoredTo(times)
				times, lastTimes = lastTimes, times
			}
		}
		line := Timeline{frequency: f, period: f.period(r.gridValue(int(rows[0]))), notation: r.notation(f)}
		if line.notation == asZoned {
			line.zone = r.zoneOf(rows)
		}
		c.lines[group] = line
		c.lengths[group] = int(min((f.period(r.gridValue(int(rows[len(rows)-1])))-line.period)/f.count(), maxCells)) + 1
	}
}

func (r *reader) notation(f Frequency) notation {
	switch {
	case f.unit == numbers:
		return asNumber
	case r.calendar.byInstant:
		return asZoned
	case f.unit == microseconds:
		return asClock
	case r.axis.Kind == column.Years && f.unit == months && f.count()%12 == 0:
		return asYear
	}
	return asDate
}

// zoneOf returns the zone that the options name, or else the offsets that the rows show.
func (r *reader) zoneOf(rows []int32) *zone {
	const maxChanges = 400
	if r.axis.place != nil {
		return r.axis.place
	}
	var changes []offsetChange
	for _, row := range rows {
		if offset := r.axis.Offsets.At(int(row)); len(changes) == 0 || offset != changes[len(changes)-1].offset {
			changes = append(changes, offsetChange{from: r.axis.Keys.At(int(row)), offset: offset})
		}
	}
	changes = changes[max(0, len(changes)-maxChanges):]
	changes[0].from = 0
	return zoneOfChanges(changes)
}

// stepsOf returns the step of each of a group's rows, reusing the memory of into.
func (r *reader) stepsOf(into []int32, group int) ([]int32, error) {
	rows, line := r.rowsOf(group), r.calendar.lines[group]
	into = slices.Grow(into[:0], len(rows))
	f, step := line.frequency, int64(-1)
	for i, row := range rows {
		value, previous := r.gridValue(int(row)), step
		repeated := i > 0 && r.axis.Keys.At(int(row)) == r.axis.Keys.At(int(rows[i-1]))
		switch {
		case r.opts.EveryRow || r.calendar.numbered && !repeated:
			step++
		case !repeated:
			distance := f.period(value) - line.period
			if step++; distance != step*f.count() {
				step = distance / f.count()
			}
			if distance != step*f.count() || step < previous || f.unit > days && f.firstMisfit([]int64{value}) >= 0 {
				return nil, r.faultAt(int(row), "%s", r.offGrid(int(row), line))
			}
			if step == previous && r.visible(int(row)) { // such as two hours of one day, where steps are days
				if err := r.duplicate(int(rows[i-1]), int(row)); err != nil {
					return nil, err
				}
			}
		}
		into = append(into, int32(step))
	}
	return into, nil
}

func (r *reader) offGrid(row int, line Timeline) string {
	return fmt.Sprintf("column %q: %s is not one of the steps (%s, from %s); correct the time or data.frequency, or set `frequency: none` to number the rows",
		r.timeName(), r.axis.timeAt(row), line.frequency.Describe(), line.At(0))
}
