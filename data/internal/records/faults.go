package records

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// ErrorAt returns an error about a row.
func (r *Records) ErrorAt(row int, format string, args ...any) error {
	return r.Log.ErrorAt(r.Line(row), format, args...)
}

// Fault refuses the file, or only sets one series aside if the options ask for that.
func (r *Records) Fault(key Key, describe func() error) error {
	if r.faults == nil {
		return describe()
	}
	if len(r.Targets) <= 1 {
		key.Target = EveryTarget
	}
	if _, known := r.faults[key]; !known {
		r.faults[key] = describe().Error()
	}
	return nil
}

// FaultAt is Fault for all the series of a row.
func (r *Records) FaultAt(row int, format string, args ...any) error {
	return r.Fault(Key{r.Groups.Of(row), EveryTarget}, func() error { return r.ErrorAt(row, format, args...) })
}

// IsSetAside reports whether a series has a fault.
func (r *Records) IsSetAside(key Key) bool {
	return len(r.faults) > 0 && (r.faults[key] != "" || r.faults[Key{key.Group, EveryTarget}] != "")
}

// SetAside yields the series that have a fault, in order, and what it is.
func (r *Records) SetAside() iter.Seq2[Key, string] {
	return func(yield func(Key, string) bool) {
		for _, key := range slices.SortedFunc(maps.Keys(r.faults), func(a, b Key) int { return cmp.Or(a.Group-b.Group, a.Target-b.Target) }) {
			for target := range max(1, len(r.Targets)) {
				own := key.Target == EveryTarget || key.Target == target && r.faults[Key{key.Group, EveryTarget}] == ""
				if own && !yield(Key{key.Group, target}, r.faults[key]) {
					return
				}
			}
		}
	}
}

// NothingLeft returns the error for a file of which no series remains.
func (r *Records) NothingLeft() error {
	for _, reason := range r.SetAside() {
		return invalid.Errorf("%s", reason)
	}
	if r.Axis.AsOf != nil {
		return r.Log.Errorf("there are no values up to %s", r.Axis.AsOf)
	}
	return r.Log.Errorf("there are no values in column %s", words.List(r.Sample.NamesOf(r.Roles.Target)))
}
