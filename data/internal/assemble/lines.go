package assemble

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Lines remembers where the rows after each series' last value stood, so that a fault which only
// a model can see is still reported with its line.
type Lines struct{ bySeries map[string][]stretch }

// A stretch is one file's rows of one series.
type stretch struct {
	file         string
	columns      []string // the covariates that the file has; nil means all
	timeline     timeseries.Timeline
	steps, lines []int32
}

// ahead returns the first step after the last value.
func ahead(values []float64) int {
	n := len(values)
	for n > 0 && math.IsNaN(values[n-1]) {
		n--
	}
	return n
}

func (l *Lines) add(s timeseries.Series, r *records.Records, rows, steps []int32, from int, columns []string) {
	first, _ := slices.BinarySearch(steps, int32(from))
	if len(s.Future) == 0 || first == len(steps) {
		return
	}
	own := stretch{file: r.Log.Name, columns: columns, timeline: s.Timeline, steps: slices.Clone(steps[first:])}
	for _, row := range rows[first:] {
		own.lines = append(own.lines, int32(r.Line(int(row))))
	}
	if l.bySeries == nil {
		l.bySeries = map[string][]stretch{}
	}
	l.bySeries[s.ID] = append(l.bySeries[s.ID], own)
}

// columns names the covariates that the plan's file has.
func (p Plan) columns() []string {
	names := []string{}
	for _, c := range p.Covariates {
		if c.Index >= 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

// Find returns the place of a series' covariate at a time. The plan's comes before the data's.
func (l Lines) Find(id, covariate string, t timeseries.Time) (file string, line int, ok bool) {
	for _, own := range slices.Backward(l.bySeries[id]) {
		step, _ := own.timeline.Index(t)
		if i := slices.Index(own.steps, int32(step)); i >= 0 && (own.columns == nil || slices.Contains(own.columns, covariate)) {
			return own.file, int(own.lines[i]), true
		}
	}
	return "", 0, false
}
