package nightly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// maxValue is the largest size whose squares can be summed.
const maxValue = 1e150

// screen sets aside each series that is faulty, and finds the ledger and the model that suit the rest.
func (n *night) screen(ctx context.Context) (err error) {
	for _, aside := range n.reading.SetAside {
		n.record.SetAside = append(n.record.SetAside, record.Remark{ID: aside.ID, Reason: aside.Reason})
	}
	if series := n.panel.Series; len(series) > 0 {
		n.lastRead = series[len(series)-1]
	}
	n.setAside(n.badValue)
	n.setAside(n.badTotal)
	n.screenLastNumber()
	n.screenLeap()
	if err := n.chooseBook(ctx); err != nil {
		return err
	}
	if !n.force && !n.audit.gross() {
		n.screenHistory()
	}
	model := n.last.Predictor
	if n.newModel == "" && model.Inputs == inputsOf(n.recipe, n.panel, n.reading) && model.Through.Compare(n.record.AsOf) <= 0 {
		if n.incumbent, err = n.loadModel(ctx, model, n.record.Prediction); err != nil {
			return err
		}
	}
	n.screenFuture()
	return nil
}

// setAside takes out of the panel the series that have a fault.
func (n *night) setAside(fault func(data.Series) string) {
	n.panel.Series = slices.DeleteFunc(slices.Clone(n.panel.Series), func(s data.Series) bool {
		reason := fault(s)
		if reason != "" {
			n.record.SetAside = append(n.record.SetAside, record.Remark{ID: s.ID, Reason: reason})
		}
		return reason != ""
	})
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

// screenLastNumber sets aside the file's last series if its newest number seems cut, in an export whose
// lack of a final line end says nothing, since the last file had none either.
func (n *night) screenLastNumber() {
	if n.force || !n.reading.NoFinalNewline || n.state.File.FinalNewline || !endsCut(n.lastRead.Values) {
		return
	}
	if len(n.reading.Unused)+len(n.panel.Past)+len(n.panel.Future)+len(n.panel.Static) > 0 {
		return // the last cell may be another column's
	}
	// A series that ended so before has been accepted, or its last step is always unfinished.
	if old := n.known.Panel.ByID()[n.lastRead.ID]; old == nil || endsCut(old.Values) {
		return
	}
	n.setAside(func(s data.Series) string {
		if s.ID != n.lastRead.ID {
			return ""
		}
		return fmt.Sprintf("the file may be cut within its last number: %s at %s is shorter and far smaller than usual; mend the export, or if it is right run once with --force",
			report.Actual(s.Values[observed(s.Values)-1]), lastValueAt(s))
	})
}

// screenLeap sets aside the few series whose dates are far ahead of the rest, and reads the rest as if
// the file had lacked those rows.
func (n *night) screenLeap() {
	var sound *data.Time
	if n.sameSubject(n.state.File) {
		sound = &n.state.File.End
	}
	for {
		n.activity = monitor.ActivityOf(n.panel, n.reading.Options.Gaps == data.GapsZero)
		leap, found := n.activity.Leap(sound)
		if found && (n.force || !leap.Few) {
			n.leap = &leap
		}
		if !found || n.leap != nil {
			return
		}
		ahead := setOf(leap.IDs)
		n.setAside(func(s data.Series) string {
			if !ahead[s.ID] {
				return ""
			}
			return fmt.Sprintf("it has a value at %s, while the other series end at %s; correct the date, or if it is right run once with --force",
				lastValueAt(s), leap.From)
		})
		n.panel = n.panel.Until(leap.From)
		n.record.AsOf = n.panel.End()
		// What the reader said of the end of the file no longer holds.
		n.reading.Stale, n.record.Notes = n.last.Stale, []string{}
	}
}

// screenHistory sets aside the series that contradict their stored history.
func (n *night) screenHistory() {
	reasons := map[string]string{}
	for _, d := range n.audit.found {
		reasons[d.ID] = fmt.Sprintf("its history is not the one stored: %s; mend the export, or if it is right run once with --force", describe(d))
	}
	n.setAside(func(s data.Series) string { return reasons[s.ID] })
}

func describe(d monitor.Disagreement) string {
	values, how, is := "values", "changed or gone", report.Actual(d.Is)
	switch d.Kind {
	case monitor.Rewritten:
	case monitor.RecentRewritten:
		values = "newest values"
	case monitor.Soared:
		how = "risen far beyond the rest"
	case monitor.Collapsed:
		how = "fallen to nothing, one after another"
	}
	if math.IsNaN(d.Is) {
		is = "missing"
	}
	return fmt.Sprintf("%s of %s %s have %s (%s was %s, and is now %s)", report.Count(d.Values), report.Count(d.Of), values, how, d.At, report.Actual(d.Was), is)
}

// screenFuture serves the series that have their future covariates, within reach of what training saw.
func (n *night) screenFuture() {
	r, stale, model := &n.record, setOf(n.reading.Stale), n.recipe
	if n.incumbent != nil && !model.Kind.Network() { // the incumbent may stay
		model = n.incumbent.Model()
	}
	model.Extrapolate = n.recipe.Extrapolate
	seen := n.seenRanges()
	n.served = n.panel
	n.served.Series = make([]data.Series, 0, len(n.panel.Series))
	for i, s := range n.panel.Series {
		if stale[s.ID] {
			r.Stale = append(r.Stale, s.ID)
		}
		// Nobody plans ahead for a series that has stopped, so that is no fault.
		lone := data.Panel{Series: n.panel.Series[i : i+1], Future: n.panel.Future}
		if err := cmp.Or(model.CheckFuture(lone), job.AtLine(model.CheckRanges(seen, lone), n.reading)); err == nil {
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
