package nn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// Width is the number of candidates in a row of a [View]: one vector of the kernels.
const Width = kernel.Block

// Quantiles is the number of [QuantileLevels].
const Quantiles = 11

// QuantileLevels are the probabilities of an [Estimate]'s quantiles.
var QuantileLevels = [Quantiles]float64{0.025, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.975}

// SetSizes are the sizes of a [Set]. The numbers of features are multiples of [Width].
type SetSizes struct {
	Views, Rows               int // at most; the weights do not depend on them
	RowFeatures, ViewFeatures int
	Features                  int
	// TuningOnly is how many of the last Features start with weights of zero. They may be left at
	// zero in pretraining, and given a meaning when the network is tuned.
	TuningOnly int
}

func (s SetSizes) validate() error {
	if min(s.Views, s.Rows, s.RowFeatures, s.ViewFeatures, s.Features) < 1 || s.TuningOnly < 0 || s.TuningOnly > s.Features ||
		s.RowFeatures%Width+s.ViewFeatures%Width+s.Features%Width > 0 {
		return fmt.Errorf("the sizes %+v must be positive, with features in multiples of %d", s, Width)
	}
	return nil
}

// A View is a sequence of rows, each of which holds candidates for the target. Its rows are the
// last Count, and are read in order. All inputs must be finite; the network squashes large ones.
type View struct {
	Candidates  [][Width]float32 // [row]
	RowFeatures []float32        // [row][feature]
	Centres     [Width]float32   // a typical value of each column of candidates
	Features    []float32
	Count       int // at least 1
	Kind        int // views of one kind get the same dropout mask under one seed
}

// A Set of views is the input of an [Attention] network, in a unit that makes a typical error
// about 1. One that this package hands out holds stale values.
type Set struct {
	Views    []View // at least one; those up to its capacity are ready for use
	Features []float32

	Zero, Anchor, Limit float32 // landmarks, whose distances from the median shape the quantiles
	Floor               float32 // no target is below it

	// In training, the Targets are equally likely, and Expected is what the mean should come near:
	// a target, or better, its expected value. Without targets the set counts for nothing.
	Targets  []float32
	Expected float32
}

// NewSet returns a set without views.
func NewSet(s SetSizes) *Set {
	views := make([]View, s.Views)
	candidates, features := make([][Width]float32, s.Views*s.Rows), make([]float32, s.Views*(s.Rows*s.RowFeatures+s.ViewFeatures)+s.Features)
	next := func(n int) (part []float32) {
		part, features = features[:n:n], features[n:]
		return part
	}
	for i := range views {
		views[i] = View{Candidates: candidates[i*s.Rows:][:s.Rows], RowFeatures: next(s.Rows * s.RowFeatures), Features: next(s.ViewFeatures)}
	}
	return &Set{Views: views[:0], Features: features}
}

// An Estimate is what one pass makes of a set.
type Estimate struct {
	Quantiles [Quantiles]float32 // rising
	Mean      float32
}

// An AttentionConfig describes an [Attention] network.
type AttentionConfig struct {
	Cell      Cell
	Sizes     SetSizes
	Rate      float64 // of dropout, on the summaries of the views and of the whole set
	Gaussian  bool    // as in Dropout
	Precision Precision
}

// An Attention network estimates a target by weighing the candidates of a set:
//
//  1. One recurrent layer reads each view's rows.
//  2. The views' summaries are pooled into one of the set.
//  3. Three softmaxes over all candidates give three weighted averages: trained to be a median, a spread and a mean.
//  4. A small head gives quantiles that cannot cross.
//
// Only its setters change it; its other methods may be called concurrently.
type Attention struct {
	weightSet
	cfg     AttentionConfig
	parts   *attentionLayout
	session *session
}

const (
	attentionUnits = 48 // of the recurrent layer
	summaryWidth   = 160
	headUnits      = 96
	logitWidth     = kernel.Softmaxes * Width
)

