package forecast

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
)

// A subject is a prepared series: a [window.Series] or a [window.Mirror].
type subject interface {
	Fill(ex *nn.Example, known, limit int)
	Restore(known int, outputs, slopes []float64)
	Cutoffs(limit int) (first, last int)
	Counts() bool
}

// A course is one training series, prepared with and without its held-out steps.
type course struct {
	values      []float64
	early, late subject
	known       int // steps before those held out
}

// A lesson is the windows of one series that a phase of training may see.
type lesson struct {
	subject
	first, last, limit int
}

type lessons []lesson

func (l *lessons) add(s subject, limit int) {
	if first, last := s.Cutoffs(limit); first <= last {
		*l = append(*l, lesson{s, first, last, limit})
	}
}

// fewSeries is the size of panel below which networks would learn one history's drift as a law.
const fewSeries = 20

// withUpsideDown turns a quarter of the windows over, where a series allows it.
func (l lessons) withUpsideDown() (all lessons) {
	for _, upright := range l {
		turned := upright
		if series := upright.subject.(*window.Series).UpsideDown(); series != nil {
			turned.subject = series
		}
		all = append(all, upright, upright, upright, turned)
	}
	return all
}

// pick draws a series evenly, then a cutoff: with the chance recency its distance from the
// end goes as the square of a uniform number, and otherwise it is uniform.
func (l lessons) pick(random uint64, recency float64) (lesson *lesson, known int) {
	index, _ := bits.Mul64(random, uint64(len(l)))
	lesson = &l[index]
	back := uniform(mix(random, 0))
	if uniform(mix(random, 1)) < recency {
		back *= back
	}
	return lesson, lesson.last - int(back*float64(lesson.last-lesson.first+1))
}

// A heldCut is a window whose outcomes the early phase never sees.
type heldCut struct {
	cut
	outcomes []float64 // may be shorter than the horizon
}

const (
	residualShare     = 0.15    // of the windows, for the variance of that name
	heldPaths         = 300     // horizons wanted over the whole panel
	leastHeldHorizons = 2       // for each series, since all of a panel may share one horizon's luck
	maxHeldErrors     = 100_000 // kept in a model file
	maxHeldCuts       = 5000
)

// heldSteps returns how many steps at the end of a series are held out at first.
func (p *Plan) heldSteps(length, series int) int {
	m := p.untrained.model
	switch {
	case p.from != nil:
		return 0
	case m.Task == TaskReconstruct && (m.Variance == Residual || m.Calibration == Conformal):
		return int(math.Round(residualShare * float64(length-m.Window+1)))
	case m.Variance == Residual:
		return int(math.Round(residualShare * float64(length)))
	case m.Calibration == NoCalibration:
		return 0
	}
	wanted := max(m.Horizon*heldPaths/series, leastHeldHorizons*m.Horizon, 4*heldPaths/series)
	return max(min(wanted, length/5), min(m.Horizon, length/3))
}

// schedule settles what each phase trains on, the held-out cuts, and the number of steps.
func (p *Plan) schedule(courses []course, c census, structure float64) {
	windows := 0
	for _, course := range courses {
		p.early.add(course.early, course.known)
		p.late.add(course.late, len(course.values))
	}
	for _, lesson := range p.late {
		windows += lesson.last - lesson.first + 1
	}
	if len(p.early) > 0 {
		p.holdOut(courses)
	}
	m := &p.untrained.model
	if p.steps = cmp.Or(m.Steps, m.defaultSteps(c, windows, structure)); m.Epochs == 0 {
		m.Steps = p.steps
	}
}

// holdOut picks cutoffs all through the held-out steps.
func (p *Plan) holdOut(courses []course) {
	steps, reconstruct := p.untrained.steps(), p.untrained.model.Task == TaskReconstruct
	held := 0
	p.heldSeries = len(courses)
	for _, course := range courses {
		held += len(course.values) - course.known
	}
	share := float64(min(max(maxHeldErrors/steps, 32), maxHeldCuts)) / float64(held)
	for i, course := range courses {
		_, lastTrained := course.early.Cutoffs(course.known)
		first, last := course.early.Cutoffs(len(course.values))
		for known := max(first, lastTrained+1); known <= last; known++ {
			seed := mix(uint64(i), uint64(known))
			if uniform(seed) > share {
				continue
			}
			outcomes := course.values[known:min(known+steps, len(course.values))]
			if reconstruct {
				outcomes = course.values[known-steps : known]
			}
			p.heldOut = append(p.heldOut, heldCut{cut{course.early, known, seed}, outcomes})
		}
		p.heldValues += window.Observed(course.values[course.known:])
	}
}
