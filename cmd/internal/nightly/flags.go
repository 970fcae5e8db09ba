package nightly

import (
	"math"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
)

// flags returns those that still hold, with tonight's.
func (n *night) flags() map[string]record.Flag {
	const runs = 30 // for which a flag holds
	flags, olds, flagged := map[string]record.Flag{}, n.known.Panel.ByID(), setOf(idsIn(n.verdict.Flagged))
	for id, flag := range n.state.File.Flags {
		if corrected, found := n.verdict.Corrected[id]; found {
			flag.After = corrected
		}
		if flag.Run+runs > n.record.Run && flag.After.Compare(flag.To) < 0 {
			flags[id] = flag
		}
	}
	for _, s := range n.panel.Series {
		flag := record.Flag{To: s.Cutoff(), Run: n.record.Run}
		switch old := olds[s.ID]; {
		case n.gap != nil && n.gap.Ends: // if the date was mistyped, its rows belong in the gap
			flag.After = s.Timeline.At(s.StepsUntil(n.gap.After))
		case n.gap != nil:
			flag.After = n.gap.After
		case old != nil && (flagged[s.ID] || n.force):
			flag.After = lastValueAt(*old)
		default:
			continue
		}
		if earlier, found := flags[s.ID]; found && earlier.To.Compare(flag.After) >= 0 {
			flag.After = earlier.After
		}
		flags[s.ID] = flag
	}
	return flags
}

// storedFlags returns the last run's flags. A release that kept none may have published the zeros
// that padded a file, or counted a period that the rows covered only in part.
func (n *night) storedFlags() map[string]record.Flag {
	if flags := n.state.File.Flags; flags != nil {
		return flags
	}
	flags := map[string]record.Flag{}
	for _, s := range n.known.Panel.Series {
		sound := len(s.Values)
		if n.reading.Options.Duplicates == data.DuplicatesSum {
			sound--
		}
		for sound > 0 && !(math.Abs(s.Values[sound-1]) > 0) {
			sound--
		}
		flags[s.ID] = record.Flag{After: s.Timeline.At(sound - 1), To: s.Cutoff(), Run: n.last.Run}
	}
	return flags
}
