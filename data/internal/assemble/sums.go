package assemble

import (
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// leastObserved is the share of a period's steps from which its sum is scaled up. With fewer,
// the estimate would rest too much on which weekdays or hours happened to be seen.
const leastObserved = 0.75

// A sumMender corrects the sums of periods in which some steps were not observed, and remembers which.
type sumMender struct {
	scaled, masked periodList
	inDoubt        []string // the ids of the series whose absent rows were taken for 0
	lacksRows      bool     // an absent row was taken to be unobserved
}

// A periodList counts periods, and names the latest, which matters most to a forecast.
type periodList struct {
	n    int
	id   string
	time timeseries.Time
}

func (l *periodList) add(s *timeseries.Series, step int) {
	if t := s.Timeline.At(step); l.n == 0 || t.Compare(l.time) > 0 {
		l.id, l.time = s.ID, t
	}
	l.n++
}

func (l *periodList) String() string {
	if l.n == 1 {
		return fmt.Sprintf("%s of %q", l.time, l.id)
	}
	return fmt.Sprintf("%d periods, the latest %s of %q", l.n, l.time, l.id)
}

// mend scales up or masks those sums of a series that lack some steps, given its rows and the step of each.
func (m *sumMender) mend(s *timeseries.Series, r *records.Records, g *grid.Grid, values *column.Floats, rows, steps []int32) {
	observedAt := values.At
	if i := slices.IndexFunc(r.Covariates, func(c *load.Covariate) bool { return c.Role == load.Available }); i >= 0 {
		observedAt = func(row int) float64 {
			if r.Covariates[i].At(row) == 0 {
				return math.NaN()
			}
			return values.At(row)
		}
	}
	shortfalls, inDoubt := g.Shortfalls(rows, func(row int) bool { return !math.IsNaN(observedAt(row)) })
	if inDoubt {
		m.inDoubt = append(m.inDoubt, s.ID)
	}
	for _, short := range shortfalls {
		step, own := int(steps[short.First]), rows[short.First:short.End]
		m.lacksRows = m.lacksRows || short.Absent > 0
		if float64(short.Observed) < leastObserved*float64(short.Steps) {
			withhold(s, step)
			m.masked.add(s, step)
			continue
		}
		s.Values[step] = combined(observedAt, own, timeseries.DuplicatesSum) * float64(short.Steps) / float64(short.Observed)
		if !slices.ContainsFunc(own, func(row int32) bool { return math.Abs(math.Mod(observedAt(int(row)), 1)) > 0 }) {
			s.Values[step] = math.Round(s.Values[step]) // counts stay counts
		}
		m.scaled.add(s, step)
	}
}

func (m *sumMender) note(g *grid.Grid, log *findings.Log) {
	advice := ""
	if m.lacksRows && g.Gaps == "" {
		advice = "; set data.gaps to zero if an absent row means 0"
	}
	if m.scaled.n > 0 {
		log.Warnf("a sum with a few steps unobserved is scaled up from the others: %s%s", &m.scaled, advice)
	}
	if m.masked.n > 0 {
		log.Warnf("a sum with over a quarter of its steps unobserved is masked: %s%s", &m.masked, advice)
	}
	if len(m.inDoubt) > 0 {
		log.Warnf("the many absent rows of %s count as 0 in the sums; set data.gaps to zero if they are, or to missing if they are unknown", words.ListFirst(m.inDoubt, 3))
	}
}
