package layout

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// Names holds the columns that the user named, or that an earlier file had.
type Names struct {
	ID, Target []string
	Time       string
}

// A Request says which columns are wanted.
type Request struct {
	Given, Hinted Names
	AllTargets    bool
	NoID          bool     // no column is an id, whatever its name
	Points        bool     // the table holds x and y, which become two targets
	NoTarget      bool     // the table holds only covariates
	Covariates    []string // those that the table lacks are -1 in Roles
	Available     string   // may be a covariate too
	// Mend is called with a refusal that a guess can get past. It returns nil to accept the guess.
	Mend func(error) error
}

// Roles holds the indexes of the columns that play each part.
type Roles struct {
	ID         []int
	IDIsGuess  bool  // ID holds every column of labels, and the rows must show which tell series apart
	NoID       bool  // ID is empty by choice, though there may be columns of labels
	Events     []int // the columns of labels that the rows showed to name events, such as orders
	Time       []int
	TimeForm   cell.Form
	TimeParts  []TimePart // as Time
	Target     []int
	Candidates []int // for the target, if it is not clear; the first then stands in
	Covariates []int
	Available  int      // or -1
	Guesses    []string // warnings of parts that only the contents suggest
}

type chooser struct {
	*Sample
	Request
	roles            Roles
	taken            []bool
	byName, byFolded map[string][]int
}

// Choose gives the columns their parts: first those that are named, then the rest by what they hold.
func (s *Sample) Choose(request Request) (Roles, error) {
	c := &chooser{Sample: s, Request: request, taken: make([]bool, len(s.Names)), roles: Roles{NoID: request.NoID, Available: -1}}
	if request.Points {
		err := c.choosePoints()
		return c.roles, err
	}
	for _, step := range []func() error{c.takeGiven, c.takeCovariates, c.takeAvailable, c.takeCustomary, c.chooseTime, c.chooseTarget, c.chooseID} {
		if err := step(); err != nil {
			return Roles{}, err
		}
	}
	return c.roles, nil
}

// Missing returns the error for a name that no column has.
func (s *Sample) Missing(key, name string) error {
	_, err := (&chooser{Sample: s}).find(key, name)
	return err
}

// Has reports whether a column has the name.
func (s *Sample) Has(name string) bool { return len((&chooser{Sample: s}).matches(name)) > 0 }

// NamesOf returns the names of columns.
func (s *Sample) NamesOf(columns []int) (names []string) {
	for _, c := range columns {
		names = append(names, s.Names[c])
	}
	return names
}

func (c *chooser) take(into *[]int, key string, names ...string) error {
	for _, name := range names {
		i, err := c.find(key, name)
		if err != nil {
			return err
		}
		if c.taken[i] {
			return invalid.Errorf("%s: column %q is given two parts", key, name)
		}
		c.taken[i], *into = true, append(*into, i)
	}
	return nil
}

func (c *chooser) claim(into *[]int, columns ...int) {
	for _, i := range columns {
		c.taken[i], *into = true, append(*into, i)
	}
}

func (c *chooser) takeGiven() error {
	if err := c.take(&c.roles.ID, "data.id", c.Given.ID...); err != nil {
		return err
	}
	if c.Given.Time != "" {
		if err := c.take(&c.roles.Time, "data.time", c.Given.Time); err != nil {
			return err
		}
	}
	return c.take(&c.roles.Target, "data.target", c.Given.Target...)
}

// takeCovariates lets an id column be a covariate as well, as a store is to its items.
func (c *chooser) takeCovariates() error {
	for _, name := range c.Covariates {
		i, err := c.find("covariates", name)
		switch {
		case len(c.matches(name)) == 0:
			i = -1
		case err != nil:
			return err
		case slices.Contains(c.roles.Covariates, i):
			return invalid.Errorf("column %q is listed twice as a covariate", name)
		case c.taken[i] && !slices.Contains(c.roles.ID, i):
			return invalid.Errorf("column %q is the time or the target, so it cannot be a covariate", name)
		default:
			c.taken[i] = true
		}
		c.roles.Covariates = append(c.roles.Covariates, i)
	}
	return nil
}

func (c *chooser) takeAvailable() (err error) {
	if c.Available == "" || len(c.matches(c.Available)) == 0 {
		return nil
	}
	i, err := c.find("data.available", c.Available)
	if err != nil {
		return err
	}
	if c.taken[i] && !slices.Contains(c.roles.Covariates, i) {
		return invalid.Errorf("data.available: column %q is given two parts", c.Available)
	}
	c.taken[i], c.roles.Available = true, i
	return nil
}

// takeCustomary fills open parts from an earlier file's names, else from unique_id, ds and y.
func (c *chooser) takeCustomary() error {
	try := func(into *[]int, choices ...[]string) error {
		for _, names := range choices {
			free := func(name string) bool { m := c.matches(name); return len(m) > 0 && !c.taken[m[0]] }
			if len(*into) == 0 && !slices.ContainsFunc(names, func(name string) bool { return !free(name) }) {
				if err := c.take(into, "", names...); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if !c.NoID {
		if err := try(&c.roles.ID, c.Hinted.ID, []string{"unique_id"}); err != nil {
			return err
		}
	}
	if err := try(&c.roles.Time, []string{c.Hinted.Time}, []string{"ds"}); err != nil || c.AllTargets || c.NoTarget {
		return err
	}
	return try(&c.roles.Target, c.Hinted.Target, []string{"y"})
}

// free returns the columns without a part for which keep is true.
func (c *chooser) free(keep func(column int) bool) (columns []int) {
	for i, taken := range c.taken {
		if !taken && keep(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (c *chooser) ofKind(kind Kind) func(int) bool {
	return func(i int) bool { return c.Kinds[i] == kind }
}
