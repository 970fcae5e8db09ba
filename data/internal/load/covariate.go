package load

import (
	"cmp"
	"math"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/timeseries"
)

// MaxCategories bounds the categories of a covariate.
const MaxCategories = 100_000

// A Role says when a covariate is known. It is the covariate's key in a config.
type Role string

// The roles. Availability is read and laid out as one more future covariate.
const (
	Past      Role = "past"
	Future    Role = "future"
	Available Role = "available"
	Static    Role = "static"
)

// A Covariate is kept both as numbers and as labels until the whole of it shows which it is.
type Covariate struct {
	timeseries.Covariate
	Role    Role
	Index   int // in the table, or -1 if the table lacks it
	Numbers column.Numbers
	Labels  *column.Labels // nil once there are too many
	Codes   []float64      // by label, its index in Categories

	read []reading // by label, since finding that a word is no number is slow
}

type reading struct {
	x     float64
	class cell.Class
}

// KnownAhead reports whether the covariate runs past the cutoff.
func (c *Covariate) KnownAhead() bool { return c.Role == Future || c.Role == Available }

// At returns a row's number, or the index of its category.
func (c *Covariate) At(row int) float64 {
	switch {
	case c.Index < 0:
		return math.NaN()
	case c.Categories != nil:
		return c.Codes[c.Labels.Codes.At(row)]
	}
	return c.Numbers.Values.At(row)
}

func (c *Covariate) add(text string) {
	if c.Role == Available {
		c.Numbers.Add(cmp.Or(answers[strings.ToLower(text)], text))
		return
	}
	number := TruthAsNumber(text)
	if c.Labels == nil {
		c.Numbers.Add(number)
		return
	}
	code := int(c.Labels.Add(text))
	if code == len(c.read) {
		x, class := cell.Number(number)
		c.read = append(c.read, reading{x, class})
	}
	c.Numbers.AddRead(number, c.read[code].x, c.read[code].class)
	if len(c.Labels.Names) > MaxCategories {
		c.Labels, c.read = nil, nil
	}
}

var answers = map[string]string{"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}

// TruthAsNumber turns true and false into 1 and 0.
func TruthAsNumber(text string) string {
	switch {
	case len(text) == 4 && strings.EqualFold(text, "true"):
		return "1"
	case len(text) == 5 && strings.EqualFold(text, "false"):
		return "0"
	}
	return text
}

// covariatesOf returns an empty column for each covariate that the options name.
func covariatesOf(opts timeseries.Options, roles layout.Roles) (covariates []*Covariate) {
	indexes := roles.Covariates
	add := func(role Role, names []string) {
		for _, name := range names {
			covariates = append(covariates, &Covariate{Covariate: timeseries.Covariate{Name: name}, Role: role, Index: indexes[0], Labels: &column.Labels{}})
			indexes = indexes[1:]
		}
	}
	add(Past, opts.Past)
	add(Future, opts.Future)
	if opts.Available != "" {
		covariates = append(covariates, &Covariate{Covariate: timeseries.Covariate{Name: opts.Available}, Role: Available, Index: roles.Available})
	}
	add(Static, opts.Static)
	return covariates
}
