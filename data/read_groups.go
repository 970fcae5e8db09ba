package data

import (
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
)

// A grouping assigns rows to groups by their ids. A group is one series for each target.
type grouping struct {
	codes *column.Chunks[int32] // by row; nil if there is one group
	keys  [][]string            // by group, a cell for each id column
}

func (g grouping) of(row int) int {
	if g.codes == nil {
		return 0
	}
	return int(g.codes.At(row))
}

func groupBy(ids []*column.Labels) grouping {
	if len(ids) == 0 {
		return grouping{keys: [][]string{nil}}
	}
	g := grouping{codes: &ids[0].Codes, keys: slices.Collect(slices.Chunk(ids[0].Names, 1))}
	for _, labels := range ids[1:] {
		finer, known := grouping{codes: &column.Chunks[int32]{}}, map[[2]int32]int32{}
		last, code := [2]int32{-1}, int32(0)
		for row := range g.codes.Len() {
			if pair := [2]int32{g.codes.At(row), labels.Codes.At(row)}; pair != last {
				var ok bool
				if code, ok = known[pair]; !ok {
					code = int32(len(known))
					known[pair], finer.keys = code, append(finer.keys, append(slices.Clip(g.keys[pair[0]]), labels.Names[pair[1]]))
				}
				last = pair
			}
			finer.codes.Append(code)
		}
		g = finer
	}
	return g
}

func (r *reader) groupRows() error {
	if r.roles.IDIsGuess {
		if err := r.chooseIDs(); err != nil {
			return err
		}
	}
	r.groups = groupBy(r.ids)
	return nil
}

// chooseIDs keeps, of the columns of labels, those that tell series apart.
func (r *reader) chooseIDs() error {
	defer func() { r.repeatCounts = nil }() // they hold on to the columns that are dropped
	keep := func(wanted func(i int) bool) {
		ids, columns := r.ids, r.roles.ID
		r.ids, r.roles.ID = nil, nil
		for i := range ids {
			if wanted(i) {
				r.ids, r.roles.ID = append(r.ids, ids[i]), append(r.roles.ID, columns[i])
			}
		}
	}
	names := r.sample.NamesOf(r.roles.ID)
	switch {
	case len(names) == 0 || len(names) == 1 && r.looksLikeID(r.ids[0], names[0]):
		return nil
	case r.isOneSeries():
		// The labels are remarks, such as the weekday or the weather.
		constant := slices.IndexFunc(r.ids, func(l *column.Labels) bool { return len(l.Names) == 1 && !l.HasEmpty() })
		keep(func(i int) bool { return i == constant && layout.IsIDName(names[i]) })
		return nil
	case len(names) == 1:
		return nil
	}
	needed := r.neededIDs()
	if keep(func(i int) bool { return needed[i] }); len(r.ids) == 1 || r.areClearlyIDs() {
		return nil
	}
	return r.refuse(r.errorf("any of %s could tell the series apart; choose with --id %s (data.id)",
		layout.List(names), strings.Join(r.sample.NamesOf(r.roles.ID), ",")))
}

// areClearlyIDs reports whether several columns of labels make one id together. A column without an id's
// name must part many rows, or it may be a remark on some duplicates; and the user may want those combined.
func (r *reader) areClearlyIDs() bool {
	if r.times == nil {
		return false
	}
	for i, name := range r.sample.NamesOf(r.roles.ID) {
		if layout.IsIDName(name) {
			continue
		}
		combines := r.opts.Duplicates != "" && r.opts.Duplicates != DuplicatesError
		if combines || r.repeatsUnder(slices.Delete(slices.Clone(r.ids), i, i+1))*10 < r.rows {
			return false
		}
	}
	return true
}

func (r *reader) looksLikeID(labels *column.Labels, name string) bool {
	return layout.IsIDName(name) && len(labels.Names) < r.rows ||
		!labels.HasEmpty() && len(labels.Names)*2 <= r.rows && labels.InBlocks()
}

