package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// A verdict is the outcome of a backtest in a manager's words.
type verdict struct {
	headline string
	points   []Fact
	tone     Tone
}

func (b backtest) verdict() verdict {
	var v verdict
	v.headline, v.tone = b.standing()
	if flaws := b.flaws(); len(flaws) > 0 {
		opening := " But "
		if v.tone == Bad || b.subject.Gain.Share <= 0 {
			opening = " Also, "
		}
		if v.headline += opening + strings.Join(flaws, ", and ") + "."; v.tone != Bad {
			v.tone = Warn
		}
	}
	add := func(name string, sentences ...string) {
		if text := strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " "); text != "" {
			v.points = append(v.points, Fact{name, text})
		}
	}
	add("Rivals", b.evidenceSentence(), b.incumbentSentence(), b.runnerUpSentence())
	add("Accuracy", b.missSentence(), b.totalsSentence(), b.slowSellersSentence())
	add("Bands", bandSentence(b.subject.Overall))
	add("Ranking", b.measureSentence())
	return v
}

// standing says how the subject fared against the best simple rule.
func (b backtest) standing() (string, Tone) {
	e, g := b.subject, b.subject.Gain
	name := sentenceCase(b.name(e))
	switch {
	case b.Reconstruct && len(b.Models) > 1:
		return name + " did best: it was off by " + miss(e.Overall) + " in rebuilding values that it had not trained on.", ""
	case b.Reconstruct:
		return name + " was off by " + miss(e.Overall) + " in rebuilding values that it had not trained on.", ""
	case e == b.Baseline && len(those(b.Models, func(e *eval.Evaluation) bool { return !e.Issued })) > 1:
		return "No model beat " + b.name(e) + ", the best of the simple rules.", Warn
	case e == b.Baseline:
		return name + " is the best of the simple rules.", ""
	}
	rule := b.name(b.Baseline)
	switch {
	case math.IsNaN(g.Share):
		return fmt.Sprintf("%s did no better than %s, which made no error.", name, rule), Warn
	case g.Share <= 0 && g.Significant():
		return fmt.Sprintf("%s did worse than %s: it has %s.", name, rule, difference(g)), Bad
	case g.Share <= 0:
		return fmt.Sprintf("%s did no better than %s: it has %s.", name, rule, difference(g)), Warn
	case g.Significant():
		return fmt.Sprintf("%s has %s than %s, a real improvement.", name, difference(g), rule), Good
	case math.IsNaN(g.P) && e.Scored > 1:
		return fmt.Sprintf("%s has %s than %s, and won on %s of series.", name, difference(g), rule, wholePercent(g.Wins)), ""
	case math.IsNaN(g.P):
		return fmt.Sprintf("%s has %s than %s.", name, difference(g), rule), ""
	}
	return fmt.Sprintf("%s has %s than %s, which could be chance.", name, difference(g), rule), Warn
}

func difference(g eval.Gain) string {
	if g.Share > 0 {
		return Percent(g.Share) + " less error"
	}
	return Percent(-g.Share) + " more error"
}

