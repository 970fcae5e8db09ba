package monitor

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// was returns the actual that the ledger last saw at a step of the present timeline.
func (u *update) was(step int) float64 {
	if value, ok := u.returned[step]; ok {
		return value
	}
	return u.toBefore.value(u.before, step)
}

// changeCalendar takes from the account the actuals whose steps have returned, and gives
// it those, from a time on, whose steps have been dropped.
func (u *update) changeCalendar(since data.Time) {
	a, now, before := u.account, u.toBefore.from, u.toBefore.to
	u.returned = map[int]float64{}
	a.OffCalendar = slices.DeleteFunc(a.OffCalendar, func(y Actual) bool {
		step, onCalendar := now.Index(y.At)
		if onCalendar {
			u.returned[step] = y.Value
		}
		return onCalendar
	})
	first, _ := before.Index(since)
	for step := max(first, 0); step < len(u.before); step++ {
		at := before.At(step)
		if _, onCalendar := now.Index(at); !onCalendar && !math.IsNaN(u.before[step]) {
			a.OffCalendar = append(a.OffCalendar, Actual{at, u.before[step], a.Issued})
		}
	}
}

// followCalendars changes the calendar of each series that has another, as far back as its open forecasts go.
func (s *scoring) followCalendars(ctx context.Context) error {
	waiting := map[string]*update{}
	for id, u := range s.ofID {
		if !u.toBefore.sameStep {
			waiting[id] = u
		}
	}
	for i := 0; i < len(s.Open) && len(waiting) > 0; i++ {
		issued, err := s.Open[i].Source.Open(ctx)
		if err != nil {
			return err
		}
		for _, own := range issued.Series {
			if u := waiting[own.ID]; u != nil {
				u.changeCalendar(own.Timeline.At(0))
				delete(waiting, own.ID)
			}
		}
	}
	return nil
}
