// Package sliding trains an ensemble of [nn.Network] on windows that slide along series, and
// calibrates it on steps that are held out at first. The window network and the autoencoder
// are both built on it, so model format 1 depends on what it predicts.
package sliding

import (
	"cmp"
	"fmt"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

const (
	// FewSeries is the size of panel below which networks would learn one history's drift as a law.
	FewSeries = 20
	// ResidualShare is the share of the windows that is held out for the variance of that name.
	ResidualShare = 0.15

	maxHeldErrors = 100_000 // kept in a model file
	maxHeldCuts   = 5000
)

// A Series is one training series, prepared with and without its held-out steps.
type Series struct {
	Values      []float64
	Early, Late Source
	Known       int // steps before those held out
}

// A Plan is all of a [family.Plan] but its Assemble. A family sets the exported fields, and
// then calls [Plan.Schedule].
type Plan struct {
	Settings family.Settings // with every size but Steps settled
	Architecture
	From *Ensemble // where training starts, if not afresh; its calibration is kept

	// Rebuilds says that a window's outputs stand for its own values, not for those after it.
	// Such a network, trained by epochs, sees each window once an epoch.
	Rebuilds bool
	Recency  float64 // the share of windows whose cutoff leans to the end
	// Variant, if set, gives the form of a series from which a quarter of its windows come.
	Variant func(Source) Source
	// Optimiser, if set, changes a training by plain Adam at a constant rate.
	Optimiser func(*nn.Training)
	// Pretraining fills the examples of Settings.Pretrain.
	Pretraining func(s Source, ex *nn.Example, known int)
	// Shrinkage, if set, returns the factor on the networks' outputs that held-out errors support.
	Shrinkage func(HeldOut) float64

	early, late spans // without and with the held-out steps
	heldOut     HeldOut
	steps       int // for each member
}

// Schedule settles what each phase trains on, the held-out cuts, and the number of steps.
// Without a setting, that is the default for so many steps in an epoch.
func (p *Plan) Schedule(series []Series, defaultSteps func(epoch int) int) {
	for _, s := range series {
		p.early.add(s.Early, s.Known)
		p.late.add(s.Late, len(s.Values))
	}
	if p.heldOut.Steps = p.Outputs; len(p.early) > 0 {
		p.holdOut(series)
	}
	windows, s := 0, &p.Settings
	for _, span := range p.late {
		windows += span.last - span.first + 1
	}
	epoch := (windows + s.Batch - 1) / s.Batch
	if p.steps = min(s.Epochs*epoch, ensemble.MaxSteps); s.Epochs == 0 {
		p.steps = cmp.Or(s.Steps, defaultSteps(epoch))
		s.Steps = p.steps
	}
	if p.Variant != nil {
		p.early, p.late = p.early.augmented(p.Variant), p.late.augmented(p.Variant)
	}
}

// holdOut picks cutoffs all through the held-out steps.
func (p *Plan) holdOut(series []Series) {
	h, held := &p.heldOut, 0
	h.Series = len(series)
	for _, s := range series {
		held += len(s.Values) - s.Known
	}
	share := float64(min(max(maxHeldErrors/h.Steps, 32), maxHeldCuts)) / float64(held)
	for i, s := range series {
		_, lastTrained := s.Early.Cutoffs(s.Known)
		first, last := s.Early.Cutoffs(len(s.Values))
		for known := max(first, lastTrained+1); known <= last; known++ {
			seed := random.Mix(uint64(i), uint64(known))
			if random.Uniform(seed) > share {
				continue
			}
			outcomes := s.Values[known:min(known+h.Steps, len(s.Values))]
			if p.Rebuilds {
				outcomes = s.Values[known-h.Steps : known]
			}
			h.Cuts = append(h.Cuts, HeldCut{Cut{s.Early, known, seed}, outcomes})
		}
		h.Values += arith.Observed(s.Values[s.Known:])
	}
}

// Sizes is as in [family.Plan].
func (p *Plan) Sizes() family.Sizes { return p.Settings.Sizes }

// Work is as in [family.Plan]. There are no members if no series has a window to train on.
func (p *Plan) Work() (members, steps int) {
	if len(p.late) == 0 {
		return 0, 0
	}
	return len(p.Settings.Dropout), p.Settings.Pretrain + p.steps
}

// Ensemble joins the trained members, in order, and calibrates them.
func (p *Plan) Ensemble(members []ensemble.Member) (*Ensemble, error) {
	e, held := &Ensemble{outputs: p.Outputs}, p.heldOut
	for i, member := range members {
		if err := e.add(p.member(p.Settings, i), member.Weights); err != nil {
			return nil, err
		}
		if len(held.Cuts) == 0 {
			continue
		}
		parts := member.HeldOut
		if len(parts) != 3 || len(parts[0]) != len(held.Cuts)*p.Config.Values() {
			return nil, fmt.Errorf("member %d was trained under another plan", i)
		}
		held.members = append(held.members, ensemble.Moments{Mean: parts[0], VarDropout: parts[1], VarNoise: parts[2]})
	}
	if p.From != nil {
		e.Calibration = p.From.Calibration
	} else {
		e.Calibration = p.calibrate(held)
	}
	return e, nil
}
