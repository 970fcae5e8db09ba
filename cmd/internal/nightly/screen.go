package nightly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// maxValue is the largest size whose squares can be summed.
const maxValue = 1e150

// screen judges the file, sets aside each series that is faulty, and finds the ledger and the model that suit the rest.
func (n *night) screen(ctx context.Context) (err error) {
	for _, aside := range n.reading.SetAside {
		n.record.SetAside = append(n.record.SetAside, record.Remark{ID: aside.ID, Reason: aside.Reason})
	}
	var faulty []record.Remark
	for _, s := range n.panel.Series {
		n.lastRead = s
		if reason := cmp.Or(n.badValue(s), n.badTotal(s)); reason != "" {
			faulty = append(faulty, record.Remark{ID: s.ID, Reason: reason})
		}
	}
	if n.setAside(faulty, ""); len(n.panel.Series) == 0 {
		return nil
	}
	n.screenDates()
	model := n.last.Predictor
	if model.Object != "" && model.Inputs == inputsOf(n.recipe, n.panel, n.reading) {
		if n.incumbent, err = n.loadModel(ctx, model, n.record.Prediction); err != nil {
			return err
		}
	}
	if err := n.chooseBook(ctx); err != nil {
		return err
	}
	if !n.force && n.verdict.Refusal == "" {
		n.setAside(slices.Concat(n.verdict.Rewritten, n.verdict.Cut), mendOrForce)
	}
	if n.newModel != "" || model.Through.Compare(n.record.AsOf) > 0 {
		n.incumbent = nil
	}
	n.screenFuture()
	return nil
}

const mendOrForce = "; mend the export, or if it is right run once with --force"

// setAside takes series out of the panel.
func (n *night) setAside(faulty []record.Remark, advice string) {
	for _, r := range faulty {
		n.record.SetAside = append(n.record.SetAside, record.Remark{ID: r.ID, Reason: r.Reason + advice})
	}
	ids := setOf(idsIn(faulty))
	n.panel.Series = slices.DeleteFunc(slices.Clone(n.panel.Series), func(s data.Series) bool { return ids[s.ID] })
	n.record.AsOf = n.panel.End()
}

// badValue says why no model of the recipe could take a series, if so.
func (n *night) badValue(s data.Series) string {
	for step, value := range s.Values {
		if math.Abs(value) > maxValue {
			return fmt.Sprintf("the value %g at %s is too large to forecast; correct it, or leave the cell empty", value, s.Timeline.At(step))
		}
	}
	if n.recipe.Likelihood == forecast.NegativeBinomial {
		if err := n.recipe.CheckLikelihood(s); err != nil {
			return err.Error()
		}
	}
	return ""
}

// screenDates sets aside the series with rows in the future, and reads the rest as if the file had lacked those rows.
func (n *night) screenDates() {
	const deliveries = 3 // by which the data may be ahead of the time that has passed
	calendar, last := check.Calendar{Now: n.now}, n.state.File
	if end, dated := last.End.Calendar(); n.sameSubject(last) && !n.first() {
		if calendar.End = &last.End; dated && last.Series > 0 {
			calendar.Due = end.Add(n.now.Sub(cmp.Or(last.Reached, n.now))).Add(deliveries * n.usualWait())
		}
	}
	if n.job.AsOf != "" { // the user has said what day it is
		calendar.Due, _ = n.record.AsOf.Calendar()
	}
	future, gap := calendar.Future(n.panel)
	switch all := len(n.panel.Series); {
	case len(future) == 0 || n.force:
		n.gap = gap
	case 2*len(future) > all:
		n.misdated = fmt.Sprintf("%s, %s", future[0].Reason, check.In(len(future), all))
	default:
		n.setAside(future, mendOrForce)
		n.panel = n.panel.Until(n.panel.End())
		n.record.AsOf = n.panel.End()
		// What the reader said of the end of the file no longer holds.
		n.reading.Stale, n.record.Notes = n.last.Stale, []string{}
	}
}

// judge compares the panel with a stored one, and measures the differences with the model in
// service, or with a simple rule where there is none for tonight's inputs.
func (n *night) judge(ctx context.Context, stored data.Panel, flags map[string]record.Flag) (_ check.Verdict, err error) {
	d := check.Delivery{Tonight: n.panel, Stored: stored, Flags: flags, Published: n.published}
	if n.reading.NoFinalNewline {
		d.Unterminated = n.lastRead.ID
	}
	findings, predictor := check.Compare(d), n.incumbent
	if predictor == nil {
		rule := forecast.Model{Kind: forecast.SeasonalNaive, Horizon: n.recipe.Horizon, Threads: n.recipe.Threads}
		if predictor, err = rule.Fit(ctx, n.panel); err != nil {
			return check.Verdict{}, err
		}
	}
	err = findings.Measure(ctx, predictor)
	return findings.Verdict(), err
}

// screenFuture serves the series that have their future covariates, within reach of what training saw.
func (n *night) screenFuture() {
	r, stale, model := &n.record, setOf(n.reading.Stale), n.recipe
	if n.incumbent != nil && !model.Kind.Network() { // the incumbent may stay
		model = n.incumbent.Model()
	}
	model.Extrapolate, model.Outputs = n.recipe.Extrapolate, n.job.Config.Recipe().Outputs
	seen, unlike := n.seenRanges(), model.Unlike(n.panel)
	lone, unplanned := n.panel, model.CheckFuture(n.panel)
	n.served = n.panel
	n.served.Series = make([]data.Series, 0, len(n.panel.Series))
	for i, s := range n.panel.Series {
		if stale[s.ID] {
			r.Stale = append(r.Stale, s.ID)
		}
		if reason, ok := unlike[s.ID]; ok {
			r.SetAside = append(r.SetAside, record.Remark{ID: s.ID, Reason: reason})
			continue
		}
		// Nobody plans ahead for a series that has stopped, so that is no fault.
		lone.Series = n.panel.Series[i : i+1]
		if len(model.Outputs.Groups) == 0 { // a sum keeps a member that has no plan
			unplanned = model.CheckFuture(lone)
		}
		if err := cmp.Or(unplanned, job.AtLine(model.CheckRanges(seen, lone), n.reading)); err == nil {
			n.served.Series = append(n.served.Series, s)
		} else if !stale[s.ID] {
			r.SetAside = append(r.SetAside, record.Remark{ID: s.ID, Reason: err.Error()})
		}
	}
}

// seenRanges returns the covariates' values that the incumbent learned from or, without one or
// under --force, that a model trained tonight would.
func (n *night) seenRanges() forecast.Ranges {
	if n.incumbent != nil && !n.force {
		if seen, ok := n.incumbent.Ranges(); ok {
			return seen
		}
	}
	return forecast.RangesOf(n.panel)
}

// unread lists the series that are in the file but not in the panel.
func (n *night) unread() (ids []string) {
	present := idsOf(n.panel)
	for _, aside := range n.record.SetAside {
		if !present[aside.ID] {
			ids = append(ids, aside.ID)
		}
	}
	return ids
}
