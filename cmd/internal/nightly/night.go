package nightly

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// A night is one run in progress. Its state and ledger turn from last night's into tonight's.
type night struct {
	*Runs
	standing
	engine job.Engine
	force  bool

	recipe  forecast.Model
	reading data.Reading
	panel   data.Panel // every series that could be read
	served  data.Panel // those that can be forecast

	lastRead  data.Series         // the file's last, even if it is set aside
	gap       *check.Gap          // that is still in the panel
	misdated  string              // what the file looks like, if most of it is dated in the future
	verdict   check.Verdict       // on the panel, beside the ledger's actuals
	published []forecast.Forecast // by the last run, if tonight's can be compared with them
	warnings  []string
	// newBook and newModel say why the ledger, and the model, do not suit tonight's data, if so.
	newBook, newModel string

	incumbent *forecast.Predictor // nil if there is none that fits the inputs
	outcome   monitor.Outcome
	record    record.Run
}

func (n *night) run(ctx context.Context) (Summary, error) {
	defer n.warnOnce()()
	if err := inOrder(ctx, n.lock, n.recall, n.read, n.screen); err != nil {
		return Summary{}, err
	}
	finish, aside := n.renew, n.last.SetAside
	if n.nothingNew() {
		finish = n.repeat
	}
	summary, err := finish(ctx)
	if err == nil {
		n.showRoll(summary, aside)
	}
	return summary, err
}

// renew makes, stores and publishes a new forecast.
func (n *night) renew(ctx context.Context) (Summary, error) {
	if err := inOrder(ctx, n.takeRoll, n.claim, n.begin, n.score); err != nil {
		return Summary{}, err
	}
	predictor, err := n.train(ctx)
	if err != nil {
		return Summary{}, err
	}
	issued, err := n.predict(ctx, predictor)
	if err != nil {
		return Summary{}, err
	}
	forecasts := issued.Published()
	if err := n.verdict.Plans(ctx, predictor, n.served, forecasts); err != nil {
		return Summary{}, err
	}
	n.record.Change = changeOf(n.published, forecasts)
	n.record.Warnings = slices.Compact(slices.Sorted(slices.Values(n.warnings)))
	if err := n.save(ctx, issued); err != nil {
		return Summary{}, err
	}
	return n.summaryNow(n.standing), n.deliver(ctx, n.standing, n.panel, forecasts, false)
}

func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (n *night) recall(ctx context.Context) (err error) {
	n.standing, err = n.load(ctx)
	return err
}

func (n *night) first() bool { return n.last.Run == 0 }

// notef says something on the console, in the summary and in the report.
func (n *night) notef(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	n.record.Notes = append(n.record.Notes, note)
	n.job.Console.Notes([]string{note})
}

func (n *night) read(ctx context.Context) (err error) {
	opts := n.job.Options()
	if opts.SetAside = true; n.state.File.Reading == n.settings.reading {
		opts.Hints = data.Hints(n.state.File.Hints)
	}
	if n.panel, n.reading, err = n.job.ReadPanel(ctx, opts); err != nil {
		return err
	}
	if err := n.store.Restrict(string(n.job.Config.Data.Path), string(n.job.Config.Data.FuturePath)); err != nil {
		return err
	}
	if n.recipe, err = n.job.WithWeights(ctx, n.job.Config.Recipe(), n.job.Config); err != nil {
		return err
	}
	n.settings = settingsWith(n.job, n.recipe.Weights)
	n.recipe.Input = n.reading.Options
	n.record = record.Run{
		Summary: Summary{
			Run: n.last.Run + 1, Changed: true,
			SetAside: []record.Remark{}, New: []string{}, Ended: []string{}, Stale: []string{}, Notes: append([]string{}, n.reading.Notes...),
		},
		Time: n.now, Version: job.Version(), Source: filepath.Base(n.reading.Name),
		Config: n.config, ConfigChanged: !n.first() && n.config != n.last.Config,
		Predictor: n.last.Predictor, Prediction: predictionOf(n.recipe, n.job.Config.Nightly.Wide),
	}
	n.recipe.Outputs = forecast.Outputs{} // training and the gate have no use for them
	return nil
}

// nothingNew reports whether the last run had this very config and data.
func (n *night) nothingNew() bool {
	sameID := func(a, b record.Remark) bool { return a.ID == b.ID }
	return n.last.Whole() && n.last.RolledBackTo == 0 && n.last.Config == n.config && !n.reading.CutShort && n.last.Ledger == n.state.Begun &&
		slices.EqualFunc(n.last.SetAside, n.record.SetAside, sameID) && samePanel(n.lastPanel(), n.panel)
}

// repeat finishes the last run, should it have died after it moved the pointer.
func (n *night) repeat(ctx context.Context) (Summary, error) {
	issued, err := n.last.Forecasts.Get(ctx, n.store)
	if err != nil {
		return Summary{}, err
	}
	if err := n.claim(ctx); err != nil {
		return Summary{}, err
	}
	n.job.Console.Notef("nothing is new since run %d", n.last.Run)
	summary := n.summaryNow(n.standing)
	summary.Changed, summary.Trained, summary.Promoted, summary.Training = false, false, false, nil
	summary.SetAside = n.record.SetAside // the same series, but one fault may have been mended and another found
	return summary, n.deliver(ctx, n.standing, n.panel, issued.Published(), true)
}

