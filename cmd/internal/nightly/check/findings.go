// Package check judges tonight's file by what it does to the forecast, in three steps. [Compare]
// finds what differs from the stored history, [Findings.Measure] forecasts with and without each
// difference, and [Findings.Verdict] turns the two into publish, needs a look, set aside or refuse.
package check

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Delivery is tonight's file, with what the store knows of the last.
type Delivery struct {
	Tonight, Stored data.Panel
	Flags           map[string]record.Flag
	Published       []forecast.Forecast // the last, if they are of the same quantities
	// Unterminated is the id of the file's last series, if its last line has no line end.
	Unterminated string
}

// Findings say how a delivery differs from the stored history.
type Findings struct {
	Delivery
	series []*finding // of those that both have
	total  float64    // of the forecast from the stored history
}

// A finding is how one series differs. Zeros are left out of its counts, since they may stand for no row.
type finding struct {
	old, now *data.Series
	flag     record.Flag

	stored, arrived, revised, withdrawn int
	zeroed, shortened                   int // among the revised; among the withdrawn, at the end
	corrected                           int // the steps up to the last flagged value that has changed or gone

	size, zeroShare float64 // of the stored values: the mean size of those other than 0, and the share of 0
	least, most     float64 // of those other than 0
	was, is, jumps  float64 // the sizes of the revised values, and of those changes that are jumps
	// restores says that the revised values are much nearer those of the season before than the stored ones were.
	restores, recent bool
	example          value // the latest that was revised or withdrawn
	surprise         value // the arrival furthest outside its published band, or one that had none
	surprised, cut   bool  // cut: with more digits, the last value would have been within its band

	revisions, arrivals Effect
}

type value struct {
	at      data.Time
	was, is float64
}

// Compare is the first step.
func Compare(d Delivery) *Findings {
	fs, olds, published := &Findings{Delivery: d}, d.Stored.ByID(), byID(d.Published)
	season := max(d.Tonight.Season, d.Tonight.Frequency.Season(), 1)
	for i := range d.Tonight.Series {
		now := &d.Tonight.Series[i]
		if old := olds[now.ID]; old != nil && len(now.Values) > 0 {
			f := &finding{old: old, now: now, flag: d.Flags[now.ID]}
			f.compare(season, published[now.ID])
			fs.series = append(fs.series, f)
		} else if old != nil {
			fs.series = append(fs.series, &finding{old: old, now: now, stored: nonzero(old.Values), withdrawn: nonzero(old.Values)})
		}
	}
	return fs
}

// history returns the stored values at tonight's steps, without the flagged ones that tonight's file takes back.
func (f *finding) history() (values []float64, corrected int) {
	line := f.now.Timeline
	end, _ := line.Index(f.old.Cutoff())
	values = lay(f.old.Values, f.old.Timeline, line, max(end+1, len(f.now.Values)))
	if f.flag.Run > 0 && f.now.Cutoff().Compare(f.flag.After) >= 0 {
		for i := max(f.now.StepsUntil(f.flag.After), 0); i < min(f.now.StepsUntil(f.flag.To), len(values)); i++ {
			if is := at(f.now.Values, i); !math.IsNaN(values[i]) && (math.IsNaN(is) || jumps(values[i], is)) {
				values[i], corrected = math.NaN(), i+1
			}
		}
	}
	return values, corrected
}

// jumps reports whether a value changes by over a half, which a top-up seldom does.
func jumps(was, is float64) bool { return math.Abs(is-was) > min(math.Abs(was), math.Abs(is))/2 }

// arrives reports whether a value is new. One that takes the place of a 0 is a late row.
func arrives(was, is float64) bool { return was != is && !math.IsNaN(is) && !(math.Abs(was) > 0) }

// topsUp reports whether a value is the newest stored one with some more rows. It counts as new, since
// the forecast would otherwise rest on it as if the next value were not short too.
func (f *finding) topsUp(step int, was, is float64) bool {
	return is > was && was > 0 && !jumps(was, is) && f.now.Timeline.At(step).Compare(f.old.Cutoff()) == 0
}

