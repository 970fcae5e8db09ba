package data

import (
	"cmp"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/records"
)

// describe says how a panel was read.
func describe(p Panel, r *records.Records, g *grid.Grid, opts Options) Reading {
	reading := describeTable(r)
	for key, reason := range r.SetAside() {
		reading.SetAside = append(reading.SetAside, SetAside{ID: r.IDOf(key), Reason: reason})
	}
	reading.Options = opts
	o := &reading.Options
	o.Hints, o.Limits = hintsOf(r, g, opts), Limits{}
	o.AsOf, o.FuturePath, o.Open, o.SetAside, o.EveryRow, o.KeepSchedule = "", "", nil, false, false, false
	reading.describeSeries(p)
	if !g.Numbered && r.Times != nil {
		reading.Stale = staleIDs(p)
	}
	reading.noteSeries(p, g, r.Log)
	if g.ChangesOffset() {
		r.Log.Notef("the times change their offset; later times keep the last one unless data.timezone is set")
	}
	for _, labels := range r.IDs {
		noteSimilarIDs(labels.Names, r.Log)
	}
	reading.Notes, reading.Warnings = r.Log.Notes, r.Log.Warnings
	return reading
}

// describeTable says what the file is, and how each of its columns was read.
func describeTable(r *records.Records) Reading {
	reading := Reading{Name: r.Log.Name, Format: r.Format, Rows: r.Rows, Notes: r.Log.Notes, Warnings: r.Log.Warnings, NoFinalNewline: r.NoFinalNewline, CutShort: r.CutShort}
	for c, name := range r.Sample.Names {
		kind, as := r.Sample.Kinds[c], r.Marks.As[c]
		read := ColumnReading{Name: name, Role: roleOf(r, c), As: cmp.Or(as, kind.String()), Numeric: as != ""}
		switch read.Role {
		case RoleID:
			read.As = "text"
		case RoleTime:
			read.As = r.Axis.As
		case RoleUnused:
			if kind == layout.Empty && r.Sample.IsUnnamed(c) {
				continue // left by a delimiter at the end of each line
			}
			read.Numeric, reading.Unused = kind == layout.Number, append(reading.Unused, name)
			read.Fixed = !read.Numeric && r.Sample.IsFixed(c, r.Roles.ID)
		default:
			if !read.Numeric {
				read.As = "categories"
			}
		}
		reading.Columns = append(reading.Columns, read)
	}
	return reading
}

func roleOf(r *records.Records, c int) Role {
	switch {
	case slices.Contains(r.Roles.ID, c):
		return RoleID
	case slices.Contains(r.Roles.Time, c):
		return RoleTime
	}
	for _, covariate := range r.Covariates {
		if covariate.Index == c {
			return Role(covariate.Role)
		}
	}
	if r.Marks.As[c] != "" {
		return RoleTarget
	}
	return RoleUnused
}

// hintsOf returns what this file showed that a later one may not.
func hintsOf(r *records.Records, g *grid.Grid, opts Options) Hints {
	h := Hints{DateOrder: cmp.Or(string(r.Axis.Order), opts.Hints.DateOrder), Decimal: cmp.Or(r.Marks.Decimal, opts.Hints.Decimal)}
	if r.Delimiter == 0 { // stored numbers say nothing of how text is written
		h.Decimal = opts.Hints.Decimal
	}
	if !g.Numbered {
		h.Frequency = g.Frequency.Unscheduled().String()
	}
	if g.OwnHours {
		h.Schedule = cmp.Or(g.Frequency.Schedule().String(), AutoSchedule)
	}
	if r.Sample.Headed {
		h.ID, h.Target = r.Sample.NamesOf(r.Roles.ID), r.Sample.NamesOf(r.Roles.Target)
		if r.Times != nil {
			h.Time = r.Sample.Names[r.Roles.Time[0]]
		}
	}
	for _, c := range r.Covariates {
		if c.Categories != nil || slices.Contains(opts.Hints.Categorical, c.Name) {
			h.Categorical = append(h.Categorical, c.Name)
		}
	}
	return h
}

func (r *Reading) describeSeries(p Panel) {
	r.Series, r.Frequency, r.End = len(p.Series), p.Frequency, p.End()
	if r.Start = r.End; p.Rules.EveryRow {
		r.Start, r.End = p.Series[0].TimeAt(0), p.Series[0].TimeAt(0)
	}
	for _, s := range p.Series {
		if len(s.Values) == 0 {
			continue
		}
		first, last := s.Timeline.At(0), s.Cutoff()
		if p.Rules.EveryRow {
			first, last = s.TimeAt(0), s.TimeAt(len(s.Values)-1)
		}
		r.Start = slices.MinFunc([]Time{r.Start, first}, Time.Compare)
		r.End = slices.MaxFunc([]Time{r.End, last}, Time.Compare)
		r.Unfinished = r.Unfinished || s.Rows.Unfinished
		for _, x := range s.Values {
			if math.IsNaN(x) {
				r.Missing++
			}
		}
	}
}

func staleIDs(p Panel) (ids []string) {
	end := p.End()
	for _, s := range p.Series {
		if len(s.Values) > 0 && p.IsStale(s, end) {
			ids = append(ids, s.ID)
		}
	}
	if p.Frequency.Duration() == 0 && len(ids)*4 > len(p.Series) && len(ids) > 3 {
		return nil // each series counts its own steps
	}
	return ids
}
