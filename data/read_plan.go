package data

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/table"
)

// maxLead is how many steps past a series' rows are kept of what lies ahead; no horizon reaches further.
const maxLead = 100_000

// joinPlan adds the future covariates of the second file. That file may lack some
// or all of the id columns: its rows then hold for every series that matches the rest.
func (r *reader) joinPlan(ctx context.Context, p *Panel) error {
	if r.opts.FuturePath == "" {
		return nil
	}
	plan, shared, err := r.readPlan(ctx)
	if err != nil {
		return err
	}
	if err := r.matchCovariates(p, plan); err != nil {
		return err
	}
	groups := map[string]int{}
	for group, keys := range plan.groups.keys {
		groups[strings.Join(keys, "\x00")] = group
	}
	matched, budget := make([]bool, len(groups)), maxCells
	for i := range p.Series {
		if group, ok := groups[r.sharedKey(i, shared)]; ok {
			matched[group] = true
			if err := plan.overlay(&p.Series[i], group, &budget); err != nil {
				return err
			}
		}
	}
	if len(shared) == len(r.ids) && len(r.targets) == 1 && !r.calendar.numbered {
		if err := r.addNewItems(p, plan, matched, &budget); err != nil {
			return err
		}
	}
	r.dropSetAsideByPlan(p, plan, shared)
	return r.fillEvents(p, plan, &budget)
}

// readPlan also returns which of r's id columns the second file has.
func (r *reader) readPlan(ctx context.Context) (plan *reader, shared []int, err error) {
	o, open := r.opts, r.opts.Open
	if open == nil {
		open = openFile
	}
	if r.calendar.numbered {
		return nil, nil, Invalidf("data.future_path needs times to join on, and with `frequency: none` there are none; put the future rows in %s", r.name)
	}
	file, err := open(ctx, o.FuturePath)
	if err != nil {
		return nil, nil, err
	}
	plan = &reader{name: o.FuturePath, isPlan: true, opts: Options{
		Future: o.Future, Static: o.Static, TimeFormat: o.TimeFormat, Timezone: o.Timezone, Encoding: o.Encoding, Decimal: o.Decimal,
		Duplicates: o.Duplicates, SetAside: o.SetAside, Hints: r.hints(),
	}}
	plan.opts.Hints.Frequency = r.calendar.frequency.String()
	err = plan.open(file, func(t *table.Table) error {
		return plan.load(ctx, t, func(sample *layout.Sample) layout.Request {
			request := layout.Request{NoTarget: true, Hinted: layout.Names{Time: plan.opts.Hints.Time}, Covariates: slices.Concat(o.Future, o.Static)}
			for k, name := range r.sample.NamesOf(r.roles.ID) {
				if sample.Has(name) {
					request.Given.ID, shared = append(request.Given.ID, name), append(shared, k)
				}
			}
			return request
		})
	})
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, nil, err
	}
	if len(plan.ids) > len(shared) { // it has unique_id where the data has another name, or none
		if shared = []int{0}; len(r.ids) != 1 {
			return nil, nil, plan.errorf("column unique_id matches no id column of %s", r.name)
		}
	}
	if plan.times == nil {
		return nil, nil, plan.errorf("there is no column of times to join on; name it %q", r.timeName())
	}
	if err := plan.prepare(ctx); err != nil {
		return nil, nil, err
	}
	if (plan.axis.Kind == column.Steps) != (r.axis.Kind == column.Steps) {
		return nil, nil, plan.errorf("column %q holds %s, which cannot be joined to the times of %s", plan.timeName(), plan.axis.As, r.name)
	}
	r.reading.Notes = append(r.reading.Notes, prefixed(plan.name+": ", plan.reading.Notes)...)
	return plan, shared, nil
}

func prefixed(prefix string, texts []string) []string {
	for i := range texts {
		texts[i] = prefix + texts[i]
	}
	return texts
}

// matchCovariates gives the covariates of both files the same categories.
func (r *reader) matchCovariates(p *Panel, plan *reader) error {
	for i, planned := range plan.covariates {
		own := r.covariates[len(r.opts.Past)+i]
		switch {
		case planned.index < 0 && own.index < 0:
			return plan.errorf("%s; nor is it in %s", plan.sample.Missing("data.future", own.Name), r.name)
		case planned.index < 0 || planned.Categories == nil:
			continue
		case own.index >= 0 && own.Categories == nil && !own.numbers.IsEmpty():
			return plan.errorf("column %q holds text such as %s, but holds numbers in %s", own.Name, layout.ListFirst(planned.Categories, 3), r.name)
		}
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Categories, planned.Categories))))
		codes := codesIn(all, own.Categories)
		own.Categories, planned.Categories, planned.codes = all, all, codesIn(all, planned.labels.Names)
		static := i - len(p.Future)
		for j := range p.Series {
			if s := &p.Series[j]; static < 0 {
				s.Future = slices.Clone(s.Future)
				s.Future[i] = recoded(s.Future[i], codes)
			} else {
				s.Static = slices.Clone(s.Static)
				s.Static[static] = recoded(s.Static[static:static+1], codes)[0]
			}
		}
		if static < 0 {
			p.Future[i].Categories = all
		} else {
			p.Static[static].Categories = all
		}
	}
	return nil
}

