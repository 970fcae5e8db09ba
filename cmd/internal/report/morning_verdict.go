package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// namedFirst is the number of series that the first screen names.
const namedFirst = 3

// Clock writes a moment for reading, with its zone.
func Clock(t time.Time) string { return t.Format("Mon 2006-01-02 15:04 MST") }

// Actual writes a value of the data: a whole one as it is, and any other as [Number] does.
func Actual(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return Count(int(v))
	}
	return Number(v)
}

// verdict fills the first screen: how the attempt went, what changed, and where to look.
func (m Morning) verdict(p *Page) {
	run, when := m.Run, Clock(m.Now)
	switch {
	case m.Failure != "":
		p.Verdict, p.Tone, p.Summary = "Failed on "+when, Bad, m.Failure
		last := "None is known. Any forecast that was published earlier is untouched."
		if run.Run > 0 {
			last = fmt.Sprintf("Run %d%s, with data up to %s. The rest of this page describes that run.", run.Run, m.ranAt(), run.AsOf)
		}
		p.Points = []Fact{{"Last good run", last}}
		return
	case run.Status == record.NeedsALook:
		p.Verdict, p.Tone, p.Summary = "Needs a look, as of "+when, Warn, strings.Join(run.Concerns, " ")
	default:
		p.Verdict, p.Tone, p.Summary = "Healthy, as of "+when, Good, m.published()
	}
	if m.NothingNew {
		p.Points = append(p.Points, Fact{"This attempt", fmt.Sprintf("Nothing was new since run %d%s, which the rest of this page describes.", run.Run, m.ranAt())})
	}
	p.Points = append(p.Points, Fact{"Look at", m.lookAt()}, Fact{"Forecast", m.forecastChange()}, Fact{"Data", m.dataChange()}, Fact{"Model", m.modelChange()})
}

func (m Morning) ranAt() string {
	if m.Run.Time.IsZero() {
		return ""
	}
	return " of " + Clock(m.Run.Time.In(m.Now.Location()))
}

func (m Morning) published() string {
	text := fmt.Sprintf("Published %s series. ", Count(m.Run.Series))
	if band := m.Recent.Band(m.widest()); band.Scores > 0 {
		return text + fmt.Sprintf("The %s held %s of actuals over %s.", chart.BandName(band.Level), Percent(band.Coverage()), lastNights(m.RecentNights))
	}
	return text + "No forecast has met its actuals yet."
}

func (m Morning) lookAt() string {
	remarks := m.Run.LookAt
	switch {
	case len(remarks) == 0 && m.Run.Status == record.NeedsALook:
		return "No one series stands out."
	case len(remarks) == 0:
		return "No series needs a look."
	}
	var sentences []string
	for _, r := range remarks[:min(len(remarks), namedFirst)] {
		sentences = append(sentences, fmt.Sprintf("%s: %s.", r.ID, strings.TrimSuffix(r.Reason, ".")))
	}
	if len(remarks) > namedFirst {
		sentences = append(sentences, "More are listed below.")
	}
	return strings.Join(sentences, "\n")
}

func (m Morning) forecastChange() string {
	c := m.Run.Change
	switch {
	case m.Run.RolledBackTo > 0:
		return fmt.Sprintf("That of run %d is published again.", m.Run.RolledBackTo)
	case m.Run.Run == 1:
		return "This is the first."
	case c == nil:
		return "It has no step in common with the last."
	case c.Was == c.Is && len(c.Most) == 0:
		return "Unchanged on the steps that it shares with the last."
	}
	text := fmt.Sprintf("On the steps that it shares with the last, the total went from %s to %s", Number(float64(c.Was)), Number(float64(c.Is)))
	if c.Was != 0 {
		text += " (" + SignedPercent(float64(c.Is-c.Was)/math.Abs(float64(c.Was))) + ")"
	}
	var moves []string
	for _, move := range c.Most {
		moves = append(moves, fmt.Sprintf("%s (%s to %s a step)", move.ID, Number(float64(move.Was)), Number(float64(move.Is))))
	}
	if c.Series == 1 || len(moves) == 0 {
		return text + "."
	}
	return text + ". Moved most: " + strings.Join(moves, ", ") + "."
}

func (m Morning) dataChange() string {
	run := m.Run
	if run.Run == 1 || run.RolledBackTo > 0 {
		return fmt.Sprintf("%s series, up to %s.", Count(run.Series), run.AsOf)
	}
	text := fmt.Sprintf("Up to %s: %s, %s revised.", run.AsOf, plural(run.Arrived, "new actual", "new actuals"), Count(run.Revised))
	for i, count := range []int{len(run.New), len(run.Ended), len(run.Stale)} {
		if count > 0 {
			text += fmt.Sprintf(" %s series: %s.", []string{"New", "Ended", "Stale"}[i], Count(count))
		}
	}
	return text
}

func (m Morning) modelChange() (text string) {
	run := m.Run
	if run.ConfigChanged && (run.Training == nil || run.Training.Cause != record.ConfigChanged) {
		text = "The config changed. "
	}
	switch t := run.Training; {
	case t != nil && run.Promoted:
		return text + fmt.Sprintf("Trained, since %s. Promoted: %s.", t.Why, t.Verdict)
	case t != nil:
		return text + fmt.Sprintf("Trained, since %s. Not promoted: %s.", t.Why, t.Verdict)
	case run.Rule != "":
		return text + fmt.Sprintf("A simple rule serves, since no model beat it in run %d: %s.", run.Model, run.Rule)
	}
	return text + fmt.Sprintf("That of run %d served again, without training.", run.Model)
}
