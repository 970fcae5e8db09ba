package distribution

import "math"

// Rounding gives ⌊X + U⌋, with U uniform on [0, 1).

// roundedCDF returns the mean of the unrounded CDF from a whole number to the next.
func (d Distribution) roundedCDF(whole float64) float64 {
	const smooth = 1e5 // from this scale on the CDF is straight there, and a difference only loses digits
	from, to := d.Shape.upTo(d.standard(whole)), d.Shape.upTo(d.standard(whole+1))
	if d.Scale > smooth || from.p == to.p {
		return (from.p + to.p) / 2
	}
	inside := (whole+1-d.Location)*(to.p-from.p) - d.Scale*(to.first-from.first)
	return min(max(from.p+inside, from.p), to.p)
}

// span returns the whole numbers between which nearly all values lie.
func (d Distribution) span() (from, to float64) {
	const tail = 1e-6
	return d.clamp(math.Floor(d.Location + d.Scale*d.Shape.Quantile(tail))), d.clamp(math.Ceil(d.Location + d.Scale*d.Shape.Quantile(1-tail)))
}

// roundingVariance returns what rounding adds: E[f(1 − f)], where f is the fractional part.
// Over many whole numbers f is as good as uniform.
func (d Distribution) roundingVariance() (variance float64) {
	const many = 64
	from, to := d.span()
	if !(to-from <= many) {
		return (d.Shape.upTo(d.standard(d.Cap)).p - d.Shape.upTo(d.standard(d.Floor)).p) / 6
	}
	once, twice := d.uncutIntegrals(from)
	for i := range int(to - from) {
		nextOnce, nextTwice := d.uncutIntegrals(from + float64(i+1))
		variance += nextOnce + once - 2*(nextTwice-twice)
		once, twice = nextOnce, nextTwice
	}
	return max(variance, 0)
}

// roundedGini returns E|X − X′|/2 after rounding. Over many whole numbers it is as before.
func (d Distribution) roundedGini(before float64) (gini float64) {
	const many = 512
	from, to := d.span()
	if !(to-from <= many) {
		return before
	}
	for i := range int(to - from) {
		p := d.roundedCDF(from + float64(i))
		gini += p * (1 - p)
	}
	return gini
}
