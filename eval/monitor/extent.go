package monitor

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

const (
	farRanges    = 10 // by which a value lies outside a series' range, to be far beyond it
	leastToJudge = 20 // values, before their range says what the next may be
	magnitude    = 10 // the factor between values of one size and of another
)

// An extent describes a series' values other than 0.
type extent struct {
	least, most float64
	sizes       []float64 // their absolute values
	zeros       int
}

func extentOf(values []float64) extent {
	e := extent{least: math.Inf(1), most: math.Inf(-1), sizes: make([]float64, 0, len(values))}
	for _, value := range values {
		if value == 0 {
			e.zeros++
		} else if !math.IsNaN(value) {
			e.least, e.most, e.sizes = min(e.least, value), max(e.most, value), append(e.sizes, math.Abs(value))
		}
	}
	return e
}

// farBeyond reports whether a value other than 0 lies ten times the range outside it. Values that
// never varied have their size for a range.
func (e extent) farBeyond(value float64) bool {
	width := e.most - e.least
	if width == 0 {
		width = math.Abs(e.most)
	}
	return len(e.sizes) >= leastToJudge && value != 0 && max(e.least-value, value-e.most) > farRanges*width
}

// An Extreme is a value far beyond all that its series had.
type Extreme struct {
	ID    string
	At    data.Time
	Value float64
}

// Extremes returns for each series of now the first value, new or revised, that lies ten times the
// range of its values in before outside that range, as a slip of units would.
func Extremes(before, now data.Panel) (extremes []Extreme) {
	olds := before.ByID()
	for _, s := range now.Series {
		old := olds[s.ID]
		if old == nil {
			continue
		}
		if step := slices.IndexFunc(s.Values, extentOf(old.Values).farBeyond); step >= 0 {
			extremes = append(extremes, Extreme{s.ID, s.Timeline.At(step), s.Values[step]})
		}
	}
	return extremes
}
