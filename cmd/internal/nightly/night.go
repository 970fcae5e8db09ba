package nightly

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A night is one run in progress. Its state and ledger turn from last night's into tonight's.
type night struct {
	*Runs
	standing
	engine Engine
	force  bool

	recipe  forecast.Model
	reading data.Reading
	panel   data.Panel // every series that could be read
	served  data.Panel // those that can be forecast

	renumbered bool // see rowsMoved

	incumbent *forecast.Predictor // nil if there is none that fits the inputs
	record    Run
}

func (n *night) run(ctx context.Context) (_ Summary, err error) {
	if err := n.lock(ctx); err != nil {
		return Summary{}, err
	}
	if n.standing, err = n.load(ctx); err != nil {
		return Summary{}, err
	}
	if err := n.read(ctx); err != nil {
		return Summary{}, err
	}
	if n.nothingNew() {
		return n.repeat(ctx)
	}
	if err := n.takeRoll(); err != nil {
		return Summary{}, err
	}
	n.showRoll()
	if err := n.score(ctx); err != nil {
		return Summary{}, err
	}
	if err := job.CheckTable(n.publish, len(n.served.Series)*n.recipe.Horizon); err != nil {
		return Summary{}, err
	}
	predictor, err := n.train(ctx)
	if err != nil {
		return Summary{}, err
	}
	sheet, err := n.predict(ctx, predictor)
	if err != nil {
		return Summary{}, err
	}
	if err := n.save(ctx, sheet); err != nil {
		return Summary{}, err
	}
	return n.last.Summary, n.deliver(ctx, n.standing, n.panel, sheet)
}

func (n *night) first() bool { return n.last.Run == 0 }

// notef says something on the console, in the summary and in the report.
func (n *night) notef(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	n.record.Notes = append(n.record.Notes, note)
	n.job.Console.Notes([]string{note})
}

// read reads the data, and the model that can forecast it if there is one.
func (n *night) read(ctx context.Context) (err error) {
	opts := n.job.Options()
	if opts.SetAside = true; n.state.File.Reading == n.settings.reading {
		opts.Hints = n.state.File.Hints
	}
	if n.panel, n.reading, err = n.job.ReadPanel(ctx, opts); err != nil {
		return err
	}
	n.recipe = n.job.Config.Recipe()
	n.recipe.Input = n.reading.Options
	n.record = Run{
		Summary: Summary{
			Run: n.last.Run + 1, AsOf: n.panel.End(), Changed: true,
			New: []string{}, Ended: []string{}, Stale: []string{}, Notes: append([]string{}, n.reading.Notes...),
		},
		Version: job.Version(), Source: filepath.Base(n.reading.Name), Config: n.config,
		Predictor: n.last.Predictor, Prediction: predictionOf(n.recipe),
	}
	model := n.last.Predictor
	n.renumbered = rowsMoved(n.known.Panel, n.panel)
	if !n.renumbered && model.Inputs == inputsOf(n.recipe, n.panel, n.reading) && model.Through.Compare(n.record.AsOf) <= 0 {
		if n.incumbent, err = n.loadModel(ctx, model, n.record.Prediction); err != nil {
			return err
		}
	}
	n.screen()
	return nil
}

// nothingNew reports whether the last run had this very config and data.
func (n *night) nothingNew() bool {
	sameID := func(a, b data.SetAside) bool { return a.ID == b.ID }
	return !n.first() && n.last.RolledBackTo == 0 && n.last.Config == n.config && !n.reading.CutShort &&
		slices.EqualFunc(n.last.SetAside, n.record.SetAside, sameID) && samePanel(n.lastPanel(), n.panel)
}

// lastPanel returns the series of the last file.
func (s standing) lastPanel() data.Panel {
	panel := s.known.Panel
	panel.Series = panel.Series[:s.state.File.Series]
	return panel
}

// repeat finishes the last run, should it have died after it moved the pointer.
func (n *night) repeat(ctx context.Context) (Summary, error) {
	sheet, err := ledger.GetSheet(ctx, n.store, n.last.Sheet)
	if err != nil {
		return Summary{}, err
	}
	n.job.Console.Notef("nothing is new since run %d", n.last.Run)
	summary := n.last.Summary
	summary.Changed, summary.Trained, summary.Promoted, summary.Training = false, false, false, nil
	summary.SetAside = n.record.SetAside // the same series, but one fault may have been mended and another found
	mending := *n.Runs
	mending.write = n.writeIfDifferent
	return summary, mending.deliver(ctx, n.standing, n.panel, sheet)
}

