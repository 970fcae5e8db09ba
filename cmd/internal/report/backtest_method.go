package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// method says where the data was cut.
func (b backtest) method() []string {
	first, last := b.Folds[0], b.Folds[len(b.Folds)-1]
	var shared, trainings = true, 0
	for _, fold := range b.Folds {
		shared, trainings = shared && fold.Shared(), max(trainings, fold.Trainings())
	}
	where := fmt.Sprintf("between %s and %s", first.Earliest, last.Latest)
	if shared && len(b.Folds) == 1 {
		where = "at " + first.Earliest.String()
	}
	if b.Reconstruct {
		return []string{fmt.Sprintf("The data was split %s. Each model trained on the first part, and was scored at every position of every window of the rest.", where)}
	}
	lines := []string{fmt.Sprintf("Each model forecast %s from %s (%s), knowing nothing later.", b.ahead(), plural(len(b.Folds), "cutoff", "cutoffs"), where)}
	if !shared {
		lines = append(lines, "The series do not share a cutoff: each has its own, counted along its own steps.")
	}
	if trainings > 1 {
		lines = append(lines, fmt.Sprintf("Each fold trained a model up to %d times, so that no forecast draws on a later date of another series.", trainings))
	}
	ranked := "Models are ranked by " + string(b.Measure)
	if b.Measure != eval.MAE && b.Season > 1 {
		ranked += fmt.Sprintf(", scaled by the change over %d steps, or over one where a series has no more history", b.Season)
	}
	return append(lines, ranked+".")
}

// caveats counts what could not be scored, and says where a fallback stood in.
func (b backtest) caveats() []string {
	var lines []string
	note := func(n int, format string, args ...any) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf(format, append([]any{Count(n)}, args...)...))
		}
	}
	var noHistory, noTruth []string
	for _, fold := range b.Folds {
		noHistory, noTruth = append(noHistory, Count(fold.NoHistory)), append(noTruth, Count(fold.NoTruth))
	}
	byFold := func(reason string, counts []string) {
		if slices.ContainsFunc(counts, func(count string) bool { return count != "0" }) {
			lines = append(lines, fmt.Sprintf("Series left out for having %s, at each cutoff in turn: %s.", reason, strings.Join(counts, ", then ")))
		}
	}
	byFold("no value before the cutoff", noHistory)
	byFold("nothing to score after the cutoff", noTruth)
	first := b.Models[0]
	note(first.Uncovered, "Forecasts left out because their future covariates stop within the horizon: %s.")
	note(first.NoScale, "MASE, RMSSE and MSIS leave out %s of %s series, which never changed before the cutoff.", Count(first.Scored))
	note(first.NoSize, "WAPE and bias cannot score %s of %s series on their own, whose actual values are all zero.", Count(first.Scored))
	for _, e := range b.Models {
		if e.Issued {
			lines = append(lines, fmt.Sprintf("%s lacks %s of the forecasts asked of it. Every model is scored on the same %s.",
				b.name(e), Count(e.Lacking), plural(e.Overall.Points, "value", "values")))
		}
		note(fallbacks(e), "A simpler method stood in for %[2]s in %[1]s of its forecasts.", b.name(e))
	}
	return lines
}

func fallbacks(e *eval.Evaluation) int {
	var n int
	for _, forecasts := range e.Forecasts {
		for i := range forecasts {
			if e.Model.Kind != "" && forecast.Kind(forecasts[i].Method) != e.Model.Kind {
				n++
			}
		}
	}
	return n
}
