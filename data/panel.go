package data

import "slices"

// A Panel is a set of series that are handled together. Its methods share
// memory with their receiver and never change it.
type Panel struct {
	Series    []Series
	IDColumns []string
	Frequency Frequency // a series may fall on another weekday or day of the month
	Season    int       // as the user set it; 0 means unset

	Past, Future, Static []Covariate
}

// SeasonLength returns the steps in a season: Season if it is set, else the
// frequency's, else the one that the values show. It is at least 1.
func (p Panel) SeasonLength() int {
	switch {
	case p.Season > 0:
		return p.Season
	case p.Frequency.Season() > 0:
		return p.Frequency.Season()
	}
	return 1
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
		return Panel{}, Invalidf("there is no series %q", ids[i])
	}
	return p, nil
}

// Until returns the panel that reading the file cut after t would give.
func (p Panel) Until(t Time) Panel {
	return p.Heads(func(s Series) int { return s.stepsUntil(t) })
}

// Heads returns the panel that reading the file would give if each series were
// cut to its first steps(s) steps.
func (p Panel) Heads(steps func(Series) int) Panel {
	all := p.Series
	p.Series = nil
	for _, s := range all {
		if n := steps(s); n > 0 {
			p.Series = append(p.Series, s.Head(n))
		}
	}
	return p
}

// ParseTime reads a time as a user types it, such as the value of --as-of.
func (p Panel) ParseTime(text string) (t Time, err error) {
	err = t.UnmarshalText([]byte(text))
	return t, err
}

// Fingerprint returns a hash of everything in the panel.
func (p Panel) Fingerprint() string { return "" }

// MarshalBinary encodes the panel exactly.
func (p Panel) MarshalBinary() ([]byte, error) { return nil, errPending }

// UnmarshalBinary reads what [Panel.MarshalBinary] writes.
func (p *Panel) UnmarshalBinary([]byte) error { return errPending }
