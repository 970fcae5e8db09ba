package nightly

import (
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// warnOnce makes notes of the warnings that the last run gave too, since cron mails every warning.
// It returns what ends that.
func (n *night) warnOnce() (restore func()) {
	console := n.job.Console
	n.job.Console = console.Knowing(func(warning string) bool {
		known := slices.Contains(n.last.Warnings, warning) || slices.Contains(n.warnings, warning)
		n.warnings = append(n.warnings, warning)
		return known
	})
	return func() { n.job.Console = console }
}

// showRoll names the series that came, went or were set aside, given those that the run before set aside.
// A reason may change with every file, so a series is warned of only on its first night aside.
func (n *night) showRoll(summary Summary, before []record.Remark) {
	const shown = 5
	c, known := n.job.Console, setOf(idsIn(before))
	if ids := summary.New; len(ids) > 0 && summary.Changed {
		c.Notef("%d new series, such as %q", len(ids), ids[:min(len(ids), shown)])
	}
	if ids := summary.Ended; len(ids) > 0 && summary.Changed {
		c.Warnf("%d series ended, such as %q", len(ids), ids[:min(len(ids), shown)])
	}
	if aside := summary.SetAside; len(aside) > 0 {
		say, first := c.Warnf, slices.IndexFunc(aside, func(r record.Remark) bool { return !known[r.ID] })
		if first < 0 {
			say, first = c.Notef, 0
		}
		say("published, with %d series set aside, such as %q: %s", len(aside), aside[first].ID, aside[first].Reason)
	}
}
