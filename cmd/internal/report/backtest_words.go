package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// A verdict is the outcome of a backtest in a manager's words.
type verdict struct {
	best     *eval.Evaluation
	headline string
	details  []string
	tone     Tone
}

func verdictOf(r *eval.Result) verdict {
	ranking := r.Ranking()
	best := ranking[0]
	v := verdict{best: best}
	subject := capitalized(modelName(best))
	if len(ranking) > 1 {
		subject += " did best: it"
	}
	subject += " was off by " + miss(best.Overall)
	rule := baselineRule(r)
	switch g := best.Gain; {
	case r.Reconstruct:
		v.headline = subject + " in rebuilding values that it had not trained on."
	case best == r.Baseline && len(ranking) > 1:
		v.headline, v.tone = fmt.Sprintf("No model beat simply %s, which was off by %s.", rule, miss(best.Overall)), Warn
	case best == r.Baseline || math.IsNaN(g.Share):
		v.headline = subject + "."
	case g.Share <= 0:
		v.headline, v.tone = fmt.Sprintf("%s, which is no better than simply %s.", subject, rule), Bad
	case g.Significant():
		v.headline, v.tone = fmt.Sprintf("%s, a real improvement on simply %s.", subject, rule), Good
	default:
		v.headline, v.tone = fmt.Sprintf("%s, but its lead over simply %s could be chance.", subject, rule), Warn
	}
	v.details = []string{biasSentence(best.Overall) + bandSentence(best.Overall)}
	if v.tone == Good && coverageMiss(best.Overall, len(r.Levels)-1) < 0 {
		v.tone = Warn
	}
	if len(ranking) > 1 && ranking[1] != r.Baseline {
		v.details = append(v.details, runnerUpSentence(r.Compare(best, ranking[1]), ranking[1]))
	}
	return v
}

// miss states the error in percent where there is a total to compare it with.
func miss(s eval.Scores) string {
	if math.IsNaN(s.WAPE) {
		return Number(s.MAE) + " on average"
	}
	return Percent(s.WAPE / 100)
}

func modelName(e *eval.Evaluation) string {
	switch {
	case e.Model.Kind.Network() && strings.Contains(e.Label, "%"):
		return "the dropout list " + e.Label
	case strings.HasPrefix(e.Label, string(e.Model.Kind)):
		return "the " + e.Label + " model"
	}
	return "the model “" + e.Label + "”"
}

func capitalized(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }

func baselineRule(r *eval.Result) string {
	if r.Season == 1 {
		return "repeating the last value"
	}
	return "repeating the last " + periodName(r, r.Season, "season")
}

// periodName returns the everyday word for so many steps, if there is one.
func periodName(r *eval.Result, steps int, otherwise string) string {
	if r.Panel.Frequency.String() == "B" && steps == 1 {
		return "business day"
	}
	hours := float64(steps) * r.Panel.Frequency.Duration().Hours()
	for name, length := range map[string]float64{"hour": 1, "day": 24, "week": 168, "month": 730.5, "quarter": 2191.5, "year": 8766} {
		if math.Abs(hours/length-1) < 0.005 {
			return name
		}
	}
	return otherwise
}

// ahead says how far the models forecast, such as "28 days ahead".
func ahead(r *eval.Result) string {
	step := periodName(r, 1, "step")
	return plural(r.Horizon, step, step+"s") + " ahead"
}

func biasSentence(s eval.Scores) string {
	switch {
	case math.IsNaN(s.Bias):
		return ""
	case math.Abs(s.Bias) < 0.05:
		return "In total it ran neither high nor low. "
	case s.Bias > 0:
		return "In total it ran " + Percent(s.Bias/100) + " too high. "
	}
	return "In total it ran " + Percent(-s.Bias/100) + " too low. "
}

func bandSentence(s eval.Scores) string {
	top := len(s.Bands) - 1
	judgement := [...]string{"so it is too narrow to plan on", "in line with its promise", "more than it promises"}[1+coverageMiss(s, top)]
	return fmt.Sprintf("Its %s held %s of the actual values, %s.", chart.BandName(s.Bands[top].Level), Percent(s.Coverage()), judgement)
}

func runnerUpSentence(lead eval.Gain, second *eval.Evaluation) string {
	if lead.Significant() {
		return fmt.Sprintf("It has %s less error than the runner-up, %s, which is more than chance.", Percent(lead.Share), modelName(second))
	}
	return fmt.Sprintf("This test cannot tell it from the runner-up, %s.", modelName(second))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// method says where the data was cut.
func method(r *eval.Result) []string {
	first, last := r.Folds[0], r.Folds[len(r.Folds)-1]
	var shared, trainings = true, 0
	for _, fold := range r.Folds {
		shared, trainings = shared && fold.Shared(), max(trainings, fold.Trainings())
	}
	where := fmt.Sprintf("between %s and %s", first.Earliest, last.Latest)
	if shared && len(r.Folds) == 1 {
		where = "at " + first.Earliest.String()
	}
	if r.Reconstruct {
		return []string{fmt.Sprintf("The data was split %s. Each model trained on the first part, and was scored at every position of every window of the rest.", where)}
	}
	lines := []string{fmt.Sprintf("Each model forecast %s from %s (%s), knowing nothing later.",
		ahead(r), plural(len(r.Folds), "cutoff", "cutoffs"), where)}
	if !shared {
		lines = append(lines, "The series do not share a cutoff: each has its own, counted along its own steps.")
	}
	if trainings > 1 {
		lines = append(lines, fmt.Sprintf("Each fold trained a model up to %d times, so that no forecast draws on a later date of another series.", trainings))
	}
	return append(lines, fmt.Sprintf("Models are ranked by %s, in which every series counts alike; its season is %s.", scaledName(r), plural(r.Season, "step", "steps")))
}

// caveats counts what could not be scored, and says where a fallback stood in.
func caveats(r *eval.Result) []string {
	var lines []string
	note := func(n int, format string, args ...any) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf(format, append([]any{Count(n)}, args...)...))
		}
	}
	var noHistory, noTruth []string
	for _, fold := range r.Folds {
		noHistory, noTruth = append(noHistory, Count(fold.NoHistory)), append(noTruth, Count(fold.NoTruth))
	}
	byFold := func(reason string, counts []string) {
		if slices.ContainsFunc(counts, func(count string) bool { return count != "0" }) {
			lines = append(lines, fmt.Sprintf("Series left out for having %s, at each cutoff in turn: %s.", reason, strings.Join(counts, ", then ")))
		}
	}
	byFold("no value before the cutoff", noHistory)
	byFold("nothing to score after the cutoff", noTruth)
	first := r.Models[0]
	note(first.Lacking, "Forecasts left out because their future covariates stop within the horizon: %s.")
	note(first.NoScale, "MASE, RMSSE and MSIS leave out %s of %s series, which show no change from one season to the next before the cutoff.", Count(first.Scored))
	note(first.NoSize, "WAPE and bias cannot score %s of %s series on their own, whose actual values are all zero.", Count(first.Scored))
	for _, e := range r.Models {
		note(fallbacks(e), "A simpler method stood in for %[2]s in %[1]s of its forecasts.", e.Label)
	}
	return lines
}

func fallbacks(e *eval.Evaluation) int {
	var n int
	for _, trials := range e.Trials {
		for i := range trials {
			if forecast.Kind(trials[i].Method) != e.Model.Kind {
				n++
			}
		}
	}
	return n
}
