package nn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// The fixed sizes of a [Ballot]. Stored weights depend on all but MaxViews.
const (
	MaxViews  = 16
	Analogs   = 12 // in a view, at most
	Proposals = 16 // of an analog
	Notes     = 16 // on an analog
	About     = 48 // inputs that describe a whole view
	Facts     = 80 // inputs that describe a whole ballot
	// LateFacts is how many of the last facts start with weights of zero. They may be left at
	// zero in pretraining, and given a meaning when the network is tuned.
	LateFacts = 34
	Targets   = 4 // of a ballot in training, at most
)

// QuantileLevels are the probabilities of a [Verdict]'s quantiles.
var QuantileLevels = [Quantiles]float64{0.025, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.975}

// Quantiles is the number of [QuantileLevels].
const Quantiles = 11

// A View is a sequence of analogs, each of which proposes values. Its analogs are the last Count
// rows, and are read in order. All inputs must be finite; the network squashes large ones.
type View struct {
	Proposals [Analogs][Proposals]float32
	Notes     [Analogs][Notes]float32
	Centres   [Proposals]float32 // a typical value of each column of proposals
	About     [About]float32
	Count     int // from 1 to Analogs
	Kind      int // views of one kind get the same dropout mask under one seed
}

// A Ballot is the input of a [Voter], in a unit that makes a typical error about 1. It belongs to
// this package and holds stale values.
type Ballot struct {
	Views []View // at least one; its capacity is MaxViews
	Facts [Facts]float32

	Zero, Last, Record float32 // landmarks, whose distances from the median shape the quantiles
	Floor              float32 // no target is below it

	// In training, the first Outcomes of Targets are equally likely, and Expected is what the mean
	// should come near: an outcome, or better, its expected value. Without outcomes it counts for nothing.
	Targets  [Targets]float32
	Outcomes int
	Expected float32
}

// A Verdict is what one pass makes of a ballot.
type Verdict struct {
	Quantiles [Quantiles]float32 // rising
	Mean      float32
}

// A VoterConfig is what may differ between voters.
type VoterConfig struct {
	Cell      Cell
	Rate      float64 // of dropout, on the summaries of the views and of the whole ballot
	Gaussian  bool    // as in Dropout
	Precision Precision
}

// A Voter is a network that weighs the proposals of a ballot:
//
//  1. One recurrent layer reads each view's analogs.
//  2. The views' summaries are pooled as a set.
//  3. Three softmaxes over all proposals give a median, a spread and a mean.
//  4. A small head gives quantiles that cannot cross.
//
// Only its setters change it; its other methods may be called concurrently.
type Voter struct {
	weightSet
	cfg     VoterConfig
	parts   *voterLayout
	session *session
}

const (
	voterUnits = 48  // of the recurrent layer
	voterWidth = 160 // of summaries
	headUnits  = 96
	tokenWidth = 2*Proposals + Notes
	voteWidth  = kernel.Votes * Proposals
)

// A voterLayout names the parameters of a voter.
type voterLayout struct {
	cell                             cellParameters
	view, viewOut                    *parameter
	pool, think, thinkOut            *parameter
	back, advice, vote, head, output *parameter
}

func newVoterLayout(cell Cell) (*layout, *voterLayout) {
	l := new(layout)
	l.encoder = l.addStack(Config{Cell: cell, Hidden: []int{voterUnits}, Decoder: Shape{Steps: 1}}, "analogs", tokenWidth)
	dense := func(name string, inputs, units int) *parameter {
		return l.add(parameter{name: name, inputs: inputs, gates: 1, units: units, biased: name != "vote", propagates: true})
	}
	return l, &voterLayout{
		cell: l.encoder[0],
		view: dense("view.hidden", 2*voterUnits+About+Facts, voterWidth), viewOut: dense("view.output", voterWidth, voterWidth),
		pool:  dense("pool", 2*voterWidth+Facts, voterWidth),
		think: dense("think.hidden", voterWidth, voterWidth), thinkOut: dense("think.output", voterWidth, voterWidth),
		back: dense("back", voterWidth, voterWidth), advice: dense("advice", voterWidth, voterUnits+2*voteWidth),
		vote: dense("vote", voterUnits, voteWidth),
		head: dense("head.hidden", voterWidth+kernel.Block, headUnits), output: dense("head.output", headUnits, headOutputs),
	}
}

