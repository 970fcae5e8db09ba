package data

import (
	"fmt"
	"strings"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
)

func (r *reader) checkDuplicates() error {
	r.duplicates = make([]int, len(r.groups.keys))
	for group := range r.groups.keys {
		rows := r.rowsOf(group)
		for i := 1; i < len(rows); i++ {
			if a, b := int(rows[i-1]), int(rows[i]); r.axis.Keys.At(a) == r.axis.Keys.At(b) && r.visible(b) {
				if err := r.duplicate(a, b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// duplicate counts two rows that fall on one step, and refuses them unless the options say how to combine them.
func (r *reader) duplicate(first, second int) error {
	key := seriesKey{r.groups.of(first), everyTarget}
	r.duplicates[key.group]++
	if r.opts.EveryRow || r.opts.Duplicates != "" && r.opts.Duplicates != DuplicatesError {
		return nil
	}
	err := r.fault(key, func() error {
		return r.errorAt(max(first, second), "%s has the time %s on both line %d and line %d; set data.duplicates to sum, mean or last%s",
			r.subject(key.group), r.axis.timeAt(first), r.lines.at(min(first, second)), r.lines.at(max(first, second)), r.duplicateHint(first))
	})
	if err == nil {
		return nil
	}
	r.opts.Duplicates = DuplicatesSum
	if len(r.targets) > 0 && r.targets[0].Values.At(first) == r.targets[0].Values.At(second) {
		r.opts.Duplicates = DuplicatesLast
	}
	return r.refuse(err)
}

func (r *reader) subject(group int) string {
	if keys := r.groups.keys[group]; len(keys) > 0 {
		return fmt.Sprintf("series %q", strings.Join(keys, "/"))
	}
	return "the series"
}

// duplicateHint names another cause where there may be one: a change of clocks, or an id column that is not in use.
func (r *reader) duplicateHint(first int) string {
	day, clock := civil.Split(r.axis.Keys.At(first))
	if r.axis.Kind == column.Calendar && !r.axis.zoned() && r.axis.clock < 0 && civil.Weekday(day) == 6 && clock >= civil.Hour && clock < 4*civil.Hour {
		return ", or data.timezone if the clocks went back then"
	}
	var candidates []string
	for c, name := range r.sample.Names {
		if kind := r.sample.Kinds[c]; r.roleOf(c) == RoleUnused && (kind == layout.Text || kind == layout.Number) {
			candidates = append(candidates, name)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf(", or add to --id (data.id) if one of %s tells series apart", layout.ListFirst(candidates, 5))
}
