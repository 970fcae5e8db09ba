package monitor

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// An Activity counts the series that have a value at each step of a panel.
type Activity struct {
	panel    data.Panel
	zeroGaps bool
	clock    data.Timeline // step 0 is the panel's first
	starts   []int         // [series], its first step on the clock
	counts   []int         // [step]
}

// ActivityOf counts a panel's values. With zeroGaps a zero stands for a step without a row.
func ActivityOf(panel data.Panel, zeroGaps bool) Activity {
	a := Activity{panel: panel, zeroGaps: zeroGaps, starts: make([]int, len(panel.Series))}
	if len(panel.Series) == 0 {
		return a
	}
	a.clock = slices.MinFunc(panel.Series, func(s, t data.Series) int { return s.Timeline.At(0).Compare(t.Timeline.At(0)) }).Timeline
	for i, s := range panel.Series {
		a.starts[i], _ = a.clock.Index(s.Timeline.At(0))
		a.counts = append(a.counts, make([]int, max(a.starts[i]+len(s.Values)-len(a.counts), 0))...)
		for step, value := range s.Values {
			if a.present(value) {
				a.counts[a.starts[i]+step]++
			}
		}
	}
	return a
}

func (a Activity) present(value float64) bool {
	return !math.IsNaN(value) && (value != 0 || !a.zeroGaps)
}

// lastStep returns the step of a series' last value, or -1.
func (a Activity) lastStep(values []float64) int {
	step := len(values) - 1
	for step >= 0 && !a.present(values[step]) {
		step--
	}
	return step
}

// A Leap is a few values that stand after a stretch in which no series has any, and which is
// longer than any in the year before. A mistyped date makes one, and so does the end of a closure.
type Leap struct {
	From, To data.Time // the last step before the stretch, and the first after it
	Steps    int       // between them
	IDs      []string  // the series that have values after it
	// Few says that they are far fewer than had one before it. Far says that it is over twice as long as
	// any other, and a month or more.
	Few, Far bool
}

// Leap returns the earliest leap. Where the steps up to a time are known to be sound, only later ones count.
func (a Activity) Leap(sound *data.Time) (Leap, bool) {
	const leastSteps, stepsPerValue, month, year = 3, 3, 28, 380
	var filled []int
	for step, count := range a.counts {
		if count > 0 {
			filled = append(filled, step)
		}
	}
	known := 0
	if sound != nil {
		known, _ = a.clock.Index(*sound)
	}
	for i := 1; i < len(filled); i++ {
		from := max(filled[i-1], known)
		steps := filled[i] - from - 1
		if steps < max(leastSteps, stepsPerValue*(len(filled)-i)) {
			continue
		}
		longest := 0
		for j := i - 1; j > 0 && from-filled[j] < stepsIn(year, a.panel.Frequency); j-- {
			longest = max(longest, filled[j]-filled[j-1]-1)
		}
		if steps <= longest {
			continue
		}
		leap := Leap{From: a.clock.At(from), To: a.clock.At(filled[i]), Steps: steps}
		for k, s := range a.panel.Series {
			if last := a.lastStep(s.Values); last >= 0 && a.starts[k]+last >= filled[i] {
				leap.IDs = append(leap.IDs, s.ID)
			}
		}
		usual, days := a.counts[filled[i-1]], float64(steps+1)
		if step := a.panel.Frequency.Duration(); step > 0 {
			days *= step.Hours() / 24
		}
		leap.Few = usual > 1 && len(leap.IDs) <= max(usual/4, 1)
		leap.Far = steps > 2*longest && days >= month
		return leap, true
	}
	return Leap{}, false
}

// Origin returns the step whose rows a leap seems to be, under a wrong date: one at which most of its
// series have lost the value that they had in an earlier panel, or a new step exactly a month
// before the leap that they skip, though not a week before that. The end of a closure leaves no such hole.
func (a Activity) Origin(leap Leap, before data.Panel) (data.Time, bool) {
	olds, series, holes := before.ByID(), a.panel.ByID(), make([]int, len(a.counts))
	end, _ := a.clock.Index(leap.From)
	to, dated := leap.To.Calendar()
	monthBefore, week := to.AddDate(0, -1, 0), max(a.panel.Frequency.StepsPerWeek(), 1)
	for _, id := range leap.IDs {
		s, old := series[id], olds[id]
		if old == nil {
			continue
		}
		start, _ := a.clock.Index(s.Timeline.At(0))
		toOld := align(s.Timeline, old.Timeline)
		for step := 0; start+step <= end; step++ {
			if a.present(s.Values[step]) {
				continue
			}
			at := s.Timeline.At(step)
			day, _ := at.Calendar()
			usuallyOpen := step >= week && a.present(s.Values[step-week])
			if a.present(toOld.value(old.Values, step)) || dated && day.Equal(monthBefore) && at.Compare(old.Cutoff()) > 0 && usuallyOpen {
				holes[start+step]++
			}
		}
	}
	step := slices.IndexFunc(holes, func(n int) bool { return 2*n > len(leap.IDs) })
	return a.clock.At(step), step >= 0
}
