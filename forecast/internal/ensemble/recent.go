package ensemble

import (
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// A forecasting network reads no further back than this many steps, or 16 seasons if that is more.
const mostHistorySteps = 1 << 18

// Recent returns the panel without the distant past of very long series, which would cost a
// forecasting network time and memory and tell it nothing.
func Recent(panel data.Panel, season int) data.Panel {
	keep := max(mostHistorySteps, 16*season)
	tooLong := func(s data.Series) bool { return len(s.Values) > keep }
	if !slices.ContainsFunc(panel.Series, tooLong) {
		return panel
	}
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		if !tooLong(s) {
			continue
		}
		first := len(s.Values) - keep
		panel.Series[i] = s.Between(first, len(s.Values))
		for column, values := range s.Future { // these run on past the cutoff
			panel.Series[i].Future[column] = values[min(first, len(values)):]
		}
	}
	return panel
}
