package data

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/layout"
)

// fill lays each group's rows on its timeline. The series run to their last rows, and are cut later.
func (r *reader) fill(ctx context.Context, p *Panel) (err error) {
	*p = Panel{IDColumns: r.sample.NamesOf(r.roles.ID), Frequency: r.calendar.frequency, Season: r.opts.Season}
	p.rules = cutRules{ZeroGaps: r.opts.Gaps == GapsZero && !r.calendar.numbered, Wide: len(r.targets) > 1, EveryRow: r.opts.EveryRow, FutureRows: r.hasFutureRows()}
	if p.rules.Wide && len(p.IDColumns) > 0 {
		p.IDColumns = append(p.IDColumns, "target")
	}
	lists := map[Role]*[]Covariate{RolePast: &p.Past, RoleFuture: &p.Future, RoleStatic: &p.Static}
	for _, c := range r.covariates {
		*lists[c.role] = append(*lists[c.role], c.Covariate)
	}
	p.Series = make([]Series, 0, len(r.groups.keys)*len(r.targets))
	var steps []int32
	for _, group := range r.groupsInOrder() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if steps, err = r.stepsOf(steps, group); err == nil && len(steps) > 0 {
			err = r.fillGroup(p, group, steps)
		}
		if err != nil {
			return err
		}
	}
	return r.checkIDsDiffer(p.Series)
}

// groupsInOrder lists the groups as they first appear among the rows that are used.
func (r *reader) groupsInOrder() (groups []int) {
	firstRow := make([]int32, len(r.groups.keys))
	for group := range r.groups.keys {
		if rows := r.rowsOf(group); len(rows) > 0 {
			groups, firstRow[group] = append(groups, group), slices.Min(rows)
		}
	}
	slices.SortFunc(groups, func(a, b int) int { return int(firstRow[a] - firstRow[b]) })
	return groups
}

func (r *reader) fillGroup(p *Panel, group int, steps []int32) error {
	rows, n := r.sorted.of(group), r.calendar.lengths[group]
	shared := Series{Timeline: r.calendar.lines[group]}
	for i, next := 0, 0; i <= len(steps); i++ {
		if i == len(steps) {
			shared.rows.markAbsent(next, n)
			break
		}
		shared.rows.markAbsent(next, int(steps[i]))
		next = int(steps[i]) + 1
	}
	if r.calendar.numbered && r.times != nil || r.opts.EveryRow {
		shared.Times = make([]Time, n)
		for i, row := range rows {
			shared.Times[steps[i]] = r.axis.timeAt(int(row))
		}
	}
	if err := r.fillCovariates(&shared, rows, steps, n); err != nil {
		return err
	}
	absent := math.NaN()
	if p.rules.ZeroGaps {
		absent = 0
	}
	for target, numbers := range r.targets {
		if key := (seriesKey{group, target}); !r.isSetAside(key) {
			s := shared
			s.Values = spread(numbers.Values.At, rows, steps, n, absent, r.opts.Duplicates)
			if r.duplicates[group] > 0 && slices.ContainsFunc(s.Values, func(x float64) bool { return math.IsInf(x, 0) }) {
				return r.errorf("the duplicates of %s add up to more than a number can hold", r.subject(group))
			}
			if s.ID, s.Keys = r.idOf(key), r.keysOf(key); len(s.Keys) < 2 {
				s.Keys = nil
			}
			if p.rules.Wide && !r.opts.EveryRow {
				s = s.fromFirstValue()
			}
			p.Series = append(p.Series, s)
			r.seriesKeys = append(r.seriesKeys, key)
		}
	}
	return nil
}

func (r *reader) fillCovariates(s *Series, rows, steps []int32, n int) error {
	for _, c := range r.covariates {
		combine := DuplicatesMean
		if c.Categories != nil || r.opts.Duplicates == DuplicatesLast {
			combine = DuplicatesLast
		}
		switch c.role {
		case RolePast:
			s.Past = append(s.Past, spread(c.at, rows, steps, n, math.NaN(), combine))
		case RoleFuture:
			s.Future = append(s.Future, spread(c.at, rows, steps, n, math.NaN(), combine))
		default:
			value, err := r.staticValue(c, rows)
			if err != nil {
				return err
			}
			s.Static = append(s.Static, value)
		}
	}
	return nil
}

// spread puts each row's value at its step among n, combining the rows that share one.
func spread(valueOf func(row int) float64, rows, steps []int32, n int, absent float64, combine Duplicates) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = absent
	}
	for i := 0; i < len(rows); {
		next := i + 1
		for next < len(rows) && steps[next] == steps[i] {
			next++
		}
		if next == i+1 || combine != DuplicatesSum && combine != DuplicatesMean {
			values[steps[i]] = valueOf(int(rows[next-1]))
		} else {
			values[steps[i]] = combined(valueOf, rows[i:next], combine)
		}
		i = next
	}
	return values
}

// combined sums or averages the values that are not missing, in an order that does not depend on the rows'.
func combined(valueOf func(row int) float64, rows []int32, combine Duplicates) float64 {
	values := make([]float64, 0, 16)
	for _, row := range rows {
		if x := valueOf(int(row)); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	sum := 0.0
	for _, x := range values {
		sum += x
	}
	if combine == DuplicatesMean || len(values) == 0 {
		return sum / float64(len(values))
	}
	return sum
}

// fromFirstValue drops the blanks that pad the column of a series that starts late.
func (s Series) fromFirstValue() Series {
	start := 0
	for start < len(s.Values) && (math.IsNaN(s.Values[start]) || s.rows.isAbsent(start)) {
		start++
	}
	if start == 0 || start == len(s.Values) {
		return s
	}
	marks := s.rows
	s.Timeline, s.Values, s.Times, s.rows = s.Timeline.Shift(start), s.Values[start:], s.Times[min(start, len(s.Times)):], rowMarks{}
	for step := range s.Values {
		if marks.isAbsent(start + step) {
			s.rows.markAbsent(step, step+1)
		}
	}
	for _, columns := range []*[][]float64{&s.Past, &s.Future} {
		*columns = slices.Clone(*columns)
		for c := range *columns {
			(*columns)[c] = (*columns)[c][start:]
		}
	}
	return s
}

func (r *reader) checkIDsDiffer(series []Series) error {
	if len(series) == 0 || series[0].Keys == nil {
		return nil
	}
	seen := make(map[string][]string, len(series))
	for _, s := range series {
		if other, ok := seen[s.ID]; ok {
			return r.errorf("the ids %s and %s are both joined as %q; rename one", layout.List(other), layout.List(s.Keys), s.ID)
		}
		seen[s.ID] = s.Keys
	}
	return nil
}
