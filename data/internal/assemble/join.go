package assemble

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// maxLead is how many steps past a series' rows are kept of what lies ahead; no horizon reaches further.
const maxLead = 100_000

// A budget counts the values that are added to the future covariates.
type budget struct{ spent, limit int }

func (b *budget) spend(values int, log *findings.Log) error {
	if b.spent += values; b.spent > b.limit {
		return invalid.TooLarge(log.Errorf("the covariates would take more than the limit of %d values; is a time mistyped?", b.limit))
	}
	return nil
}

// A join adds a plan to the draft of the data.
type join struct {
	*Draft
	data *records.Records
	grid *grid.Grid
	plan Plan
	room budget
}

// Join adds the future covariates of a plan, and the new items that only it has.
func (d *Draft) Join(r *records.Records, g *grid.Grid, plan Plan) error {
	j := &join{Draft: d, data: r, grid: g, plan: plan, room: budget{limit: r.MaxCells}}
	if err := j.matchCategories(); err != nil {
		return err
	}
	groups := map[string]int{}
	for group, keys := range plan.Groups.Keys {
		groups[joinKeys(keys)] = group
	}
	matched := make([]bool, len(groups))
	for i, key := range d.Keys {
		if group, ok := groups[plan.keyOf(r, key.Group)]; ok {
			matched[group] = true
			if err := j.overlay(&d.Series[i], group); err != nil {
				return err
			}
		}
	}
	if len(plan.shared) == len(r.IDs) && len(r.Targets) == 1 && len(d.Series) > 0 {
		if err := j.addNewItems(matched); err != nil {
			return err
		}
	}
	j.dropSetAside()
	return j.fillEvents()
}

// matchCategories gives the covariates of both files the same categories.
func (j *join) matchCategories() error {
	for i, planned := range j.plan.Covariates {
		own := j.data.Covariates[len(j.Past)+i]
		switch {
		case planned.Index < 0 && own.Index < 0:
			return j.plan.Log.Errorf("%s; nor is it in %s", j.plan.Sample.Missing("data."+string(own.Role), own.Name), j.data.Log.Name)
		case planned.Index < 0 || planned.Categories == nil:
			continue
		case own.Index >= 0 && own.Categories == nil && !own.Numbers.IsEmpty():
			return j.plan.Log.Errorf("column %q holds text such as %s, but holds numbers in %s", own.Name, words.ListFirst(planned.Categories, 3), j.data.Log.Name)
		}
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Categories, planned.Categories))))
		codes := column.CodesIn(all, own.Categories)
		own.Categories, planned.Categories, planned.Codes = all, all, column.CodesIn(all, planned.Labels.Names)
		static := i - len(j.Future)
		for k := range j.Series {
			if s := &j.Series[k]; static < 0 {
				s.Future = slices.Clone(s.Future)
				s.Future[i] = column.Recoded(s.Future[i], codes)
			} else {
				s.Static = slices.Clone(s.Static)
				s.Static[static] = column.Recoded(s.Static[static:static+1], codes)[0]
			}
		}
		if static < 0 {
			j.Future[i].Categories = all
		} else {
			j.Static[static].Categories = all
		}
	}
	return nil
}

// timeOf returns the time of the step for which a row of the plan stands.
func (j *join) timeOf(row int) calendar.Time {
	t := j.plan.Axis.TimeAt(row)
	if j.grid.Frequency.Unit() >= calendar.Days {
		t = t.Earlier(max(0, j.plan.Axis.Clock))
	}
	return j.grid.StepTime(t)
}