// sentenceCase starts a sentence with a name. plume is never capitalised.
func sentenceCase(name string) string {
	if strings.HasPrefix(name, "plume") || name[0] < 'a' || name[0] > 'z' {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// flaws lists what a reader must know about the subject even if it won.
func (b backtest) flaws() (flaws []string) {
	s := b.subject.Overall
	if biasMatters(s) {
		flaws = append(flaws, "it ran "+bias(s))
	}
	for k, band := range slices.Backward(s.Bands) {
		if miss := coverageMiss(s, k); miss != 0 {
			flaws = append(flaws, fmt.Sprintf("its %s is too %s", chart.BandName(band.Level), [...]string{"narrow", "", "wide"}[1+miss]))
			break
		}
	}
	for _, e := range b.ranking[:slices.Index(b.ranking, b.subject)] {
		if e.Issued || e == b.ranking[0] && e != b.Baseline {
			return append(flaws, b.name(e)+" did better")
		}
	}
	return flaws
}

// biasMatters reports a bias of 5% or more that the luck of single values does not explain.
func biasMatters(s eval.Scores) bool {
	return math.Abs(s.Bias) >= 5 && math.Abs(s.Bias)/100*s.Size > 2*s.RMSE/math.Sqrt(float64(s.Points))
}

func bias(s eval.Scores) string {
	switch {
	case math.Abs(s.Bias) < 0.05:
		return "neither high nor low"
	case s.Bias > 0:
		return Percent(s.Bias/100) + " too high"
	}
	return Percent(-s.Bias/100) + " too low"
}

// coverageMiss returns −1 for a band that misses 1.4 times as often as it promises, 1 for
// one that misses under half as often, and otherwise 0. Few values earn more latitude,
// and whole-number bounds are not blamed for what they cannot help holding.
func coverageMiss(s eval.Scores, band int) int {
	promised := 1 - s.Bands[band].Level/100
	latitude := 2 * math.Sqrt(promised*(1-promised)/float64(s.Points))
	switch {
	case 1-s.Bands[band].Coverage > 1.4*promised+latitude:
		return -1
	case 1-s.Bands[band].Fair < promised/2-latitude:
		return 1
	}
	return 0
}

// miss states the error in percent where there is a total to compare it with.
func miss(s eval.Scores) string {
	if math.IsNaN(s.WAPE) {
		return Number(s.MAE) + " on average"
	}
	return Percent(s.WAPE / 100)
}

// evidenceSentence names the baseline, and says what the comparison with it rests on.
func (b backtest) evidenceSentence() string {
	if b.Baseline == nil || b.subject == b.Baseline {
		return ""
	}
	g := b.subject.Gain
	sentence := fmt.Sprintf("The best of the simple rules here is %s (the row %s).", b.name(b.Baseline), b.Baseline.Label)
	if b.subject.Scored > 1 && (!math.IsNaN(g.P) || g.Share <= 0) {
		sentence += fmt.Sprintf(" %s won on %s of series.", sentenceCase(b.name(b.subject)), wholePercent(g.Wins))
	}
	if math.IsNaN(g.P) {
		sentence += fmt.Sprintf(" %s too few to tell skill from a lucky period; that takes %d.", plural(g.Folds, "cutoff is", "cutoffs are"), eval.LeastFolds)
	}
	return sentence
}

// against compares the subject with another model, in a clause.
func (b backtest) against(other *eval.Evaluation, name string) string {
	g := b.Compare(b.subject, other)
	if math.IsNaN(g.Share) {
		return ""
	}
	sentence := fmt.Sprintf("%s has %s than %s", sentenceCase(b.name(b.subject)), difference(g), name)
	switch {
	case g.Significant():
		return sentence + ", which is more than chance."
	case !math.IsNaN(g.P):
		return sentence + ", which could be chance."
	case b.subject.Scored > 1:
		return sentence + ", and won on " + wholePercent(g.Wins) + " of series."
	}
	return sentence + "."
}

func (b backtest) incumbentSentence() string {
	e := b.incumbent()
	if e == nil || e == b.subject {
		return ""
	}
	sentence := b.against(e, b.name(e))
	if e.Lacking > 0 {
		sentence += fmt.Sprintf(" %s lacks %s, so those are left out for every model.", b.name(e), plural(e.Lacking, "forecast", "forecasts"))
	}
	return strings.TrimSpace(sentence)
}

func (b backtest) runnerUpSentence() string {
	if len(b.networks) < 2 {
		return ""
	}
	return b.against(b.networks[1], "the runner-up, "+b.name(b.networks[1]))
}

func (b backtest) missSentence() string {
	s := b.subject.Overall
	if math.IsNaN(s.Bias) {
		return "Every actual value was zero, and it was off by " + miss(s) + "."
	}
	return fmt.Sprintf("Step by step, %s was off by %s of the actual total, and in all it ran %s.", b.name(b.subject), miss(s), bias(s))
}

// totalsSentence warns where the ranking would turn over for someone who orders a horizon at a time.
func (b backtest) totalsSentence() string {
	mine := b.subject.Overall.TotalWAPE
	for _, e := range b.rivals() {
		if theirs := e.Overall.TotalWAPE; b.Horizon > 1 && theirs < 0.95*mine {
			return fmt.Sprintf("On totals over the horizon, %s did better: it was off by %s against %s.", b.name(e), Percent(theirs/100), Percent(mine/100))
		}
	}
	return ""
}

func bandSentence(s eval.Scores) string {
	var held []string
	fair := false
	for _, band := range slices.Backward(s.Bands) {
		if !chart.Finite(band.Coverage) {
			continue
		}
		clause := fmt.Sprintf("%s held %s", chart.BandName(band.Level), Percent(band.Coverage))
		if onBounds(band) {
			clause, fair = clause+" ("+Percent(band.Fair)+")", true
		}
		held = append(held, clause)
	}
	if len(held) == 0 {
		return ""
	}
	sentence := "Its " + strings.Join(held, ", and its ") + " of the actual values"
	if fair {
		return sentence + "; the figure in brackets counts values on a bound in part, as suits whole numbers."
	}
	return sentence + "."
}

// onBounds reports whether values that lie on a band's bounds swell its coverage.
func onBounds(band eval.BandScore) bool { return band.Coverage-band.Fair > 0.005 }

func (b backtest) measureSentence() string {
	switch b.Measure {
	case eval.RMSSE:
		return "Error means RMSSE, in which every series counts alike. Most actual values are zero, so by absolute error a forecast of nothing would win; RMSSE rewards the right average."
	case eval.MASE:
		return "Error means MASE, which measures each series against its own usual change, so that the largest do not decide the ranking."
	default:
		return "Error means MAE, since no series changed before the cutoff and so none has a scale."
	}
}

func (b backtest) slowSellersSentence() string {
	if b.subject.Overall.WAPE > 100 && slices.ContainsFunc(scoredSeries(b.subject), b.isSlowSeller) {
		return slowSellers
	}
	return ""
}

// isSlowSeller reports whether a series often has no sale, and was missed by more than it sold.
func (b backtest) isSlowSeller(series int) bool {
	return b.subject.BySeries[series].WAPE > 100 && b.Histories[series].Sales < 0.75
}

const slowSellers = "Being off by more than 100% is usual for slow or lumpy sellers: a right forecast of 0.2 a step misses both when nothing sells and when one does, " +
	"so its misses add up to more than was sold. Bias says whether the total is right."
