package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/forecast"
)

// plainLabel names a candidate without regard to the others.
func plainLabel(c Candidate) string {
	switch m := c.Model; {
	case c.Name != "":
		return c.Name
	case c.Fitter != nil:
		return "own model"
	case c.Issued != nil:
		return "incumbent"
	case m.Kind.Network() && len(m.Dropout) > 0:
		rates := make([]string, len(m.Dropout))
		for i, rate := range m.Dropout {
			rates[i] = strconv.FormatFloat(100*rate, 'g', 10, 64)
		}
		return strings.Join(rates, ",") + "%"
	default:
		return string(cmp.Or(m.Kind, forecast.LSTM))
	}
}

// labels gives each candidate a label of its own. Those that would share one add
// the settings in which they differ. fitted holds the models with their defaults resolved.
func labels(candidates []Candidate, fitted []forecast.Model) []string {
	plain, fitted := make([]string, len(candidates)), slices.Clone(fitted)
	for i, c := range candidates {
		fitted[i].Weights = c.Model.Weights // a predictor does not keep them
		c.Model = fitted[i]
		plain[i] = plainLabel(c)
	}
	unique := slices.Clone(plain)
	for i, c := range candidates {
		if c.Name != "" || c.external() {
			continue
		}
		var differences []string
		asked := settings(c.Model)
		// Of different designs, the sizes say nothing more.
		if fitted[i].Network != "" && slices.ContainsFunc(fitted, func(m forecast.Model) bool { return m.Network != "" && m.Network != fitted[i].Network }) {
			differences = append(differences, string(fitted[i].Network))
		}
		for k, setting := range settings(fitted[i]) {
			for j, other := range candidates {
				if plain[j] == plain[i] && fitted[j].Network == fitted[i].Network && setting != "" && settings(other.Model)[k] != asked[k] && settings(fitted[j])[k] != setting {
					differences = append(differences, setting)
					break
				}
			}
		}
		if len(differences) > 0 {
			unique[i] += " (" + strings.Join(differences, ", ") + ")"
		}
	}
	for i, label := range unique {
		for n := 2; slices.Contains(unique[:i], unique[i]); n++ {
			unique[i] = fmt.Sprintf("%s #%d", label, n)
		}
	}
	return unique
}

// settings describes what can set two models of a comparison apart, with "" for what is unset.
func settings(m forecast.Model) []string {
	var weights string
	if m.Weights != nil {
		weights = m.Weights.Digest()[:6]
	}
	return []string{
		string(m.Kind), optional("tune", m.Tune), setting("weights", weights),
		setting("hidden", joined(m.Hidden, "x")), setting("on", joined(m.DropoutOn, "+")),
		setting("noise", m.Noise), optional("passes", m.Passes), setting("variance", m.Variance),
		setting("likelihood", m.Likelihood), setting("window", m.Window), setting("patch", m.Patch),
		optional("degree", m.Degree), setting("alpha", m.Alpha), setting("beta", m.Beta),
		setting("steps", m.Steps), setting("epochs", m.Epochs), setting("pretrain", m.Pretrain),
		setting("calibration", m.Calibration), optional("seed", m.Seed),
	}
}

func setting[T comparable](name string, value T) string {
	if value == *new(T) {
		return ""
	}
	return optional(name, &value)
}

func optional[T any](name string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("%s %v", name, *value)
}

func joined[T any](values []T, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", separator)
}