// overlay writes a group of the plan into a series. Where the series has an observed
// value, its own covariate stands: that is what happened, not what was planned.
func (j *join) overlay(s *timeseries.Series, group int) error {
	var rows, steps []int32
	line, n := calendar.Timeline(s.Timeline), len(s.Future[0])
	for _, row := range j.plan.RowsOf(group) {
		t := j.timeOf(int(row))
		step, onGrid := line.Index(t)
		switch {
		case !onGrid && line.IsClosedAt(t): // as the nights of a weather forecast are
		case !onGrid:
			return grid.OffGrid(j.plan.Records, int(row), line)
		case step >= 0 && step < len(s.Values)+maxLead:
			rows, steps, n = append(rows, row), append(steps, int32(step)), max(n, step+1)
		}
	}
	if err := j.room.spend(n*len(s.Future), j.plan.Log); err != nil {
		return err
	}
	j.Lines.add(*s, j.plan.Records, rows, steps, ahead(s.Values), j.plan.columns())
	s.Future = slices.Clone(s.Future)
	for c, own := range s.Future {
		planned := j.plan.Covariates[c]
		s.Future[c] = spread(valuesOf(planned), rows, steps, n, wayOf(planned, j.plan.Duplicates.Way))
		for step, x := range own {
			happened := step < len(s.Values) && !math.IsNaN(s.Values[step]) && !math.IsNaN(x)
			if happened || math.IsNaN(s.Future[c][step]) {
				s.Future[c][step] = x
			}
		}
	}
	return nil
}

// addNewItems makes a series of each id that only the plan has.
func (j *join) addNewItems(matched []bool) error {
	known := map[string]bool{}
	for key := range j.data.SetAside() {
		known[j.data.IDOf(key)] = true
	}
	for group, keys := range j.plan.Groups.Keys {
		rows := j.plan.RowsOf(group)
		s := timeseries.Series{ID: strings.Join(keys, "/"), Past: make([][]float64, len(j.Past)), Future: make([][]float64, len(j.Future)), Hours: timeseries.Schedule(j.grid.Hours)}
		if matched[group] || len(rows) == 0 || known[s.ID] {
			continue
		}
		if len(keys) > 1 {
			s.Keys = keys
		}
		first := timeseries.Time(j.timeOf(int(rows[0])))
		start, _ := j.Series[0].Timeline.Index(first)
		s.Timeline = j.Series[0].Timeline.Shift(start)
		if own, err := timeseries.NewTimeline(first, j.Frequency); err == nil && j.grid.Frequency.Unit() >= calendar.Weeks {
			s.Timeline = own
		}
		for _, c := range j.plan.Covariates[len(j.Future):] {
			value, err := j.plan.StaticValue(c, rows)
			if err != nil {
				return err
			}
			s.Static = append(s.Static, value)
		}
		if err := j.overlay(&s, group); err != nil {
			return err
		}
		if !j.plan.IsSetAside(records.Key{Group: group}) {
			j.Series = append(j.Series, s)
		}
	}
	return nil
}

// dropSetAside sets aside the series whose rows in the plan are bad.
func (j *join) dropSetAside() {
	reasons := map[string]string{}
	for key, reason := range j.plan.SetAside() {
		reasons[joinKeys(j.plan.Groups.Keys[key.Group])] = reason
	}
	kept := j.Series[:0]
	for i, s := range j.Series {
		if i < len(j.Keys) {
			if reason := reasons[j.plan.keyOf(j.data, j.Keys[i].Group)]; reason != "" {
				_ = j.data.Fault(records.Key{Group: j.Keys[i].Group, Target: records.EveryTarget}, func() error { return errors.New(reason) }) // nil, as the plan's was
				continue
			}
		}
		kept = append(kept, s)
	}
	j.Series = kept
}

// fillEvents lets the plan list only the steps with an event: up to its last time, the others have none.
func (j *join) fillEvents() error {
	history, planned := j.data.LastRow(j.data.HasTarget), j.plan.LastRow(anyRow)
	if history < 0 || planned < 0 {
		return nil
	}
	start, end := stepTime(j.data, j.grid, history), timeseries.Time(j.timeOf(planned))
	for c, covariate := range j.Future {
		none := slices.Index(covariate.Categories, "")
		if none < 0 || j.plan.Covariates[c].Index < 0 {
			continue
		}
		for i := range j.Series {
			s := &j.Series[i]
			values, err := ownFuture(s, c, end, &j.room, j.data.Log)
			if err != nil {
				return err
			}
			for step := max(0, s.StepsUntil(start)); step < len(values); step++ {
				if math.IsNaN(values[step]) {
					values[step] = float64(none)
				}
			}
		}
	}
	return nil
}
