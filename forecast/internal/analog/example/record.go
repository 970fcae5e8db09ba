package example

import "math"

// A record is the highest of some values. One that they have often come near is likely a limit,
// as a plant's capacity is.
type record struct {
	value  float64
	visits float64 // the values near it, each counted by how near
}

// A recorder follows a series' record.
type recorder struct {
	record
	count, mean float64
}

// add takes in a value, unless it is a gap, and returns the record so far.
func (r *recorder) add(y float64) record {
	const reach = 0.25 // of the way from the record down to the mean
	if math.IsNaN(y) {
		return r.record
	}
	if r.count++; r.count == 1 {
		r.value = y
	}
	r.mean += (y - r.mean) / r.count
	nearness := 1.0
	if gap := math.Abs(y - r.value); gap > 0 {
		nearness = max(1-gap/(reach*math.Abs(max(y, r.value)-r.mean)), 0)
	}
	if y > r.value {
		r.value, r.visits = y, 1+nearness*r.visits
	} else {
		r.visits += nearness
	}
	return r.record
}

// recordBy returns the highest value up to a step, less the effect that the target has.
func (b *builder) recordBy(step int) float64 {
	factor, shift := b.split(b.effect)
	return (b.records[step].value - shift) / factor
}