// divides reports whether labels split all the rows into groups of some size.
func (r *reader) divides(l *column.Labels) bool {
	return !l.HasEmpty() && len(l.Names) > 1 && len(l.Names)*2 <= r.rows
}

// isOneSeries reports whether the rows, taken together, fill one calendar with no time repeated.
func (r *reader) isOneSeries() bool {
	if r.times == nil {
		return !slices.ContainsFunc(r.ids, r.divides)
	}
	if r.repeatedTimes(nil, 4096) > 0 || r.repeatedTimes(nil, r.rows) > 0 {
		return false
	}
	if r.rows > 2 && !slices.ContainsFunc(r.ids, r.divides) {
		return true
	}
	return slices.ContainsFunc(r.times.Orders(), func(order column.Order) bool {
		t := r.tryOrder(order, groupBy(nil))
		return t.diffs > 1 && t.share() >= 0.9
	})
}

// repeatedTimes counts those of the first n rows that have the ids and the time of an earlier one.
func (r *reader) repeatedTimes(ids []*column.Labels, n int) (repeats int) {
	n, keys, g := min(n, r.rows), r.times.Keys(), groupBy(ids)
	a := arrange(g, n, keys, func(row int) bool { return keys.At(row) != column.Bad })
	for i := 1; i < len(a.rows); i++ {
		if x, y := int(a.rows[i-1]), int(a.rows[i]); keys.At(x) == keys.At(y) && g.of(x) == g.of(y) {
			repeats++
		}
	}
	return repeats
}

// neededIDs marks the fewest columns of labels that keep times from repeating,
// preferring the first, and any others whose names say that they are ids.
func (r *reader) neededIDs() []bool {
	needed := make([]bool, len(r.ids))
	for i, labels := range r.ids {
		needed[i] = r.divides(labels)
	}
	needed[0] = needed[0] || !slices.Contains(needed, true)
	for i := len(needed) - 1; i >= 0 && r.times != nil; i-- {
		var others []*column.Labels
		for j, labels := range r.ids {
			if needed[j] && j != i {
				others = append(others, labels)
			}
		}
		needed[i] = needed[i] && (len(others) == 0 || layout.IsIDName(r.sample.Names[r.roles.ID[i]]) || r.repeatsMore(others))
	}
	return needed
}

// A repeatCount is the number of repeated times under some columns of labels.
type repeatCount struct {
	ids     []*column.Labels
	repeats int
}

// repeatsUnder is repeatedTimes for all the rows. It remembers its answers, since each one sorts them.
func (r *reader) repeatsUnder(ids []*column.Labels) int {
	for _, known := range r.repeatCounts {
		finer := !slices.ContainsFunc(known.ids, func(l *column.Labels) bool { return !slices.Contains(ids, l) })
		if finer && (known.repeats == 0 || len(known.ids) == len(ids)) {
			return known.repeats
		}
	}
	repeats := r.repeatedTimes(ids, r.rows)
	r.repeatCounts = append(r.repeatCounts, repeatCount{ids, repeats})
	return repeats
}

// repeatsMore reports whether some columns leave more repeated times than all the columns do.
func (r *reader) repeatsMore(some []*column.Labels) bool {
	return r.repeatsUnder(some) > 0 && r.repeatsUnder(some) > r.repeatsUnder(r.ids)
}

// A seriesKey is a group and one of its targets, or everyTarget.
type seriesKey struct{ group, target int }

const everyTarget = -1

// keysOf returns the parts of a series' id.
func (r *reader) keysOf(key seriesKey) []string {
	keys := r.groups.keys[key.group]
	switch {
	case len(r.targets) == 0, len(r.targets) == 1 && len(keys) > 0:
		return keys
	case len(r.targets) == 1 && r.sample.IsUnnamed(r.roles.Target[0]):
		return []string{"y"}
	}
	return append(slices.Clip(keys), r.sample.Names[r.roles.Target[max(key.target, 0)]])
}

func (r *reader) idOf(key seriesKey) string { return strings.Join(r.keysOf(key), "/") }
