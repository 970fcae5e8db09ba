package nightly

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
)

// takeRoll names the series that came and went, and refuses a file that looks broken.
func (n *night) takeRoll(ctx context.Context) error {
	r, last := &n.record, n.state.File
	if err := n.refuseStranger(ctx); err != nil {
		return err
	}
	was, is := slices.Concat(idList(n.lastPanel()), last.Unread), slices.Concat(idList(n.panel), n.unread())
	compared := !n.first() && (n.newBook == "" || n.sameSubject(last))
	if compared && len(was) > 0 {
		r.New, r.Ended = without(is, was), without(was, is)
	}
	back := compared && r.AsOf.Compare(last.End) < 0
	correction := len(n.verdict.Shortened) == 0 && len(n.verdict.Corrected) > 0
	switch {
	case len(n.served.Series) == 0 && len(r.SetAside) == 0:
		return n.broken("no series can be forecast")
	case n.force && len(n.served.Series) > 0:
		return nil
	case n.reading.CutShort:
		return n.broken("its last line is cut short")
	case n.misdated != "":
		return n.broken("%s", n.misdated)
	case len(n.served.Series) == 0 || 2*len(r.SetAside) > len(is):
		return n.broken("%d of its %d series cannot be forecast; the first: %s", len(r.SetAside), len(is), r.SetAside[0].Reason)
	case !compared:
		return nil
	case 2*len(r.Ended) > len(was):
		return n.broken("%d of the last run's %d series are gone", len(r.Ended), len(was))
	case !n.sameSubject(last):
		return n.broken("its id, its target or its frequency is not the last run's")
	case back && n.job.AsOf != "":
		return data.Invalidf("the data as of %s ends before run %d, which had it up to %s; see plume runs replay for an old forecast, or go back with --force",
			n.job.AsOf, n.last.Run, last.End)
	case back && !correction && len(r.Ended)+len(r.SetAside) == 0:
		return n.broken("it is cut short or an old export: it ends at %s, and the last one ended at %s", r.AsOf, last.End)
	case n.verdict.Refusal != "":
		return n.broken("%s", n.verdict.Refusal)
	case n.verdict.Shortened[n.lastRead.ID]+min(len(r.Ended), 1) > 1:
		return n.broken("it seems cut short in its last series, %q, which lost its newest values", n.lastRead.ID)
	case n.reading.NoFinalNewline && last.FinalNewline && (len(r.Ended) > 0 || n.fellBehind()):
		return n.broken("it seems cut short, since it stops within a line and lacks values")
	}
	return nil
}

// fellBehind reports whether the file's last series lacks the newest step, which it had in the last file.
func (n *night) fellBehind() bool {
	s, old := n.lastRead, n.known.Panel.ByID()[n.lastRead.ID]
	return old != nil && lastValueAt(*old).Compare(n.state.File.End) == 0 && !n.panel.Rules.ZeroGaps && s.Observed() < s.StepsUntil(n.record.AsOf)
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
