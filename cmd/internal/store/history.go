package store

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// A History is a stored panel: a full copy, which many nights share, and one night's
// differences from it. So any night is two reads away, however many have passed.
type History struct {
	Base    Ref `json:"base"`
	Changes Ref `json:"changes,omitempty"`
	// Credit is the size of the base, less that of all the changes stored against it.
	// When it runs out, a new base is cheaper than more changes.
	Credit int `json:"credit"`
}

// Needs lists the history's objects.
func (h History) Needs() []Ref {
	if h.Changes == "" {
		return []Ref{h.Base}
	}
	return []Ref{h.Base, h.Changes}
}

// A Snapshot is a history that has been read. The zero value is none.
type Snapshot struct {
	Panel   data.Panel // without Series.Times, which no forecast uses
	history History
	base    data.Panel
}

// GetHistory reads a stored panel.
func (s *Store) GetHistory(ctx context.Context, h History) (Snapshot, error) {
	shot := Snapshot{history: h}
	err := s.Decode(ctx, h.Base, func(d *Decoder) { shot.base = decodePanel(d, data.Panel{}) })
	if shot.Panel = shot.base; err == nil && h.Changes != "" {
		err = s.Decode(ctx, h.Changes, func(d *Decoder) { shot.Panel = decodePanel(d, shot.base) })
	}
	return shot, err
}

// PutHistory stores a panel, sharing what it can with an earlier one.
func (s *Store) PutHistory(ctx context.Context, panel data.Panel, earlier Snapshot) (h History, err error) {
	if h = earlier.history; h.Base != "" {
		var changes Encoder
		encodePanel(&changes, panel, earlier.base)
		if h.Credit -= len(changes.bytes); h.Credit > 0 && changes.err == nil {
			h.Changes, err = s.Put(ctx, changes.bytes)
			return h, err
		}
	}
	h = History{}
	h.Base, err = s.Encode(ctx, func(e *Encoder) {
		encodePanel(e, panel, data.Panel{})
		h.Credit = len(e.bytes)
	})
	return h, err
}

type panelHead struct {
	IDColumns []string       `json:"id_columns"`
	Frequency data.Frequency `json:"frequency"`
	Season    int            `json:"season"`
	Past      []covariate    `json:"past"`
	Future    []covariate    `json:"future"`
	Static    []covariate    `json:"static"`
	Closures  bool           `json:"closures,omitempty"` // each series ends with its own; since format 2
}

type covariate struct {
	Name       string   `json:"name"`
	Categories []string `json:"categories"`
}

func stored(covariates []data.Covariate) (all []covariate) {
	for _, c := range covariates {
		all = append(all, covariate{c.Name, c.Categories})
	}
	return all
}

func live(covariates []covariate) (all []data.Covariate) {
	for _, c := range covariates {
		all = append(all, data.Covariate{Name: c.Name, Categories: c.Categories})
	}
	return all
}

func encodePanel(e *Encoder, panel, base data.Panel) {
	closures := slices.ContainsFunc(panel.Series, func(s data.Series) bool { return len(s.Closed) > 0 || !s.Hours.IsZero() })
	e.JSON(panelHead{panel.IDColumns, panel.Frequency, panel.Season, stored(panel.Past), stored(panel.Future), stored(panel.Static), closures})
	places := make(map[string]int, len(base.Series))
	for i, s := range base.Series {
		places[s.ID] = i + 1
	}
	e.Int(len(panel.Series))
	for _, s := range panel.Series {
		var old data.Series
		shift, place := 0, places[s.ID]
		if e.Int(place); place > 0 {
			old = base.Series[place-1]
			shift, _ = old.Timeline.Index(s.Timeline.At(0))
			e.Int(shift)
		} else {
			e.Text(s.ID)
		}
		e.Texts(s.Keys)
		e.Timeline(s.Timeline)
		encodeColumns(e, [][]float64{s.Values}, [][]float64{old.Values}, shift)
		encodeColumns(e, s.Past, old.Past, shift)
		encodeColumns(e, s.Future, old.Future, shift)
		e.Int(len(s.Static))
		e.Floats(s.Static...)
		if closures {
			encodeColumns(e, closedColumn(s), closedColumn(old), shift)
			e.Text(s.Hours.String())
		}
	}
}

