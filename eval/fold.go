package eval

import (
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/data"
)

const (
	defaultFolds = 8
	// maxTrainings is the most trainings of one model in one fold.
	maxTrainings = 8
	// unscored marks a series with nothing on one side of its cutoff.
	unscored = -1
)

// A Fold is one cutoff for each series, and the steps scored after it.
type Fold struct {
	Earliest, Latest data.Time // of the cutoffs of the series scored
	Scored           int       // series
	NoHistory        int       // series with no value up to their cutoff
	NoTruth          int       // series with no value in the steps after it

	period     int   // folds whose steps overlap share one, and count as one piece of evidence
	steps      []int // [series] up to its cutoff
	trainingOf []int // [series]
	trainings  []training
}

// Shared reports whether every series has the same cutoff, as `--as-of` gives it.
func (f Fold) Shared() bool { return f.Earliest.Compare(f.Latest) == 0 }

// Trainings returns how often each model is trained in the fold.
func (f Fold) Trainings() int { return len(f.trainings) }

// A training is one fit of each model, which serves some of a fold's series.
type training struct {
	dated  bool // train on everything up to cutoff; otherwise on each series up to its own
	cutoff data.Time
	series int
	merged bool // some of its series have later cutoffs
}

func (p *Plan) setFolds(b Backtest) (err error) {
	switch {
	case b.Split > 0 || p.reconstructs():
		err = p.setSplit(b.Split)
	case len(b.Cutoffs) > 0:
		if p.Folds = p.foldsAt(b.Cutoffs); len(p.Folds) == 0 {
			err = data.Invalidf("no series has values both before and just after any of the cutoffs")
		}
	default:
		err = p.setSpacedFolds(b.Folds)
	}
	if err != nil {
		return err
	}
	return p.matchIssued()
}

// setSpacedFolds counts cutoffs back from the end, a horizon apart.
func (p *Plan) setSpacedFolds(asked int) error {
	end, shared := p.commonEnd()
	count := asked
	if count == 0 {
		count = p.affordableFolds()
	}
	for back := count; back >= 1; back-- {
		var fold Fold
		if shared {
			fold = p.foldAt(end.At(-back * p.horizon))
		} else {
			fold = p.newFold(func(s data.Series) int { return len(s.Values) - back*p.horizon })
		}
		switch {
		case fold.Scored > 0:
			fold.period = len(p.Folds)
			p.Folds = append(p.Folds, fold)
		case asked > 1:
			return data.Invalidf("no series has values both before and just after a cutoff %d steps from its end; lower evaluate.folds or the horizon", back*p.horizon)
		}
	}
	if len(p.Folds) == 0 {
		return data.Invalidf("no series is long enough to test a horizon of %d: it needs values before its last %[1]d steps; lower the horizon", p.horizon)
	}
	if p.dated() {
		p.preferIssuedCutoffs(end, count)
	}
	return nil
}

// foldsAt returns the folds at those of the cutoffs that leave something to score.
func (p *Plan) foldsAt(cutoffs []data.Time) (folds []Fold) {
	var period int
	var periodEnd data.Time
	for _, cutoff := range slices.SortedFunc(slices.Values(cutoffs), data.Time.Compare) {
		fold := p.foldAt(cutoff)
		if fold.Scored == 0 {
			continue
		}
		if len(folds) == 0 || cutoff.Compare(periodEnd) >= 0 {
			first := slices.Index(fold.trainingOf, 0)
			period, periodEnd = period+1, p.panel.Series[first].Timeline.At(fold.steps[first]-1+p.horizon)
		}
		fold.period = period - 1
		folds = append(folds, fold)
	}
	return folds
}

func (p *Plan) setSplit(split int) error {
	fold := p.newFold(func(s data.Series) int {
		if split == 0 {
			return len(s.Values) * 4 / 5
		}
		return split
	})
	if fold.Scored == 0 {
		return data.Invalidf("no series has values on both sides of the split; set evaluate.split to fewer rows than a series has")
	}
	p.Folds = []Fold{fold}
	return nil
}

// affordableFolds returns the default number of folds: as many as leave the median
// series a horizon, a quarter of its length, and more than a season, to train on.
func (p *Plan) affordableFolds() int {
	// The season that the values show is not asked for: it would let them move a cutoff.
	season, length := max(p.panel.Season, p.panel.Frequency.Season()), medianLength(p.panel)
	spare := length - max(p.horizon, length/4, season+1)
	return min(max(spare/p.horizon, 1), defaultFolds)
}