func (f *finding) compare(season int, published *forecast.Forecast) {
	const rounding, week = 0.05, 7
	var history []float64
	history, f.corrected = f.history()
	usual := slices.Repeat([]float64{math.NaN()}, season)
	rows, zeros, wasOff, isOff := f.now.Observed(), 0, 0.0, 0.0
	f.recent, f.least, f.most = true, math.Inf(1), math.Inf(-1)
	for i, was := range history {
		is := at(f.now.Values, i)
		if math.Abs(was) > 0 {
			f.stored, f.size, f.least, f.most = f.stored+1, f.size+math.Abs(was), min(f.least, was), max(f.most, was)
		} else if was == 0 {
			zeros++
		}
		switch {
		case was == is:
			usual[i%season] = is
		case arrives(was, is):
			f.arrive(i, is, published)
		case f.topsUp(i, was, is):
			f.arrived++
		case !(math.Abs(was) > 0), math.IsNaN(is) && i == rows-1: // the reader masks a step that is unfinished
		case math.IsNaN(is):
			f.withdrawn, f.example = f.withdrawn+1, value{f.now.Timeline.At(i), was, is}
			f.shortened += OneIf[int](i >= rows)
		default:
			f.revised, f.zeroed = f.revised+OneIf[int](math.Abs(is-was) > rounding*math.Abs(was)), f.zeroed+OneIf[int](is == 0)
			f.was, f.is, f.example = f.was+math.Abs(was), f.is+math.Abs(is), value{f.now.Timeline.At(i), was, is}
			f.jumps += math.Abs(is-was) * OneIf[float64](jumps(was, is))
			wasOff, isOff = wasOff+math.Abs(was-usual[i%season]), isOff+math.Abs(is-usual[i%season])
			f.recent = f.recent && i >= len(history)-2*max(season, week)
		}
	}
	f.size, f.zeroShare, f.restores = f.size/float64(max(f.stored, 1)), float64(zeros)/float64(max(zeros+f.stored, 1)), 2*isOff < wasOff
	// A file that holds a rolling window drops as many old steps as it gains new ones.
	start, grown := f.old.StepsUntil(f.now.Timeline.At(-1)), max(f.old.StepsUntil(f.now.Cutoff())-len(f.old.Values), 0)
	dropped := nonzero(f.old.Values[:min(max(start-grown, 0), len(f.old.Values))])
	f.stored, f.withdrawn = f.stored+dropped, f.withdrawn+dropped
}

// arrive holds a new value against the band that was published for it.
func (f *finding) arrive(step int, y float64, published *forecast.Forecast) {
	f.arrived++
	when, mean, lo, hi := f.now.Timeline.At(step), math.NaN(), math.NaN(), math.NaN()
	if published != nil {
		if i, ok := published.Timeline.Index(when); ok {
			mean, lo, hi = at(published.Mean, i), at(widest(*published).Lo, i), at(widest(*published).Hi, i)
		}
	}
	if lo <= y && y <= hi {
		return
	}
	if !f.surprised || !(math.Abs(y-mean) <= math.Abs(f.surprise.is-f.surprise.was)) {
		f.surprised, f.surprise = true, value{when, mean, y}
	}
	for scale := 10.0; step == len(f.now.Values)-1 && y >= 1 && y*scale <= hi && y == math.Trunc(y); scale *= 10 {
		f.cut = f.cut || (y+1)*scale > lo
	}
}

// lay returns values at the first n steps of another timeline, which may have another calendar.
func lay(values []float64, from, to data.Timeline, n int) []float64 {
	laid := make([]float64, n)
	shift, _ := from.Index(to.At(0))
	sameStep := from.Frequency().SameStep(to.Frequency())
	for i := range laid {
		step, found := i+shift, true
		if !sameStep {
			step, found = from.Index(to.At(i))
		}
		if laid[i] = at(values, step); !found {
			laid[i] = math.NaN()
		}
	}
	return laid
}

func at(values []float64, i int) float64 {
	if uint(i) < uint(len(values)) {
		return values[i]
	}
	return math.NaN()
}

// OneIf returns 1 or 0.
func OneIf[T int | float64](is bool) T {
	if is {
		return 1
	}
	return 0
}

func nonzero(values []float64) (n int) {
	for _, value := range values {
		n += OneIf[int](math.Abs(value) > 0)
	}
	return n
}
