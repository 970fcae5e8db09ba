package axis

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/timeseries"
)

// chooseOrder settles day-first or month-first: by the whole column, then by which gives the fuller calendar.
func chooseOrder(c *load.Columns, groups column.Grouping, opts timeseries.Options, log *findings.Log) (order column.Order, guessed bool, err error) {
	orders := c.Times.Orders()
	if hint := column.Order(opts.Hints.DateOrder); slices.Contains(orders, hint) {
		return hint, false, nil
	}
	if len(orders) == 1 || readAlike(c, orders) {
		return orders[0], false, nil
	}
	fullness := map[column.Order]float64{}
	for _, order := range orders {
		t := Try(c, order, groups, opts)
		if given, err := calendar.ParseFrequency(opts.Frequency); err != nil || given.Unit() == t.Unit {
			fullness[order] = t.Fullness()
		}
		if order == column.YearFirst && t.Unit == calendar.Months && t.GCD%12 == 0 { // what any days of one month look like when read backwards
			fullness[order] /= 2
		}
	}
	slices.SortStableFunc(orders, func(a, b column.Order) int { return int(math.Round(1e6 * (fullness[b] - fullness[a]))) })
	if best, second := fullness[orders[0]], fullness[orders[1]]; best >= 0.5 && best >= 1.5*second || best == 1 && second < 0.9 {
		return orders[0], false, nil
	}
	var choices []invalid.Choice
	for _, order := range orders {
		label := map[column.Order]string{column.DayFirst: "Day, month, year", column.MonthFirst: "Month, day, year", column.YearFirst: "Year, month, day"}[order]
		choices = append(choices, invalid.Choose(label, "data.time_format", c.Times.FormatOf(order)))
	}
	err = log.Errorf("column %q: dates such as %q can be read in more than one way; set data.time_format to %q or %q",
		c.TimeName(), c.Times.Example(), c.Times.FormatOf(orders[0]), c.Times.FormatOf(orders[1]))
	return orders[0], true, log.Refuse(invalid.Ask(err, "How is a date such as "+c.Times.Example()+" written?", choices...))
}

// readAlike reports whether the orders all give the same dates, as they do for 01/01/2024.
func readAlike(c *load.Columns, orders []column.Order) bool {
	first := c.Times.Resolve(orders[0], "", true)
	for _, order := range orders[1:] {
		other := c.Times.Resolve(order, "", true)
		for row := range c.Rows {
			if first.Keys.At(row) != other.Keys.At(row) {
				return false
			}
		}
	}
	return true
}

// Try returns how the times would be spaced under one reading of them.
func Try(c *load.Columns, order column.Order, g column.Grouping, opts timeseries.Options) calendar.Spacing {
	resolved := c.Times.Resolve(order, meaning(c, opts), true)
	keys := &resolved.Keys
	sorted := column.Arrange(g, c.Rows, keys, func(row int) bool { return keys.At(row) != column.Bad })
	d := calendar.NewDetector(resolved.Kind == column.Steps)
	var times []int64
	for group := range g.Keys {
		times = column.Gather(times, sorted.Of(group), keys.At)
		d.Add(times, times)
	}
	return d.Best()
}
