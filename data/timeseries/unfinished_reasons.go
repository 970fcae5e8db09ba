package timeseries

import (
	"cmp"
	"math"
	"slices"
)

// isHoliday reports whether a holiday falls in a series' last step, if steps are a week or shorter.
func (p *Panel) isHoliday(s *Series) bool {
	if p.Rules.Holidays == "" {
		return false
	}
	holidays, err := Holidays(p.Rules.Holidays)
	last, _, ok := s.Cutoff().Civil()
	if err != nil || !ok {
		return false
	}
	reach := 0
	if p.Frequency.StepsPerWeek() == 1 && p.Frequency.StepsPerDay() == 0 {
		reach = 6 // a week may be named by its first day or by its last
	}
	for day := last - reach; day <= last+reach; day++ {
		if _, ok := holidays.OnDay(day); ok {
			return true
		}
	}
	return false
}

// countExplained counts the series that collapse at their last step for a reason that a future covariate
// gives. Past covariates do not count: in an unfinished step they are unfinished too.
func (p *Panel) countExplained(series []*Series, season int) (explained int) {
	for _, s := range series {
		last := len(s.Values) - 1
		usual := usualAt(s.Values, last, season)
		if !(usual > 0) || !collapses(s.Values, last, season, usual) {
			continue
		}
		for c, covariate := range s.Future {
			if last < len(covariate) && explains(covariate[:last+1], p.Future[c].Categories != nil, s.Values, usual) {
				explained++
				break
			}
		}
	}
	return explained
}

// explains reports whether a covariate's last value is unlike any before it,
// or the steps at which it was most alike were low as well.
func explains(covariate []float64, categorical bool, values []float64, usual float64) bool {
	const history, neighbours = 2000, 3
	last := len(values) - 1
	type earlier struct{ distance, value float64 }
	var steps []earlier
	low, high := math.Inf(1), math.Inf(-1)
	for step := max(0, last-history); step < last; step++ {
		distance := math.Abs(covariate[step] - covariate[last])
		if categorical {
			distance = min(distance, 1)
		}
		if !math.IsNaN(distance) && !math.IsNaN(values[step]) {
			steps, low, high = append(steps, earlier{distance, values[step]}), min(low, covariate[step]), max(high, covariate[step])
		}
	}
	if len(steps) == 0 {
		return false
	}
	slices.SortFunc(steps, func(a, b earlier) int { return cmp.Compare(a.distance, b.distance) })
	nearest := steps[0].distance
	if nearest > 0 && (categorical || nearest > (high-low)/4) {
		return true
	}
	var alike []float64
	for i, step := range steps {
		if step.distance == nearest || nearest > 0 && i < neighbours {
			alike = append(alike, step.value)
		}
	}
	slices.Sort(alike)
	return alike[len(alike)/2] < 0.6*usual
}
