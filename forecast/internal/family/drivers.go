package family

import data "github.com/plume-forecast/plume/data/timeseries"

// MostLedSeries is the size of the largest panel in which leaders are sought.
const MostLedSeries = 50

// Guesses says where the plans of a batch had holes, which have been filled. By a series' id and a
// future covariate's name in lower case, it holds for each step ahead the likely error, as a share
// of the covariate's standard deviation. That is 0 where there was no hole.
type Guesses map[string]map[string][]float64

// A Led model forecasts some series from others, which it finds in a panel's Related.
type Led interface {
	// Leaders returns the ids of those others.
	Leaders() []string
	// WithoutLeaders returns a warning for each leader of a series that the panel lacks.
	WithoutLeaders(panel data.Panel, series data.Series) []string
}