func decodePanel(d *Decoder, base data.Panel) data.Panel {
	var head panelHead
	d.JSON(&head)
	panel := data.Panel{
		IDColumns: head.IDColumns, Frequency: head.Frequency, Season: head.Season,
		Past: live(head.Past), Future: live(head.Future), Static: live(head.Static), Series: make([]data.Series, d.Count()),
	}
	for i := range panel.Series {
		var old data.Series
		shift := 0
		if place := d.Int(); place > 0 && d.Require(place <= len(base.Series)) {
			old, shift = base.Series[place-1], d.Int()
		} else {
			old.ID = d.Text()
		}
		s := data.Series{ID: old.ID, Keys: d.Texts(), Timeline: d.Timeline()}
		if values := decodeColumns(d, [][]float64{old.Values}, shift); d.Require(len(values) == 1) {
			s.Values = values[0]
		}
		s.Past, s.Future = decodeColumns(d, old.Past, shift), decodeColumns(d, old.Future, shift)
		if n := d.Count(); n > 0 {
			s.Static = d.Floats(make([]float64, n))
		}
		if head.Closures {
			for _, closed := range slices.Concat(decodeColumns(d, closedColumn(old), shift)...) {
				s.Closed = append(s.Closed, closed != 0)
			}
			s.Hours = hoursOf(s.Timeline.Frequency(), d.Text())
		}
		panel.Series[i] = s
	}
	return panel
}

func closedColumn(s data.Series) [][]float64 {
	column := make([]float64, len(s.Closed))
	for i, closed := range s.Closed {
		if closed {
			column[i] = 1
		}
	}
	return [][]float64{column}
}

// hoursOf reads a schedule, whose text means something only beside a frequency.
func hoursOf(f data.Frequency, text string) (hours data.Schedule) {
	if text == "" {
		return hours
	}
	scheduled, _ := data.ParseFrequency(f.Unscheduled().String() + " " + text)
	return scheduled.Schedule()
}

func columnAt(columns [][]float64, c int) []float64 {
	if c < len(columns) {
		return columns[c]
	}
	return nil
}

// encodeColumns writes each column as stretches that are by turns as in the old one and
// spelled out. Step i of a column is step i+shift of the old one.
func encodeColumns(e *Encoder, columns, olds [][]float64, shift int) {
	e.Int(len(columns))
	for c, column := range columns {
		old := columnAt(olds, c)
		same := func(i int) bool {
			return uint(i+shift) < uint(len(old)) && math.Float64bits(old[i+shift]) == math.Float64bits(column[i])
		}
		e.Int(len(column))
		for end := 0; end < len(column); {
			start, fresh := end, end
			for fresh < len(column) && same(fresh) {
				fresh++
			}
			for end = fresh; end < len(column) && !same(end); {
				end++
			}
			e.Int(fresh - start)
			e.Int(end - fresh)
			e.Floats(column[fresh:end]...)
		}
	}
}

func decodeColumns(d *Decoder, olds [][]float64, shift int) (columns [][]float64) {
	for c := range d.Count() {
		old, length := columnAt(olds, c), d.Int()
		if !d.Require(0 <= length && length <= len(old)+len(d.bytes)) {
			return nil
		}
		column := make([]float64, length)
		for i := 0; i < length; {
			kept, fresh := d.Int(), d.Count()
			inOld := kept == 0 || (kept > 0 && i+shift >= 0 && kept <= len(old)-i-shift)
			if !d.Require(inOld && kept+fresh > 0 && i+kept+fresh <= length) {
				return nil
			}
			if kept > 0 {
				copy(column[i:i+kept], old[i+shift:])
			}
			d.Floats(column[i+kept : i+kept+fresh])
			i += kept + fresh
		}
		columns = append(columns, column)
	}
	return columns
}
