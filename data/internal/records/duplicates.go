package records

import (
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Duplicates says how the rows that share a step are treated.
type Duplicates struct {
	Way     timeseries.Duplicates
	Guessed bool
	Counts  []int // by group, the rows beyond the first at their step

	areSteps bool // each is a step of its own
}

func checkDuplicates(r *Records, opts timeseries.Options) error {
	r.Duplicates = Duplicates{Way: opts.Duplicates, Counts: make([]int, len(r.Groups.Keys)), areSteps: opts.EveryRow}
	if !r.HasTies() {
		return nil
	}
	for group := range r.Groups.Keys {
		rows := r.RowsOf(group)
		for i := 1; i < len(rows); i++ {
			if a, b := int(rows[i-1]), int(rows[i]); r.Axis.Keys.At(a) == r.Axis.Keys.At(b) && r.Axis.Visible(b) {
				if err := r.Duplicate(a, b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Duplicate counts two rows that fall on one step, and refuses them unless the options say how to combine them.
func (r *Records) Duplicate(first, second int) error {
	d, key := &r.Duplicates, Key{r.Groups.Of(first), EveryTarget}
	d.Counts[key.Group]++
	if !d.areSteps && !setting.Combines(d.Way) {
		err := r.Fault(key, func() error {
			return r.ErrorAt(max(first, second), "%s has the time %s on both line %d and line %d; set data.duplicates to sum, mean or last%s",
				r.Subject(key.Group), r.Axis.TimeAt(first), r.Line(min(first, second)), r.Line(max(first, second)), duplicateHint(r, first))
		})
		if err == nil {
			return nil
		} else if r.Log.Refuse(err) != nil {
			return askOfDuplicates(r, err)
		}
		d.Way, d.Guessed = timeseries.DuplicatesLast, true
	}
	// Rows that were exported twice have the same value every time.
	if d.Guessed && d.Way == timeseries.DuplicatesLast && len(r.Targets) > 0 && r.Targets[0].Values.At(first) != r.Targets[0].Values.At(second) {
		d.Way = timeseries.DuplicatesSum
	}
	return nil
}

// duplicateHint names another cause where there may be one: a change of clocks, or an id column that is not in use.
func duplicateHint(r *Records, first int) string {
	day, clock := civil.Split(r.Axis.Keys.At(first))
	if r.Axis.Kind == column.Calendar && !r.Axis.Zoned() && r.Axis.Clock < 0 && civil.Weekday(day) == 6 && clock >= civil.Hour && clock < 4*civil.Hour {
		return ", or data.timezone if the clocks went back then"
	}
	candidates := unusedIDs(r)
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf(", or add to --id (data.id) if one of %s tells series apart", words.ListFirst(candidates, 5))
}

// unusedIDs names the columns that play no part, and could tell series apart.
func unusedIDs(r *Records) []string {
	events := r.Sample.NamesOf(r.Roles.Events)
	return slices.DeleteFunc(r.Spare(), func(name string) bool { return slices.Contains(events, name) })
}

func askOfDuplicates(r *Records, err error) error {
	const key, mostColumns = "data.duplicates", 5
	choices := []invalid.Choice{
		invalid.Choose("Add them up", key, string(timeseries.DuplicatesSum)),
		invalid.Choose("Average them", key, string(timeseries.DuplicatesMean)),
		invalid.Choose("Keep the last", key, string(timeseries.DuplicatesLast)),
	}
	candidates := unusedIDs(r)
	for _, name := range candidates[:min(len(candidates), mostColumns)] {
		choices = append(choices, invalid.Choose("Make a series for each "+name, "data.id", append(r.Sample.NamesOf(r.Roles.ID), name)...))
	}
	return invalid.Ask(err, "Some rows have the same time. What should be done with them?", choices...)
}
