package data

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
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
