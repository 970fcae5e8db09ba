package nightly

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
)

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

func idList(panel data.Panel) []string {
	ids := make([]string, len(panel.Series))
	for i, s := range panel.Series {
		ids[i] = s.ID
	}
	return ids
}

func idsIn(remarks []record.Remark) (ids []string) {
	for _, r := range remarks {
		ids = append(ids, r.ID)
	}
	return ids
}

func idsOf(panel data.Panel) map[string]bool { return setOf(idList(panel)) }

// without returns the ids that are not among others.
func without(ids, others []string) []string {
	drop := setOf(others)
	return slices.DeleteFunc(append([]string{}, ids...), func(id string) bool { return drop[id] })
}

// observed returns the number of steps up to the last value.
func observed(values []float64) int {
	n := len(values)
	for n > 0 && math.IsNaN(values[n-1]) {
		n--
	}
	return n
}

func lastValueAt(s data.Series) data.Time { return s.Timeline.At(observed(s.Values) - 1) }

func samePanel(a, b data.Panel) bool {
	sameValues := func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
	}
	sameCovariate := func(a, b data.Covariate) bool { return slices.Equal(a.Categories, b.Categories) }
	return slices.EqualFunc(slices.Concat(a.Past, a.Future, a.Static), slices.Concat(b.Past, b.Future, b.Static), sameCovariate) &&
		slices.EqualFunc(a.Series, b.Series, func(a, b data.Series) bool {
			return a.ID == b.ID && sameValues(a.Values, b.Values) && a.Timeline.At(0).Compare(b.Timeline.At(0)) == 0 &&
				a.Cutoff().Compare(b.Cutoff()) == 0 && sameValues(a.Static, b.Static) &&
				slices.Equal(a.Closed, b.Closed) && a.Hours.String() == b.Hours.String() &&
				a.Timeline.Frequency().SameStep(b.Timeline.Frequency()) &&
				slices.EqualFunc(a.Past, b.Past, sameValues) && slices.EqualFunc(a.Future, b.Future, sameValues)
		})
}

// rowsMoved reports whether a file's rows are numbered and most numbers have another value than before,
// though of much the same size, as when old rows are dropped. Nothing known by its number then holds.
func rowsMoved(before, now data.Panel) bool {
	const sameSize = 3
	if !slices.ContainsFunc(now.Series, func(s data.Series) bool { return s.Times != nil }) {
		return false
	}
	olds, shared, moved, was, is := before.ByID(), 0, 0, 0.0, 0.0
	for _, s := range now.Series {
		old := olds[s.ID]
		for i := 0; old != nil && i < min(len(old.Values), len(s.Values)); i++ {
			a, b := old.Values[i], s.Values[i]
			if shared++; math.Float64bits(a) != math.Float64bits(b) && !math.IsNaN(a+b) {
				moved, was, is = moved+1, was+math.Abs(a), is+math.Abs(b)
			}
		}
	}
	return 2*moved > shared && max(was, is) < sameSize*min(was, is)
}
