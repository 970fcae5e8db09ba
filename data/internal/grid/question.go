package grid

import (
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// ask turns a refusal into a question, by the options that would mend it.
func ask(r *records.Records, err error, given, mended timeseries.Options) error {
	const frequency, duplicates, gaps = "data.frequency", "data.duplicates", "data.gaps"
	combining := func(step, name string) []invalid.Choice {
		sum := invalid.Choose("Add up each "+name, frequency, step).And(duplicates, string(timeseries.DuplicatesSum))
		if mended.Gaps == timeseries.GapsZero || mended.Frequency != step {
			sum = sum.And(gaps, string(timeseries.GapsZero))
		}
		mean := invalid.Choose("Average each "+name, frequency, step).And(duplicates, string(timeseries.DuplicatesMean))
		return []invalid.Choice{sum, mean.And(gaps, string(timeseries.GapsMissing))}
	}
	var choices []invalid.Choice
	switch {
	case mended.Frequency == given.Frequency:
		return invalid.Ask(err, "Some steps have no row. What does that mean?",
			invalid.Choose("Nothing happened: the value was 0", gaps, string(timeseries.GapsZero)),
			invalid.Choose("The value is unknown", gaps, string(timeseries.GapsMissing)))
	case mended.Frequency == "D":
		choices = append(combining("D", "day"), combining("W", "week")[0], combining("MS", "month")[0])
	case mended.Frequency != timeseries.NoFrequency:
		choices = combining(mended.Frequency, "step of "+mended.Frequency)
	case r.Axis.Kind != column.Steps && given.Frequency == "":
		choices = append(combining("D", "day"), combining("MS", "month")...)
	}
	if mended.Frequency == timeseries.NoFrequency && given.Gaps == "" {
		choices = append(choices, invalid.Choose("Keep the steps, and treat those without a row as unknown", gaps, string(timeseries.GapsMissing)))
	}
	return invalid.Ask(err, "The rows are not evenly spaced in time. How should they become steps?",
		append(choices, invalid.Choose("Take each row as one step, whatever its time", frequency, timeseries.NoFrequency))...)
}
