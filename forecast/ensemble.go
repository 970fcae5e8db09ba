package forecast

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/nn"
)

// A cut is one window to predict from.
type cut struct {
	subject subject
	known   int
	seed    uint64 // of its passes
}

// A summary holds one member's moments over its passes, as [cut][value] in units of output.
type summary struct {
	Size                       int // values for each cut
	Mean, VarDropout, VarNoise []float64
}

// summarise runs a member's passes over the cuts.
func summarise(ctx context.Context, network *nn.Network, cuts []cut, passes int, seed uint64, threads int) (summary, error) {
	size := network.Config().Values()
	s := summary{size, make([]float64, len(cuts)*size), make([]float64, len(cuts)*size), make([]float64, len(cuts)*size)}
	learned := network.Config().Loss == nn.CRPS
	err := network.Sample(ctx, nn.Sampling{
		Examples: len(cuts), Passes: passes, Threads: threads,
		Fill: func(i int, ex *nn.Example) uint64 {
			cuts[i].subject.Fill(ex, cuts[i].known, cuts[i].known)
			return mix(seed, cuts[i].seed)
		},
		Emit: func(i int, means, logSpreads []float32) {
			if !learned {
				logSpreads = nil
			}
			for value := range size {
				at := i*size + value
				s.Mean[at], s.VarDropout[at], s.VarNoise[at] = overPasses(means, logSpreads, value, size, cuts[i].subject.Counts())
			}
		},
	})
	return s, err
}

// maxLogCount keeps a wild pass from overflowing.
const maxLogCount = 40

// overPasses returns the moments of every stride-th output, from the first.
func overPasses(means, logSpreads []float32, first, stride int, counts bool) (mean, varDropout, varNoise float64) {
	var origin, sum, squares, passes float64
	for at := first; at < len(means); at += stride {
		value := float64(means[at])
		if counts {
			value = math.Exp(min(value, maxLogCount))
			varNoise += value + math.Exp(float64(logSpreads[at]))*value*value
		} else if logSpreads != nil {
			varNoise += math.Exp(2 * float64(logSpreads[at]))
		}
		if at == first {
			origin = value // so that equal passes give exactly no variance
		}
		sum, squares, passes = sum+value-origin, squares+(value-origin)*(value-origin), passes+1
	}
	shift := sum / passes
	return origin + shift, max(squares/passes-shift*shift, 0), varNoise / passes
}

// merge fills a forecast's moments from every member's summary of the index-th cut, and
// returns how much of a value one unit of output is at each step.
func (f Forecast) merge(members []summary, index int, c cut, trust float64) (slopes []float64) {
	if c.subject.Counts() {
		trust = 1
	}
	size, count := members[0].Size, float64(len(members))
	for step := range f.Mean {
		at := index*size + step
		var mean, between, dropout, noise float64
		for _, member := range members {
			mean, dropout, noise = mean+member.Mean[at], dropout+member.VarDropout[at], noise+member.VarNoise[at]
		}
		mean /= count
		for _, member := range members {
			between += (member.Mean[at] - mean) * (member.Mean[at] - mean)
		}
		f.Mean[step], f.VarMembers[step], f.VarDropout[step], f.VarNoise[step] = trust*mean, between/count, dropout/count, noise/count
	}
	slopes = make([]float64, len(f.Mean))
	c.subject.Restore(c.known, f.Mean, slopes)
	for step, slope := range slopes {
		f.VarDropout[step] *= slope * slope
		f.VarMembers[step] *= slope * slope
		f.VarNoise[step] *= slope * slope
	}
	return slopes
}

// fillFromNetworks fills the moments of one forecast for each cut.
func (p *Predictor) fillFromNetworks(ctx context.Context, cuts []cut, forecasts []Forecast) error {
	members := make([]summary, len(p.networks))
	err := parallel.Share(ctx, len(members), p.model.Threads, func(ctx context.Context, i, threads int) (err error) {
		members[i], err = summarise(ctx, p.networks[i], cuts, *p.model.Passes, mix(*p.model.Seed, uint64(i)), threads)
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Each(ctx, len(cuts), p.model.Threads, func(i int) error {
		p.calibration.addResidual(forecasts[i], forecasts[i].merge(members, i, cuts[i], p.calibration.Trust))
		return nil
	})
}