// tokenWidth is what the recurrent layer reads of a row: its candidates, their distances from the
// view's centres, and its features.
func (s SetSizes) tokenWidth() int { return 2*Width + s.RowFeatures }

// An attentionLayout names the parameters of an attention network.
type attentionLayout struct {
	cell                              cellParameters
	view, viewOut                     *parameter
	pool, mix, mixOut                 *parameter
	back, query, logits, head, output *parameter
}

// newAttentionLayout gives the tensors the names that they have in stored files: "think" is the mixing
// layer, "advice" the query, and "vote" the logits.
func newAttentionLayout(cell Cell, s SetSizes) (*layout, *attentionLayout) {
	l := new(layout)
	l.encoder = l.addStack(Config{Cell: cell, Hidden: []int{attentionUnits}, Decoder: Shape{Steps: 1}}, "analogs", s.tokenWidth())
	dense := func(name string, inputs, units int) *parameter {
		return l.add(parameter{name: name, inputs: inputs, gates: 1, units: units, biased: name != "vote", propagates: true})
	}
	return l, &attentionLayout{
		cell: l.encoder[0],
		view: dense("view.hidden", 2*attentionUnits+s.ViewFeatures+s.Features, summaryWidth), viewOut: dense("view.output", summaryWidth, summaryWidth),
		pool: dense("pool", 2*summaryWidth+s.Features, summaryWidth),
		mix:  dense("think.hidden", summaryWidth, summaryWidth), mixOut: dense("think.output", summaryWidth, summaryWidth),
		back: dense("back", summaryWidth, summaryWidth), query: dense("advice", summaryWidth, attentionUnits+2*logitWidth),
		logits: dense("vote", attentionUnits, logitWidth),
		head:   dense("head.hidden", summaryWidth+kernel.Block, headUnits), output: dense("head.output", headUnits, headOutputs),
	}
}

// NewAttention returns a network with random weights.
func NewAttention(cfg AttentionConfig, seed uint64) (*Attention, error) {
	if err := errors.Join(cfg.Cell.validate(), cfg.Sizes.validate(), cfg.Precision.validate(), cfg.dropout().validate()); err != nil {
		return nil, err
	}
	l, parts := newAttentionLayout(cfg.Cell, cfg.Sizes)
	set, err := newWeightSet(l, cfg.Precision)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, mix(seed, 0)))
	for _, p := range l.all {
		limit := 1 / math.Sqrt(float64(p.inputs))
		if p == parts.query || p == parts.output {
			limit /= 10 // so that it starts near even attention and a Gaussian's shape
		}
		plain := uniform(rng, (p.inputs+1)*p.gates*p.units, limit)
		if p == parts.view || p == parts.pool {
			clear(plain[(p.inputs-cfg.Sizes.TuningOnly)*p.units : p.inputs*p.units])
		}
		p.setPlain(set.weights, plain)
	}
	return &Attention{set, cfg, parts, new(session)}, nil
}

func (c AttentionConfig) dropout() Dropout { return Dropout{Rate: c.Rate, Gaussian: c.Gaussian} }

// Config returns the network's settings.
func (v *Attention) Config() AttentionConfig { return v.cfg }

// With returns a copy of the network under other settings. Its cell and sizes stay as they are.
func (v *Attention) With(cfg AttentionConfig) (*Attention, error) {
	if err := errors.Join(cfg.Precision.validate(), cfg.dropout().validate()); err != nil {
		return nil, err
	}
	other := &Attention{v.with(v.weights), cfg, v.parts, new(session)}
	other.cfg.Cell, other.cfg.Sizes = v.cfg.Cell, v.cfg.Sizes
	other.bf16 = cfg.Precision == BFloat16 && v.isa.HasBF16()
	return other, nil
}

// WithDropout returns the network under other dropout. The two share their weights, so neither may be
// changed, and [Predict] does once what their passes have in common.
func (v *Attention) WithDropout(rate float64, gaussian bool) (*Attention, error) {
	other := *v
	other.cfg.Rate, other.cfg.Gaussian = rate, gaussian
	return &other, other.cfg.dropout().validate()
}

