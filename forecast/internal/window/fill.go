package window

import (
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
	"github.com/plume-forecast/plume/nn"
)

// Fill writes the example that forecasts from the first known steps. Its targets are the
// steps from there to the limit.
func (s *Series) Fill(ex *nn.Example, known, limit int) {
	f := s.measure(known)
	f.fillEncoder(ex.Encoder)
	f.fillDecoder(ex)
	f.fillLinear(ex.Linear)
	f.setTargets(ex, limit)
	ex.Counts, ex.LogSpread = s.counts, f.logSpread()
	if limit == known && s.layout.FewSeries && !s.counts {
		// A shock may yet be undone. Training does not see this, since from one series' one
		// shock a network would learn to cancel it.
		shock := shockShare * s.blend.Shock[known-1] / f.unit
		ex.LogSpread += log32(1+shock*shock) / 2
	}
}

// FillPretraining writes an example for the autoencoder that shares the forecaster's
// encoder. Its decoder reads only positions, and rebuilds the window's values.
func (s *Series) FillPretraining(ex *nn.Example, known int) {
	s.measure(known).fillEncoder(ex.Encoder)
	shape, patch := s.layout.Encoder(), s.layout.Patch
	for step := range shape.Steps {
		ex.Decoder[step] = position(step, shape.Steps)
		input := ex.Encoder[step*shape.Width:]
		for i, value := range input[:patch] {
			ex.Target[step*patch+i], ex.Weight[step*patch+i] = value, input[2*patch]
		}
	}
	clear(ex.Offset)
	ex.Counts, ex.LogSpread = false, 0
}

// position spreads the steps over (−1, 1).
func position(step, steps int) float32 { return float32(2*step+1)/float32(steps) - 1 }

const (
	firstLogSpread = 0.3  // log σ of an untrained network, in units
	shockShare     = 0.25 // of a recent shock, added to σ
)

// logSpread is where log σ starts: at the unit, and wider after a gap at the end of the history.
func (f frame) logSpread() float32 {
	s := f.series
	if s.counts {
		return f.logDispersion()
	}
	gap := 0
	for s.missing != nil && gap < f.known && s.missing[f.known-1-gap] {
		gap++
	}
	if gap == 0 {
		return firstLogSpread
	}
	drift := s.blend.Best.Level * s.blend.Best.Level
	return firstLogSpread + log32(1+float32(gap)*drift/(1+drift*float32(s.layout.Horizon)/2))/2
}

func (f frame) fillEncoder(dst []float32) {
	s, l := f.series, f.series.layout
	patch, steps := l.Patch, ceilDiv(l.Window, l.Patch)
	start, oldest := f.known-steps*patch, max(f.known-l.Window, 0)
	bySwing, byUnit, contrast := s.sign/f.swing, s.sign/f.unit, log32(f.swing/f.unit)/2
	var room [3]complex128
	phases := s.phases(room[:0], start)
	for ; start < f.known; start += patch {
		end := start + patch
		from := min(max(start, oldest), end)
		values, errors := dst[:patch], dst[patch:2*patch]
		dst[2*patch], dst[2*patch+1] = 0, contrast
		if from > start {
			clear(dst[:2*patch])
		}
		if from < end {
			scaleInto(values[from-start:], s.values[from:end], f.centre, bySwing)
			scaleInto(errors[from-start:], s.blend.Errors[from:end], 0, byUnit)
			dst[2*patch] = float32(s.observed(from, end)) / float32(patch)
		}
		dst = s.putKnownAhead(dst[2*patch+encoderFacts:], phases, start, f.known)
		for _, c := range s.past {
			dst = c.put(dst, start, patch)
		}
	}
}

