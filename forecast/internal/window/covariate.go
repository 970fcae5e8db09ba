package window

import (
	"cmp"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	maxCategories = 24 // a network reads the commonest; the others count as unseen
	maxDeviations = 6  // standardised covariates are clipped here
)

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
	for column, covariate := range r.columns(panel) {
		var all arith.Moments
		seen := make([]int, len(covariate.Categories))
		for _, s := range panel.Series {
			values := r.values(s, column)
			for _, value := range values[:min(len(values), len(s.Values))] {
				if all.Add(value) && len(seen) > 0 {
					seen[int(value)]++
				}
			}
		}
		input := Input{Name: covariate.Name, Mean: all.Mean, SD: all.SD()}
		if covariate.Categories != nil {
			input = Input{Name: covariate.Name, Categories: commonest(covariate.Categories, seen)}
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

// width is the number of inputs that one value takes.
func (in Input) width() int { return max(len(in.Categories), 1) }

// patchWidth adds one input for the share of the patch that was observed.
func (in Input) patchWidth(patch int) int { return in.width()*patch + 1 }

// A source finds an Input in one panel.
type source struct {
	Input
	role   Role
	column int
	codes  []float32 // from the panel's categories to the input's; -1 for an unseen one
}

// sources matches the inputs with the panel's columns, by name.
func (r Role) sources(inputs []Input, panel data.Panel) ([]source, error) {
	columns := r.columns(panel)
	sources := make([]source, len(inputs))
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
		sources[i] = source{Input: input, role: r, column: at}
		for _, name := range columns[at].Categories {
			sources[i].codes = append(sources[i].codes, float32(slices.Index(input.Categories, name)))
		}
	}
	return sources, nil
}

// A column is one covariate of one series: standardised numbers or category codes, NaN where missing.
type column struct {
	width  int
	coded  bool
	values []float32
}

// read returns so many steps of the covariate. Numbers are standardised by the series' own
// first known steps, since a price or a count of visits differs in size between series.
func (src source) read(s data.Series, known, steps int) column {
	values := src.role.values(s, src.column)
	var own arith.Moments
	for _, value := range values[:min(known, len(values))] {
		own.Add(value)
	}
	mean, sd := src.Mean, cmp.Or(src.SD, math.Abs(src.Mean), 1)
	if own.Count > 1 {
		mean, sd = own.Mean, cmp.Or(own.SD(), sd)
	}
	c := column{width: src.width(), coded: src.Categories != nil, values: make([]float32, steps)}
	for step := range c.values {
		switch {
		case step >= len(values) || math.IsNaN(values[step]):
			c.values[step] = float32(math.NaN())
		case c.coded:
			c.values[step] = src.codes[int(values[step])]
		default:
			c.values[step] = float32((values[step] - mean) / sd)
		}
	}
	return c
}

// put writes the patch that starts at a step, and returns the rest of dst.
func (c column) put(dst []float32, start, patch int) []float32 {
	size := c.width * patch
	clear(dst[:size+1])
	for step := max(start, 0); step < min(start+patch, len(c.values)); step++ {
		value := c.values[step]
		if arith.IsNaN(value) {
			continue
		}
		dst[size] += 1 / float32(patch)
		if !c.coded {
			dst[step-start] = arith.Clip(value, maxDeviations)
		} else if value >= 0 {
			dst[(step-start)*c.width+int(value)] = 1
		}
	}
	return dst[size+1:]
}
