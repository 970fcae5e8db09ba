package data

import (
	"cmp"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
)

// An arrangement lists rows by group, and within a group by time, with ties as in the file.
type arrangement struct {
	rows   []int32
	starts []int // of each group in rows, and then the end
}

func (a arrangement) of(group int) []int32 { return a.rows[a.starts[group]:a.starts[group+1]] }

func arrange(g grouping, rows int, keys *column.Chunks[int64], keep func(row int) bool) arrangement {
	a := arrangement{starts: make([]int, len(g.keys)+1)}
	for row := range rows {
		if keep == nil || keep(row) {
			a.starts[g.of(row)+1]++
		}
	}
	for i := range g.keys {
		a.starts[i+1] += a.starts[i]
	}
	a.rows = make([]int32, a.starts[len(g.keys)])
	next := slices.Clone(a.starts)
	for row := range rows {
		if keep == nil || keep(row) {
			group := g.of(row)
			a.rows[next[group]] = int32(row)
			next[group]++
		}
	}
	for group := range g.keys {
		sortByTime(a.of(group), keys)
	}
	return a
}

func sortByTime(rows []int32, keys *column.Chunks[int64]) {
	rising, falling := true, true
	for i := 1; i < len(rows) && (rising || falling); i++ {
		if keys.At(int(rows[i])) >= keys.At(int(rows[i-1])) {
			falling = false
		} else {
			rising = false
		}
	}
	if rising {
		return
	}
	if falling {
		slices.Reverse(rows)
		return
	}
	type timed struct {
		key int64
		row int32
	}
	pairs := make([]timed, len(rows))
	for i, row := range rows {
		pairs[i] = timed{keys.At(int(row)), row}
	}
	slices.SortFunc(pairs, func(a, b timed) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.row - b.row)
	})
	for i, pair := range pairs {
		rows[i] = pair.row
	}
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
