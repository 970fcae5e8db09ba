// Package covariate remembers a model's covariates, finds them again in another panel, fills the
// holes in a plan, and judges a plan by the effect that it implies.
package covariate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const maxCategories = 24 // a network reads the commonest; the others count as unseen

// An Input is a covariate as a network knows it.
type Input struct {
	Name       string   `json:"name"`
	Categories []string `json:"categories"` // nil for numbers
	Mean       float64  `json:"mean"`       // over the training panel
	SD         float64  `json:"sd"`
}

// A Role picks one sort of covariate from a panel.
type Role struct {
	key     string
	columns func(data.Panel) []data.Covariate
	values  func(s data.Series, column int) []float64
}

// The roles.
var (
	Past = Role{"data.past", func(p data.Panel) []data.Covariate { return p.Past },
		func(s data.Series, column int) []float64 { return s.Past[column] }}
	Future = Role{"data.future", func(p data.Panel) []data.Covariate { return p.Future },
		func(s data.Series, column int) []float64 { return s.Future[column] }}
	Static = Role{"data.static", func(p data.Panel) []data.Covariate { return p.Static },
		func(s data.Series, column int) []float64 { return s.Static[column : column+1] }}
)

// Inputs describes the panel's covariates of this role, from their values up to each cutoff.
func (r Role) Inputs(panel data.Panel) []Input {
	var inputs []Input
	for column, c := range r.columns(panel) {
		var all arith.Moments
		seen := make([]int, len(c.Categories))
		for _, s := range panel.Series {
			values := r.values(s, column)
			for _, value := range values[:min(len(values), len(s.Values))] {
				if all.Add(value) && len(seen) > 0 {
					seen[int(value)]++
				}
			}
		}
		input := Input{Name: c.Name, Mean: all.Mean, SD: all.SD()}
		if c.Categories != nil {
			input = Input{Name: c.Name, Categories: commonest(c.Categories, seen)}
		}
		inputs = append(inputs, input)
	}
	slices.SortFunc(inputs, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	return inputs
}

func commonest(names []string, seen []int) []string {
	var order []int
	for i := range names {
		if seen[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(seen[b], seen[a]) })
	kept := make([]string, min(len(order), maxCategories))
	for i := range kept {
		kept[i] = names[order[i]]
	}
	return kept
}

// Width is the number of inputs that one value takes.
func (in Input) Width() int { return max(len(in.Categories), 1) }

// A Source finds an Input in one panel.
type Source struct {
	Input
	role   Role
	column int
	codes  []int // from the panel's categories to the input's; -1 for an unseen one
}

// Sources matches the inputs with the panel's columns, by name.
func (r Role) Sources(inputs []Input, panel data.Panel) ([]Source, error) {
	columns := r.columns(panel)
	sources := make([]Source, len(inputs))
	for i, input := range inputs {
		at := slices.IndexFunc(columns, func(c data.Covariate) bool { return strings.EqualFold(c.Name, input.Name) })
		if at < 0 {
			return nil, data.Invalidf("the model was trained with the covariate %q, which the data lacks; add the column and list it in %s",
				input.Name, r.key)
		}
		if (columns[at].Categories == nil) != (input.Categories == nil) {
			return nil, data.Invalidf("the covariate %q holds numbers in one of the training data and this data, and text in the other; "+
				"make them agree", input.Name)
		}
		sources[i] = Source{Input: input, role: r, column: at}
		for _, name := range columns[at].Categories {
			sources[i].codes = append(sources[i].codes, slices.Index(input.Categories, name))
		}
	}
	return sources, nil
}

// Values returns the covariate's values in a series of the panel.
func (src Source) Values(s data.Series) []float64 { return src.role.values(s, src.column) }

// Code returns a value's index in the input's categories, and -1 if it is missing or unseen.
func (src Source) Code(value float64) int {
	if math.IsNaN(value) {
		return -1
	}
	return src.codes[int(value)]
}
