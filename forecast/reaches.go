package forecast

import (
	"math"
	"slices"
	"strconv"

	data "github.com/plume-forecast/plume/data/timeseries"
)

var reachPercents = []int{10, 50, 90}

// ReachColumns returns the columns of [Table.Reach].
func (Table) ReachColumns() []data.Column {
	columns := []data.Column{{Name: "plume-reaches", Kind: data.NumberColumn}}
	for _, percent := range reachPercents {
		columns = append(columns, data.Column{Name: "ds-q-" + strconv.Itoa(percent), Kind: data.TimeColumn, Optional: true})
	}
	return columns
}

// Reach returns the probability that a series gets to [Table.Reaches] within the horizon, and then
// the step of each of the table's times. One past the horizon is NaN.
func (t Table) Reach(f Forecast) []float64 {
	reached := f.Reaches(*t.Reaches)
	cells := []float64{reached[len(reached)-1]}
	for _, percent := range reachPercents {
		if step, _ := slices.BinarySearch(reached, float64(percent)/100); step < len(reached) {
			cells = append(cells, float64(step))
		} else {
			cells = append(cells, math.NaN())
		}
	}
	return cells
}

// WriteReach adds the cells of [Table.Reach] to a row, given the forecast's timeline.
func (Table) WriteReach(table *data.TableWriter, timeline data.Timeline, cells []float64) {
	table.Number(cells[0])
	for _, step := range cells[1:] {
		if math.IsNaN(step) {
			table.NoTime(timeline.At(0))
		} else {
			table.Time(timeline.At(int(step)))
		}
	}
}
