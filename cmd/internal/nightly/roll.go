package nightly

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// maxValue is the largest size whose squares can be summed.
const maxValue = 1e150

func idsOf(panel data.Panel) map[string]bool {
	ids := make(map[string]bool, len(panel.Series))
	for _, s := range panel.Series {
		ids[s.ID] = true
	}
	return ids
}

func byID(panel data.Panel) map[string]*data.Series {
	series := make(map[string]*data.Series, len(panel.Series))
	for i := range panel.Series {
		series[panel.Series[i].ID] = &panel.Series[i]
	}
	return series
}

// screen sets aside each series that would stop the others from being forecast.
func (n *night) screen() {
	r, stale := &n.record, map[string]bool{}
	r.SetAside = append([]data.SetAside{}, n.reading.SetAside...)
	for _, id := range n.reading.Stale {
		stale[id] = true
	}
	n.panel.Series = slices.DeleteFunc(n.panel.Series, func(s data.Series) bool {
		problem := n.badValue(s)
		if problem != "" {
			r.SetAside = append(r.SetAside, data.SetAside{ID: s.ID, Reason: problem})
		}
		return problem != ""
	})
	r.AsOf = n.panel.End()
	model := n.recipe
	if n.incumbent != nil && !model.Kind.Network() { // the incumbent may stay
		model = n.incumbent.Model()
	}
	n.served = n.panel
	n.served.Series = make([]data.Series, 0, len(n.panel.Series))
	for i, s := range n.panel.Series {
		if stale[s.ID] {
			r.Stale = append(r.Stale, s.ID)
		}
		// Nobody plans ahead for a series that has stopped, so that is no fault.
		if err := model.CheckFuture(data.Panel{Series: n.panel.Series[i : i+1], Future: n.panel.Future}); err == nil {
			n.served.Series = append(n.served.Series, s)
		} else if !stale[s.ID] {
			r.SetAside = append(r.SetAside, data.SetAside{ID: s.ID, Reason: err.Error()})
		}
	}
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

// takeRoll names the series that came and went, and refuses a file that looks broken.
func (n *night) takeRoll() error {
	r, unread := &n.record, n.unread()
	if n.reading.CutShort && !n.force {
		return n.broken("its last line is cut short")
	}
	all := len(n.panel.Series) + len(unread)
	if len(n.served.Series) == 0 || (2*len(r.SetAside) > all && !n.force) {
		if len(r.SetAside) == 0 {
			return n.broken("no series can be forecast")
		}
		return n.broken("%d of its %d series cannot be forecast; the first: %s", len(r.SetAside), all, r.SetAside[0].Reason)
	}
	otherJob := n.state.File.Reading != n.settings.reading && n.state.File.Subject != subjectOf(n.reading)
	if n.first() || otherJob {
		return nil
	}
	before := n.lastPanel()
	was, is := slices.Concat(idList(before), n.state.File.Unread), slices.Concat(idList(n.panel), unread)
	r.New, r.Ended = without(is, was), without(was, is)
	if n.force {
		return nil
	}
	return n.compareFiles(before, len(was))
}

func (n *night) showRoll() {
	const shown = 5
	r := &n.record
	for i, ids := range [][]string{r.New, r.Ended} {
		if len(ids) > 0 {
			n.job.Console.Notef("%d %s series, such as %q", len(ids), []string{"new", "ended"}[i], ids[:min(len(ids), shown)])
		}
	}
	for _, aside := range r.SetAside[:min(len(r.SetAside), shown)] {
		n.job.Console.Notef("set aside %q: %s", aside.ID, aside.Reason)
	}
}

func idList(panel data.Panel) []string {
	ids := make([]string, len(panel.Series))
	for i, s := range panel.Series {
		ids[i] = s.ID
	}
	return ids
}

// without returns the ids that are not among others.
func without(ids, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, id := range others {
		drop[id] = true
	}
	return slices.DeleteFunc(append([]string{}, ids...), func(id string) bool { return drop[id] })
}

func (n *night) broken(format string, args ...any) error {
	advice := "Nothing was published"
	if !n.first() {
		advice = fmt.Sprintf("The forecast of run %d stays", n.last.Run)
	}
	if len(n.served.Series) > 0 {
		advice += "; if the file is right, run once with --force"
	}
	return data.Invalidf("%s looks broken: %s. %s", n.reading.Name, strings.TrimSuffix(fmt.Sprintf(format, args...), "."), advice)
}

// compareFiles looks for the marks that a failed export leaves, in any order of rows.
func (n *night) compareFiles(before data.Panel, hadSeries int) error {
	last, ended := n.state.File, len(n.record.Ended)
	loss := lossesOf(before, n.panel)
	back := n.record.AsOf.Compare(last.End) < 0
	switch {
	case 2*ended > hadSeries:
		return n.broken("%d of the last run's %d series are gone", ended, hadSeries)
	case last.Subject != subjectOf(n.reading):
		return n.broken("its id, its target or its frequency is not the last run's")
	case back && n.job.AsOf != "":
		return data.Invalidf("the data as of %s ends before run %d, which had it up to %s; see plume runs replay for an old forecast, or go back with --force",
			n.job.AsOf, n.last.Run, last.End)
	case 2*loss.shortened > loss.series:
		return n.broken("it seems cut short, since %d of %d series lost their newest values", loss.shortened, loss.series)
	case 2*loss.steps < loss.hadSteps:
		return n.broken("it seems cut short, since its series have %d steps where they had %d", loss.steps, loss.hadSteps)
	case loss.lastShortened > 1 || (loss.lastShortened > 0 && ended > 0):
		return n.broken("it seems cut short in the series %q, which lost its newest values", loss.last)
	case n.reading.NoFinalNewline && last.FinalNewline && ended+loss.shortened > 0:
		return n.broken("it seems cut short, since it stops within a line and lacks values that it had")
	}
	return nil
}

// losses compare the series that two panels share.
type losses struct {
	series, shortened int // shortened ones lost their newest values
	steps, hadSteps   int
	last              string // the last series of the file
	lastShortened     int    // the steps that it lost
}

func lossesOf(before, now data.Panel) (l losses) {
	olds := byID(before)
	for _, s := range now.Series {
		l.last, l.lastShortened = s.ID, 0
		old := olds[s.ID]
		if old == nil || observed(old.Values) == 0 {
			continue
		}
		reached, _ := s.Timeline.Index(old.Timeline.At(observed(old.Values) - 1))
		if l.lastShortened = max(reached+1-observed(s.Values), 0); l.lastShortened > 0 {
			l.shortened++
		}
		l.series, l.steps, l.hadSteps = l.series+1, l.steps+len(s.Values), l.hadSteps+len(old.Values)
	}
	return l
}

const whyRenumbered = "`frequency: none` numbers the rows, and most now have other numbers"

// rowsMoved reports whether a file's rows are numbered and most numbers have another value
// than before, as when old rows are dropped. Nothing known by its number then holds.
func rowsMoved(before, now data.Panel) bool {
	if !slices.ContainsFunc(now.Series, func(s data.Series) bool { return s.Times != nil }) {
		return false
	}
	olds, shared, moved := byID(before), 0, 0
	for _, s := range now.Series {
		old := olds[s.ID]
		for i := 0; old != nil && i < min(len(old.Values), len(s.Values)); i++ {
			if shared++; math.Float64bits(old.Values[i]) != math.Float64bits(s.Values[i]) {
				moved++
			}
		}
	}
	return 2*moved > shared
}

// observed returns the number of steps up to the last value.
func observed(values []float64) int {
	n := len(values)
	for n > 0 && math.IsNaN(values[n-1]) {
		n--
	}
	return n
}

func samePanel(a, b data.Panel) bool {
	sameValues := func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
	}
	sameCovariate := func(a, b data.Covariate) bool { return slices.Equal(a.Categories, b.Categories) }
	return slices.EqualFunc(slices.Concat(a.Past, a.Future, a.Static), slices.Concat(b.Past, b.Future, b.Static), sameCovariate) &&
		slices.EqualFunc(a.Series, b.Series, func(a, b data.Series) bool {
			return a.ID == b.ID && sameValues(a.Values, b.Values) && a.Timeline.At(0).Compare(b.Timeline.At(0)) == 0 &&
				a.Cutoff().Compare(b.Cutoff()) == 0 && sameValues(a.Static, b.Static) &&
				slices.EqualFunc(a.Past, b.Past, sameValues) && slices.EqualFunc(a.Future, b.Future, sameValues)
		})
}
