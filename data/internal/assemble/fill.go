// Package assemble is the last step of reading: from rows and their grid to a panel.
package assemble

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/marks"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// A Draft is a panel whose series still run to their last rows. Availability is its last future covariate.
type Draft struct {
	timeseries.Panel
	Keys  []records.Key // as the series that the rows gave, before any is added or dropped
	Lines Lines

	sums sumMender
}

// Fill lays each group's rows on its timeline.
func Fill(ctx context.Context, r *records.Records, g *grid.Grid, opts timeseries.Options) (d *Draft, err error) {
	d = &Draft{Panel: timeseries.Panel{
		IDColumns: r.Sample.NamesOf(r.Roles.ID), Frequency: timeseries.Frequency(g.Frequency), Season: openSeason(opts.Season, g.Frequency, r.Log),
		Series: make([]timeseries.Series, 0, len(r.Groups.Keys)*len(r.Targets)),
		Rules: marks.Rules{
			ZeroGaps: g.Gaps == timeseries.GapsZero && !g.Numbered, Wide: len(r.Targets) > 1, EveryRow: opts.EveryRow,
			FutureRows: r.HasFutureRows(), OwnHours: g.OwnHours, Holidays: opts.Holidays,
		},
	}}
	if d.Rules.Wide && len(d.IDColumns) > 0 {
		d.IDColumns = append(d.IDColumns, "target")
	}
	lists := map[load.Role]*[]timeseries.Covariate{load.Past: &d.Past, load.Future: &d.Future, load.Available: &d.Future, load.Static: &d.Static}
	for _, c := range r.Covariates {
		*lists[c.Role] = append(*lists[c.Role], c.Covariate)
	}
	var steps []int32
	for _, group := range groupsInOrder(r) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if steps, err = g.Steps(steps, r, group); err == nil && len(steps) > 0 && len(r.RowsOf(group)) > 0 {
			err = d.addGroup(r, g, group, steps)
		}
		if err != nil {
			return nil, err
		}
	}
	d.sums.note(g, r.Log)
	return d, checkIDsDiffer(d.Series, r.Log)
}

// openSeason returns a season in open steps, where it was given as the steps of a whole day, week or year of days.
func openSeason(season int, f calendar.Frequency, log *findings.Log) int {
	open, plain := season, f.Unscheduled()
	switch {
	case f == plain:
	case season == plain.Season():
		open = f.Season()
	case season == plain.StepsPerWeek() || plain.StepsPerDay() == 1 && season >= 364 && season <= 366:
		open = int(math.Round(float64(season*f.StepsPerWeek()) / float64(plain.StepsPerWeek())))
	}
	if open != season {
		log.Notef("data.season is %d, which on the schedule %s is %d steps", season, f.Schedule(), open)
	}
	return open
}

// groupsInOrder lists the groups as they first appear among the rows that are used.
func groupsInOrder(r *records.Records) (groups []int) {
	firstRow := make([]int32, len(r.Groups.Keys))
	for group := range r.Groups.Keys {
		if rows := r.RowsOf(group); len(rows) > 0 {
			groups, firstRow[group] = append(groups, group), slices.Min(rows)
		}
	}
	slices.SortFunc(groups, func(a, b int) int { return int(firstRow[a] - firstRow[b]) })
	return groups
}