// NewVoter returns a voter with random weights.
func NewVoter(cfg VoterConfig, seed uint64) (*Voter, error) {
	if err := errors.Join(cfg.Cell.validate(), cfg.Precision.validate(), cfg.dropout().validate()); err != nil {
		return nil, err
	}
	l, parts := newVoterLayout(cfg.Cell)
	set, err := newWeightSet(l, cfg.Precision)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, mix(seed, 0)))
	for _, p := range l.all {
		limit := 1 / math.Sqrt(float64(p.inputs))
		if p == parts.advice || p == parts.output {
			limit /= 10 // so that it starts near an even vote and a Gaussian's shape
		}
		plain := uniform(rng, (p.inputs+1)*p.gates*p.units, limit)
		if p == parts.view || p == parts.pool {
			clear(plain[(p.inputs-LateFacts)*p.units : p.inputs*p.units])
		}
		p.setPlain(set.weights, plain)
	}
	return &Voter{set, cfg, parts, new(session)}, nil
}

func (c VoterConfig) dropout() Dropout { return Dropout{Rate: c.Rate, Gaussian: c.Gaussian} }

// Config returns the voter's settings.
func (v *Voter) Config() VoterConfig { return v.cfg }

// With returns a copy of the voter under other settings. Its cell stays as it is.
func (v *Voter) With(cfg VoterConfig) (*Voter, error) {
	if err := errors.Join(cfg.Precision.validate(), cfg.dropout().validate()); err != nil {
		return nil, err
	}
	other := &Voter{v.with(v.weights), cfg, v.parts, new(session)}
	other.cfg.Cell, other.bf16 = v.cfg.Cell, cfg.Precision == BFloat16 && v.isa.HasBF16()
	return other, nil
}

// Approach moves the voter's weights a share of the way to those of another with the same cell.
func (v *Voter) Approach(other *Voter, share float64) {
	v.session = new(session)
	own := kernel.Vector(v.weights)
	v.isa.AddScaled(own, own, own, float32(-share))
	v.isa.AddScaled(own, own, kernel.Vector(other.weights), float32(share))
}

// A VoterTrainer is a [Trainer] for a [Voter]. The loss is pinball for the quantiles and Huber's
// for the mean, both over the predicted spread, with no gradient through that.
type VoterTrainer struct {
	descent
	from *Voter
}

// NewVoterTrainer prepares to train a copy of v. Its fill stands in for [Training.Fill].
func NewVoterTrainer(v *Voter, training Training, fill func(step, row int, b *Ballot)) (*VoterTrainer, error) {
	if err := training.validate(fill != nil); err != nil {
		return nil, err
	}
	t := &VoterTrainer{from: v}
	t.architecture = fmt.Sprint("voter ", int(v.cfg.Cell), v.cfg.Rate, v.cfg.Gaussian)
	err := t.start(v.weightSet, training, ceilDiv(training.Batch, ballotsTogether), func(packed packedWeights, rows int) (shardWorker, error) {
		loss := &verdictLoss{fill: fill, share: 1 / float32(training.Batch), normalise: verdictScales}
		_, err := newTeller(v, packed, rows, v.cfg.dropout(), loss)
		return loss, err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Voter returns a copy of the voter as trained so far.
func (t *VoterTrainer) Voter() *Voter {
	return &Voter{t.net.with(t.average), t.from.cfg, t.from.parts, new(session)}
}

// ballotsTogether is enough to repay fetching the weights, and few enough to stay in cache.
const ballotsTogether = 32
