package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// maxModelsDrawn keeps the charts legible. The tables have every model.
const maxModelsDrawn = 8

// A backtest is a result, with what its report needs to speak of the models.
type backtest struct {
	*eval.Result
	ranking  []*eval.Evaluation
	networks []*eval.Evaluation // from the best to the worst
	// subject is the model that the verdict is about: the caller's own or the best network,
	// whether or not it won, else the best model that is not an incumbent.
	subject *eval.Evaluation
	drawn   []*eval.Evaluation // in the order given; each keeps its colour throughout
	// plain names networks for a reader, where the printed tables and the files have their dropout rates.
	plain bool
}

func newBacktest(r *eval.Result) backtest {
	b := backtest{Result: r, ranking: r.Ranking()}
	b.networks = those(b.ranking, isNetwork)
	own := those(b.ranking, func(e *eval.Evaluation) bool { return e.Model.Kind == "" && !e.Issued })
	b.subject = slices.Concat(own, b.networks, those(b.ranking, func(e *eval.Evaluation) bool { return !e.Issued }), b.ranking)[0]
	order := slices.Concat([]*eval.Evaluation{b.subject}, b.rivals(), b.ranking)
	var chosen []*eval.Evaluation
	for _, e := range order {
		if len(chosen) < maxModelsDrawn && !slices.Contains(chosen, e) {
			chosen = append(chosen, e)
		}
	}
	b.drawn = those(r.Models, func(e *eval.Evaluation) bool { return slices.Contains(chosen, e) })
	return b
}

func those(models []*eval.Evaluation, keep func(*eval.Evaluation) bool) []*eval.Evaluation {
	return slices.DeleteFunc(slices.Clone(models), func(e *eval.Evaluation) bool { return !keep(e) })
}

func isNetwork(e *eval.Evaluation) bool { return e.Model.Kind != "" && e.Model.Kind.Network() }

func hasDistribution(e *eval.Evaluation) bool { return chart.Finite(e.Overall.Variance) }

// incumbent returns the best of the forecasts that were issued in the past, or nil.
func (b backtest) incumbent() *eval.Evaluation {
	return cmp.Or(those(b.ranking, func(e *eval.Evaluation) bool { return e.Issued })...)
}

// rivals returns what the subject has to beat: the baseline and the best incumbent.
func (b backtest) rivals() []*eval.Evaluation {
	return those([]*eval.Evaluation{b.Baseline, b.incumbent()}, func(e *eval.Evaluation) bool { return e != nil && e != b.subject })
}

func (b backtest) topLevel() float64 { return b.Levels[len(b.Levels)-1] }

// isPlume reports whether a model is the only network, and has no name of the user's.
func (b backtest) isPlume(e *eval.Evaluation) bool {
	return len(b.networks) == 1 && e == b.networks[0] && strings.HasSuffix(e.Label, "%")
}

// dropoutLabel matches the label of a network without a name, and gives what follows its rates.
var dropoutLabel = regexp.MustCompile(`^[\d.,]+%( \(.*\))?$`)

// title returns a model's name in a heading or a legend.
func (b backtest) title(e *eval.Evaluation) string {
	switch parts := dropoutLabel.FindStringSubmatch(e.Label); {
	case b.plain && isNetwork(e) && parts != nil:
		return "plume" + parts[1]
	case b.isPlume(e):
		return "plume (" + e.Label + ")"
	}
	return e.Label
}

// name returns a model's name in a sentence.
func (b backtest) name(e *eval.Evaluation) string {
	switch {
	case b.isPlume(e):
		return "plume"
	case b.plain && b.title(e) != e.Label:
		return b.title(e)
	case isNetwork(e) && strings.HasSuffix(e.Label, "%") && b.comparesDropoutLists():
		return "the dropout list " + e.Label
	case isNetwork(e):
		return "the network “" + e.Label + "”"
	case e == b.Baseline:
		return e.Rule.Describe(b.Panel.Frequency)
	case e.Model.Kind != "" && strings.HasPrefix(e.Label, string(e.Model.Kind)):
		return "the " + e.Label + " model"
	}
	return "“" + e.Label + "”"
}

// comparesDropoutLists reports whether the networks differ in their dropout lists.
func (b backtest) comparesDropoutLists() bool {
	return slices.ContainsFunc(b.networks, func(e *eval.Evaluation) bool { return !slices.Equal(e.Model.Dropout, b.networks[0].Model.Dropout) })
}

// stepName returns the everyday word for one step, such as "day".
func (b backtest) stepName() string { return cmp.Or(eval.PeriodName(b.Panel.Frequency, 1), "step") }

// ahead says how far the models forecast, such as "28 days ahead".
func (b backtest) ahead() string { return plural(b.Horizon, b.stepName(), b.stepName()+"s") + " ahead" }

// scoredSeries returns the positions in the panel of the series that a model was scored on.
func scoredSeries(e *eval.Evaluation) []int {
	var scored []int
	for i, s := range e.BySeries {
		if s.Points > 0 {
			scored = append(scored, i)
		}
	}
	return scored
}
