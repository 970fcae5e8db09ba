package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Column is what a panel has shown of one numeric input.
type Column struct {
	Past bool // it is known only up to the cutoff
	Flag bool // it has two values at most
	Log  bool // it acts through its logarithm, as a price does

	Low, High     float64 // the values seen
	Centre, Scale float64 // after any logarithm; the scale is that within a series
	Span          float64 `json:",omitzero"` // the widest range within one series, in Scales

	// Shared is the logarithm of the factor by which one Scale more multiplies the panel's series.
	// A series departs from it only as far as its own evidence goes.
	Shared float64
	// Sign is 1 or -1 if the user says that more of the input can only raise, or only lower, the target.
	Sign float64 `json:",omitzero"`
}

// Describe measures one input over the known steps of some series.
func Describe(inputs [][]float64, past bool) Column { return describe(inputs, past, 8) }

// DescribeLeader measures another series of the panel, as a past input. It is a quantity like the
// target, so a logarithm suits it however widely it ranges.
func DescribeLeader(values []float64) Column {
	return describe([][]float64{values}, true, math.MaxFloat32)
}

// describe takes logarithms of a positive input, unless it mostly ranges over more than the widest ratio within a series.
func describe(inputs [][]float64, past bool, widestRatio float64) Column {
	c := Column{Past: past, Flag: true, Log: true, Low: math.Inf(1), High: math.Inf(-1)}
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(x []float64) bool { return len(x) == 0 })
	if len(inputs) == 0 {
		return Column{Past: past, Flag: true, Scale: 1}
	}
	wide := 0
	for _, x := range inputs {
		low, high := floats.Min(x), floats.Max(x)
		if c.Low, c.High = min(c.Low, low), max(c.High, high); high > widestRatio*low {
			wide++
		}
	}
	for _, x := range inputs {
		c.Flag = c.Flag && !slices.ContainsFunc(x, func(v float64) bool { return v != c.Low && v != c.High })
	}
	if c.Flag {
		return Column{Past: past, Flag: true, Low: c.Low, High: c.High, Centre: c.Low, Scale: positiveOr1(c.High - c.Low), Span: 1}
	}
	c.Log, c.Scale = c.Low > 0 && 2*wide < len(inputs), 1
	var centre, variance, span float64
	for _, x := range inputs {
		u := c.standardise(x)
		mean, v := stat.PopMeanVariance(u, nil)
		centre, variance = centre+mean/float64(len(inputs)), variance+v/float64(len(inputs))
		span = max(span, floats.Max(u)-floats.Min(u))
	}
	c.Centre, c.Scale = centre, positiveOr1(math.Sqrt(variance))
	c.Span = positiveOr1(span / c.Scale)
	return c
}

// DescribeAll measures each input of some series. Past says which are known only up to the cutoff.
func DescribeAll(series []Series, past []bool) (columns []Column) {
	for i := range past {
		inputs := make([][]float64, len(series))
		for j, s := range series {
			inputs[j] = s.Inputs[i]
		}
		columns = append(columns, Describe(inputs, past[i]))
	}
	return columns
}

// Sound reports whether a column from a file is one that [Describe] could have given.
func (c Column) Sound() bool { return c.Scale > 0 && (!c.Log || c.Low > 0) }

// covering returns the columns with ranges that take in the first known steps of a series, whose
// inputs may have moved on since training.
func covering(columns []Column, s Series, known int) []Column {
	columns = slices.Clone(columns)
	for i := range columns {
		c := &columns[i]
		for _, value := range s.Inputs[i][:known] {
			if (value < c.Low || value > c.High) && (value > 0 || !c.Log) {
				c.Low, c.High = min(c.Low, value), max(c.High, value)
			}
		}
	}
	return columns
}

func positiveOr1(x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return x
	}
	return 1
}

// standardise lets an input go one whole range beyond what was seen, and no further.
func (c Column) standardise(x []float64) []float64 {
	if c.Log {
		return c.standardiseWithin(x, c.Low/4, 2*c.High-c.Low)
	}
	return c.standardiseWithin(x, 2*c.Low-c.High, 2*c.High-c.Low)
}

// standardiseUnclipped only keeps an input finite, even the logarithm of a price of 0.
func (c Column) standardiseUnclipped(x []float64) []float64 {
	const far = 1e6
	if c.Log {
		return c.standardiseWithin(x, c.Low/far, c.High*far)
	}
	return c.standardiseWithin(x, c.Low-far*c.Scale, c.High+far*c.Scale)
}

func (c Column) standardiseWithin(x []float64, low, high float64) []float64 {
	u := make([]float64, len(x))
	for t, v := range x {
		if v = min(max(v, low), high); c.Log {
			v = math.Log(v)
		}
		u[t] = (v - c.Centre) / c.Scale
	}
	return u
}

func standardiseAll(columns []Column, inputs [][]float64) [][]float64 {
	all := make([][]float64, len(columns))
	for i, c := range columns {
		all[i] = c.standardise(inputs[i])
	}
	return all
}

// SharedEffect returns the logarithm of the factor that an input has, at each step, on a series
// of which nothing else is known.
func (c Column) SharedEffect(x []float64) []float64 {
	logs := c.standardise(x)
	floats.Scale(c.Shared, logs)
	return logs
}
