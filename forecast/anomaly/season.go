package anomaly

import (
	"math"
	"slices"
)

const (
	seasonsKept   = 7       // so that a weekday is never judged by the weekend alone
	longestSeason = 1 << 17 // steps
)

// seasons holds the last few seasons of a series.
type seasons struct {
	length int
	first  int       // the step of values[0]
	values []float64 // NaN where a step had none
}

// compare sets a value against those at its place in the earlier seasons. It returns
// its deviation from their median, and its distance from the further of their quartiles. Without
// earlier seasons these are NaN and +Inf.
func (s *seasons) compare(step int, value float64, keep bool) (deviation, distance float64) {
	earlier := make([]float64, 0, seasonsKept)
	if s.length > 1 && s.length <= longestSeason {
		for s.first+len(s.values) <= step {
			s.values = append(s.values, math.NaN())
		}
		stale := max(len(s.values)-1-seasonsKept*s.length, 0)
		s.first, s.values = s.first+stale, s.values[stale:]
		if keep {
			s.values[step-s.first] = value
		}
		for at := step - s.first - s.length; at >= 0; at -= s.length {
			if !math.IsNaN(s.values[at]) {
				earlier = append(earlier, s.values[at])
			}
		}
	}
	n := len(earlier)
	if n == 0 {
		return math.NaN(), math.Inf(1)
	}
	slices.Sort(earlier)
	return value - (earlier[n/2]+earlier[(n-1)/2])/2, max(value-earlier[n/4], earlier[n-1-n/4]-value)
}
