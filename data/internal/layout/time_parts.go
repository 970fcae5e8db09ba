package layout

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/table"
)

// A TimePart is what one of several columns gives of a time.
type TimePart uint8

// The parts of a time.
const (
	FirstPart TimePart = iota // a whole time, a date or a year
	Period                    // a month, a day of the month, or a label such as Q1 or W05
	Quarter                   // as a bare number
	DayOfYear
	TimeOfDay // a clock, or an hour
)

// TimeText returns a row's time, which may be spread over several columns.
func (r *Roles) TimeText(cells []string) string {
	text := cells[r.Time[0]]
	for i := 1; i < len(r.Time); i++ {
		if i == 1 && r.TimeParts[i] != TimeOfDay {
			text = plainYear(text)
		} else if i == 1 {
			text = plainDate(text)
		}
		switch part := strings.TrimSuffix(cells[r.Time[i]], ".0"); {
		case text == "" || part == "":
			return ""
		case r.TimeParts[i] == Period:
			text += "-" + part
		case r.TimeParts[i] == Quarter:
			text += "-Q" + part
		case r.TimeParts[i] == DayOfYear:
			text += "-" + "00"[min(2, len(part)-1):] + part
		case strings.Contains(part, ":"):
			text = text + " " + part
		default:
			text = text + " " + part + ":00"
		}
	}
	return text
}

