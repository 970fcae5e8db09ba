package timeseries

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Label returns what gives a series' value, as text, in one of the panel's id columns or static
// covariates, and whether there is such a column. A missing value is "".
func (p Panel) Label(column string) (valueOf func(Series) string, ok bool) {
	matches := func(name string) bool { return strings.EqualFold(name, column) }
	id := slices.IndexFunc(p.IDColumns, matches)
	static := slices.IndexFunc(p.Static, func(c Covariate) bool { return matches(c.Name) })
	return func(s Series) string {
		switch {
		case id >= 0 && id < len(s.Keys):
			return s.Keys[id]
		case id >= 0:
			return s.ID
		case static >= len(s.Static) || math.IsNaN(s.Static[static]):
			return ""
		case p.Static[static].Categories != nil:
			return p.Static[static].Categories[int(s.Static[static])]
		}
		return strconv.FormatFloat(s.Static[static], 'f', -1, 64)
	}, id >= 0 || static >= 0
}