// begin gives a new store its pointer, since objects without one would be taken for damage.
func (n *night) begin(ctx context.Context) error {
	rows := len(n.served.Series)
	if !n.record.Prediction.Wide {
		rows *= n.recipe.Horizon
	}
	if err := job.CheckTable(n.publish, rows); err != nil || n.index.Format > 0 {
		return err
	}
	return n.store.Commit(ctx, n.index)
}

// score brings the ledger up to tonight's actuals.
func (n *night) score(ctx context.Context) (err error) {
	n.openBook()
	if n.outcome, err = n.ledger.Score(ctx, n.known.Panel, n.panel); err != nil {
		return err
	}
	r, tally := &n.record, n.outcome.Tally
	r.Arrived, r.Revised, r.Scored, r.MASE = n.outcome.Arrived, n.outcome.Revised, int(tally.Scores), record.Figure(tally.MASE())
	for _, level := range n.recipe.BandLevels() {
		band := tally.Band(level)
		r.Bands = append(r.Bands, record.Band{Level: level, Coverage: record.Figure(band.Coverage()), FixedCoverage: record.Figure(band.FixedCoverage())})
	}
	return n.findAnomalies(ctx, n.outcome.Arrivals)
}

// predict forecasts the served series and adjusts their bands.
func (n *night) predict(ctx context.Context, predictor *forecast.Predictor) (*monitor.Issued, error) {
	outputs := n.record.Prediction.Outputs
	tonight, err := issue(ctx, n.engine, predictor, n.served, outputs)
	if err != nil {
		return nil, n.job.Config.Locate(err)
	}
	issued := tonight.Issued
	n.job.ShowWarnings(tonight.warned)
	switch {
	case predictor == n.incumbent:
	case n.incumbent == nil:
		n.ledger.Forget()
	case !n.sameRule():
		old, err := issue(ctx, n.engine, n.incumbent, n.served, record.Outputs{Groups: outputs.Groups})
		if err != nil {
			return nil, err
		}
		n.ledger.Rebase(old.Issued, issued)
	}
	if !n.fixedBands {
		n.ledger.Widen(issued)
	}
	for i, factor := range issued.Widening() {
		n.record.Bands[i].Widening = record.Figure(factor)
	}
	return issued, n.keepOutputs(ctx, tonight)
}

// save writes tonight's objects and moves the pointer.
func (n *night) save(ctx context.Context, issued *monitor.Issued) (err error) {
	r := &n.record
	r.Series, r.Ledger = len(n.served.Series), n.state.Begun
	r.Model, r.ModelAge, r.Rule = r.Predictor.Run, n.stepsSince(r.Predictor.Through), r.Predictor.Rule
	n.assess()
	if r.Forecasts, err = record.PutForecasts(ctx, n.store, issued); err != nil {
		return err
	}
	n.ledger.Record(r.Run, issued, r.Forecasts.In(n.store))
	known, flags := n.withAbsent(), n.flags()
	if r.History, err = n.store.PutHistory(ctx, known, n.known); err != nil {
		return err
	}
	n.known.Panel = known
	reached := n.state.File.Reached
	if n.advanced() || reached.IsZero() {
		reached = n.now
	}
	n.state.History, n.state.File = r.History, record.File{
		End: r.AsOf, Reached: reached, Series: len(n.panel.Series), Unread: n.unread(), FinalNewline: !n.reading.NoFinalNewline,
		Reading: n.settings.reading, Hints: record.Hints(n.reading.Options.Hints), Subject: subjectOf(n.reading), Flags: flags,
	}
	n.last = n.record
	if err := n.commit(ctx, &n.standing); err != nil {
		return err
	}
	n.job.Console.Notef("run %d: publishing %d series to %s", r.Run, r.Series, n.publishedAt())
	return nil
}

// advanced reports whether the data reaches further than the last file.
func (n *night) advanced() bool { return n.record.AsOf.Compare(n.state.File.End) > 0 }

// withAbsent returns the panel, followed by the last known values of the series that it
// lacks and that the ledger may yet score, or that contradict them.
func (n *night) withAbsent() data.Panel {
	panel, present, contradicted := n.panel, idsOf(n.panel), setOf(idsIn(n.verdict.Rewritten))
	panel.Series = slices.Clip(panel.Series)
	for _, s := range n.known.Panel.Series {
		if !present[s.ID] && (n.ledger.Account(s.ID) != nil || contradicted[s.ID]) {
			panel.Series = append(panel.Series, data.Series{ID: s.ID, Timeline: s.Timeline, Values: s.Values})
		}
	}
	return panel
}

// clockOf returns the timeline whose step 0 is a panel's last.
func clockOf(panel data.Panel) data.Timeline {
	last := slices.MaxFunc(panel.Series, func(a, b data.Series) int { return a.Cutoff().Compare(b.Cutoff()) })
	return last.Timeline.Shift(len(last.Values) - 1)
}

// stepsSince counts the panel's steps after t.
func (n *night) stepsSince(t data.Time) int {
	step, _ := clockOf(n.panel).Index(t)
	return -step
}
