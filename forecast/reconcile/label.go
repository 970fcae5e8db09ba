package reconcile

import (
	"slices"
	"strings"
)

// Label is [data.Panel.Label] for a position in the hierarchy's panel. A sum has its members'
// value in the columns of its level, and "" in those that it sums over.
func (h *Hierarchy) Label(column string) (valueAt func(position int) string, ok bool) {
	valueOf, ok := h.Panel.Label(column)
	return func(position int) string {
		if level := h.LevelOf(position); level >= 0 {
			if !slices.ContainsFunc(h.model.Outputs.Groups[level], func(name string) bool { return strings.EqualFold(name, column) }) {
				return ""
			}
			position = h.Members(position)[0]
		}
		return valueOf(h.Panel.Series[position])
	}, ok
}

// LevelOf returns the index in Levels of the sum at a position, or -1 for a series.
func (h *Hierarchy) LevelOf(position int) int {
	return slices.IndexFunc(h.Levels, func(l Level) bool { return l.From <= position && position < l.To })
}
