package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

func (c *chooser) chooseTime() error {
	if len(c.roles.Time) == 0 {
		candidates := c.timeCandidates()
		if !slices.Contains(c.Kinds, Time) && c.hasTimesAcross() {
			return invalid.Errorf("the times run along the first row; transpose the table, so that each row is a time and each column a series")
		}
		if len(candidates) > 1 {
			err := invalid.Errorf("the time could be any of %s; choose one with --time NAME (data.time)", words.List(c.NamesOf(candidates)))
			if err := c.Mend(invalid.Ask(err, "Which column holds the time?", invalid.OneOf("data.time", c.NamesOf(candidates))...)); err != nil {
				return err
			}
		}
		c.claim(&c.roles.Time, candidates[:min(1, len(candidates))]...)
	}
	if len(c.roles.Time) > 0 {
		c.addTimeParts()
		c.roles.TimeForm = c.usualForm()
	}
	return nil
}

// timeCandidates returns the columns with the best claim to be the time.
func (c *chooser) timeCandidates() []int {
	numbers := c.free(c.ofKind(Number))
	// A lone column of numbers is the target, whatever it looks like.
	spare := len(numbers) > 1 || len(c.roles.Target) > 0 || c.NoTarget
	number := func(test func(i int, values []float64) bool) func(int) bool {
		return func(i int) bool {
			if !spare || c.Kinds[i] != Number {
				return false
			}
			values, _ := c.numbers(i)
			return test(i, values)
		}
	}
	for _, claim := range []func(int) bool{
		func(i int) bool { return c.Kinds[i] == Time && isAnyOf(c.Names[i], "timestamp datetime") },
		func(i int) bool { return c.Kinds[i] == Time && isAnyOf(c.Names[i], "date time") },
		func(i int) bool { return c.Kinds[i] == Time && !IsIDName(c.Names[i]) },
		c.ofKind(Time),
		number(func(i int, values []float64) bool { return !IsIDName(c.Names[i]) && column.LooksLikeDates(values) }),
		func(i int) bool {
			return spare && c.isYear(i) && c.partOfYear(i).column >= 0
		},
		func(i int) bool {
			return isTimeName(c.Names[i]) && (c.Kinds[i] >= Clock || spare && c.Kinds[i] == Number)
		},
		number(func(i int, values []float64) bool {
			first := i == numbers[0] && (!c.AllTargets || !c.Headed)
			return !c.isCounter(i) && !c.isCode(i) && evenlySpaced(values) && (first || column.LooksLikeCalendar(values))
		}),
		c.looksLikeUnreadTimes,
		number(func(i int, _ []float64) bool {
			return i == numbers[0] && !c.Headed && len(numbers) <= 2 && !c.isCode(i)
		}),
		number(func(i int, values []float64) bool {
			return c.isCounter(i) && evenlySpaced(values) && len(c.roles.ID) == 0 && len(c.free(c.ofKind(Text))) == 0
		}),
	} {
		if found := c.free(claim); len(found) > 0 {
			return found
		}
	}
	return nil
}

// evenlySpaced reports whether numbers, once sorted, mostly rise in equal steps, and occur equally often.
func evenlySpaced(values []float64) bool {
	counts := map[float64]int{}
	for _, x := range values {
		counts[x]++
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if len(values) < 3 {
		return false
	}
	middle := len(values) / 2
	step, even := values[middle]-values[middle-1], 0
	for i := 1; i < len(values); i++ {
		// The slack is for months in Unix time, and for rounded fractions.
		if d := values[i] - values[i-1]; d > 0.88*step && d < 1.12*step && counts[values[i]] == counts[values[i-1]] {
			even++
		}
	}
	return even*5 >= (len(values)-1)*4
}

// usualForm returns the form of most of the first times, so that a stray one is the one that gets the blame.
func (c *chooser) usualForm() cell.Form {
	if c.timeFormat != "" {
		return cell.YearFirst
	}
	var counts [cell.ShortFields + 1]int
	for _, row := range c.Rows[:min(len(c.Rows), 25)] {
		if len(row.Cells) > slices.Max(c.roles.Time) {
			counts[cell.Time(c.roles.TimeText(row.Cells)).Form]++
		}
	}
	counts[cell.NoTime] = 0
	return cell.Form(slices.Index(counts[:], slices.Max(counts[:])))
}

// looksLikeUnreadTimes reports whether a column may hold dates in a spelling that is not known,
// such as 3 ledna 2024. Such a column must be refused: without it the rows' order is a guess.
func (c *chooser) looksLikeUnreadTimes(i int) bool {
	if c.Kinds[i] != Text || IsIDName(c.Names[i]) || len(c.Rows) == 0 {
		return false
	}
	digits := strings.FieldsFunc(c.Rows[0].Cell(i), func(r rune) bool { return !unicode.IsDigit(r) })
	return (len(digits) >= 2 || len(digits) == 1 && len(digits[0]) == 4) && !c.repeats(i)
}

func (c *chooser) hasTimesAcross() bool {
	first := c.Header
	if !c.Headed {
		first = c.Rows[0]
	}
	times := 0
	for _, text := range first.Cells {
		if c.kindOf(text) == Time {
			times++
		}
	}
	return times > 1
}
