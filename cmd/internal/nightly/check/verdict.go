package check

import (
	"cmp"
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

const (
	// New values are meant to move a forecast, so they must move it further than a revision to be in doubt.
	revisedBands, arrivedBands = 1, 3
	// Likewise for the sum of all forecasts. The shares leave a margin under 10%, since the
	// chance in the new values may hide part of a fault.
	revisedShare, arrivedShare = 0.05, 0.075
	// leastValues is how many stored values it takes to hold anything against them.
	leastValues = 8
)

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

// wild reports whether a new value lies ten times the stored range beyond it. A network may pass over
// such a value tonight, and still learn from it later.
func (f *finding) wild() bool {
	const ranges, leastStored = 10, 20
	y := f.surprise.is
	return f.stored >= leastStored && y != 0 && max(f.least-y, y-f.most) > ranges*max(f.most-f.least, f.floor())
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
	var first *finding // of those rewritten
	looks := map[string]int{}
	var revised, arrived, lost []record.Remark
	var revisions, arrivals []move
	stored, gone, withdrawn, surprised := 0, 0, 0, false
	for _, f := range fs.series {
		id, rewrite := f.now.ID, f.rewrite()
		toppedUp := f.restores && f.recent && f.withdrawn == 0
		stored, gone, withdrawn = stored+f.stored, gone+f.withdrawn+f.zeroed, withdrawn+f.withdrawn
		if f.corrected > 0 {
			v.Corrected[id] = f.now.Timeline.At(f.corrected - 1)
		}
		if f.shortened > 0 {
			v.Shortened[id] = f.shortened
		}
		switch {
		case rewrite != "" && !f.restores && (f.revisions.Distance > revisedBands || 2*(f.withdrawn+f.zeroed) > max(f.stored, 2*leastValues)):
			first, looks[rewrite] = cmp.Or(first, f), looks[rewrite]+1
			v.Rewritten = append(v.Rewritten, record.Remark{ID: id, Reason: fmt.Sprintf("%s (%s)", rewrite, f.changes())})
			continue
		case f.cut && id == fs.Unterminated && !toppedUp:
			v.Cut = append(v.Cut, record.Remark{ID: id, Reason: fmt.Sprintf("the file may be cut within its last number, %s, which has no line end after it and is a digit short of its band", report.Actual(at(f.now.Values, len(f.now.Values)-1)))})
			continue
		case len(f.old.Values) < leastValues: // any value is bound to move the forecast of a new series
			continue
		case toppedUp:
			f.revisions = Effect{}
		case f.revisions.Distance > revisedBands && f.revisions.Steps > 0:
			revised = append(revised, f.revision().Remark)
		case rewrite != "" && f.stored >= leastValues, f.shortened > 1, f.withdrawn > max(f.stored/10, 2):
			lost = append(lost, record.Remark{ID: id, Reason: f.changes()})
		}
		if f.revisions.Is != f.revisions.Was {
			revisions = append(revisions, f.revision())
		}
		arrival := move{Remark: record.Remark{ID: id}, by: f.arrivals.Is - f.arrivals.Was}
		if f.surprised && f.arrivals.Steps > 0 {
			arrival.Reason, surprised = fmt.Sprintf("%s at %s %s", report.Actual(f.surprise.is), f.surprise.at, f.arrivals), true
			if f.arrivals.Distance > arrivedBands || f.wild() {
				arrived = append(arrived, arrival.Remark)
			}
		}
		arrivals = append(arrivals, arrival)
	}
	switch {
	case 2*len(v.Shortened) > len(fs.series) && len(v.Shortened) > 1:
		v.Refusal = fmt.Sprintf("it seems cut short, since the newest values are gone %s", In(len(v.Shortened), len(fs.series)))
	case 2*len(v.Rewritten) > len(fs.series):
		look := first.rewrite()
		if looks[look] < len(v.Rewritten) {
			look = "the history is not the one stored"
		}
		v.Restated, v.Refusal = true, fmt.Sprintf("%s, %s (in %q, %s)", look, In(len(v.Rewritten), len(fs.series)), first.now.ID, first.changes())
	case 2*gone > max(stored, 2*leastValues): // series that seldom sell have too few values to be judged alone
		v.Restated, v.Refusal = true, fmt.Sprintf("%s of its %s stored values other than 0 are gone or now 0", report.Count(gone), report.Count(stored))
	}
	v.look(revised, "Revisions moved the forecast of %s series out of its band.")
	v.look(lost, "Much of the stored history of %s series has changed or gone.")
	v.lookAtTotal(revisions, 0, fs.total, revisedShare, "Revisions")
	unflagged := len(v.LookAt)
	if v.look(arrived, "%s series had a new value far beyond any before, or one that moved its forecast far."); surprised {
		v.lookAtTotal(arrivals, sumOf(revisions), fs.total, arrivedShare, "Values outside their bands")
	}
	v.Flagged = v.LookAt[unflagged:]
	if withdrawn > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("the file lacks %s of the values that the last one had", report.Count(withdrawn)))
	}
	return v
}

