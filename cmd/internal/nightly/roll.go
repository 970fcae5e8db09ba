package nightly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
)

// takeRoll names the series that came and went, and refuses a file that looks broken.
func (n *night) takeRoll(ctx context.Context) error {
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
	if err := n.refuseStranger(ctx); err != nil {
		return err
	}
	if otherSubject := n.newBook != "" && !n.sameSubject(n.state.File); !n.first() && !otherSubject {
		before := n.lastPanel()
		was, is := slices.Concat(idList(before), n.state.File.Unread), slices.Concat(idList(n.panel), unread)
		r.New, r.Ended = without(is, was), without(was, is)
		if err := n.compareFiles(before, len(was)); err != nil && !n.force {
			return err
		}
	}
	n.showRoll()
	return nil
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
	before = n.withoutMendedLeap(before)
	loss := lossesOf(before, n.panel)
	back := n.record.AsOf.Compare(last.End) < 0
	switch {
	case 2*ended > hadSeries:
		return n.broken("%d of the last run's %d series are gone", ended, hadSeries)
	case !n.sameSubject(last):
		return n.broken("its id, its target or its frequency is not the last run's")
	case back && n.job.AsOf != "":
		return data.Invalidf("the data as of %s ends before run %d, which had it up to %s; see plume runs replay for an old forecast, or go back with --force",
			n.job.AsOf, n.last.Run, last.End)
	case 2*loss.shortened > loss.series:
		return n.broken("it seems cut short, since %d of %d series lost their newest values", loss.shortened, loss.series)
	case n.audit.gross():
		return n.broken("%d of %d series have another history than the last run stored; in %q, %s",
			len(n.audit.found), n.audit.compared, n.audit.found[0].ID, describe(n.audit.found[0]))
	case 2*loss.values < loss.hadValues:
		return n.broken("it seems cut short, since its series have %d values where they had %d", loss.values, loss.hadValues)
	}
	return cmp.Or(n.refuseLeap(before), n.compareEnds(ended))
}

// refuseLeap fails if the newest rows are more likely misdated than the end of a closure.
func (n *night) refuseLeap(before data.Panel) error {
	if n.leap == nil {
		return nil
	}
	const leapt = "it has values at %s, and none in the %d steps before%s; a date may be mistyped"
	if origin, found := n.activity.Origin(*n.leap, before); found {
		return n.broken(leapt, n.leap.To, n.leap.Steps, " nor at "+origin.String())
	} else if n.leap.Far {
		return n.broken(leapt, n.leap.To, n.leap.Steps, "")
	}
	return nil
}

// withoutMendedLeap drops from a stored panel the rows after a leap, if tonight's file has taken them
// back and has values within the gap. They were misdated then, and are no loss now.
func (n *night) withoutMendedLeap(stored data.Panel) data.Panel {
	if n.record.AsOf.Compare(n.state.File.End) >= 0 {
		return stored
	}
	leap, found := monitor.ActivityOf(stored, n.reading.Options.Gaps == data.GapsZero).Leap(nil)
	if found && n.record.AsOf.Compare(leap.From) > 0 && n.record.AsOf.Compare(leap.To) < 0 {
		return stored.Until(leap.From)
	}
	return stored
}

// compareEnds looks for a cut near the end of the file, whose last series may have been set aside for it.
func (n *night) compareEnds(ended int) error {
	last := n.lastRead
	lost, behind := 0, false
	if old := n.withoutMendedLeap(n.known.Panel).ByID()[last.ID]; old != nil {
		lost = stepsLost(*old, last)
		behind = lastValueAt(*old).Compare(n.state.File.End) == 0 && lastValueAt(last).Compare(n.record.AsOf) < 0
	}
	switch {
	case lost > 1 || (lost > 0 && ended > 0):
		return n.broken("it seems cut short in the series %q, which lost its newest values", last.ID)
	case !n.reading.NoFinalNewline || !n.state.File.FinalNewline:
		return nil
	case ended+lost > 0 || behind:
		return n.broken("it seems cut short, since it stops within a line and lacks values")
	case slices.ContainsFunc(slices.Concat([][]float64{last.Values}, last.Past, last.Future), endsShort):
		return n.broken("it seems cut short within the last number of %q, which has fewer digits than others, and no line end after it as the last file had", last.ID)
	}
	return nil
}

// endsShort reports whether a column's last number could be the start of one like those before it.
func endsShort(column []float64) bool {
	const compared, harmless = 20, 7 // characters, beyond which a cut changes next to nothing
	length := func(x float64) int { return min(len(strconv.FormatFloat(x, 'f', -1, 64)), harmless) }
	end := observed(column)
	return end > 0 && slices.ContainsFunc(column[max(end-compared, 0):end], func(x float64) bool {
		return !math.IsNaN(x) && length(x) > length(column[end-1])
	})
}

// endsCut reports whether the last value is far smaller than nearly all before it, and with more
// digits would be among them.
func endsCut(values []float64) bool {
	const compared, least, fold = 28, 10, 4
	end := observed(values)
	if end == 0 || values[end-1] == 0 || !endsShort(values) {
		return false
	}
	var sizes []float64
	for _, value := range values[max(end-1-compared, 0) : end-1] {
		if size := math.Abs(value); size > 0 {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	last := math.Abs(values[end-1])
	if len(sizes) < least || fold*last >= sizes[len(sizes)/10] {
		return false
	}
	for digits := 10.0; last*digits <= sizes[len(sizes)-1]; digits *= 10 {
		if (last+1)*digits > sizes[0] {
			return true
		}
	}
	return false
}

// losses compare the series that two panels share.
type losses struct {
	series, shortened int // shortened ones lost their newest values
	values, hadValues int // other than 0, which may stand for no row
}

func lossesOf(before, now data.Panel) (l losses) {
	olds := before.ByID()
	for _, s := range now.Series {
		if old := olds[s.ID]; old != nil && observed(old.Values) > 0 {
			l.series, l.shortened = l.series+1, l.shortened+min(stepsLost(*old, s), 1)
			l.values, l.hadValues = l.values+countNonzero(s.Values), l.hadValues+countNonzero(old.Values)
		}
	}
	return l
}

// stepsLost returns by how many steps a series' last value has moved back.
func stepsLost(old, now data.Series) int {
	reached, _ := now.Timeline.Index(lastValueAt(old))
	return max(reached+1-observed(now.Values), 0)
}

func countNonzero(values []float64) (n int) {
	for _, value := range values {
		if math.Abs(value) > 0 {
			n++
		}
	}
	return n
}
