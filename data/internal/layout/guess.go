package layout

import (
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// isCounter reports whether a column numbers the rows, as the index that pandas writes does.
func (c *chooser) isCounter(i int) bool {
	if c.Kinds[i] != Number || !c.Headed || !isCounterName(c.Names[i]) && (i > 0 || !c.IsUnnamed(i)) {
		return false
	}
	values, whole := c.numbers(i)
	slices.Sort(values)
	return whole && (words.Fold(c.Names[i]) != "id" || len(slices.Compact(values)) == len(values))
}

// isCode reports whether a column's whole numbers are labels, such as store 7 or item 007.
func (c *chooser) isCode(i int) bool {
	if c.Kinds[i] != Number {
		return false
	}
	padded := false
	for _, row := range c.Rows {
		text := row.Cell(i)
		if text == "-1" && IsIDName(c.Names[i]) { // a warehouse's key for "unknown"
			continue
		}
		if strings.Trim(text, "0123456789") != "" && c.kindOf(text) == Number {
			return false
		}
		padded = padded || len(text) > 1 && text[0] == '0'
	}
	return padded || IsIDName(c.Names[i]) || c.typeOf(i).Label
}

func (c *chooser) chooseTarget() error {
	if len(c.roles.Target) > 0 || c.NoTarget {
		return nil
	}
	numbers := c.free(func(i int) bool { return c.Kinds[i] == Number && !c.isCounter(i) && !c.isCode(i) })
	if len(numbers) == 0 {
		numbers = c.free(func(i int) bool { return c.Kinds[i] == Number && !IsIDName(c.Names[i]) })
	}
	switch {
	case len(numbers) == 0:
		return c.blameLastColumn()
	case c.AllTargets: // a series may start below the sample
		numbers = append(numbers, c.free(func(i int) bool { return c.Kinds[i] == Empty && !c.IsUnnamed(i) })...)
		slices.Sort(numbers)
		return c.take(&c.roles.Target, "data.target", c.NamesOf(numbers)...)
	case len(numbers) > 1:
		err := invalid.Errorf("the target could be any of %s; choose one with --target NAME (data.target), "+
			"or make each a series with --target all", words.List(c.NamesOf(numbers)))
		all := invalid.Choose("All of them, each as a series", "data.target", "all")
		if err := c.Mend(invalid.Ask(err, "Which column should be forecast?", append(invalid.OneOf("data.target", c.NamesOf(numbers)), all)...)); err != nil {
			return err
		}
		c.roles.Candidates = numbers
	}
	c.claim(&c.roles.Target, numbers[0])
	return nil
}

// blameLastColumn takes the likeliest target where none holds numbers, so that its first bad cell is shown.
func (c *chooser) blameLastColumn() error {
	rest := c.free(func(i int) bool { return c.Kinds[i] != Time && (c.Kinds[i] != Empty || !c.IsUnnamed(i)) })
	if len(rest) == 0 {
		return invalid.Errorf("there is no column of numbers to forecast; the columns are %s", words.List(c.Names))
	}
	c.claim(&c.roles.Target, rest[len(rest)-1])
	return nil
}

func (c *chooser) chooseID() error {
	if len(c.roles.ID) == 0 && !c.NoTarget && !c.NoID {
		c.roles.IDIsGuess = true
		c.claim(&c.roles.ID, c.free(c.holdsLabels)...)
		for _, i := range c.roles.Covariates { // the id itself may be a static covariate
			if len(c.roles.ID) == 0 && i >= 0 && IsIDName(c.Names[i]) {
				c.claim(&c.roles.ID, i)
			}
		}
	}
	return nil
}

func (c *chooser) holdsLabels(i int) bool {
	switch name := c.Names[i]; c.Kinds[i] {
	case Text:
		return !isRemarkName(name)
	case Empty: // but for labels such as NA
		return IsIDName(name) && c.Rows[0].Cell(i) != ""
	default:
		return c.isCode(i) && (!c.isCounter(i) || IsIDName(name))
	}
}
