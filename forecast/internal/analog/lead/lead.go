// Package lead finds which series of a panel lead which, as a river's upper gauge leads a lower one.
//
// Series that share a trend or a season are correlated at every lag. So each is first reduced to its
// innovations, the part that its own past does not explain, and those are cross-correlated (Haugh, 1976).
package lead

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A Lead says that a series follows another, so many steps later.
type Lead struct {
	Series, Lag int
	share       float64 // of the follower's innovations that it explains
}

const (
	mostLeaders = 3
	leastSteps  = 40
	// leastShare keeps out what is real but too slight to be worth depending on.
	leastShare = 0.12
)

// Find returns the leaders of each series, the strongest first. All have the same steps, and NaN is a gap.
func Find(series [][]float64, seasons []int) [][]Lead {
	found, steps := make([][]Lead, len(series)), len(series[0])
	if steps < leastSteps {
		return found
	}
	longest := steps / 3
	size := 1 << bits.Len(uint(steps+longest))
	fft, sums, product := fourier.NewFFT(size), make([]float64, size), make([]complex128, size/2+1)
	all, spectra := make([][]float64, len(series)), make([][]complex128, len(series))
	for i, values := range series {
		if all[i] = innovations(values, seasons); all[i] != nil {
			spectra[i] = fft.Coefficients(nil, slices.Concat(all[i], make([]float64, size-steps)))
		}
	}
	// Noise passes with a chance of about 1 in 300, over all of a series' candidates and lags.
	needed := 8 + 2*math.Log(float64(len(series)*longest))
	for a := range all {
		for b := range a {
			if all[a] == nil || all[b] == nil {
				continue
			}
			for k := range product {
				product[k] = spectra[a][k] * cmplx.Conj(spectra[b][k])
			}
			fft.Sequence(sums, product)
			forward := peak(longest, func(lag int) float64 { return sums[lag] })
			backward := peak(longest, func(lag int) float64 { return sums[size-lag] })
			follower, l, weaker, stronger := a, Lead{Series: b, Lag: forward}, sums[size-backward], sums[forward]
			if math.Abs(weaker) > math.Abs(stronger) {
				follower, l, weaker, stronger = b, Lead{Series: a, Lag: backward}, stronger, weaker
			}
			// Events that both series share, such as paydays, make each seem to lead the other.
			if stronger*stronger > 2*weaker*weaker && l.holds(all[l.Series], all[follower], needed) {
				found[follower] = append(found[follower], l)
			}
		}
	}
	for i, leads := range found {
		slices.SortStableFunc(leads, func(a, b Lead) int { return cmp.Compare(b.share, a.share) })
		found[i] = leads[:min(len(leads), mostLeaders)]
	}
	return found
}

func peak(longest int, at func(lag int) float64) (best int) {
	for lag := 1; lag <= longest; lag++ {
		if best == 0 || math.Abs(at(lag)) > math.Abs(at(best)) {
			best = lag
		}
	}
	return best
}

// holds sets the lead's share, and reports whether that is large and beyond chance. The evidence is
// a squared t statistic with White's variance, so that a few spikes that meet by luck count as few.
func (l *Lead) holds(leader, follower []float64, needed float64) bool {
	var xy, xx, yy, squares float64
	for step, y := range follower[l.Lag:] {
		if x := leader[step]; x != 0 && y != 0 {
			xy, xx, yy, squares = xy+x*y, xx+x*x, yy+y*y, squares+x*y*x*y
		}
	}
	l.share = xy * xy / (xx * yy)
	return l.share > leastShare && xy*xy/squares > needed
}

// innovations returns the residuals of an autoregression on the last few steps and seasons, in
// logarithms if the series is positive. They are 0 at gaps, and nil if there are too few.
func innovations(values []float64, seasons []int) []float64 {
	observed := arith.Observed(values)
	x, lags := standardised(values), []int{1, 2, 3}
	for _, season := range seasons {
		if season > 3 && 4*season <= observed {
			lags = append(lags, season, season+1, 2*season)
			subtractSeason(x, season)
		}
	}
	var rows []int
	var design, target []float64
	for step := slices.Max(lags); step < len(x); step++ {
		row := []float64{1, float64(step) / float64(len(x))}
		for _, lag := range lags {
			row = append(row, x[step-lag])
		}
		if !math.IsNaN(x[step] + floats.Sum(row)) {
			rows, design, target = append(rows, step), append(design, row...), append(target, x[step])
		}
	}
	if len(rows) < leastSteps {
		return nil
	}
	a, y := mat.NewDense(len(rows), len(lags)+2, design), mat.NewVecDense(len(rows), target)
	var gram mat.Dense
	var moments, coefficients, fitted mat.VecDense
	gram.Mul(a.T(), a)
	for j := range len(lags) + 2 {
		gram.Set(j, j, gram.At(j, j)+1e-8*float64(len(rows))) // a line or an exact season makes it singular
	}
	if moments.MulVec(a.T(), y); coefficients.SolveVec(&gram, &moments) != nil {
		return nil
	}
	fitted.MulVec(a, &coefficients)
	y.SubVec(y, &fitted)
	const exact, wildest = 1e-5, 3 // in sds: of the series, and of the residuals
	sd := floats.Norm(target, 2) / math.Sqrt(float64(len(rows)))
	if !(sd > exact) {
		return nil
	}
	residuals := make([]float64, len(x))
	for i, step := range rows {
		residuals[step] = min(max(target[i]/sd, -wildest), wildest)
	}
	return residuals
}

// subtractSeason takes off the mean of each place. Where spikes weaken the autoregression it would leave
// part of the season, and two series whose seasons are out of phase would seem to lead each other.
func subtractSeason(x []float64, season int) {
	places := make([]arith.Moments, season)
	for step, value := range x {
		places[step%season].Add(value)
	}
	for step := range x {
		x[step] -= places[step%season].Mean
	}
}

func standardised(values []float64) []float64 {
	x, positive := slices.Clone(values), !slices.ContainsFunc(values, func(y float64) bool { return y <= 0 })
	var all arith.Moments
	for i := range x {
		if positive {
			x[i] = math.Log(x[i])
		}
		all.Add(x[i])
	}
	floats.AddConst(-all.Mean, x)
	floats.Scale(1/all.SD(), x)
	return x
}
