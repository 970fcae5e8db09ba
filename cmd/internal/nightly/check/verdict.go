package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// leastValues is how many stored values it takes to hold anything against them.
const leastValues = 8

// A cause is a kind of difference, with how far it may move a series in half-widths of its band,
// and the sum of all forecasts as a share of that. The shares leave a margin under 10%, since
// chance in the new values may hide part of a fault.
type cause struct {
	name         string
	bands, share float64
}

var (
	revisions = cause{"revisions", 1, 0.05}
	arrivals  = cause{"unexpected values", 3, 0.075} // new values are meant to move a forecast
	plans     = cause{"plans unlike any before", 1, 0.075}
)

// A move is the effect of a cause on one series. A new value that was as forecast has no description.
type move struct {
	Effect
	what string
}

// A Verdict is what to do with a delivery. The zero value is to publish it.
type Verdict struct {
	Refusal string // what the file as a whole looks like, if it is broken
	// Restated says that the refusal is for another history.
	Restated  bool
	Rewritten []record.Remark      // series with another history, to be set aside
	Cut       []record.Remark      // the series whose last number seems cut, likewise
	Shortened map[string]int       // the newest values that each series has lost
	Corrected map[string]data.Time // by series, the last flagged step that was taken back

	Concerns, Notes []string
	LookAt          []record.Remark
	Flagged         []record.Remark // series whose new values are in doubt
}

// rewrite says what a revision looks like, if it is too large to be an ordinary one.
func (f *finding) rewrite() string {
	const usualValues, zeros = 20, 3
	most := 2*(f.revised+f.withdrawn) > f.stored && f.stored >= leastValues
	switch {
	case !most && f.jumps <= usualValues*f.size && f.zeroed < zeros:
		return ""
	case nonzero(f.now.Values) == 0 && f.zeroed > 0:
		return "every value is 0"
	case f.withdrawn > f.revised:
		return "most stored values are gone"
	case 2*f.zeroed > f.revised:
		return "stored values are now 0"
	case f.is > 1.5*f.was || f.was > 1.5*f.is:
		factor, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", f.is/f.was), 64)
		return fmt.Sprintf("stored values are now %v times what they were", factor)
	}
	return "most stored values have changed"
}

// wild reports whether a new value lies three times the stored range beyond it. A network may pass over
// such a value tonight, and still learn from it later.
func (f *finding) wild() bool {
	const ranges, leastStored = 3, 20
	y := f.surprise.is
	return f.surprised && f.stored >= leastStored && y != 0 && max(f.least-y, y-f.most) > ranges*max(f.most-f.least, f.floor())
}

func (f *finding) changes() string {
	text := fmt.Sprintf("%s of %s stored values changed or went", report.Count(f.revised+f.withdrawn), report.Count(f.stored))
	if e := f.example; math.IsNaN(e.is) {
		text += fmt.Sprintf("; %s was %s, and is now missing", e.at, report.Actual(e.was))
	} else if e.was != 0 {
		text += fmt.Sprintf("; %s was %s, and is now %s", e.at, report.Actual(e.was), report.Actual(e.is))
	}
	return text
}

func (e Effect) String() string {
	each := func(sum float64) string { return report.Number(sum / float64(e.Steps)) }
	return fmt.Sprintf("takes its forecast from %s a step (%s to %s) to %s (%s to %s)", each(e.Was), each(e.wasLo), each(e.wasHi), each(e.Is), each(e.isLo), each(e.isHi))
}

