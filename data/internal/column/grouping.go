package column

import (
	"cmp"
	"slices"
)

// A Grouping assigns rows to groups by their ids. A group is one series for each target.
type Grouping struct {
	codes *Chunks[int32] // by row; nil if there is one group
	Keys  [][]string     // by group, a cell for each id column
}

// Of returns a row's group.
func (g Grouping) Of(row int) int {
	if g.codes == nil {
		return 0
	}
	return int(g.codes.At(row))
}

// GroupBy makes a group of each combination of labels, in order of first appearance.
func GroupBy(ids []*Labels) Grouping {
	if len(ids) == 0 {
		return Grouping{Keys: [][]string{nil}}
	}
	g := Grouping{codes: &ids[0].Codes, Keys: slices.Collect(slices.Chunk(ids[0].Names, 1))}
	for _, labels := range ids[1:] {
		finer, known := Grouping{codes: &Chunks[int32]{}}, map[[2]int32]int32{}
		last, code := [2]int32{-1}, int32(0)
		for row := range g.codes.Len() {
			if pair := [2]int32{g.codes.At(row), labels.Codes.At(row)}; pair != last {
				var ok bool
				if code, ok = known[pair]; !ok {
					code = int32(len(known))
					known[pair], finer.Keys = code, append(finer.Keys, append(slices.Clip(g.Keys[pair[0]]), labels.Names[pair[1]]))
				}
				last = pair
			}
			finer.codes.Append(code)
		}
		g = finer
	}
	return g
}

// An Arrangement lists rows by group, and within a group by time, with ties as in the file.
type Arrangement struct {
	Rows   []int32
	Tied   bool  // a group may have two rows at one time
	starts []int // of each group in rows, and then the end
}

// Of returns a group's rows.
func (a Arrangement) Of(group int) []int32 { return a.Rows[a.starts[group]:a.starts[group+1]] }

// Keep drops the rows for which keep is false. It is called in order.
func (a *Arrangement) Keep(keep func(group, row int) bool) {
	kept := a.Rows[:0]
	for group := range len(a.starts) - 1 {
		rows := a.Of(group)
		a.starts[group] = len(kept)
		for _, row := range rows {
			if keep(group, int(row)) {
				kept = append(kept, row)
			}
		}
	}
	a.Rows, a.starts[len(a.starts)-1] = kept, len(kept)
}

// Arrange sorts those of the first rows for which keep, unless it is nil, is true.
func Arrange(g Grouping, rows int, keys *Chunks[int64], keep func(row int) bool) Arrangement {
	a := Arrangement{starts: make([]int, len(g.Keys)+1)}
	for row := range rows {
		if keep == nil || keep(row) {
			a.starts[g.Of(row)+1]++
		}
	}
	for i := range g.Keys {
		a.starts[i+1] += a.starts[i]
	}
	a.Rows = make([]int32, a.starts[len(g.Keys)])
	next := slices.Clone(a.starts)
	for row := range rows {
		if keep == nil || keep(row) {
			group := g.Of(row)
			a.Rows[next[group]] = int32(row)
			next[group]++
		}
	}
	for group := range g.Keys {
		a.Tied = sortByTime(a.Of(group), keys) || a.Tied
	}
	return a
}

// sortByTime also reports whether two of the rows have one time.
func sortByTime(rows []int32, keys *Chunks[int64]) (tied bool) {
	rising, falling := true, true
	for i, previous := 0, int64(0); i < len(rows) && (rising || falling); i++ {
		key := keys.At(int(rows[i]))
		if i > 0 {
			rising, falling, tied = rising && key >= previous, falling && key < previous, tied || key == previous
		}
		previous = key
	}
	if rising {
		return tied
	}
	if falling {
		slices.Reverse(rows)
		return false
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
		rows[i], tied = pair.row, tied || i > 0 && pair.key == pairs[i-1].key
	}
	return tied
}

// Gather returns the distinct times of sorted rows, reusing the memory of into.
func Gather(into []int64, rows []int32, timeOf func(row int) int64) []int64 {
	into = slices.Grow(into[:0], len(rows))
	for _, row := range rows {
		if t := timeOf(int(row)); len(into) == 0 || t != into[len(into)-1] {
			into = append(into, t)
		}
	}
	return into
}
