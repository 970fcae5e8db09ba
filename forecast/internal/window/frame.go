package window

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/smoothing"
	"github.com/plume-forecast/plume/nn"
)

// A frame holds what normalises one window.
type frame struct {
	series *Series
	known  int     // steps before the cutoff
	centre float32 // the level at the cutoff
	swing  float32 // the window's root mean square about its centre
	unit   float32 // one unit of output, in transformed values
	growth float32 // the logarithm of how much larger errors are over the horizon than one step ahead
}

const leastRate = 0.03 // keeps a base forecast of counts above zero

// measure finds the centre and the two scales of a window. The unit follows the base's
// errors, and recent ones most, so that the network's task is the same size everywhere.
func (s *Series) measure(known int) frame {
	start := max(known-s.layout.Window, 0)
	f := frame{series: s, known: known, centre: s.blend.Level[known-1]}
	f.swing = float32(math.Sqrt(float64(squaresAbout(s.values[start:known], f.centre))/float64(known-start))) + smoothing.LeastScale
	recent := max(known-max(s.layout.Window/4, 8), start)
	near := (s.meanError(start, known)+s.meanError(recent, known))/2 + smoothing.LeastScale
	f.growth = log32((s.blend.Far[known-1] + smoothing.LeastScale) / near)
	f.unit = near * float32(math.Exp(float64(f.growth)/3))
	return f
}

// meanError is the mean size of the base's errors in a stretch, leaning to 1 where few are observed.
func (s *Series) meanError(from, to int) float32 {
	from = min(max(from, s.blend.Start), to)
	return (sumOfSizes(s.blend.Errors[from:to]) + 2) / float32(s.observed(from, to)+2)
}

func (s *Series) observed(from, to int) int {
	count := to - from
	if s.missing != nil {
		for _, missing := range s.missing[from:to] {
			if missing {
				count--
			}
		}
	}
	return count
}

// base returns the base forecast of a step, in transformed values with their effects.
func (f frame) base(step int) float32 {
	return f.series.blend.Ahead(f.known, step) + f.series.effect(f.known+step)
}

func (s *Series) effect(step int) float32 {
	if s.effects == nil {
		return 0
	}
	return s.effects[step]
}

// logRate returns the logarithm of a base forecast of counts.
func (f frame) logRate(step int) float32 {
	rate, scale := f.series.transform.restore(float64(f.base(step)))
	return float32(math.Log(max(rate, 0) + leastRate*scale))
}

// logDispersion returns log α for the variance μ + αμ² that the window's counts show, leaning
// to a moderate one where they are few.
func (f frame) logDispersion() float32 {
	const prior, priorWeight, least, most = 0.3, 10, 0.03, 3
	s, from := f.series, max(f.known-f.series.layout.Window, 0)
	rate, scale := s.transform.restore(float64(f.centre))
	rate, steps := max(rate, leastRate), float64(s.observed(from, f.known))
	excess := float64(squaresAbout(s.blend.Errors[from:f.known], 0))*scale*scale - steps*rate
	return float32(math.Log(min(max((excess+priorWeight*prior)/(steps*rate*rate+priorWeight), least), most)))
}

// maxWeight keeps one wild stretch from deciding a whole step of training.
const maxWeight = 4

// setTargets gives the example its targets, hiding those at or after the limit.
// They are weighted so that the loss is in typical changes of the series.
func (f frame) setTargets(ex *nn.Example, limit int) {
	s := f.series
	clear(ex.Target)
	clear(ex.Weight)
	for step := range min(s.layout.Horizon, limit-f.known) {
		at := f.known + step
		switch {
		case s.missing != nil && s.missing[at]:
		case s.counts:
			count, _ := s.transform.restore(float64(s.values[at] + s.effect(at)))
			ex.Target[step], ex.Weight[step] = float32(max(math.Round(count), 0)), 1
		default:
			ex.Target[step], ex.Weight[step] = (s.values[at]-s.blend.Ahead(f.known, step))*s.sign/f.unit, min(f.unit, maxWeight)
		}
	}
}

// Restore replaces the outputs for a window by the values that they stand for, and sets
// slopes to how much of a value one unit of output is. Outputs for counts are already values.
func (s *Series) Restore(known int, outputs, slopes []float64) {
	f := s.measure(known)
	for step, output := range outputs {
		if s.counts {
			factor := f.towardsBase(step, output)
			outputs[step], slopes[step] = factor*output, math.Sqrt(factor)
			continue
		}
		value, slope := s.transform.restore(float64(f.base(step)) + output*float64(f.unit))
		outputs[step], slopes[step] = value, slope*float64(f.unit)
	}
}

// towardsBase returns the factor that draws a forecast of counts to the base, by the share of
// the window that is empty. A few series hardly show a network what a young one looks like.
func (f frame) towardsBase(step int, count float64) float64 {
	l := f.series.layout
	if !l.FewSeries || f.known >= l.Window || !(count > 0) {
		return 1
	}
	empty := 1 - float64(f.known)/float64(l.Window)
	return math.Exp(empty * (float64(f.logRate(step)) - math.Log(count)))
}
