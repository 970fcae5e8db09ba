package smoothing

import "github.com/plume-forecast/plume/forecast/internal/arith"

// A shiftWatch recognises a new level: a run of errors, all on one side, and each well beyond
// any for a long time.
type shiftWatch struct {
	needed, run int
	worst       float32 // fades
	last, peak  float32 // of the run so far
}

func newShiftWatch(season int) shiftWatch {
	w := shiftWatch{needed: 2, worst: 3}
	if IsDay(season) { // errors persist within a day, and one odd day is no new level
		w.needed = season / 2
	}
	return w
}

// shifted reports whether an error completes a run.
func (w *shiftWatch) shifted(miss float32) bool {
	const beyond, fade = 1.5, 0.995
	if w.run++; arith.Abs(miss) <= beyond*w.worst {
		w.run = 0
	} else if miss*w.last < 0 {
		w.run = 1
	}
	w.last, w.peak = miss, arith.AtLeast(arith.Abs(miss), w.peak)
	complete := w.run == w.needed
	if w.run == 0 || complete {
		w.worst, w.peak, w.run = arith.AtLeast(fade*w.worst, arith.Clip(w.peak, 2*w.worst+1)), 0, 0
	}
	return complete
}

// IsDay reports whether a season looks like a day, so that a week is seven of them.
func IsDay(season int) bool { return season%24 == 0 }
