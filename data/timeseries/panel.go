package timeseries

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/marks"
	"github.com/plume-forecast/plume/data/internal/words"
)

// A Panel is a set of series that are handled together. Its methods share
// memory with their receiver and never change it.
type Panel struct {
	Series    []Series
	IDColumns []string
	Frequency Frequency // a series may fall on another weekday or day of the month
	Season    int       // as the user set it; 0 means unset

	Past, Future, Static []Covariate

	// Related holds series that are not to be forecast, but that may lead those that are. Methods
	// pass it on untouched, and it is no part of the stored form.
	Related []Series

	Rules marks.Rules // set by reading; the zero value suits a panel built by hand
}

// SeasonLength returns the steps in a season: Season if it is set, else the
// frequency's, else the one that the values show. It is at least 1. The last
// takes some milliseconds.
func (p Panel) SeasonLength() int {
	switch {
	case p.Season > 0:
		return p.Season
	case p.Frequency.Season() > 0:
		return p.Frequency.Season()
	}
	return seasonOfValues(p.Series)
}

// End returns the latest cutoff of any series.
func (p Panel) End() Time {
	var end Time
	for i, s := range p.Series {
		if cutoff := s.Cutoff(); i == 0 || cutoff.Compare(end) > 0 {
			end = cutoff
		}
	}
	return end
}

// Select returns the panel of the series with the given ids, in the panel's order.
func (p Panel) Select(ids ...string) (Panel, error) {
	found := make(map[string]bool, len(ids))
	for _, id := range ids {
		found[id] = false
	}
	all := p.Series
	p.Series = nil
	for _, s := range all {
		if _, wanted := found[s.ID]; wanted {
			found[s.ID] = true
			p.Series = append(p.Series, s)
		}
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return !found[id] }); i >= 0 {
		return Panel{}, Invalidf("there is no series %q%s", ids[i], words.Nearest(ids[i], idsOf(all)))
	}
	return p, nil
}

// ByID returns the panel's own series, by their ids.
func (p Panel) ByID() map[string]*Series {
	series := make(map[string]*Series, len(p.Series))
	for i := range p.Series {
		series[p.Series[i].ID] = &p.Series[i]
	}
	return series
}

func idsOf(series []Series) []string {
	ids := make([]string, len(series))
	for i, s := range series {
		ids[i] = s.ID
	}
	return ids
}

// FromValues returns a panel of one series, at the steps 1, 2, …. NaN is a missing value.
func FromValues(id string, values []float64) Panel {
	return Panel{Series: []Series{{ID: id, Timeline: Timeline{}.Shift(1), Values: values}}}
}

// NewPanel returns a panel of series without covariates, after checking that
// their ids differ, that they share a frequency, and that no value is infinite.
func NewPanel(series ...Series) (Panel, error) {
	if len(series) == 0 {
		return Panel{}, Invalidf("a panel needs a series")
	}
	p, seen := Panel{Series: series, Frequency: series[0].Timeline.Frequency()}, map[string]bool{}
	for _, s := range series {
		switch infinite := slices.IndexFunc(s.Values, func(x float64) bool { return math.IsInf(x, 0) }); {
		case seen[s.ID]:
			return Panel{}, Invalidf("two series have the id %q", s.ID)
		case !s.Timeline.Frequency().SameStep(p.Frequency):
			return Panel{}, Invalidf("series %q has the frequency %s, but %q has %s", s.ID, s.Timeline.Frequency(), series[0].ID, p.Frequency)
		case infinite >= 0:
			return Panel{}, Invalidf("series %q is infinite at %s; use NaN for a missing value", s.ID, s.Timeline.At(infinite))
		}
		seen[s.ID] = true
	}
	return p, nil
}
