package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/layout"
)

func (r *reader) roleOf(c int) Role {
	switch {
	case slices.Contains(r.roles.ID, c):
		return RoleID
	case slices.Contains(r.roles.Time, c):
		return RoleTime
	}
	for _, covariate := range r.covariates {
		if covariate.index == c {
			return covariate.role
		}
	}
	if r.numbersAs[c] != "" {
		return RoleTarget
	}
	return RoleUnused
}

func (r *reader) describeColumns() {
	for c, name := range r.sample.Names {
		kind := r.sample.Kinds[c]
		column := ColumnReading{Name: name, Role: r.roleOf(c), As: cmp.Or(r.numbersAs[c], kind.String()), Numeric: r.numbersAs[c] != ""}
		switch column.Role {
		case RoleID:
			column.As = "text"
		case RoleTime:
			column.As = r.axis.As
		case RoleUnused:
			if kind == layout.Empty && r.sample.IsUnnamed(c) {
				continue // left by a delimiter at the end of each line
			}
			column.Numeric, r.reading.Unused = kind == layout.Number, append(r.reading.Unused, name)
			column.Fixed = !column.Numeric && r.isFixed(c)
		default:
			if !column.Numeric {
				column.As = "categories"
			}
		}
		r.reading.Columns = append(r.reading.Columns, column)
	}
}

func (r *reader) isFixed(c int) bool {
	values := map[string]string{}
	for _, row := range r.sample.Rows {
		if row.IsBlank() {
			continue
		}
		id := ""
		for _, k := range r.roles.ID {
			id += row.Cell(k) + "\x00"
		}
		if earlier, seen := values[id]; row.Cell(c) == "" || seen && earlier != row.Cell(c) {
			return false
		}
		values[id] = row.Cell(c)
	}
	return true
}

// hints returns what this file showed that a later one may not.
func (r *reader) hints() Hints {
	h := Hints{DateOrder: cmp.Or(string(r.axis.order), r.opts.Hints.DateOrder), Decimal: cmp.Or(r.decimal, r.opts.Hints.Decimal)}
	if r.delimiter == 0 { // stored numbers say nothing of how text is written
		h.Decimal = r.opts.Hints.Decimal
	}
	if !r.calendar.numbered {
		h.Frequency = r.calendar.frequency.String()
	}
	if r.sample.Headed {
		h.ID, h.Target = r.sample.NamesOf(r.roles.ID), r.sample.NamesOf(r.roles.Target)
		if r.times != nil {
			h.Time = r.sample.Names[r.roles.Time[0]]
		}
	}
	for _, c := range r.covariates {
		if c.Categories != nil || slices.Contains(r.opts.Hints.Categorical, c.Name) {
			h.Categorical = append(h.Categorical, c.Name)
		}
	}
	return h
}

func (r *reader) describe(p Panel) {
	reading := &r.reading
	r.describeColumns()
	r.listSetAside()
	reading.Options = r.opts
	o := &reading.Options
	o.Hints, o.AsOf, o.FuturePath, o.Open, o.SetAside, o.EveryRow = r.hints(), "", "", nil, false, false
	reading.Series, reading.Frequency, reading.End = len(p.Series), p.Frequency, p.End()
	if reading.Start = reading.End; r.opts.EveryRow {
		reading.Start, reading.End = p.Series[0].TimeAt(0), p.Series[0].TimeAt(0)
	}
	end := p.End()
	var empty []string
	for _, s := range p.Series {
		if len(s.Values) == 0 {
			empty = append(empty, s.ID)
			continue
		}
		first, last := s.Timeline.At(0), s.Cutoff()
		if r.opts.EveryRow {
			first, last = s.TimeAt(0), s.TimeAt(len(s.Values)-1)
		}
		reading.Start = slices.MinFunc([]Time{reading.Start, first}, Time.Compare)
		reading.End = slices.MaxFunc([]Time{reading.End, last}, Time.Compare)
		reading.Unfinished = reading.Unfinished || s.rows.masked
		for _, x := range s.Values {
			if math.IsNaN(x) {
				reading.Missing++
			}
		}
		if !r.calendar.numbered && r.times != nil && p.isStale(s, s.observedAmong(len(s.Values)), s.stepsUntil(end)) {
			reading.Stale = append(reading.Stale, s.ID)
		}
	}
	if p.Frequency.unit == numbers && len(reading.Stale)*4 > len(p.Series) && len(reading.Stale) > 3 {
		reading.Stale = nil // each series counts its own steps
	}
	r.addNotes(empty)
	r.noteSimilarIDs()
}

// noteSimilarIDs names labels that may be one id typed in two ways. They stay apart, since ids are keys.
func (r *reader) noteSimilarIDs() {
	for _, labels := range r.ids {
		seen := make(map[string]string, len(labels.Names))
		for _, name := range labels.Names {
			plain := strings.ToLower(strings.TrimRight(cell.Narrow(name), ".,;"))
			if other, ok := seen[plain]; ok && other != name {
				r.note("the ids %q and %q are kept apart; spell them alike if they are one", other, name)
				break
			}
			seen[plain] = name
		}
	}
}

func (r *reader) addNotes(empty []string) {
	reading := &r.reading
	if reading.Unfinished {
		r.note("most series collapse at the last step, %s, so it is masked as unfinished", reading.End)
	}
	if len(reading.Stale) > 0 {
		r.note("%d series ended long before %s: %s", len(reading.Stale), reading.End, layout.ListFirst(reading.Stale, 5))
	}
	if len(empty) > 0 {
		r.note("%d series had no values yet: %s", len(empty), layout.ListFirst(empty, 5))
	}
	if r.calendar.byInstant && r.axis.place == nil && slices.ContainsFunc(r.calendar.lines, func(l Timeline) bool { return l.zone != nil && len(l.zone.changes) > 1 }) {
		r.note("the times change their offset; later times keep the last one unless data.timezone is set")
	}
}

// Summary says in one line what was read and which columns were left unused.
func (r Reading) Summary() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d rows", r.Name, r.Rows)
	if r.Series > 0 {
		frequency := r.Frequency.Describe()
		if r.Options.numbersRows() {
			frequency = "numbered in order"
		}
		fmt.Fprintf(&b, ", %d series, %s, %s to %s", r.Series, frequency, r.Start, r.End)
	}
	if r.Missing > 0 {
		fmt.Fprintf(&b, ", %d missing", r.Missing)
	}
	for _, role := range []Role{RoleID, RoleTime, RoleTarget, RolePast, RoleFuture, RoleStatic, RoleUnused} {
		var names []string
		remark := ""
		for _, c := range r.Columns {
			if c.Role == role {
				names = append(names, c.Name)
				remark = cmp.Or(remark, c.remark())
			}
		}
		if len(names) > 0 {
			fmt.Fprintf(&b, "; %s %s%s", role, layout.List(names), remark)
		}
	}
	return b.String()
}

// remark returns the part of As that records a choice between two readings.
func (c ColumnReading) remark() string {
	if _, how, ok := strings.Cut(c.As, "numbers with "); ok {
		return " (" + strings.TrimPrefix(how, "a ") + ")"
	}
	if i := strings.LastIndex(c.As, ", "); i >= 0 && strings.HasSuffix(c.As, " first") {
		return " (" + c.As[i+2:] + ")"
	}
	return ""
}