func (v *Verdict) look(series []record.Remark, concern string) {
	if len(series) > 0 {
		v.Concerns, v.LookAt = append(v.Concerns, fmt.Sprintf(concern, report.Count(len(series)))), append(v.LookAt, series...)
	}
}

// A move is one series' part of a change in the total. It has no reason if it was as forecast.
type move struct {
	record.Remark
	by float64
}

func (f *finding) revision() move {
	return move{record.Remark{ID: f.now.ID, Reason: fmt.Sprintf("a revision %s: %s", f.revisions, f.changes())}, f.revisions.Is - f.revisions.Was}
}

func sumOf(moves []move) (sum float64) {
	for _, m := range moves {
		sum += m.by
	}
	return sum
}

// lookAtTotal asks for a look if moves, alone or with others, add up to over a share of the total. It names the largest first.
func (v *Verdict) lookAtTotal(moves []move, others, total, share float64, cause string) {
	sum := sumOf(moves)
	if total == 0 || max(math.Abs(sum), math.Abs(sum+others)) <= share*total {
		return
	}
	v.Concerns = append(v.Concerns, fmt.Sprintf("%s moved the total of the forecast by %s.", cause, report.SignedPercent(sum/total)))
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(math.Abs(b.by), math.Abs(a.by)) })
	for _, m := range moves {
		if m.Reason != "" && sum*m.by > 0 {
			v.LookAt = append(v.LookAt, m.Remark)
		}
	}
}

// Plans takes the three steps for planned covariates that a series has never had, given the forecasts of a panel.
func (v *Verdict) Plans(ctx context.Context, predictor *forecast.Predictor, panel data.Panel, forecasts []forecast.Forecast) error {
	var usual, planned []data.Series
	var reasons []string
	total := 0.0
	for i, s := range panel.Series {
		total += sizeOf(forecasts[i])
		if other, name, plan := withUsualPlan(s, panel.Future, len(forecasts[i].Mean)); name != "" {
			usual, planned = append(usual, other), append(planned, s)
			reasons = append(reasons, fmt.Sprintf("the planned %s of %s at %s, unlike any before,", name, report.Actual(plan.is), plan.at))
		}
	}
	both, err := predictEach(ctx, predictor, panel, usual, planned)
	if err != nil {
		return err
	}
	var moves []move
	var far []record.Remark
	for i, was := range both[0] {
		e := effectOf(was, both[1][i], leastReach*sizeOf(was)/float64(len(was.Mean)))
		if moves = append(moves, move{record.Remark{ID: e.ID, Reason: fmt.Sprint(reasons[i], " ", e)}, e.Is - e.Was}); e.Distance > revisedBands {
			far = append(far, moves[i].Remark)
		}
	}
	others := v.LookAt // which a plan may explain, so it comes first
	v.LookAt = nil
	v.look(far, "Plans unlike any before moved the forecast of %s series out of its band.")
	v.lookAtTotal(moves, 0, total, arrivedShare, "Plans unlike any before")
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
