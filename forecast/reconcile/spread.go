package reconcile

import "math"

// An absence describes the members of a sum that are unavailable at a step, or have ended. The
// sum's own forecast still counts them, so it says less of the rest.
type absence struct {
	unforeseen     float64 // the levels of those that have not ended, of which the own forecast has had no sign
	size, variance float64 // of them all, from their last values
}

// isAbsent reports whether a member is closed at a step of the horizon, but not by its regular hours.
func (r *reconciliation) isAbsent(member, step int) bool {
	s := &r.Panel.Series[member]
	return marked(*s, len(s.Values)+step)
}

// absences returns those of the sum at a position, by step.
func (r *reconciliation) absences(position int) []absence {
	absences := make([]absence, len(r.means[0]))
	for _, m := range r.sumAt(position).members {
		var level, variance float64
		measured := false
		for step := range absences {
			if !r.isAbsent(m, step) {
				continue
			}
			if !measured {
				level, variance = recentMoments(r.held(m), r.ended[m])
				measured = true
			}
			a := &absences[step]
			if a.size, a.variance = a.size+math.Abs(level), a.variance+variance; !r.ended[m] {
				a.unforeseen += level
			}
		}
	}
	return absences
}

// recentMoments returns the mean and the variance of a series' last steps. Those without a value
// are left out or, if it has ended, are 0.
func recentMoments(values []float64, ended bool) (mean, variance float64) {
	var count float64
	for step := len(values) - 1; step >= 0 && count < 2*levelSteps; step-- {
		y := values[step]
		if math.IsNaN(y) {
			if y = 0; !ended {
				continue
			}
		}
		count++
		miss := y - mean
		mean += miss / count
		variance += (miss*(y-mean) - variance) / count
	}
	return mean, variance
}

// trust returns the part of a gap that belongs to the open members, given their summed variances
// and the sum's own. The rest is the absent ones', or comes of misjudging their levels.
func (a absence) trust(open, own float64) float64 {
	if a.size == 0 {
		return 1
	} else if open == 0 {
		return 0
	}
	return open / (open + a.variance) * own / (own + a.size*a.size)
}

// openShare returns the share of a sum that is open, given the open members' size.
func (a absence) openShare(size float64) float64 {
	if a.size == 0 {
		return 1
	}
	return size / (size + a.size)
}

// A spread gathers the variances of some members at one step.
type spread struct {
	apart       float64 // their sum, as for independent errors
	sds, widest float64 // the sum of the sds, and the greatest
}

func (s *spread) add(variance float64) {
	sd := math.Sqrt(variance)
	*s = spread{s.apart + variance, s.sds + sd, max(s.widest, sd)}
}

// possible holds a variance to what the members' sum can have, however their errors are correlated.
func (s spread) possible(variance float64) float64 {
	least := max(2*s.widest-s.sds, 0)
	return min(max(variance, least*least), s.sds*s.sds)
}

// ofSum returns the variance of the open members' sum, from that of a forecast that counts the absent
// ones too. What that has beyond its members' comes of shared shocks, which move the open ones by
// their share of its size.
func (s spread) ofSum(own float64, absent absence, size float64) float64 {
	if own == 0 {
		return s.apart
	}
	shared, share := max(own-s.apart-absent.variance, min(own-s.apart, 0)), absent.openShare(size)
	variance := s.apart + share*share*shared
	// Far more than the members can have is doubt of something else, such as one that ended long ago.
	const plausible = 2
	if most := plausible * s.sds * s.sds; variance > most {
		return s.apart + (s.possible(variance)-s.apart)*most/variance
	}
	return s.possible(variance)
}
