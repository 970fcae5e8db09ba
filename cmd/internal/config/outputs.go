package config

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// Groups is forecast.groups: the columns of each level of sums. So that a flag can say it too,
// a level may be written store/brand, and the level of no columns total.
type Groups []Columns

func (g Groups) levels() (levels [][]string) {
	for _, columns := range g {
		switch {
		case len(columns) != 1:
			levels = append(levels, append([]string{}, columns...))
		case strings.EqualFold(strings.TrimSpace(columns[0]), reconcile.TotalID):
			levels = append(levels, []string{})
		default:
			levels = append(levels, strings.Split(strings.TrimSpace(columns[0]), "/"))
		}
	}
	return levels
}

// A Threshold is a number of either sign.
type Threshold float64

// UnmarshalJSON reads a number, which package json would otherwise want quoted.
func (t *Threshold) UnmarshalJSON(text []byte) error { return t.UnmarshalText(text) }

// UnmarshalText reads a number.
func (t *Threshold) UnmarshalText(text []byte) error {
	x, ok := parseNumber(string(text))
	if *t = Threshold(x); !ok {
		return errors.New("write a number, such as 1200.5")
	}
	return nil
}

// Total is forecast.total: a number of steps, or the column that holds each series' own.
type Total struct {
	steps  int
	column string
}

// MarshalText writes the number or the column, and nothing if neither is set.
func (t Total) MarshalText() ([]byte, error) {
	if t.steps == 0 {
		return []byte(t.column), nil
	}
	return strconv.AppendInt(nil, int64(t.steps), 10), nil
}

// UnmarshalText reads a number or a column.
func (t *Total) UnmarshalText(text []byte) error {
	switch x, isNumber := parseNumber(string(text)); {
	case !isNumber:
		*t = Total{column: string(text)}
	case x < 1 || x != math.Trunc(x) || x > math.MaxInt32:
		return errors.New("it must be a whole number, 1 or more, or the name of a column")
	default:
		*t = Total{steps: int(x)}
	}
	return nil
}

func (f Forecast) outputs() forecast.Outputs {
	return forecast.Outputs{
		Quantiles: f.Quantiles, Above: (*float64)(f.Above), Reaches: (*float64)(f.Reaches),
		Total: f.Total.steps, TotalColumn: f.Total.column, Groups: f.Groups.levels(),
	}
}

func groupsOf(levels [][]string) (g Groups) {
	for _, columns := range levels {
		g = append(g, append(Columns{}, columns...))
	}
	return g
}