// Resized returns a copy of the network that reads sets of other sizes. Each feature of a view, and of
// the set, keeps the weights of the old feature whose index is given for it. Where that is -1, and
// for a row's further features, weights start at zero.
func (v *Attention) Resized(cfg AttentionConfig, ofView, ofSet []int) (*Attention, error) {
	old := v.cfg.Sizes
	if cfg.Cell = v.cfg.Cell; len(ofView) != cfg.Sizes.ViewFeatures || len(ofSet) != cfg.Sizes.Features {
		return nil, errors.New("each feature needs one source")
	}
	grown, err := NewAttention(cfg, 0)
	if err != nil {
		return nil, err
	}
	for i, p := range grown.layout.all {
		was, width := v.layout.all[i], p.gates*p.units
		from, to := was.appendPlain(nil, v.weights), make([]float32, (p.inputs+1)*width)
		move := func(at, offset int, sources []int) {
			for j, source := range sources {
				if source >= 0 {
					copy(to[(at+j)*width:][:width], from[(offset+source)*width:])
				}
			}
		}
		kept := min(p.inputs, was.inputs)
		switch p {
		case grown.parts.view:
			kept = 2 * attentionUnits
			move(kept, kept, ofView)
			move(kept+len(ofView), kept+old.ViewFeatures, ofSet)
		case grown.parts.pool:
			kept = 2 * summaryWidth
			move(kept, kept, ofSet)
		}
		copy(to, from[:kept*width])
		copy(to[p.inputs*width:], from[was.inputs*width:]) // the bias
		p.setPlain(grown.weights, to)
	}
	return grown, nil
}

// BlendToward moves the network's weights a share of the way to those of another of the same cell and sizes.
func (v *Attention) BlendToward(other *Attention, share float64) {
	v.session = new(session)
	own := kernel.Vector(v.weights)
	v.isa.AddScaled(own, own, own, float32(-share))
	v.isa.AddScaled(own, own, kernel.Vector(other.weights), float32(share))
}

// Average returns a network like the first, with the mean of the weights of all. Their cells and sizes are the same.
func Average(networks []*Attention) *Attention {
	first := networks[0]
	mean := &Attention{first.with(first.weights), first.cfg, first.parts, new(session)}
	for i, other := range networks[1:] {
		mean.BlendToward(other, 1/float64(i+2))
	}
	return mean
}

// An AttentionTrainer is a [Trainer] for an [Attention] network. The loss is pinball for the quantiles and Huber's
// for the mean, both over the predicted spread, with no gradient through that.
type AttentionTrainer struct {
	descent
	from *Attention
}

// NewAttentionTrainer prepares to train a copy of v. Its fill stands in for [Training.Fill].
func NewAttentionTrainer(v *Attention, training Training, fill func(step, row int, b *Set)) (*AttentionTrainer, error) {
	if err := training.validate(fill != nil); err != nil {
		return nil, err
	}
	t := &AttentionTrainer{from: v}
	t.architecture = fmt.Sprint("attention ", int(v.cfg.Cell), v.cfg.Rate, v.cfg.Gaussian)
	err := t.start(v.weightSet, training, ceilDiv(training.Batch, setsTogether), func(packed packedWeights, rows int) (shardWorker, error) {
		loss := &attentionLoss{fill: fill, share: 1 / float32(training.Batch), normalise: errorScales}
		_, err := newAttentionWorker(v, packed, rows, v.cfg.dropout(), loss)
		return loss, err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Network returns a copy of the network as trained so far.
func (t *AttentionTrainer) Network() *Attention {
	return &Attention{t.net.with(t.average), t.from.cfg, t.from.parts, new(session)}
}

// setsTogether is enough to repay fetching the weights, and few enough to stay in cache.
const setsTogether = 32
