package forecast

import (
	"math"
	"slices"
	"strconv"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// Scenario returns the panel with its future covariates changed over the model's horizon, to be
// forecast in its place. The history stays, and so does the panel that was given.
//
// A change is a covariate's name, one of = * / + -, and a number, as in "price*1.1" and
// "promo=0"; or a percentage, as in "price-5%"; or = and a category. Changes apply in order.
func (m Model) Scenario(panel data.Panel, changes ...string) (data.Panel, error) {
	if len(changes) == 0 {
		return panel, nil
	}
	if err := m.needNetwork("a scenario", AnalogNetwork, WindowNetwork); err != nil {
		return panel, err
	}
	panel.Series = slices.Clone(panel.Series)
	for _, text := range changes {
		column, change, err := parseChange(text, panel.Future)
		if err != nil {
			return panel, data.Invalidf("the scenario %q: %w", text, err)
		}
		for i := range panel.Series {
			s := &panel.Series[i]
			if err := checkCovariates(panel, *s); err != nil {
				return panel, err
			}
			values := slices.Repeat([]float64{math.NaN()}, max(len(s.Values)+m.Horizon, len(s.Future[column])))
			copy(values, s.Future[column])
			// A change to a hole would be lost when that is filled, so it is made to the guess.
			if _, planned := m.firstOpenStep(*s); planned || len(m.Outputs.Groups) > 0 {
				copy(values, m.fillPlan(Ranges{}, panel, *s).Future[column])
			}
			for step := len(s.Values); step < len(s.Values)+m.Horizon; step++ {
				values[step] = change(values[step])
			}
			s.Future = slices.Clone(s.Future)
			s.Future[column] = values
		}
	}
	return panel, nil
}

// parseChange finds the longest name that a change starts with, since a name may hold an operator.
func parseChange(text string, covariates []data.Covariate) (column int, change func(float64) float64, err error) {
	var names []string
	var rest string
	column, text = -1, strings.TrimSpace(text)
	for i, c := range covariates {
		names = append(names, c.Name)
		if len(text) > len(c.Name) && strings.EqualFold(text[:len(c.Name)], c.Name) {
			if after := strings.TrimSpace(text[len(c.Name):]); strings.IndexAny(after, "=*/+-") == 0 && (column < 0 || len(after) < len(rest)) {
				column, rest = i, after
			}
		}
	}
	switch {
	case names == nil:
		return 0, nil, data.Invalidf("there is no future covariate to change; name the columns in data.future")
	case column < 0:
		return 0, nil, data.Invalidf("write it like '%s*1.1' or '%[1]s=0', with one of the future covariates: %s", names[0], strings.Join(names, ", "))
	}
	operand := strings.TrimSpace(strings.TrimPrefix(rest[1:], "="))
	if c := covariates[column]; c.Categories != nil {
		change, err = setCategory(c, rest[0], operand)
	} else {
		change, err = changeNumber(rest[0], operand)
	}
	return column, change, err
}

func setCategory(c data.Covariate, operator byte, name string) (func(float64) float64, error) {
	code := slices.Index(c.Categories, name)
	if code < 0 {
		code = slices.IndexFunc(c.Categories, func(category string) bool { return strings.EqualFold(category, name) })
	}
	if operator != '=' || code < 0 {
		const shown = 12
		return nil, data.Invalidf("%s holds text, so set it with = to one of its values, such as %q", c.Name, c.Categories[:min(len(c.Categories), shown)])
	}
	return func(float64) float64 { return float64(code) }, nil
}

var flagWords = map[string]string{"true": "1", "yes": "1", "false": "0", "no": "0"}

func changeNumber(operator byte, operand string) (func(float64) float64, error) {
	number, percent := strings.CutSuffix(operand, "%")
	if digit, ok := flagWords[strings.ToLower(operand)]; ok {
		number = digit
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return nil, data.Invalidf("%q is not a number; write it like 1.1", operand)
	}
	if operator == '-' {
		operator, x = '+', -x
	}
	switch {
	case percent && operator == '+':
		return func(old float64) float64 { return old * (1 + x/100) }, nil
	case percent:
		return nil, data.Invalidf("a percentage goes with + or -, as in +10%%")
	case operator == '=':
		return func(float64) float64 { return x }, nil
	case operator == '+':
		return func(old float64) float64 { return old + x }, nil
	case operator == '*':
		return func(old float64) float64 { return old * x }, nil
	case x == 0:
		return nil, data.Invalidf("nothing can be divided by 0")
	}
	return func(old float64) float64 { return old / x }, nil
}
