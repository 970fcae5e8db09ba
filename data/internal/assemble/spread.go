package assemble

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/timeseries"
)

// spread puts each row's value at its step among n, combining the rows that share one.
func spread(valueOf func(row int) float64, rows, steps []int32, n int, combine timeseries.Duplicates) []float64 {
	values := column.Missing(n)
	for i := 0; i < len(rows); {
		next := i + 1
		for next < len(rows) && steps[next] == steps[i] {
			next++
		}
		if next == i+1 || combine != timeseries.DuplicatesSum && combine != timeseries.DuplicatesMean {
			values[steps[i]] = valueOf(int(rows[next-1]))
		} else {
			values[steps[i]] = combined(valueOf, rows[i:next], combine)
		}
		i = next
	}
	return values
}

// combined sums or averages the values that are not missing, in an order that does not depend on the rows'.
func combined(valueOf func(row int) float64, rows []int32, combine timeseries.Duplicates) float64 {
	values := make([]float64, 0, 16)
	for _, row := range rows {
		if x := valueOf(int(row)); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	sum := 0.0
	for _, x := range values {
		sum += x
	}
	if combine == timeseries.DuplicatesMean || len(values) == 0 {
		return sum / float64(len(values))
	}
	return sum
}
