package records

import (
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/axis"
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// An idChooser keeps, of the columns of labels, those that tell series apart.
type idChooser struct {
	*load.Columns
	opts   timeseries.Options
	counts []repeatCount
}

func (c *idChooser) choose(log *findings.Log) error {
	keep := func(wanted func(i int) bool) {
		ids, columns := c.IDs, c.Roles.ID
		c.IDs, c.Roles.ID = nil, nil
		for i := range ids {
			if wanted(i) {
				c.IDs, c.Roles.ID = append(c.IDs, ids[i]), append(c.Roles.ID, columns[i])
			}
		}
	}
	columns := c.Roles.ID
	for i, labels := range c.IDs {
		if series := layout.NamesSeries(c.Sample.Names[columns[i]]) && len(labels.Names) < c.Rows; !series && c.namesEvents(labels) {
			c.Roles.Events = append(c.Roles.Events, columns[i])
		}
	}
	keep(func(i int) bool { return !slices.Contains(c.Roles.Events, columns[i]) })
	names := c.Sample.NamesOf(c.Roles.ID)
	c.Roles.NoID = len(names) == 0 && len(columns) > 0
	switch {
	case len(names) == 0 || len(names) == 1 && c.looksLikeID(c.IDs[0], names[0]):
		return nil
	case c.isOneSeries():
		var annotating []string
		ids, constant := c.IDs, slices.IndexFunc(c.IDs, func(l *column.Labels) bool { return len(l.Names) == 1 && !l.HasEmpty() })
		keep(func(i int) bool {
			parts := c.isNamedLikeID(ids[i], names[i]) && !ids[i].HasEmpty() || i == constant && layout.IsIDName(names[i])
			if !parts && c.divides(ids[i]) {
				annotating = append(annotating, names[i])
			}
			return parts
		})
		if c.Roles.NoID = len(c.IDs) == 0 && annotating != nil; c.Roles.NoID {
			log.Warnf("the labels in %s never share a time, so the rows are taken for one series; name the column with --id (data.id) if it tells series apart, or give --id none",
				words.ListFirst(annotating, 5))
		}
		return nil
	case len(names) == 1:
		return nil
	}
	needed := c.neededIDs()
	if keep(func(i int) bool { return needed[i] }); len(c.IDs) == 1 || c.areClearlyIDs() {
		return nil
	}
	together := c.Sample.NamesOf(c.Roles.ID)
	err := log.Errorf("any of %s could tell the series apart; choose with --id %s (data.id)", words.List(names), strings.Join(together, ","))
	return log.Refuse(invalid.Ask(err, "Which columns name a series?", slices.Concat(
		[]invalid.Choice{invalid.Choose(strings.Join(together, " and "), "data.id", together...)}, invalid.OneOf("data.id", names),
		[]invalid.Choice{invalid.Choose("None: the rows are one series", "data.id", timeseries.NoID)})...))
}

// namesEvents reports whether labels come and go with the rows, as the numbers of orders do:
// nearly all have one time each, where a series has many.
func (c *idChooser) namesEvents(l *column.Labels) bool {
	const leastLabels, fewLines = 5, 10
	if c.Times == nil || len(l.Names) < leastLabels {
		return false
	}
	if areFleeting(l, c.Times.Keys(), 0) {
		return true
	}
	if len(l.Names)*fewLines < c.Rows {
		return false
	}
	// A till may give each line of an order its own time.
	times := c.Times.Resolve(c.Times.Orders()[0], "", true)
	return (times.Kind == column.Calendar || times.Kind == column.Unix) && areFleeting(l, &times.Keys, 10*civil.Minute)
}

// areFleeting reports whether the labels recur, further off than slack from where they began, less than
// once for every two of them. Labels that all begin together do not count: they are series with a short past.
func areFleeting(l *column.Labels, keys *column.Chunks[int64], slack int64) bool {
	began, recurrences := slices.Repeat([]int64{column.Bad}, len(l.Names)), 0
	earliest, latest := int64(math.MaxInt64), int64(math.MinInt64)
	for row := range keys.Len() {
		code, key := l.Codes.At(row), keys.At(row)
		if at := began[code]; key == column.Bad || at != column.Bad && max(key-at, at-key) <= slack || l.Names[code] == "" {
			continue
		} else if at != column.Bad {
			if recurrences++; recurrences*2 >= len(began) {
				return false
			}
		}
		began[code], earliest, latest = key, min(earliest, key), max(latest, key)
	}
	first, last := 0, 0
	for _, at := range began {
		if at <= earliest+slack {
			first++
		} else if at >= latest-slack {
			last++
		}
	}
	return max(first, last)*10 < len(began)*9
}

// areClearlyIDs reports whether several columns of labels make one id together. A column without an id's
// name must part many rows, or it may be a remark on some duplicates; and the user may want those combined.
func (c *idChooser) areClearlyIDs() bool {
	if c.Times == nil {
		return false
	}
	for i, name := range c.Sample.NamesOf(c.Roles.ID) {
		if layout.IsIDName(name) {
			continue
		}
		combines := setting.Combines(c.opts.Duplicates)
		if combines || c.repeatsUnder(slices.Delete(slices.Clone(c.IDs), i, i+1))*10 < c.Rows {
			return false
		}
	}
	return true
}

// looksLikeID reports whether the only column of labels is the id, whatever the times show.
func (c *idChooser) looksLikeID(l *column.Labels, name string) bool {
	return c.isNamedLikeID(l, name) || !l.HasEmpty() && len(l.Names)*2 <= c.Rows && (len(l.Names) == 1 || c.Times == nil && l.InBlocks())
}

// isNamedLikeID is false of a code such as weather_code that is named for no thing with a series, and of an id that counts the rows.
func (c *idChooser) isNamedLikeID(l *column.Labels, name string) bool {
	describes := c.Times != nil && strings.HasSuffix(words.Fold(name), "_code")
	return (layout.NamesSeries(name) || layout.IsIDName(name) && !describes) && len(l.Names) < c.Rows
}

// divides reports whether labels split all the rows into groups of some size.
func (c *idChooser) divides(l *column.Labels) bool {
	return !l.HasEmpty() && len(l.Names) > 1 && len(l.Names)*2 <= c.Rows
}

// isOneSeries reports whether the labels never share a time, and the rows together keep one step. Those of
// a log, or of hosts that are each scraped at their own second, do not, and are parted by their labels.
func (c *idChooser) isOneSeries() bool {
	parted := slices.ContainsFunc(c.IDs, c.divides)
	switch {
	case c.Times == nil:
		return !parted
	case c.sharesItsTime(0) || c.sharesItsTime(c.Rows-1) || c.repeatsMore(nil): // the first two spare most panels a sort
		return false
	case c.Rows > 2 && !parted:
		return true
	}
	return slices.ContainsFunc(c.Times.Orders(), func(order column.Order) bool {
		times := c.Times.Resolve(order, c.TimeName(), true)
		t := axis.Try(c.Columns, order, column.GroupBy(nil), c.opts)
		return t.Diffs > 1 && (t.IsRegular() || areSteady(&times.Keys))
	})
}

// sharesItsTime reports whether a row's time is also that of a row with other labels.
func (c *idChooser) sharesItsTime(row int) bool {
	keys := c.Times.Keys()
	for other, key := 0, keys.At(row); other < c.Rows && key != column.Bad; other++ {
		if keys.At(other) == key && slices.ContainsFunc(c.IDs, func(l *column.Labels) bool { return l.Codes.At(other) != l.Codes.At(row) }) {
			return true
		}
	}
	return false
}

// areSteady reports whether most distances between successive times are nearly the same, as a logger's are.
func areSteady(keys *column.Chunks[int64]) bool {
	var times []int64
	for row := range keys.Len() {
		if key := keys.At(row); key != column.Bad {
			times = append(times, key)
		}
	}
	slices.Sort(times)
	times = slices.Compact(times)
	_, usual, _ := calendar.Straggler(times, true)
	steady := 0
	for i := 1; i < len(times); i++ {
		if off := times[i] - times[i-1] - usual; max(off, -off) <= usual/5 {
			steady++
		}
	}
	return steady*4 >= (len(times)-1)*3
}

// repeatedTimes counts those of the first n rows that have the ids and the time of an earlier one.
func (c *idChooser) repeatedTimes(ids []*column.Labels, n int) (repeats int) {
	n, keys, g := min(n, c.Rows), c.Times.Keys(), column.GroupBy(ids)
	a := column.Arrange(g, n, keys, func(row int) bool { return keys.At(row) != column.Bad })
	for i := 1; i < len(a.Rows); i++ {
		if x, y := int(a.Rows[i-1]), int(a.Rows[i]); keys.At(x) == keys.At(y) && g.Of(x) == g.Of(y) {
			repeats++
		}
	}
	return repeats
}

// neededIDs marks the fewest columns of labels that keep times from repeating,
// preferring the first, and any others whose names say that they are ids.
func (c *idChooser) neededIDs() []bool {
	needed := make([]bool, len(c.IDs))
	for i, labels := range c.IDs {
		needed[i] = c.divides(labels)
	}
	needed[0] = needed[0] || !slices.Contains(needed, true)
	for i := len(needed) - 1; i >= 0 && c.Times != nil; i-- {
		var others []*column.Labels
		for j, labels := range c.IDs {
			if needed[j] && j != i {
				others = append(others, labels)
			}
		}
		needed[i] = needed[i] && (len(others) == 0 || layout.IsIDName(c.Sample.Names[c.Roles.ID[i]]) || c.repeatsMore(others))
	}
	return needed
}

// A repeatCount is the number of repeated times under some columns of labels.
type repeatCount struct {
	ids     []*column.Labels
	repeats int
}

// repeatsUnder is repeatedTimes for all the rows. It remembers its answers, since each one sorts them.
func (c *idChooser) repeatsUnder(ids []*column.Labels) int {
	for _, known := range c.counts {
		finer := !slices.ContainsFunc(known.ids, func(l *column.Labels) bool { return !slices.Contains(ids, l) })
		if finer && (known.repeats == 0 || len(known.ids) == len(ids)) {
			return known.repeats
		}
	}
	repeats := c.repeatedTimes(ids, c.Rows)
	c.counts = append(c.counts, repeatCount{ids, repeats})
	return repeats
}

// repeatsMore reports whether some columns leave more repeated times than all the columns do.
func (c *idChooser) repeatsMore(some []*column.Labels) bool {
	return c.repeatsUnder(some) > 0 && c.repeatsUnder(some) > c.repeatsUnder(c.IDs)
}