func medianLength(panel data.Panel) int {
	lengths := []int{0}
	for _, s := range panel.Series {
		lengths = append(lengths, len(s.Values))
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
}

func (p *Plan) dated() bool {
	if len(p.panel.Series) == 0 {
		return false
	}
	_, ok := p.panel.Series[0].Timeline.At(0).Calendar()
	return ok
}

// commonEnd returns a timeline that starts where most series end, if they have
// dates and most do end together: at one time, or, as when the newest rows
// are late, within a week of the last and less than half a horizon from it.
func (p *Plan) commonEnd() (data.Timeline, bool) {
	var ends []data.Timeline
	for _, s := range p.panel.Series {
		if len(s.Values) > 0 {
			ends = append(ends, s.Timeline.Shift(len(s.Values)-1))
		}
	}
	if !p.dated() || len(ends) == 0 {
		return data.Timeline{}, false
	}
	slices.SortStableFunc(ends, func(a, b data.Timeline) int { return a.At(0).Compare(b.At(0)) })
	median, last := ends[len(ends)/2], ends[len(ends)-1]
	const week = 7 * 24 * time.Hour
	late := min(p.horizon/2, int(week/max(last.Frequency().Duration(), time.Second)))
	var atMedian, nearLast int
	for _, end := range ends {
		if end.At(0).Compare(median.At(0)) == 0 {
			atMedian++
		}
		if end.At(late).Compare(last.At(0)) >= 0 {
			nearLast++
		}
	}
	if 2*atMedian > len(ends) {
		return median, true
	}
	return last, 2*nearLast > len(ends)
}

// foldAt returns the fold with one cutoff for all.
func (p *Plan) foldAt(cutoff data.Time) Fold {
	fold := p.cut(func(s data.Series) int {
		i, _ := s.Timeline.Index(cutoff)
		return i + 1
	})
	fold.Earliest, fold.Latest, fold.trainings = cutoff, cutoff, []training{{dated: true, cutoff: cutoff, series: fold.Scored}}
	return fold
}

// newFold returns the fold in which each series has its own cutoff. Step numbers
// of different series say nothing of which came first, so one training serves
// all. Dates do, so a series is served by a training that saw nothing later.
func (p *Plan) newFold(steps func(data.Series) int) Fold {
	fold := p.cut(steps)
	cutoffOf := func(i int) data.Time { return p.panel.Series[i].Timeline.At(fold.steps[i] - 1) }
	var cutoffs []data.Time
	for i, served := range fold.trainingOf {
		if served != unscored {
			cutoffs = append(cutoffs, cutoffOf(i))
		}
	}
	if len(cutoffs) == 0 {
		return fold
	}
	slices.SortFunc(cutoffs, data.Time.Compare)
	fold.Earliest, fold.Latest = cutoffs[0], cutoffs[len(cutoffs)-1]
	if !p.dated() {
		fold.trainings = []training{{series: fold.Scored}}
		return fold
	}
	dates := trainingDates(cutoffs)
	for _, date := range dates {
		fold.trainings = append(fold.trainings, training{dated: true, cutoff: date})
	}
	for i, served := range fold.trainingOf {
		if served == unscored {
			continue
		}
		g, exact := slices.BinarySearchFunc(dates, cutoffOf(i), data.Time.Compare)
		if !exact {
			g--
			fold.trainings[g].merged = true
		}
		fold.trainingOf[i] = g
		fold.trainings[g].series++
	}
	return fold
}

// cut divides each series after its first steps(s) steps.
func (p *Plan) cut(steps func(data.Series) int) Fold {
	fold := Fold{steps: make([]int, len(p.panel.Series)), trainingOf: make([]int, len(p.panel.Series))}
	for i, s := range p.panel.Series {
		n := min(max(steps(s), 0), len(s.Values))
		after := s.Values[n:]
		if !p.reconstructs() {
			after = after[:min(p.horizon, len(after))]
		}
		fold.steps[i], fold.trainingOf[i] = n, unscored
		switch {
		case len(p.chosen) > 0 && !p.chosen[s.ID]:
		case !slices.ContainsFunc(s.Values[:n], known):
			fold.NoHistory++
		case !slices.ContainsFunc(after, known):
			fold.NoTruth++
		default:
			fold.trainingOf[i] = 0
			fold.Scored++
		}
	}
	return fold
}

// trainingDates picks up to maxTrainings of the sorted cutoffs: the earliest, and
// then each time the one that most shortens the waits from a training to the
// cutoffs that it serves.
func trainingDates(cutoffs []data.Time) []data.Time {
	starts := []int{0, len(cutoffs)} // of the cutoffs that each training serves, and the end
	for len(starts) <= maxTrainings {
		best, bestSaving := 0, 0.0
		for g, start := range starts[:len(starts)-1] {
			for i, end := start+1, starts[g+1]; i < end; i++ {
				if saving := (cutoffs[i].Number() - cutoffs[start].Number()) * float64(end-i); saving > bestSaving {
					best, bestSaving = i, saving
				}
			}
		}
		if best == 0 {
			break
		}
		starts = append(starts, best)
		slices.Sort(starts)
	}
	dates := make([]data.Time, len(starts)-1)
	for g := range dates {
		dates[g] = cutoffs[starts[g]]
	}
	return dates
}

func known(v float64) bool { return !math.IsNaN(v) }
