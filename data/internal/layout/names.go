package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// fold makes names equal that differ in case, width, accents' encoding, or the mark between words.
func fold(name string) string {
	words := strings.FieldsFunc(norm.NFC.String(cell.Narrow(name)), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	return strings.ToLower(strings.Join(words, "_"))
}

// matches returns the columns with a name, or failing that with the name in another spelling.
func (c *chooser) matches(name string) []int {
	if c.byName == nil {
		c.byName, c.byFolded = map[string][]int{}, map[string][]int{}
		for i, n := range c.Names {
			c.byName[n], c.byFolded[fold(n)] = append(c.byName[n], i), append(c.byFolded[fold(n)], i)
		}
	}
	if exact := c.byName[name]; exact != nil {
		return exact
	}
	return c.byFolded[fold(name)]
}

// find returns the one column with a name that the user gave under a config key.
func (c *chooser) find(key, name string) (int, error) {
	switch found := c.matches(name); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return 0, invalid.Errorf("%s: there is no column %q%s; the columns are %s", key, name, Nearest(name, c.Names), List(c.Names))
	default:
		return 0, invalid.Errorf("columns %d and %d are both named %q; rename one", found[0]+1, found[1]+1, name)
	}
}

// Nearest returns a question that offers the known name most like name, or "" if none is like it.
func Nearest(name string, known []string) string {
	best, bestDistance := "", len(name)/3+1
	for _, k := range known[:min(len(known), 10_000)] {
		if len(k) > 100 {
			continue
		}
		if d := levenshtein.ComputeDistance(fold(name), fold(k)); d <= bestDistance && d < len(name) {
			best, bestDistance = k, d-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// List quotes names for a message, and counts those past the first twenty.
func List(names []string) string { return ListFirst(names, 20) }

// ListFirst quotes the first n names, and counts the rest.
func ListFirst(names []string, n int) string {
	var quoted []string
	for _, name := range names[:min(len(names), n)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-n)
	}
	return strings.Join(quoted, ", ")
}

func isAnyOf(name, words string) bool { return slices.Contains(strings.Fields(words), fold(name)) }

func isTimeName(name string) bool {
	return isAnyOf(name, "ds date time timestamp datetime date_time time_stamp ts t x step period epoch unix unix_time "+
		"year quarter month week day hour datum fecha 日付 日時 年月日 年月 年")
}

// IsIDName reports whether a column's name suggests that it tells series apart.
func IsIDName(name string) bool {
	f := fold(name)
	thing := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(f, "."), "_no"), "_number")
	return isAnyOf(thing, "id series store shop branch outlet warehouse item sku upc ean plu product article customer sensor station site meter device dept") ||
		strings.HasSuffix(f, "_id") || strings.HasSuffix(f, "_code") || strings.HasSuffix(f, "_nbr") ||
		strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") && name != strings.ToUpper(name)
}

func isQuantityName(name string) bool {
	return isAnyOf(name, "units units_sold unit_sales sold qty qty_sold quantity quantity_sold demand sales value target 数量 販売数")
}

func isCounterName(name string) bool {
	return isAnyOf(name, "# no no. nr row rownames index id unnamed:_0 index_level_0")
}

func isRemarkName(name string) bool {
	return isAnyOf(name, "remark remarks note notes comment comments memo status unit currency 備考")
}
