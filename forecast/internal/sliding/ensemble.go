package sliding

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

// An Ensemble is the trained members, with what their held-out errors showed.
type Ensemble struct {
	Calibration Calibration
	networks    []*nn.Network
	outputs     int
}

func (e *Ensemble) add(config nn.Config, weights []nn.Tensor) error {
	network, err := nn.New(config, 0)
	if err != nil {
		return err
	}
	e.networks = append(e.networks, network)
	return network.SetWeights(weights)
}

// Tensors returns the weights and the held-out errors.
func (e *Ensemble) Tensors() (all []nn.Tensor) {
	for member, network := range e.networks {
		all = append(all, ensemble.Named(ensemble.Prefix(member), network.Weights())...)
	}
	for prefix, held := range e.Calibration.errors() {
		all = append(all, ensemble.Named(prefix, held.Tensors())...)
	}
	return all
}

// Restore makes an ensemble from a file's calibration and tensors, checking all of them.
func Restore(s family.Settings, a Architecture, c Calibration, tensors []nn.Tensor) (*Ensemble, error) {
	stored := 0
	for _, tensor := range tensors {
		stored += len(tensor.Values)
	}
	if len(s.Dropout)*a.Config.Parameters() > stored {
		return nil, errors.New("it has fewer weights than its networks")
	}
	if !c.sound() {
		return nil, errors.New("its calibration is impossible")
	}
	e := &Ensemble{Calibration: c, outputs: a.Outputs}
	for member := range s.Dropout {
		if err := e.add(a.member(s, member), ensemble.Under(ensemble.Prefix(member), tensors)); err != nil {
			return nil, err
		}
	}
	for prefix, held := range c.errors() {
		if err := held.SetTensors(ensemble.Under(prefix, tensors), a.Outputs); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Fill sets the moments of one forecast for each cut, before their spread is calibrated.
func (e *Ensemble) Fill(ctx context.Context, s family.Settings, cuts []Cut, out []ensemble.Moments) error {
	members := make([]ensemble.Moments, len(e.networks))
	for from, size := 0, ensemble.BatchSize(e.outputs, len(members)); from < len(cuts); from += size {
		batch := cuts[from:min(from+size, len(cuts))]
		err := parallel.Share(ctx, len(members), s.Threads, func(ctx context.Context, i, threads int) (err error) {
			members[i], err = summarise(ctx, e.networks[i], batch, s.Passes, random.Mix(s.Seed, uint64(i)), threads)
			return err
		})
		if err != nil {
			return err
		}
		err = parallel.Each(ctx, len(batch), s.Threads, func(i int) error {
			slopes := merge(out[from+i], members, i*e.networks[0].Config().Values(), batch[i], e.Calibration.Shrinkage)
			e.Calibration.setResidual(out[from+i], slopes)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Roll forecasts every observed step of a stage from the first on. The networks rebuild a window
// of that size which ends with the step, or with 0 forecast the step from those before.
func (e *Ensemble) Roll(ctx context.Context, s family.Settings, stage family.Stage, source Source, first, rebuilt int) error {
	var steps []int
	for step := stage.From; step < len(stage.Series.Values); step++ {
		if step < min(first, stage.Known) {
			stage.Out.Mean[step-stage.From] = math.NaN() // so that no other method's errors pass for the networks'
		} else if step >= first && !math.IsNaN(stage.Series.Values[step]) {
			steps = append(steps, step)
		}
	}
	size, out := max(rebuilt, 1), stage.Out
	for batch := range slices.Chunk(steps, ensemble.BatchSize(e.outputs, len(e.networks))) {
		all := ensemble.NewMoments(len(batch) * size)
		cuts, parts := make([]Cut, len(batch)), make([]ensemble.Moments, len(batch))
		for i, step := range batch {
			cuts[i], parts[i] = Cut{source, step + min(rebuilt, 1), uint64(step)}, all.Slice(i*size, (i+1)*size)
		}
		if err := e.Fill(ctx, s, cuts, parts); err != nil {
			return err
		}
		for i, step := range batch {
			if last := parts[i].Slice(size-1, size); last.Finite() {
				at := step - stage.From
				out.Mean[at], out.VarNoise[at] = last.Mean[0], last.VarNoise[0]
				out.VarDropout[at], out.VarMembers[at] = last.VarDropout[0], last.VarMembers[0]
			}
		}
	}
	return nil
}

// summarise returns a member's moments over its passes, as [cut][value] in units of output.
func summarise(ctx context.Context, network *nn.Network, cuts []Cut, passes int, seed uint64, threads int) (ensemble.Moments, error) {
	size, learned := network.Config().Values(), network.Config().Loss == nn.CRPS
	own := ensemble.NewMoments(len(cuts) * size)
	err := network.Sample(ctx, nn.Sampling{
		Examples: len(cuts), Passes: passes, Threads: threads,
		Fill: func(i int, ex *nn.Example) uint64 {
			cuts[i].Source.Fill(ex, cuts[i].Known, cuts[i].Known)
			return random.Mix(seed, cuts[i].Seed)
		},
		Emit: func(i int, means, logSpreads []float32) {
			if !learned {
				logSpreads = nil
			}
			for value := range size {
				all := overPasses(means, logSpreads, value, size, cuts[i].Source.Counts())
				all.Put(own, i*size+value)
			}
		},
	})
	return own, err
}

// overPasses adds up every stride-th output, from the first.
func overPasses(means, logSpreads []float32, first, stride int, counts bool) (all ensemble.Passes) {
	const maxLogCount = 40 // keeps a wild pass from overflowing
	for at := first; at < len(means); at += stride {
		mean, noise := float64(means[at]), 0.0
		if counts {
			mean = math.Exp(min(mean, maxLogCount))
			noise = mean + math.Exp(float64(logSpreads[at]))*mean*mean
		} else if logSpreads != nil {
			noise = math.Exp(2 * float64(logSpreads[at]))
		}
		all.Add(mean, noise)
	}
	return all
}

// merge fills a cut's moments from the members' own, which start at the index first. It
// returns how much of a value one unit of output is at each step.
func merge(out ensemble.Moments, members []ensemble.Moments, first int, c Cut, shrinkage float64) (slopes []float64) {
	if out.Merge(members, first); !c.Source.Counts() {
		for step := range out.Mean {
			out.Mean[step] *= shrinkage
		}
	}
	slopes = make([]float64, len(out.Mean))
	c.Source.Restore(c.Known, out.Mean, slopes)
	for step, slope := range slopes {
		out.VarDropout[step] *= slope * slope
		out.VarMembers[step] *= slope * slope
		out.VarNoise[step] *= slope * slope
	}
	return slopes
}
