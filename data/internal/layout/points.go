package layout

import (
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// choosePoints makes x and y the two targets.
func (c *chooser) choosePoints() error {
	var x, y []int
	if c.Given.Time != "" {
		if err := c.take(&x, "data.time", c.Given.Time); err != nil {
			return err
		}
	}
	if err := c.take(&y, "data.target", c.Given.Target...); err != nil {
		return err
	}
	for name, into := range map[string]*[]int{"x": &x, "y": &y} {
		if m := c.matches(name); len(*into) == 0 && len(m) == 1 && !c.taken[m[0]] {
			c.claim(into, m[0])
		}
	}
	numbers := c.free(func(i int) bool { return c.Kinds[i] == Number && !c.isCounter(i) })
	if len(numbers)+len(x)+len(y) != 2 && len(x)+len(y) != 2 {
		return invalid.Errorf("points need two columns of numbers, and the columns are %s; name x with --time and y with --target", words.List(c.Names))
	}
	if len(x) == 0 {
		x, numbers = numbers[:1], numbers[1:]
	}
	c.roles.Target = []int{x[0], append(y, numbers...)[0]}
	return nil
}