// overlay writes a group of the second file into a series. Where the series has an
// observed value, its own covariate stands: that is what happened, not what was planned.
func (r *reader) overlay(s *Series, group int, budget *int) error {
	rows := r.rowsOf(group)
	steps, n := make([]int, len(rows)), len(s.Future[0])
	for i, row := range rows {
		t := r.axis.timeAt(int(row))
		if s.Timeline.frequency.unit >= days {
			t.value -= max(0, r.axis.clock)
		}
		step, onGrid := s.Timeline.Index(t)
		if !onGrid {
			return r.faultAt(int(row), "%s", r.offGrid(int(row), s.Timeline))
		}
		if steps[i] = step; step < len(s.Values)+maxLead {
			n = max(n, step+1)
		}
	}
	if err := r.spend(budget, n*len(s.Future)); err != nil {
		return err
	}
	s.Future = slices.Clone(s.Future)
	for c := range s.Future {
		own := s.Future[c]
		s.Future[c] = slices.Concat(own, missing(n-len(own)))
		for i, step := range steps {
			x := r.covariates[c].at(int(rows[i]))
			happened := step >= 0 && step < len(s.Values) && !math.IsNaN(s.Values[step]) && !math.IsNaN(own[step])
			if step >= 0 && step < n && !math.IsNaN(x) && !happened {
				s.Future[c][step] = x
			}
		}
	}
	return nil
}

// addNewItems makes a series of each id that only the second file has.
func (r *reader) addNewItems(p *Panel, plan *reader, matched []bool, budget *int) error {
	known := map[string]bool{}
	for key := range r.setAside {
		known[r.idOf(key)] = true
	}
	for group, keys := range plan.groups.keys {
		rows := plan.rowsOf(group)
		s := Series{ID: strings.Join(keys, "/"), Past: make([][]float64, len(p.Past)), Future: make([][]float64, len(p.Future))}
		if matched[group] || len(rows) == 0 || known[s.ID] || len(p.Series) == 0 {
			continue
		}
		if len(keys) > 1 {
			s.Keys = keys
		}
		start, _ := p.Series[0].Timeline.Index(plan.axis.timeAt(int(rows[0])))
		s.Timeline = p.Series[0].Timeline.Shift(start)
		if own, err := NewTimeline(plan.axis.timeAt(int(rows[0])), p.Frequency); err == nil && p.Frequency.unit >= weeks {
			s.Timeline = own
		}
		for _, c := range plan.covariates[len(p.Future):] {
			value, err := plan.staticValue(c, rows)
			if err != nil {
				return err
			}
			s.Static = append(s.Static, value)
		}
		if err := plan.overlay(&s, group, budget); err != nil {
			return err
		}
		if !plan.isSetAside(seriesKey{group, everyTarget}) {
			p.Series = append(p.Series, s)
		}
	}
	return nil
}

// dropSetAsideByPlan sets aside the series whose rows in the second file are bad.
func (r *reader) dropSetAsideByPlan(p *Panel, plan *reader, shared []int) {
	reasons := map[string]string{}
	for key, reason := range plan.setAside {
		reasons[strings.Join(plan.groups.keys[key.group], "\x00")] = reason
	}
	kept := p.Series[:0]
	for i, s := range p.Series {
		if i < len(r.seriesKeys) {
			if reason := reasons[r.sharedKey(i, shared)]; reason != "" {
				_ = r.fault(seriesKey{r.seriesKeys[i].group, everyTarget}, func() error { return errors.New(reason) }) // nil, as the plan's was
				continue
			}
		}
		kept = append(kept, s)
	}
	p.Series = kept
}

// sharedKey joins those of a series' id cells that the second file also has.
func (r *reader) sharedKey(series int, shared []int) string {
	var keys []string
	for _, k := range shared {
		keys = append(keys, r.groups.keys[r.seriesKeys[series].group][k])
	}
	return strings.Join(keys, "\x00")
}