func (f frame) fillDecoder(ex *nn.Example) {
	s, l := f.series, f.series.layout
	patch, steps := l.Patch, ceilDiv(l.Horizon, l.Patch)
	facts := f.describe()
	var room [3]complex128
	phases := s.phases(room[:0], f.known)
	dst := ex.Decoder
	for step := range steps {
		patterns, first := dst[:patch], step*patch
		repeatInto(patterns, s.blend.Pattern[f.known:][:s.blend.Season], first)
		dst = f.putEarlier(dst[patch:], patterns, l.Season, first)
		if smoothing.IsDay(l.Season) {
			dst = f.putEarlier(dst, patterns, 7*l.Season, first)
		}
		scaleInto(patterns, patterns, 0, s.sign/f.swing)
		facts[0] = position(step, steps)
		copy(dst, facts[:])
		dst = s.putKnownAhead(dst[decoderFacts:], phases, f.known+first, f.known+s.reach)
		for _, c := range s.static {
			dst = c.put(dst, 0, 1)
		}
	}
	clear(ex.Offset)
	if s.counts {
		for step := range l.Horizon {
			ex.Offset[step] = f.logRate(step)
		}
	}
}

// putEarlier writes how far the last cycle stood from the base, over the patch that starts
// so many steps after the cutoff. It returns the rest of dst.
func (f frame) putEarlier(dst, patterns []float32, cycle, first int) []float32 {
	earlier, rest := dst[:len(patterns)], dst[len(patterns):]
	if cycle > f.known {
		clear(earlier)
		return rest
	}
	repeatInto(earlier, f.series.values[f.known-cycle:f.known], first)
	centre, by := f.centre, f.series.sign/f.unit/2
	for i, pattern := range patterns {
		earlier[i] = arith.Clip((earlier[i]-centre-pattern)*by, maxDeviations)
	}
	return rest
}

// repeatInto fills dst from a cycle that goes round for ever, starting so many steps in.
func repeatInto(dst, cycle []float32, first int) {
	for done := copy(dst, cycle[first%len(cycle):]); done < len(dst); {
		done += copy(dst[done:], cycle)
	}
}

// describe returns the facts that every decoder step reads, after a place for its position.
func (f frame) describe() [decoderFacts]float32 {
	s := f.series
	rise := s.sign * s.blend.Slope[f.known-1] * float32(s.layout.Horizon) / f.unit
	facts := [decoderFacts]float32{1: log32(f.unit), 2: arith.Clip(rise/2, 4), 3: f.growth, 5: arith.Clip(s.sign*s.blend.Shock[f.known-1]/f.unit/4, 3)}
	if s.counts {
		facts[4], facts[5] = 1, f.logRate(0)/2
	}
	return facts
}

func (f frame) fillLinear(dst []float32) {
	s, steps := f.series, f.series.layout.linearSteps()
	clear(dst)
	if s.counts { // their outputs are logarithms, which the same weights would not suit
		return
	}
	from := max(f.known-steps, 0)
	scaleInto(dst[steps-(f.known-from):], s.blend.Errors[from:f.known], 0, s.sign/f.unit/2)
	lead := s.layout.leadSteps()
	for i, c := range s.past {
		for back := 1; back <= min(lead, f.known); back++ {
			if value := c.values[f.known-back]; !c.coded && !arith.IsNaN(value) {
				dst[steps+(i+1)*lead-back] = arith.Clip(value, maxDeviations)
			}
		}
	}
}

func (s *Series) phases(dst []complex128, step int) []complex128 {
	for _, cycle := range s.layout.Cycles {
		dst = append(dst, cycle.phase(s.timeline, step))
	}
	return dst
}

// putKnownAhead writes the calendar and future covariates of the patch that starts at a
// step, as unknown from the end on. It turns the phases on by a patch, and returns the rest of dst.
func (s *Series) putKnownAhead(dst []float32, phases []complex128, start, end int) []float32 {
	for i, phase := range phases {
		dst[0], dst[1], dst = float32(real(phase)), float32(imag(phase)), dst[2:]
		phases[i] *= s.strides[i]
	}
	for _, c := range s.ahead {
		c.values = c.values[:min(end, len(c.values))]
		dst = c.put(dst, start, s.layout.Patch)
	}
	return dst
}

func scaleInto(dst, values []float32, centre, by float32) {
	dst = dst[:len(values)]
	for i, value := range values {
		dst[i] = (value - centre) * by
	}
}