func (d *Draft) addGroup(r *records.Records, g *grid.Grid, group int, steps []int32) error {
	rows, visible, n := r.RowsOf(group), r.VisibleRows(group), g.Lengths[group]
	shared, next := timeseries.Series{Timeline: timeseries.Timeline(g.Lines[group]), Hours: timeseries.Schedule(g.Hours)}, 0
	for _, step := range steps {
		shared.Rows.MarkAbsent(next, int(step))
		next = int(step) + 1
	}
	shared.Rows.MarkAbsent(next, n)
	if g.Numbered && r.Times != nil || d.Rules.EveryRow {
		shared.Times = make([]timeseries.Time, n)
		for i, row := range rows {
			shared.Times[steps[i]] = timeseries.Time(r.Axis.TimeAt(int(row)))
		}
	}
	if err := fillCovariates(&shared, r, group, steps, n); err != nil {
		return err
	}
	for target, numbers := range r.Targets {
		key := records.Key{Group: group, Target: target}
		if r.IsSetAside(key) {
			continue
		}
		s := shared
		s.Values = spread(numbers.Values.At, visible, steps, n, r.Duplicates.Way)
		for step := 0; d.Rules.ZeroGaps && step < n; step++ {
			if s.Rows.IsAbsent(step) {
				s.Values[step] = 0
			}
		}
		withholdCodes(&s, r, target, visible, steps)
		if s.ID, s.Keys = r.IDOf(key), r.KeysOf(key); len(s.Keys) < 2 {
			s.Keys = nil
		}
		d.sums.mend(&s, r, g, &numbers.Values, visible, steps)
		if r.Duplicates.Counts[group] > 0 && slices.ContainsFunc(s.Values, func(x float64) bool { return math.IsInf(x, 0) }) {
			return r.Log.Errorf("the duplicates of %s add up to more than a number can hold", r.Subject(group))
		}
		d.Lines.add(s, r, rows, steps, ahead(s.Values), nil)
		if d.Rules.Wide && !d.Rules.EveryRow {
			s = fromFirstValue(s)
		}
		d.Series, d.Keys = append(d.Series, s), append(d.Keys, key)
	}
	return nil
}

// withholdCodes keeps in the past the steps whose value was a code, as it does not those with an empty cell.
func withholdCodes(s *timeseries.Series, r *records.Records, target int, rows, steps []int32) {
	for i := 0; r.HasCodes && i < len(rows); i++ {
		if r.IsCode(target, int(rows[i])) && math.IsNaN(s.Values[steps[i]]) {
			withhold(s, int(steps[i]))
		}
	}
}

func fillCovariates(s *timeseries.Series, r *records.Records, group int, steps []int32, n int) error {
	rows, visible := r.RowsOf(group), r.VisibleRows(group)
	for _, c := range r.Covariates {
		switch {
		case c.Role == load.Past:
			s.Past = append(s.Past, spread(c.At, visible, steps, n, wayOf(c, r.Duplicates.Way)))
		case c.KnownAhead():
			s.Future = append(s.Future, spread(valuesOf(c), rows, steps, n, wayOf(c, r.Duplicates.Way)))
		default:
			value, err := r.StaticValue(c, rows)
			if err != nil {
				return err
			}
			s.Static = append(s.Static, value)
		}
	}
	return nil
}

// valuesOf returns a covariate's value by row. Availability is 0 or 1, so a step of several rows is 0 only if all are.
func valuesOf(c *load.Covariate) func(row int) float64 {
	if c.Role != load.Available {
		return c.At
	}
	return func(row int) float64 { return math.Ceil(min(math.Abs(c.At(row)), 1)) }
}

// wayOf returns how a covariate's values on one step are combined, given the way of the targets.
func wayOf(c *load.Covariate, way timeseries.Duplicates) timeseries.Duplicates {
	if c.Categories != nil || way == timeseries.DuplicatesLast {
		return timeseries.DuplicatesLast
	}
	return timeseries.DuplicatesMean
}

func checkIDsDiffer(series []timeseries.Series, log *findings.Log) error {
	if len(series) == 0 || series[0].Keys == nil {
		return nil
	}
	seen := make(map[string][]string, len(series))
	for _, s := range series {
		if other, ok := seen[s.ID]; ok {
			return log.Errorf("the ids %s and %s are both joined as %q; rename one", words.List(other), words.List(s.Keys), s.ID)
		}
		seen[s.ID] = s.Keys
	}
	return nil
}