// Verdict is the third step. The table in docs/nightly.md follows it.
func (fs *Findings) Verdict() Verdict {
	v := Verdict{Shortened: map[string]int{}, Corrected: map[string]data.Time{}}
	var rewritten []*finding
	var revised, arrived []move
	var changed, wild []record.Remark
	stored, withdrawn, zeroed := 0, 0, 0
	for _, f := range fs.series {
		id, rewrite, toppedUp := f.now.ID, f.rewrite(), f.restores && f.recent && f.withdrawn == 0
		stored, withdrawn, zeroed = stored+f.stored, withdrawn+f.withdrawn, zeroed+f.zeroed
		if f.corrected > 0 {
			v.Corrected[id] = f.now.Timeline.At(f.corrected - 1)
		}
		if f.shortened > 0 {
			v.Shortened[id] = f.shortened
		}
		switch {
		case rewrite != "" && !f.restores && (f.revisions.Distance > revisions.bands || 2*(f.withdrawn+f.zeroed) > max(f.stored, 2*leastValues)):
			rewritten, v.Rewritten = append(rewritten, f), append(v.Rewritten, record.Remark{ID: id, Reason: fmt.Sprintf("%s (%s)", rewrite, f.changes())})
			continue
		case f.cut && id == fs.Unterminated && !toppedUp:
			v.Cut = []record.Remark{{ID: id, Reason: "the file may be cut within its last number, which has no line end after it and is a digit short of its band"}}
			continue
		case len(f.old.Values) < leastValues: // any value is bound to move the forecast of a new series
			continue
		case rewrite != "" && !toppedUp && f.stored >= leastValues, f.shortened > 1, f.withdrawn > max(f.stored/10, 2):
			changed = append(changed, record.Remark{ID: id, Reason: f.changes()})
		}
		if f.revisions.Steps > 0 && f.was+float64(f.withdrawn) > 0 && !toppedUp {
			revised = append(revised, move{f.revisions, fmt.Sprintf("a revision (%s)", f.changes())})
		}
		if arrived = append(arrived, move{Effect: f.arrivals}); f.surprised && f.arrivals.Steps > 0 {
			what := fmt.Sprintf("%s at %s", report.Actual(f.surprise.is), f.surprise.at)
			if arrived[len(arrived)-1].what = what; f.wild() {
				wild = append(wild, record.Remark{ID: id, Reason: what + " is far beyond any earlier value"})
			}
		} else if f.withdrawn > 0 && f.arrivals.Steps > 0 { // after a loss, even an expected value may weigh far more
			arrived[len(arrived)-1].what = fmt.Sprintf("a new value after a loss (%s)", f.changes())
		}
	}
	switch all := len(fs.series); {
	case 2*len(v.Shortened) > max(all, 2):
		v.Refusal = fmt.Sprintf("it seems cut short, since the newest values are gone %s", In(len(v.Shortened), all))
	case 2*len(rewritten) > all:
		looks := rewritten[0].rewrite()
		if slices.ContainsFunc(rewritten, func(f *finding) bool { return f.rewrite() != looks }) {
			looks = "the history is not the one stored"
		}
		v.Restated, v.Refusal = true, fmt.Sprintf("%s, %s (in %q, %s)", looks, In(len(rewritten), all), rewritten[0].now.ID, rewritten[0].changes())
	case 2*(withdrawn+zeroed) > max(stored, 2*leastValues): // series that seldom sell have too few values to be judged alone
		v.Restated, v.Refusal = true, fmt.Sprintf("%s of its %s stored values other than 0 are gone or now 0", report.Count(withdrawn+zeroed), report.Count(stored))
	case withdrawn > 0:
		v.Notes = []string{fmt.Sprintf("the file lacks %s of the values that the last one had", report.Count(withdrawn))}
	}
	revisedBy := v.weigh(revisions, revised, 0, fs.total)
	v.look(changed, "changed or lost much of the stored history")
	unflagged := len(v.LookAt)
	v.look(wild, "had a value far beyond any earlier one")
	v.weigh(arrivals, arrived, revisedBy, fs.total)
	v.Flagged = v.LookAt[unflagged:]
	return v
}

func (v *Verdict) look(series []record.Remark, concern string) {
	if len(series) > 0 {
		v.Concerns, v.LookAt = append(v.Concerns, fmt.Sprintf("%s series %s.", report.Count(len(series)), concern)), append(v.LookAt, series...)
	}
}

// weigh asks for a look if a cause moves any series too far, or the total, alone or on top of
// an earlier move. It names the largest moves first, and returns their sum.
func (v *Verdict) weigh(c cause, moves []move, earlier, total float64) (sum float64) {
	for _, m := range moves {
		sum += m.Is - m.Was
	}
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.what == "" })
	concern, whole := "had "+c.name+" that moved the forecast out of its band", max(math.Abs(sum), math.Abs(sum+earlier)) > c.share*total && total > 0
	if whole {
		concern = fmt.Sprintf("had %s that moved the total of the forecast by %s", c.name, report.SignedPercent(sum/total))
	}
	slices.SortStableFunc(moves, func(a, b move) int { return largestFirst(a.Effect, b.Effect) })
	var far []record.Remark
	for _, m := range moves {
		if m.Distance > c.bands || whole && sum*(m.Is-m.Was) > 0 {
			far = append(far, record.Remark{ID: m.ID, Reason: fmt.Sprint(m.what, " ", m.Effect)})
		}
	}
	v.look(far, concern)
	return sum
}

// Plans takes the three steps for planned covariates that a series has never had, given the forecasts of a panel.
func (v *Verdict) Plans(ctx context.Context, predictor *forecast.Predictor, panel data.Panel, forecasts []forecast.Forecast) error {
	var usual, planned []data.Series
	var moves []move
	total, others := 0.0, v.LookAt
	for i, s := range panel.Series {
		total += sizeOf(forecasts[i])
		if other, name, plan := withUsualPlan(s, panel.Future, len(forecasts[i].Mean)); name != "" {
			usual, planned = append(usual, other), append(planned, s)
			moves = append(moves, move{what: fmt.Sprintf("the planned %s of %s at %s, unlike any before,", name, report.Actual(plan.is), plan.at)})
		}
	}
	both, err := predictEach(ctx, predictor, panel, usual, planned)
	if err != nil {
		return err
	}
	for i, was := range both[0] {
		moves[i].Effect = effectOf(was, both[1][i], leastReach*sizeOf(was)/float64(len(was.Mean)))
	}
	v.LookAt = nil // a plan may explain the rest, so it comes first
	v.weigh(plans, moves, 0, total)
	v.LookAt = append(v.LookAt, others...)
	return nil
}

// In says in how many of a file's series something is so.
func In(some, all int) string {
	switch words := []string{"three", "four", "five", "six", "seven", "eight", "nine"}; {
	case some < all:
		return fmt.Sprintf("in %s of %s series", report.Count(some), report.Count(all))
	case all < 3:
		return []string{"in no series", "in its one series", "in both series"}[all]
	case all < 10:
		return "in all " + words[all-3] + " series"
	}
	return "in all " + report.Count(all) + " series"
}
