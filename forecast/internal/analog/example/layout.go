// Package example turns one step of one forecast into the analog network's input.
//
// An example is a target step, seen from a cutoff. It holds views of the past, each of up to twelve
// rows. In most views a row is an analog: a past step that is like the target. In the others it is a
// window that ends at the cutoff, or the level of related series. A row proposes sixteen values for the target, and has features that
// say how far to trust them. The network weighs all these proposals into quantiles and a mean. Package nn,
// which knows nothing of time, calls an example a set and a proposal a candidate.
//
// table.go lists every view, proposal and feature. A [Layout] places those that some weights read,
// a [History] holds a series with its running sums, and [History.Fill] writes an example.
package example

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/nn"
)

const (
	mostViews = 20 // in an example; one kind may give several
	mostRows  = 12 // in a view
	proposals = nn.Width
)

// A part is a section of the table. It starts the names of its inputs.
type part string

const (
	views            part = "view"
	rules            part = "rule"
	analogProposals  part = "analog"
	windowProposals  part = "window"
	curveProposals   part = "curve"
	siblingProposals part = "sibling"
	rowFeatures      part = "row"
	viewFeatures     part = "of-view"
	features         part = "example"
	tunedFeatures    part = "tuned"
)

// An input is an index into the table.
type input uint8

const mostInputs = 1 << 8

// An entry is a row of the table.
type entry struct {
	part       part
	name, doc  string
	width      int  // the numbers that it gives
	isRetired  bool // only released files read it
	isAveraged bool // of a proposal: it is a mean of several steps, so its scatter is too low to set the frame
	column     int  // of a row's feature

	proposes part // of a view
	add      func(*builder)
	ofView   func(b *builder, v *view, out []float32)
	ofWhole  func(b *builder, out []float32)
}

var table []entry

func enter(p part, name, doc string, e entry) input {
	if len(table)+proposals > mostInputs {
		panic("example: the table needs a wider index")
	}
	e.part, e.name, e.doc = p, string(p)+"."+name, doc
	table = append(table, e)
	return input(len(table) - 1)
}

func defineView(name, doc string, proposes part, add func(*builder)) input {
	return enter(views, name, doc, entry{proposes: proposes, add: add})
}

func defineRule(name, doc string) input { return enter(rules, name, doc, entry{}) }

func (p part) add(name, doc string) input { return enter(p, name, doc, entry{width: 1}) }

func defineRowFeature(column int, name, doc string) input {
	return enter(rowFeatures, name, doc, entry{column: column})
}

//nolint:unparam // a row of the table must be a value
func defineViewFeature(name, doc string, value func(*builder, *view) float32) input {
	return defineViewFeatures(name, doc, 1, func(b *builder, v *view, out []float32) { out[0] = value(b, v) })
}

func defineViewFeatures(name, doc string, width int, write func(*builder, *view, []float32)) input {
	return enter(viewFeatures, name, doc, entry{width: width, ofView: write})
}

//nolint:unparam // a row of the table must be a value
func defineFeatures(name, doc string, width int, write func(*builder, []float32)) input {
	return enter(features, name, doc, entry{width: width, ofWhole: write})
}

//nolint:unparam // a row of the table must be a value
func defineTunedFeatures(name, doc string, width int, write func(*builder, []float32)) input {
	return enter(tunedFeatures, name, doc, entry{width: width, ofWhole: write})
}

func (in input) averaged() input {
	table[in].isAveraged = true
	return in
}

func (in input) retired() input {
	table[in].isRetired = true
	return in
}

// wide makes a proposal stand for several, which take the indices that follow it.
func (in input) wide(width int) input {
	table[in].width = width
	table = append(table, make([]entry, width-1)...)
	return in
}

// Inputs name the rows of the table that a network reads, in the order of its weights.
type Inputs []string

// Current returns the inputs of a newly pretrained network.
func Current() (names Inputs) {
	for _, e := range table {
		if e.name != "" && !e.isRetired {
			names = append(names, e.name)
		}
	}
	return names
}

// Format2 returns the inputs of model format 2 and weights format 1, which do not list theirs.
func Format2() (names Inputs) {
	for _, line := range []string{
		"view levels stride short-season long-season cycle same-date same-weekday month-start month-end moving-feasts holidays like-cutoffs like-covariates siblings",
		"rule out-of-scale years-by-date",
		"analog as-it-was shifted-by-last shifted-by-brief shifted-by-season shifted-by-wide scaled-by-season shifted-by-period scaled-by-period",
		"analog smooth-shifted scaled-by-brief smoothed scaled-by-last scaled-by-wide smooth-scaled scaled-by-trend continued",
		"window mean last-risen end-risen end last-half-risen first recent-risen reverted recent-value last-extended last-grown",
		"window season-added season-scaled season-steady median-of-thirds end-extended",
		"sibling spread",
		"row height roughness zero age complete last-miss unusual off-place workdays holidays effect distance rank sort size lead",
		"row window-rise recent-height recent-gap sibling-variation",
		"of-view scatter kind rows period lead nested repeats-slowly repeats-quickly overlap mismatch worst-mismatch rival-mismatch centres",
		"example lead length seasons values scale recent moves changes still record day-off effect",
		"tuned clock covariates static",
	} {
		words := strings.Fields(line)
		for _, name := range words[1:] {
			names = append(names, words[0]+"."+name)
		}
	}
	return names
}

