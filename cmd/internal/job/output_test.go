package job

import (
	"errors"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestALongOutputIsWrittenAsItIsMade(t *testing.T) {
	const series, horizon = 4000, 1000
	failure := errors.New("failed")
	for _, failAt := range []int{3, series - 1, series} {
		var table, notes strings.Builder
		j, writtenBeforeTheLast := &Job{Stdout: &table, Console: console.New(&notes)}, 0
		forecasts := func(yield func(forecast.Forecast, error) bool) {
			for i := range series {
				f := forecast.New(data.Series{ID: strings.Repeat("s", 40)}, []float64{1}, nil)
				if f.Method, writtenBeforeTheLast = "naive", table.Len(); i == failAt {
					yield(f, failure)
					return
				}
				if !yield(f, nil) {
					return
				}
			}
		}
		err := j.writeForecasts(t.Context(), Output{}, forecast.Model{Horizon: horizon}, view{shown: data.Panel{Series: make([]data.Series, series)}}, forecasts)
		switch rows := strings.Count(table.String(), "\n") - 1; {
		case failAt < series && !errors.Is(err, failure), failAt == 3 && table.Len() > 0:
			t.Errorf("a failure at %d gave %v and %d rows", failAt, err, rows)
		case failAt == series && (err != nil || rows != series || writtenBeforeTheLast == 0 || !strings.Contains(notes.String(), "3995 more")):
			t.Errorf("%v, %d rows, %d bytes before the last forecast, and the notes %q", err, rows, writtenBeforeTheLast, &notes)
		}
	}
}