// plainYear undoes what a program does to a year as a number, as in 2024.0 and 2,024.
func plainYear(text string) string {
	if len(text) == 4 {
		return text
	}
	x, class := cell.Number(text)
	if class == cell.PointEither || class == cell.CommaEither {
		x = math.Round(x * 1000)
	}
	if !class.IsNumber() || x < 1000 {
		return text
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// plainDate undoes what a spreadsheet does to a date: it adds a midnight, or leaves its own count of days.
func plainDate(text string) string {
	if len(text) == 5 {
		if days, err := strconv.Atoi(text); err == nil {
			return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		}
	}
	return strings.TrimSuffix(text, " 00:00:00")
}

// A part is a column that may complete the time. There is none if column is -1.
type part struct {
	column int
	is     TimePart
	guess  string // what its numbers are taken for, if they might as well number shops
}

// addTimeParts joins a column of years to those of months and days, and dates to their times of day.
func (c *chooser) addTimeParts() {
	first := c.roles.Time[0]
	c.roles.TimeParts = []TimePart{FirstPart}
	add := func(p part) bool {
		if p.column < 0 {
			return false
		}
		c.claim(&c.roles.Time, p.column)
		c.roles.TimeParts = append(c.roles.TimeParts, p.is)
		if p.guess != "" {
			c.roles.Guesses = append(c.roles.Guesses, fmt.Sprintf("column %q is taken for the %s; name it with --id (data.id) if it tells series apart", c.Names[p.column], p.guess))
		}
		return true
	}
	dated := c.isDateOnly(first)
	if c.isYear(first) {
		p := c.partOfYear(first)
		dated = add(p) && (p.is == DayOfYear || p.is == Period && add(c.dayOfMonth()))
	}
	if dated && c.repeats(c.roles.Time...) {
		add(c.timeOfDay())
	}
}

// isYear reports whether a column is named as years are, or holds years that each have several rows.
func (c *chooser) isYear(i int) bool {
	if named := isAnyOf(c.Names[i], "year 年"); named || c.Kinds[i] != Number {
		return named && c.Kinds[i] != Time
	}
	years := 0
	for _, row := range c.Rows {
		if year, err := strconv.Atoi(plainYear(row.Cell(i))); err == nil && year >= 1700 && year <= 2100 {
			years++
		} else if c.kindOf(row.Cell(i)) == Number {
			return false
		}
	}
	return !IsIDName(c.Names[i]) && c.distinct(i)*2 <= years
}

func (c *chooser) partOfYear(year int) part {
	day := c.named("doy yday jday day_of_year dayofyear day_of_the_year julian_day julian", Number)
	if plain := c.named("day", Number); day < 0 && plain >= 0 {
		if values, _ := c.numbers(plain); slices.ContainsFunc(values, func(x float64) bool { return x > 31 }) {
			day = plain
		}
	}
	return firstPart(
		part{column: c.named("month mo mon 月", Number, Text), is: Period},
		part{column: day, is: DayOfYear},
		part{column: c.finest(c.free(c.ofKind(Text))), is: Period},
		part{column: c.counting([]int{year}, 1, 12), is: Period, guess: "month"},
		part{column: c.named("quarter qtr", Number), is: Quarter},
	)
}

// finest returns the column whose words name the most periods of a year, as January, Q1 and W05 do, or -1.
func (c *chooser) finest(columns []int) (finest int) {
	finest, most := -1, 0
	for _, i := range columns {
		periods, others, numbered := map[[3]int]bool{}, 0, false
		for _, row := range c.Rows {
			if stamp := cell.Time("2020-" + row.Cell(i)); stamp.Form == cell.YearFirst && strings.ContainsFunc(row.Cell(i), unicode.IsLetter) {
				periods[stamp.Fields], numbered = true, numbered || strings.ContainsFunc(row.Cell(i), unicode.IsDigit)
			} else if row.Cell(i) != "" {
				others++
			}
		}
		// M1, M2 and M3 alone are likelier to be three machines.
		if len(periods) > max(most, 1) && others*4 < len(c.Rows) && (!numbered || len(periods) >= 4) && !IsIDName(c.Names[i]) {
			finest, most = i, len(periods)
		}
	}
	return finest
}

func (c *chooser) dayOfMonth() part {
	return firstPart(part{column: c.named("day dy 日", Number), is: Period}, part{column: c.counting(c.roles.Time, 1, 31), is: Period})
}

// timeOfDay finds a clock by its contents. Of several, such as a start and an end, it takes the one named as a time, or the first.
func (c *chooser) timeOfDay() part {
	named := c.free(func(i int) bool { return c.Kinds[i] == Clock && isTimeName(c.Names[i]) })
	clocks := slices.Concat(named, c.free(c.ofKind(Clock)))
	if len(named) == 0 && c.labelsPartTheDates() { // then a clock is something else, such as the hour of sunrise
		clocks = nil
	}
	switch {
	case len(clocks) > 0:
		return part{column: clocks[0], is: TimeOfDay}
	case c.Kinds[c.roles.Time[0]] != Time && len(c.roles.Time) == 1: // bare numbers may not be dates
		return part{column: -1}
	}
	return firstPart(
		part{column: c.named("hour hr", Number), is: TimeOfDay},
		part{column: c.counting(c.roles.Time, 0, 23), is: TimeOfDay, guess: "hour"},
		part{column: c.counting(c.roles.Time, 1, 24), is: TimeOfDay, guess: "hour"},
	)
}

// labelsPartTheDates reports whether the labels make series that have no date twice.
func (c *chooser) labelsPartTheDates() bool {
	labels := c.roles.ID
	if len(labels) == 0 {
		labels = c.free(c.holdsLabels)
	}
	return len(labels) > 0 && c.distinct(labels...)*2 <= len(c.Rows) && !c.repeats(slices.Concat(c.roles.Time, labels)...)
}

func firstPart(parts ...part) part {
	return parts[max(0, slices.IndexFunc(parts, func(p part) bool { return p.column >= 0 }))]
}

// named returns the one free column of some kinds with one of some names, or -1.
func (c *chooser) named(names string, kinds ...Kind) int {
	if found := c.free(func(i int) bool { return isAnyOf(c.Names[i], names) && slices.Contains(kinds, c.Kinds[i]) }); len(found) == 1 {
		return found[0]
	}
	return -1
}

// counting returns the first free column that holds every whole number from low to high and no other, if
// the columns of the time so far leave rows with the same time. It is -1 if there is none, or if it must be the target.
func (c *chooser) counting(sofar []int, low, high float64) int {
	numbers := c.free(func(i int) bool { return c.Kinds[i] == Number && !slices.Contains(sofar, i) })
	if len(numbers) < 2 && len(c.roles.Target) == 0 && !c.NoTarget || !c.repeats(sofar...) {
		return -1
	}
	for _, i := range numbers {
		values, whole := c.numbers(i)
		slices.Sort(values)
		if values = slices.Compact(values); whole && len(values) == int(high-low)+1 && values[0] == low && values[len(values)-1] == high &&
			!IsIDName(c.Names[i]) && c.isBalanced(i) {
			return i
		}
	}
	return -1
}

// isBalanced reports whether no value of a column is far commoner than the rest, as the small ones of a count are.
func (c *chooser) isBalanced(i int) bool {
	counts, most := map[string]int{}, 0
	for _, row := range c.Rows {
		counts[row.Cell(i)]++
		most = max(most, counts[row.Cell(i)])
	}
	return most*len(counts) <= 2*len(c.Rows)
}

// distinct counts the combinations of cells in some columns. Rows in which the first is empty do not count.
func (c *chooser) distinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range c.Rows {
		var key strings.Builder
		for _, i := range columns {
			key.WriteString(row.Cell(i) + "\x00")
		}
		if row.Cell(columns[0]) != "" {
			seen[key.String()] = true
		}
	}
	return len(seen)
}

// repeats reports whether two rows have the same cells in some columns.
func (c *chooser) repeats(columns ...int) bool {
	filled := 0
	for _, row := range c.Rows {
		if row.Cell(columns[0]) != "" {
			filled++
		}
	}
	return c.distinct(columns...) < filled
}

func (c *chooser) isDateOnly(i int) bool {
	return !slices.ContainsFunc(c.Rows, func(row table.Row) bool { return cell.Time(row.Cell(i)).Clock != 0 })
}