// score brings the ledger up to tonight's actuals.
func (n *night) score(ctx context.Context) error {
	levels := n.recipe.BandLevels()
	if why := n.outdatedLedger(levels); why != "" {
		n.notef("the ledger starts again, since %s", why)
		n.ledger = nil
	}
	if n.ledger == nil {
		n.ledger = ledger.New(n.recipe.Horizon, levels)
	}
	outcome, err := n.ledger.Score(ctx, n.store, n.known.Panel, n.panel)
	if err != nil {
		return err
	}
	r, tally := &n.record, outcome.Tally
	r.Arrived, r.Revised, r.Scored, r.MASE = outcome.Arrived, outcome.Revised, int(tally.Scores), Figure(tally.MASE())
	for i, level := range levels {
		r.Bands = append(r.Bands, BandSummary{Level: level, Coverage: Figure(tally.Coverage(i)), FixedCoverage: Figure(tally.FixedCoverage(i))})
	}
	return n.findAnomalies(ctx, outcome.Arrivals)
}

// outdatedLedger says why the ledger's scores cannot be added to tonight's, if so.
func (n *night) outdatedLedger(levels []float64) string {
	switch {
	case n.first():
		return ""
	case n.state.File.Subject != subjectOf(n.reading):
		return "the id, the target or the frequency changed"
	case !n.ledger.Takes(n.recipe.Horizon, levels):
		return "the horizon or the levels changed"
	case n.renumbered:
		return whyRenumbered
	case n.force && n.record.AsOf.Compare(n.state.File.End) < 0:
		return "it knows actuals after " + n.record.AsOf.String()
	}
	return ""
}

// predict forecasts the served series and adjusts their bands.
func (n *night) predict(ctx context.Context, predictor *forecast.Predictor) (*ledger.Sheet, error) {
	sheet, err := sheetOf(ctx, n.engine, predictor, n.served)
	if err != nil {
		return nil, err
	}
	switch {
	case !n.record.Promoted:
	case n.incumbent == nil:
		n.ledger.Forget()
	case n.recipe.Kind.Network() || n.last.Predictor.Recipe != n.settings.recipe: // else the bands are the same
		old, err := sheetOf(ctx, n.engine, n.incumbent, n.served)
		if err != nil {
			return nil, err
		}
		n.ledger.Rebase(old, sheet)
	}
	if !n.fixedBands {
		n.ledger.Widen(sheet)
	}
	for i, factor := range sheet.Widening() {
		n.record.Bands[i].Widening = Figure(factor)
	}
	return sheet, nil
}

func sheetOf(ctx context.Context, engine Engine, predictor *forecast.Predictor, panel data.Panel) (*ledger.Sheet, error) {
	forecasts, err := engine.Predict(ctx, predictor, panel)
	if err != nil {
		return nil, err
	}
	return ledger.NewSheet(panel, predictor.Season(), forecasts), nil
}

// save writes tonight's objects and moves the pointer.
func (n *night) save(ctx context.Context, sheet *ledger.Sheet) (err error) {
	if err := sheet.Put(ctx, n.store); err != nil {
		return err
	}
	n.ledger.Record(n.record.Run, sheet)
	if n.state.Ledger, err = n.ledger.Put(ctx, n.store); err != nil {
		return err
	}
	if n.state.History, err = n.store.PutHistory(ctx, n.withAbsent(), n.known); err != nil {
		return err
	}
	n.state.File = lastFile{
		End: n.record.AsOf, Series: len(n.panel.Series), Unread: n.unread(), FinalNewline: !n.reading.NoFinalNewline,
		Reading: n.settings.reading, Hints: n.reading.Options.Hints, Subject: subjectOf(n.reading),
	}
	r := &n.record
	r.History, r.Sheet, r.Series = n.state.History, sheet.Ref, len(n.served.Series)
	r.Model, r.ModelAge = r.Predictor.Run, n.stepsSince(r.Predictor.Through)
	n.last = n.record
	if err := n.commit(ctx, &n.standing); err != nil {
		return err
	}
	n.job.Console.Notef("run %d: publishing %d series to %s", r.Run, r.Series, files.Name(n.publish))
	return nil
}

// withAbsent returns the panel, followed by the last known values of the series that it
// lacks and that the ledger may yet score.
func (n *night) withAbsent() data.Panel {
	panel, present := n.panel, idsOf(n.panel)
	panel.Series = slices.Clip(panel.Series)
	for _, s := range n.known.Panel.Series {
		if !present[s.ID] && n.ledger.Account(s.ID) != nil {
			panel.Series = append(panel.Series, data.Series{ID: s.ID, Timeline: s.Timeline, Values: s.Values})
		}
	}
	return panel
}

// clock returns the timeline whose step 0 is the panel's last.
func (n *night) clock() data.Timeline {
	i := slices.IndexFunc(n.panel.Series, func(s data.Series) bool { return s.Cutoff().Compare(n.record.AsOf) == 0 })
	return n.panel.Series[i].Timeline.Shift(len(n.panel.Series[i].Values) - 1)
}

// stepsSince counts the panel's steps after t.
func (n *night) stepsSince(t data.Time) int {
	step, _ := n.clock().Index(t)
	return -step
}
