package layout

import (
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// matches returns the columns with a name, or failing that with the name in another spelling.
func (c *chooser) matches(name string) []int {
	if c.byName == nil {
		c.byName, c.byFolded = map[string][]int{}, map[string][]int{}
		for i, n := range c.Names {
			c.byName[n], c.byFolded[words.Fold(n)] = append(c.byName[n], i), append(c.byFolded[words.Fold(n)], i)
		}
	}
	if exact := c.byName[name]; exact != nil {
		return exact
	}
	return c.byFolded[words.Fold(name)]
}

// find returns the one column with a name that the user gave under a config key.
func (c *chooser) find(key, name string) (int, error) {
	switch found := c.matches(name); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return 0, invalid.Errorf("%s: there is no column %q%s; the columns are %s", key, name, words.Nearest(name, c.Names), words.List(c.Names))
	default:
		return 0, invalid.Errorf("columns %d and %d are both named %q; rename one", found[0]+1, found[1]+1, name)
	}
}

func isAnyOf(name, list string) bool { return slices.Contains(strings.Fields(list), words.Fold(name)) }

func isTimeName(name string) bool {
	return isAnyOf(name, "ds date time timestamp datetime date_time time_stamp ts t x step period epoch unix unix_time "+
		"year quarter month week day hour datum fecha 日付 日時 年月日 年月 年")
}

// IsIDName reports whether a column's name suggests that it tells series apart.
func IsIDName(name string) bool {
	f := words.Fold(name)
	return NamesSeries(name) || strings.HasSuffix(f, "_id") || strings.HasSuffix(f, "_code") || strings.HasSuffix(f, "_nbr") ||
		strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") && name != strings.ToUpper(name)
}

// NamesSeries reports whether a column is named for a thing that has a series, as store and ItemNo
// are. Any other id, such as weather_code, may only describe a step.
func NamesSeries(name string) bool {
	const things = "id series store shop branch outlet warehouse item sku upc ean plu product article customer sensor station site meter device dept"
	f := strings.TrimSuffix(words.Fold(name), ".")
	for _, ending := range []string{"no", "number", "nbr", "code", "id"} {
		if thing, ok := strings.CutSuffix(f, ending); ok && isAnyOf(thing, things+" stock") {
			return true
		}
	}
	return isAnyOf(f, things)
}

func isCounterName(name string) bool {
	return isAnyOf(name, "# no no. nr row rownames index id unnamed:_0 index_level_0")
}

func isRemarkName(name string) bool {
	return isAnyOf(name, "remark remarks note notes comment comments memo status unit currency 備考")
}

func isFactName(name string) bool {
	return strings.HasSuffix(name, ":") ||
		isAnyOf(name, "title description unit units unit_multiplier multiplier currency source note notes frequency decimals ticker last_update")
}
