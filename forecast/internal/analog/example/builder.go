package example

import (
	"math"
	"sync"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// Steps holds the step of each analog of an example, as [view][row]. It is -1 for a row that stands
// for no one step.
type Steps [mostViews][mostRows]int

// A builder writes one example: one target, seen from one cutoff. Its values are adjusted for
// covariates. Until the frame is chosen, a proposal is held as (value − centre)/scale: "in scales".
type builder struct {
	*History
	position
	set   *nn.Set
	views []view // beside the set's
	kind  *kind  // of the view that is being added

	found        analogs
	proposed     [mostInputs]float64 // by the row that is being written
	waveAtTarget float64             // is added to what it proposes, in a view of what the waves leave
	curves       [2]curves           // of the series and of what its waves leave, kept for the next lead
}

// A position is what a builder knows of its target and its cutoff.
type position struct {
	now, lead, target int // now is the last observed step
	known             int // the steps up to the cutoff
	seasonLead        int // the lead, rounded up to whole seasons
	logLead           float32

	nonNegative       bool
	effect, factor    float64 // at the target
	floor, record     float64 // zero and the highest value so far, as they would be at the target
	workdays, holiday float32

	// Of the recent past:
	centre, scale, perScale float64
	low, high, zeros, skew  float64
	shareAtMedian           float64
	seasonalMean            float64 // the usual value in the target's place in the short season

	drift float64 // over the lead, along the lines that were fitted

	frame         Frame
	unitsPerScale float32
}

// A view is one of an example's, with what its features are made from.
type view struct {
	*nn.View
	*kind
	steps   [mostRows]int
	scatter [proposals]float32

	// Of a view of analogs:
	ofAnalogs, nested, strided    bool
	logPeriod, periodsAhead       float32
	repeatsSlowly, repeatsQuickly float32
	overlap                       float32
	mismatch, worstMismatch       float32 // in scales
	rivalMismatch                 float32
}

// builders are too large to make for each example.
var builders = sync.Pool{New: func() any { return &builder{views: make([]view, 0, mostViews)} }}

// Fill writes the example of step known−1+lead, from the steps before known, which must be
// more than [History.First]. Unless steps is nil, it records the analogs there.
func (h *History) Fill(set *nn.Set, known, lead int, steps *Steps) Frame {
	h = h.For(lead)
	b := builders.Get().(*builder)
	defer builders.Put(b)
	b.History, b.set, b.views, set.Views = h, set, b.views[:0], set.Views[:0]
	b.found.count, b.waveAtTarget = 0, 0
	b.setTarget(known, lead)
	for i := range h.Layout.kinds {
		if b.kind = &h.Layout.kinds[i]; !b.leftOut() || b.kind.input == levels {
			table[b.kind.input].add(b)
		}
	}
	b.compareRivals()
	if h.Layout.reads[yearsByDate] {
		b.dropMisaligned()
	}
	b.chooseFrame()
	b.writeFeatures()
	for i := 0; steps != nil && i < len(b.views); i++ {
		steps[i] = b.views[i].steps
	}

	_, shift := h.split(b.effect)
	set.Zero, set.Anchor, set.Limit = b.frame.Number(-shift), b.frame.Number(b.adjusted[b.now]), b.frame.Number(b.record)
	if set.Floor = -math.MaxFloat32; b.nonNegative {
		set.Floor = set.Zero
	}
	factor := b.factor
	if h.Effect != nil { // the whole effect, with what the network is not shown
		factor, shift = h.split(h.Effect.Ahead(b.target, known))
	}
	return Frame{b.frame.Origin*factor + shift, b.frame.Unit * factor}
}

// FillWithTargets writes an example for training, with its expected value and equally likely outcomes.
func (h *History) FillWithTargets(set *nn.Set, known, lead int, expected float64, outcomes ...float64) {
	frame := h.Fill(set, known, lead, nil)
	set.Expected, set.Targets = frame.Number(expected), set.Targets[:0]
	for _, outcome := range outcomes {
		if frame.Unit > 0 && !math.IsNaN(outcome) {
			set.Targets = append(set.Targets, frame.Number(outcome))
		}
	}
}

func (b *builder) setTarget(known, lead int) {
	b.position = position{known: known, now: known - 1, target: known - 1 + lead, floor: math.Inf(-1), nonNegative: !b.Signed(known)}
	for !b.observed[b.now] {
		b.now--
	}
	b.lead = b.target - b.now
	b.logLead = roughLog(float64(b.lead))
	if b.Effect != nil {
		b.effect = b.Effect.Shown(b.target, known)
	}
	var shift float64
	if b.factor, shift = b.split(b.effect); b.nonNegative {
		b.floor = -shift
	}
	b.record = b.recordBy(b.now)
	if b.Calendar != nil {
		b.workdays, b.holiday = b.Calendar.workdays(b.target), float32(b.Calendar.holidayShare(b.target))
	}
	b.measure()
}

// leftOut reports whether the series goes without the kind of view that is being added.
func (b *builder) leftOut() bool { return b.Without>>b.kind.number&1 == 1 }

func (b *builder) full() bool { return len(b.views) == mostViews }

// newView adds a view of the current kind, unless the example is full, which the caller checks.
// Each of its rows must then be proposed.
func (b *builder) newView(rows int) *view {
	b.set.Views = b.set.Views[:len(b.views)+1]
	b.views = append(b.views, view{View: &b.set.Views[len(b.views)], kind: b.kind})
	v := &b.views[len(b.views)-1]
	v.Kind, v.Count = b.kind.number, rows
	clear(v.RowFeatures[(mostRows-rows)*b.Layout.Sizes.RowFeatures:])
	return v
}

// The values of the feature viewType. Any other view of analogs has 0.
const siblingsType, strideType, nestedType, levelsType, curvesType = -2, -1, 0.5, 1.5, 3

// A row is where the features of one row of a view go.
type row struct {
	features []float32
	columns  *[mostInputs]int8
}

func (r row) set(feature input, value float32) {
	if column := r.columns[feature]; column >= 0 {
		r.features[column] = value
	}
}

// row returns a view's k-th newest row. The network reads the oldest first.
func (b *builder) row(v *view, k int) row {
	width := b.Layout.Sizes.RowFeatures
	return row{v.RowFeatures[(mostRows-1-k)*width:][:width], &b.Layout.column}
}

// propose gives a view's k-th newest row those of b.proposed that the network reads. All of the
// view's part of the table must have been set.
func (b *builder) propose(v *view, k, step int) {
	const farthest = 1e6
	out, floor, centre, perScale := &v.Candidates[mostRows-1-k], b.floor-b.waveAtTarget, b.centre-b.waveAtTarget, b.perScale
	for j, proposal := range &v.proposals {
		out[j] = float32(clamp((clamp(b.proposed[proposal], floor, math.MaxFloat64)-centre)*perScale, -farthest, farthest))
	}
	v.steps[mostRows-1-k] = step
}

func (b *builder) length() int { return b.now + 1 - b.first }

func (b *builder) inScales(x float64) float32 { return float32(x * b.perScale) }

// effectScale turns a difference of effects into about so many scales.
func (b *builder) effectScale() float64 {
	if b.Effect.Multiplies {
		return min(math.Abs(b.centre)*b.perScale, 10)
	}
	return b.perScale
}

// mean returns the mean of width values up to end, of those from the first step to now.
func (b *builder) mean(end, width int) float64 {
	end = max(min(end, b.now), b.first) + 1
	start := max(end-width, b.first)
	return b.base + (b.sums[end]-b.sums[start])/float64(end-start)
}

// measure takes the centre and the scale of the recent past from a sample, in which the wildest
// values are held to a few times the next.
func (b *builder) measure() {
	const most, wildest, reach = 48, 3, 5
	width := min(max(2*b.lead, 32, 2*b.season), b.length())
	every := (width-1)/most + 1
	if b.season > 0 {
		b.seasonLead = (b.lead + b.season - 1) / b.season * b.season
		if every > 1 && b.season%every == 0 {
			every++
		}
	}
	var buffer [most]float64
	sample := buffer[:0]
	for at := b.now; at > b.now-width; at -= every {
		sample = append(sample, b.adjusted[at])
		b.zeros += arith.OneIf[float64](b.Values[at] == 0)
	}
	n := float64(len(sample))
	median, limit := arith.Median(sample), 0.0
	for lo, hi, k := 0, len(sample)-1, 0; k < wildest && lo <= hi; k++ {
		gap := max(median-sample[lo], sample[hi]-median)
		if gap == sample[hi]-median {
			hi--
		} else {
			lo++
		}
		if gap > 0 {
			limit = reach * gap
		}
	}
	for i, y := range sample {
		sample[i] = clamp(y-median, -limit, limit)
		b.centre, b.shareAtMedian = b.centre+sample[i]/n, b.shareAtMedian+arith.OneIf[float64](y == median)/n
	}
	for _, y := range sample {
		b.scale += math.Abs(y-b.centre) / n
	}
	b.skew, b.low, b.high, b.zeros = b.centre, median+sample[0], median+sample[len(sample)-1], b.zeros/n
	b.centre += median
	// A series that is still now may move again as it used to.
	if usual := b.typicalChange(); usual > 0 {
		b.scale += usual*(0.05+usual/(usual+30*b.scale)) + 1e-13*math.Abs(b.centre)
		b.perScale = 1 / b.scale
	}
	b.setSeasonalMean()
}

func (b *builder) setSeasonalMean() {
	var ok bool
	if b.season > 0 {
		b.seasonalMean, ok = b.phaseMean(b.target)
	}
	if !ok {
		b.seasonalMean = b.adjusted[b.now]
	}
}

// clamp is min and max without their care for NaN, which is slow.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// roughLog is the logarithm drawn straight between powers of two. It is within 0.06, and quick.
func roughLog(x float64) float32 {
	return float32(int32(math.Float32bits(float32(x)))-127<<23) * (math.Ln2 / (1 << 23))
}