// A Layout says where a network reads each of its inputs. It never changes.
type Layout struct {
	Inputs Inputs
	Sizes  nn.SetSizes

	reads  [mostInputs]bool
	column [mostInputs]int8 // of a row's feature; -1 if it is not read
	kinds  []kind           // in the table's order

	viewFeatures, features, tunedFeatures []placed
}

// A kind is a view as one network reads it.
type kind struct {
	input
	number    int // its place among the network's views
	proposals [proposals]input
	averaged  [proposals]bool
}

// A placed input fills the features from one index up to another.
type placed struct {
	input
	from, to int
}

// NewLayout returns an error for inputs that this release does not know, or that do not fit together.
func NewLayout(names Inputs) (*Layout, error) {
	l, parts := &Layout{Inputs: names}, map[part][]input{}
	for _, name := range names {
		i := slices.IndexFunc(table, func(e entry) bool { return e.name == name })
		if i < 0 || name == "" || l.reads[i] {
			return nil, fmt.Errorf("it reads the input %.60q twice, or this release does not know it", name)
		}
		l.reads[i], parts[table[i].part] = true, append(parts[table[i].part], input(i))
	}
	if !l.reads[levels] {
		return nil, fmt.Errorf("it lacks the input %q", table[levels].name)
	}
	for number, in := range parts[views] {
		k, count := kind{input: in, number: number}, 0
		for _, proposal := range parts[table[in].proposes] {
			for i := range table[proposal].width {
				if count++; count <= proposals {
					k.proposals[count-1], k.averaged[count-1] = proposal+input(i), table[proposal].isAveraged
				}
			}
		}
		if l.kinds = append(l.kinds, k); count != proposals {
			return nil, fmt.Errorf("its input %q has %d proposals, not %d", table[in].name, count, proposals)
		}
	}
	slices.SortFunc(l.kinds, func(a, b kind) int { return int(a.input) - int(b.input) })
	l.place(parts)
	return l, nil
}

// place gives each feature its indices. The tuned ones come last, after any padding.
func (l *Layout) place(parts map[part][]input) {
	padded := func(n int) int { return max(n+nn.Width-1, nn.Width) / nn.Width * nn.Width }
	width := func(in input) int {
		if in == viewKind {
			return len(l.kinds)
		}
		return table[in].width
	}
	inTurn := func(p part, from int) (all []placed, to int) {
		for _, in := range parts[p] {
			all, from = append(all, placed{in, from, from + width(in)}), from+width(in)
		}
		return all, from
	}
	columns := 0
	for i := range l.column {
		l.column[i] = -1
	}
	for _, in := range parts[rowFeatures] {
		l.column[in], columns = int8(table[in].column), max(columns, table[in].column+1)
	}
	var ofView, ofWhole int
	l.viewFeatures, ofView = inTurn(viewFeatures, 0)
	l.features, ofWhole = inTurn(features, 0)
	_, tuned := inTurn(tunedFeatures, 0)
	l.Sizes = nn.SetSizes{
		Views: mostViews, Rows: mostRows, RowFeatures: padded(columns), ViewFeatures: padded(ofView), Features: padded(ofWhole + tuned), TuningOnly: tuned,
	}
	l.tunedFeatures, _ = inTurn(tunedFeatures, l.Sizes.Features-tuned)
}

// Views returns the names of the network's views, in the order of their [nn.View.Kind].
func (l *Layout) Views() []string {
	names := make([]string, len(l.kinds))
	for _, k := range l.kinds {
		names[k.number] = strings.TrimPrefix(table[k.input].name, string(views)+".")
	}
	return names
}

// A ViewSet has bit k set for the k-th of [Layout.Views].
type ViewSet uint32

// Sources says where each feature of a view, and of a whole example, stands in an earlier layout.
// It is -1 for one that is new.
func (l *Layout) Sources(earlier *Layout) (ofView, ofWhole []int) {
	find := func(size int, own, theirs []placed) []int {
		sources := slices.Repeat([]int{-1}, size)
		for _, p := range own {
			i := slices.IndexFunc(theirs, func(q placed) bool { return q.input == p.input })
			for j := 0; i >= 0 && j < p.to-p.from; j++ {
				if p.input != viewKind {
					sources[p.from+j] = theirs[i].from + j
				} else if number := slices.Index(earlier.Views(), l.Views()[j]); number >= 0 {
					sources[p.from+j] = theirs[i].from + number
				}
			}
		}
		return sources
	}
	return find(l.Sizes.ViewFeatures, l.viewFeatures, earlier.viewFeatures), find(l.Sizes.Features, l.features, earlier.features)
}
