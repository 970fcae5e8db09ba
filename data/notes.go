package data

import (
	"cmp"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
)

func (r *Reading) noteSeries(p Panel, g *grid.Grid, log *findings.Log) {
	var empty, closing []string
	hours := ""
	for _, s := range p.Series {
		if len(s.Values) == 0 {
			empty = append(empty, s.ID)
		}
		if g.OwnHours && !s.Hours.IsZero() {
			closing, hours = append(closing, s.ID), cmp.Or(hours, s.Hours.String())
		}
	}
	if r.Unfinished {
		log.Warnf("most series collapse at the last step, %s, so it is masked as unfinished", r.End)
	}
	if len(r.Stale) > 0 {
		log.Notef("%d series ended long before %s: %s", len(r.Stale), r.End, words.ListFirst(r.Stale, 5))
	}
	if len(empty) > 0 {
		log.Warnf("%d series had no values yet: %s", len(empty), words.ListFirst(empty, 5))
	}
	if len(closing) > 0 {
		log.Notef("%d series keep to a schedule (%s for the first), and are forecast as 0 outside it, except where they opened a year before; data.schedule none turns that off: %s",
			len(closing), hours, words.ListFirst(closing, 5))
	}
}

// noteUnusedPlan points out rows past the cutoff whose columns nobody has named as known ahead. A
// fitted model's covariates are settled.
func noteUnusedPlan(whole, cut Panel, r *records.Records, opts Options) {
	if len(opts.Future) > 0 || opts.Available != "" || opts.AsOf != "" || opts.KeepSchedule || opts.EveryRow {
		return
	}
	if spare := r.Spare(); len(spare) > 0 && whole.End().Compare(cut.End()) > 0 {
		r.Log.Notef("the rows after %s are not used; name in data.future any of %s that is known ahead", cut.End(), words.ListFirst(spare, 5))
	}
}

// noteSimilarIDs names labels that may be one id typed in two ways. They stay apart, since ids are keys.
func noteSimilarIDs(names []string, log *findings.Log) {
	seen := make(map[string]string, len(names))
	for _, name := range names {
		plain := strings.ToLower(strings.TrimRight(cell.Narrow(name), ".,;"))
		if other, ok := seen[plain]; ok && other != name {
			log.Notef("the ids %q and %q are kept apart; spell them alike if they are one", other, name)
			return
		}
		seen[plain] = name
	}
}
