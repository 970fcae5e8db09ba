package nightly

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// List prints the kept runs, oldest first: as a table, or as one summary a line.
func (r *Runs) List(ctx context.Context, asJSON bool) error {
	if err := r.readIndex(ctx); err != nil {
		return err
	}
	out := tabwriter.NewWriter(r.job.Stdout, 0, 0, 2, ' ', 0)
	if !asJSON {
		fmt.Fprintln(out, "Run\tAs of\tModel\tAge\tSeries\tSet aside\tMASE\tCoverage\tWidening\tEvent")
	}
	for _, entry := range r.index.Runs {
		run, err := r.get(ctx, entry.Run)
		if err != nil {
			return err
		}
		if asJSON {
			if err := run.Print(r.job.Stdout); err != nil {
				return err
			}
			continue
		}
		band := run.Bands[len(run.Bands)-1]
		fmt.Fprintf(out, "%d\t%s\t%d\t%d\t%d\t%d\t%s\t%s\t%.2f\t%s\n", run.Run, run.AsOf, run.Model, run.ModelAge, run.Series, len(run.SetAside),
			report.Number(float64(run.MASE)), report.Percent(float64(band.Coverage)), band.Widening, eventOf(run.Summary))
	}
	return out.Flush()
}

func eventOf(s Summary) string {
	switch {
	case s.RolledBackTo > 0:
		return "rolled back to " + strconv.Itoa(s.RolledBackTo)
	case s.Promoted:
		return "promoted (" + string(s.Training.Cause) + ")"
	case s.Trained && s.Rule != "":
		return "simple rule (" + string(s.Training.Cause) + ")"
	case s.Trained:
		return "not promoted (" + string(s.Training.Cause) + ")"
	}
	return "-"
}

// Show writes to location the record of a run. For a job that names series, it writes
// instead their forecasts beside what happened. It draws those, or the first few, in plot.
func (r *Runs) Show(ctx context.Context, number int, location, plot string) error {
	if err := job.CheckTable(location, 0); err != nil && len(r.job.Series) > 0 {
		return err
	}
	if err := r.checkOutputs(ctx, location, plot); err != nil {
		return err
	}
	run, err := r.Get(ctx, number)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return writeRun(w, run) }
	if len(r.job.Series) > 0 || plot != "" {
		stories, err := r.stories(ctx, run)
		if err != nil {
			return err
		}
		if err := r.draw(ctx, plot, run, stories); err != nil {
			return err
		}
		if len(r.job.Series) > 0 {
			write = func(w io.Writer) error { return writeStories(w, job.FormatOf(location), stories) }
		}
	}
	return r.job.Write(ctx, location, write)
}

func writeRun(w io.Writer, r record.Run) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(struct {
		Summary
		Time    time.Time `json:"time,omitzero"`
		Version string    `json:"version"`
		Config  string    `json:"config"`
	}{r.Summary, r.Time, r.Version, r.Config})
}

// A story is an old forecast, with its series as known then and the actuals as known now.
type story struct {
	forecast.Forecast
	then    data.Series
	actuals []float64 // [step]
}

func (r *Runs) stories(ctx context.Context, run record.Run) ([]story, error) {
	const plotted = 12
	panel, issued, err := r.recallRun(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, aside := range run.SetAside {
		if slices.Contains(r.job.Series, aside.ID) {
			return nil, data.Invalidf("run %d set the series %q aside: %s", run.Run, aside.ID, aside.Reason)
		}
	}
	if _, err := r.job.Narrow(panel); err != nil {
		return nil, err
	}
	now, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	var stories []story
	for i, f := range issued.Published() {
		if slices.Contains(r.job.Series, f.ID) || (len(r.job.Series) == 0 && i < plotted) {
			stories = append(stories, story{f, panel.Series[i], actualsOf(f, now.known.Panel)})
		}
	}
	return stories, nil
}

func actualsOf(f forecast.Forecast, known data.Panel) []float64 {
	actuals := slices.Repeat([]float64{math.NaN()}, len(f.Mean))
	if own, err := known.Select(f.ID); err == nil {
		s := own.Series[0]
		for step := range actuals {
			if i, onGrid := s.Timeline.Index(f.Timeline.At(step)); onGrid && i >= 0 && i < len(s.Values) {
				actuals[step] = s.Values[i]
			}
		}
	}
	return actuals
}

func (r *Runs) draw(ctx context.Context, plot string, run record.Run, stories []story) error {
	if plot == "" {
		return nil
	}
	figure := chart.Figure{Title: fmt.Sprintf("Run %d, as of %s", run.Run, run.AsOf)}
	for _, s := range stories {
		fan := chart.NewFan(s.then, s.Forecast)
		fan.Subtitle = fmt.Sprintf("%s, from the model of run %d", s.Method, run.Model)
		fan.Truth = chart.TraceOf(data.Series{Timeline: s.Timeline, Values: s.actuals}, 0, observed(s.actuals))
		fan.MarkedLabel = "outside the band"
		band := s.Intervals[len(s.Intervals)-1]
		for step, actual := range s.actuals {
			if actual < band.Lo[step] || actual > band.Hi[step] {
				fan.Marked.Times, fan.Marked.Values = append(fan.Marked.Times, s.Timeline.At(step)), append(fan.Marked.Values, actual)
			}
		}
		figure.Charts = append(figure.Charts, fan.Chart())
	}
	return r.job.WritePlot(ctx, plot, figure)
}

func writeStories(w io.Writer, format data.Format, stories []story) error {
	table := data.NewTableWriter(w, format, slices.Concat(
		[]data.Column{{Name: "unique_id"}, {Name: "ds", Kind: data.TimeColumn}},
		job.NumberColumns("y"), job.NumberColumns(forecast.BandColumns("plume", stories[0].Intervals)...),
		[]data.Column{{Name: "cutoff", Kind: data.TimeColumn}, {Name: "method"}},
	))
	for _, s := range stories {
		for step, actual := range s.actuals {
			table.Text(s.ID)
			table.Time(s.Timeline.At(step))
			table.Number(actual)
			s.WriteBands(table, step)
			table.Time(s.Timeline.At(-1))
			table.Text(s.Method)
			_ = table.EndRow() // Close returns it too
		}
	}
	return table.Close()
}
