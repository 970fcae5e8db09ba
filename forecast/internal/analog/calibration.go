package analog

import (
	"context"
	"errors"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// calibration is what a model learned from its held-out errors.
type calibration struct {
	// Stretch holds the logarithms of the factors on the distances from the median to the 2.5%,
	// 10%, 90% and 97.5% quantiles.
	Stretch [4]float64 `json:"stretch"`
	// Errors show how errors move together along the horizon; nil if none were held out.
	Errors *conformal.Errors `json:"errors"`
}

// stretched lists the quantiles that [calibration.Stretch] is measured at.
var stretched = [4]int{0, 1, nn.Quantiles - 2, nn.Quantiles - 1}

// A cutoff is where a held-out forecast starts.
type cutoff struct{ source, known int }

const (
	heldPaths = 300 // horizons wanted over the whole panel
	// Held-out forecasts take at most so many steps, or else leastCutoffs horizons.
	mostHeldSteps, leastCutoffs = 16_000, 12
	untunedCutoffs              = 2 // of each series: those who skip tuning want a quick answer
)

// heldSteps returns how many steps at the end of a series are held out at first. Untuned weights
// lose nothing by it, so there it is half.
func (p *plan) heldSteps(length, series int) int {
	horizon := p.settings.Horizon
	switch {
	case p.from != nil:
		return 0
	case !p.settings.Tune:
		return min(length/2, heldPaths*horizon)
	}
	wanted := max(horizon*heldPaths/series, 2*horizon, 4*heldPaths/series)
	return max(min(wanted, length/5), min(horizon, length/3))
}

// chooseCutoffs spreads cutoffs evenly over all held-out steps that leave room for a whole horizon.
func (p *plan) chooseCutoffs() (chosen []cutoff) {
	horizon, total := p.settings.Horizon, 0
	room := func(s source) int {
		held := len(s.Values) - s.early
		return max(held-horizon+1, min(held, 1))
	}
	for _, s := range p.sources {
		total += room(s)
	}
	most := max(mostHeldSteps/horizon, leastCutoffs)
	if p.steps == 0 {
		most = min(most, untunedCutoffs*len(p.sources))
	}
	every, next := max(float64(total)/float64(most), 1), 0.0
	for i, s := range p.sources {
		for ; next < float64(room(s)); next += every {
			// The jitter keeps cutoffs from all falling in one place of a season.
			jitter := random.Uniform(random.Mix(0, uint64(len(chosen)))) * (every - 1)
			known := s.early + min(int(next+jitter), room(s)-1)
			chosen = append(chosen, cutoff{i, s.aligned(known, s.early, random.Uniform(random.Mix(1, uint64(len(chosen)))))})
		}
		next -= float64(room(s))
	}
	return chosen
}

// A held-out forecast of one step is its quantiles, then its mean.
const heldWidth = nn.Quantiles + 1

// predictHeldOut returns [cutoff][step × heldWidth], with as many steps as have outcomes.
func (p *plan) predictHeldOut(ctx context.Context, network *nn.Attention, threads int) ([][]float64, error) {
	type question struct{ path, step int }
	var questions []question
	paths := make([][]float64, len(p.heldOut))
	for i, c := range p.heldOut {
		steps := min(p.settings.Horizon, len(p.sources[c.source].Values)-c.known)
		paths[i] = make([]float64, steps*heldWidth)
		for step := range steps {
			questions = append(questions, question{i, step})
		}
	}
	return paths, nn.Predict(ctx, []*nn.Attention{network}, nn.Predicting{
		Sets: len(questions), Threads: threads,
		Fill: func(i int, set *nn.Set) uint64 {
			q := questions[i]
			c, row := p.heldOut[q.path], paths[q.path][q.step*heldWidth:]
			frame := p.sources[c.source].Fill(set, c.known, q.step+1, nil)
			row[0], row[1] = frame.Origin, frame.Unit
			return 0
		},
		Emit: func(i int, estimates [][]nn.Estimate) {
			row, v := paths[questions[i].path][questions[i].step*heldWidth:], estimates[0][0]
			origin, unit := row[0], row[1]
			for j, number := range append(v.Quantiles[:], v.Mean) {
				row[j] = origin + unit*float64(number)
			}
		},
	})
}

// calibrate compares the members' held-out forecasts, as [member][cutoff][…], with what happened.
func (p *plan) calibrate(members [][][]float64) (c calibration, err error) {
	if len(p.heldOut) == 0 {
		return c, nil
	}
	horizon := p.settings.Horizon
	c.Errors = &conformal.Errors{Steps: horizon}
	var scores scores
	var traits support.Traits
	for i, at := range p.heldOut {
		source := p.sources[at.source]
		if i == 0 || at.source != p.heldOut[i-1].source {
			traits = support.TraitsOf(source.Values)
		}
		outcomes := source.Values[at.known:]
		path, err := meanPath(members, i, min(horizon, len(outcomes))*heldWidth)
		if err != nil {
			return c, err
		}
		floor := math.Inf(-1)
		if !source.Signed(at.known) {
			floor = 0
		}
		means, sds := make([]float64, horizon), make([]float64, horizon)
		for step := range len(path) / heldWidth {
			row := path[step*heldWidth:][:heldWidth]
			var merged quantiles
			merged.mean = row[copy(merged.values[:], row)]
			mean, variance := merged.curve(floor, math.Inf(1)).moments()
			means[step], sds[step] = mean, math.Sqrt(variance)
			if p.settings.Counts(traits) {
				// A count stands for all that would round to it, and a quantile under 1 for the chance of any.
				scores.add(&merged, outcomes[step]+random.Uniform(random.Mix(2, uint64(i*horizon+step)))-0.5, floor, floor+1)
			} else {
				scores.add(&merged, outcomes[step], floor, floor)
			}
		}
		c.Errors.Add(outcomes, means, func(step int) float64 { return sds[step] })
	}
	held := 0
	for _, s := range p.sources {
		held += arith.Observed(s.Values[s.early:])
	}
	c.Errors.Values = min(held, len(c.Errors.Scores))
	if p.settings.Calibrate() {
		c.Stretch = scores.stretch(p.independent(c.Errors.Values))
	}
	return c, nil
}

// meanPath averages the members' forecasts from one cutoff.
func meanPath(members [][][]float64, index, size int) ([]float64, error) {
	mean := make([]float64, size)
	for _, paths := range members {
		if index >= len(paths) || len(paths[index]) != size {
			return nil, errors.New("a member was trained under another plan")
		}
		for i, value := range paths[index] {
			mean[i] += value / float64(len(members))
		}
	}
	return mean, nil
}

// independent returns about how many independent errors so many held-out values amount to. The
// steps of a path share much of their error, and the series of a panel share their shocks.
func (p *plan) independent(values int) float64 {
	const unrelatedSeries = 20
	series := float64(len(p.sources))
	return float64(values) / math.Sqrt(float64(p.settings.Horizon)) * min(math.Sqrt(unrelatedSeries/series), 1)
}
