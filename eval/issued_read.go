package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// ReadIssued reads a table of past forecasts, such as Nixtla's tools write from a
// cross-validation, or plume as backtest.csv. It has the columns unique_id, ds and cutoff,
// and one for each model, whose bounds may be in the columns MODEL-lo-95 and MODEL-hi-95.
// It returns a candidate for each model, named after its column.
//
// Of opts it takes the time zone, and what settles the order of a date's parts.
func ReadIssued(ctx context.Context, in io.Reader, name string, opts data.Options) ([]Candidate, error) {
	opts = data.Options{
		ID: []string{"unique_id", "cutoff"}, Time: "ds", Target: []string{data.AllTargets}, EveryRow: true,
		Timezone: opts.Timezone, Hints: data.Hints{DateOrder: opts.Hints.DateOrder},
	}
	panel, reading, err := data.Read(ctx, in, name, opts)
	if errors.Is(err, data.ErrInvalid) {
		return nil, fmt.Errorf("%w (past forecasts need UTF-8 and the columns unique_id, ds and cutoff, with times written as the data's are or like 2024-03-01)", err)
	} else if err != nil {
		return nil, err
	}
	table := issuedTable{name: name, series: map[issuedKey]data.Series{}}
	for _, column := range reading.Columns {
		if column.Role == data.RoleTarget {
			table.columns = append(table.columns, column.Name)
		}
	}
	for _, s := range panel.Series {
		key := issuedKey{id: s.Keys[0], cutoff: s.Keys[1], column: table.columns[0]}
		if len(s.Keys) > 2 {
			key.column = s.Keys[2]
		}
		table.keys, table.series[key] = append(table.keys, key), s
	}
	opts.Hints = data.Hints{DateOrder: reading.Options.Hints.DateOrder}
	if err := table.readCutoffs(ctx, opts); err != nil {
		return nil, err
	}
	return table.candidates()
}

// An issuedTable is a file of past forecasts, read as a series for each id, cutoff and column.
type issuedTable struct {
	name    string
	columns []string // of numbers
	keys    []issuedKey
	series  map[issuedKey]data.Series
	cutoffs map[string]data.Time
}

type issuedKey struct{ id, cutoff, column string }

// readCutoffs reads the cutoffs as a column of times, so that they may be written in any way that ds may.
func (t *issuedTable) readCutoffs(ctx context.Context, opts data.Options) error {
	t.cutoffs = map[string]data.Time{}
	var texts []string
	var file strings.Builder
	w := data.NewTableWriter(&file, data.CSV, []data.Column{{Name: "cutoff"}, {Name: "place", Kind: data.IntColumn}})
	for _, key := range t.keys {
		if _, seen := t.cutoffs[key.cutoff]; !seen {
			w.Text(key.cutoff)
			w.Int(len(texts))
			_ = w.EndRow() // Close repeats it
			t.cutoffs[key.cutoff], texts = data.Time{}, append(texts, key.cutoff)
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	opts.ID, opts.Time, opts.Target = nil, "cutoff", []string{"place"}
	panel, _, err := data.Read(ctx, strings.NewReader(file.String()), "the distinct cutoffs of "+t.name, opts)
	if err != nil {
		return err
	}
	for row, place := range panel.Series[0].Values {
		t.cutoffs[texts[int(place)]] = panel.Series[0].TimeAt(row)
	}
	return nil
}

var (
	boundColumn = regexp.MustCompile(`^(.+)-(lo|hi)-(\d+(?:\.\d+)?)$`)
	// The truth, a median or a quantile beside the mean, and the index that pandas writes.
	otherColumn = regexp.MustCompile(`(?i)^(y|index|level_0|fold|unnamed: \d+|column \d+|.+-median|.+-ql?-?[\d.]+|)$`)
)

func (t *issuedTable) candidates() (candidates []Candidate, err error) {
	for _, column := range t.columns {
		if boundColumn.MatchString(column) || otherColumn.MatchString(column) {
			continue
		}
		c := Candidate{Name: column, Issued: []Issued{}}
		bands := t.bandsOf(column)
		for _, key := range t.keys {
			if key.column != column {
				continue
			}
			issued, err := t.issued(key, bands)
			if err != nil {
				return nil, err
			}
			c.Issued = append(c.Issued, issued)
		}
		candidates = append(candidates, c)
	}
	if len(candidates) == 0 {
		return nil, data.Invalidf("%s has no column of forecasts; it needs unique_id, ds, cutoff and a column of numbers that is not named y", t.name)
	}
	return candidates, nil
}

type bandColumns struct {
	level  float64
	lo, hi string
}

func (t *issuedTable) bandsOf(model string) (bands []bandColumns) {
	for _, column := range t.columns {
		if parts := boundColumn.FindStringSubmatch(column); parts != nil && parts[1] == model && parts[2] == "lo" {
			level, _ := strconv.ParseFloat(parts[3], 64) // the pattern makes it a number
			bands = append(bands, bandColumns{level, column, model + "-hi-" + parts[3]})
		}
	}
	return bands
}

func (t *issuedTable) issued(key issuedKey, bands []bandColumns) (Issued, error) {
	s := t.series[key]
	issued := Issued{ID: key.id, Cutoff: t.cutoffs[key.cutoff], Mean: s.Values, Times: make([]data.Time, len(s.Values))}
	for row := range issued.Times {
		if issued.Times[row] = s.TimeAt(row); row > 0 && issued.Times[row].Compare(issued.Times[row-1]) == 0 {
			return issued, data.Invalidf("%s has two forecasts of %q at %s from the cutoff %s; keep one", t.name, key.id, issued.Times[row], issued.Cutoff)
		}
	}
	bounds := func(column string) []float64 {
		other, values := t.series[issuedKey{key.id, key.cutoff, column}], unknown(len(s.Values))
		for row, value := range other.Values {
			if i, found := slices.BinarySearchFunc(issued.Times, other.TimeAt(row), data.Time.Compare); found {
				values[i] = value
			}
		}
		return values
	}
	for _, band := range bands {
		issued.Intervals = append(issued.Intervals, forecast.Interval{Level: band.level, Lo: bounds(band.lo), Hi: bounds(band.hi)})
	}
	return issued, nil
}
