package analog

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// A job is the steps after one cutoff of one series.
type job struct {
	history *example.History
	known   int
	seed    uint64 // of its masks, which hold over all its steps
	out     *predictive.Prediction
	first   int // where in out its first step goes
}

// An estimate is what all passes make of one step, in its frame.
type estimate struct {
	quantiles
	varDropout, varMembers float64
	frame                  example.Frame
}

// defaultPasses are each member's. Dropout makes up well under 1% of the variance, so a large panel
// spends them on the first step alone. Its other steps take one pass of the members' averaged
// weights, for a fifth of the time and about 0.3% more error.
const defaultPasses = 4

// forecast has the members forecast the horizon of each job. Unless attended is nil, it receives each
// step's attention weights.
func (m *model) forecast(ctx context.Context, s family.Settings, members []*nn.Attention, jobs []job, attended func(step int, shares [][]float32)) error {
	steps := s.Horizon
	all, done := make([]estimate, len(jobs)*steps), make([]atomic.Int32, len(jobs))
	ask := func(from, to int, networks []*nn.Attention, passes int) error {
		locate := func(set int) (job, step int) { return set / (to - from), from + set%(to-from) }
		options := nn.Predicting{Sets: len(jobs) * (to - from), Passes: passes, Threads: s.Threads}
		options.Fill = func(i int, set *nn.Set) uint64 {
			j, step := locate(i)
			all[j*steps+step].frame = jobs[j].history.Fill(set, jobs[j].known, step+1, nil)
			return jobs[j].seed
		}
		options.Emit = func(i int, passes [][]nn.Estimate) {
			j, step := locate(i)
			path := all[j*steps:][:steps]
			if path[step].merge(passes); from > 0 {
				path[step].takeShares(&path[0])
			}
			if int(done[j].Add(1)) == steps {
				m.setPath(&jobs[j], path)
			}
		}
		if attended != nil {
			options.Shares = func(i int, shares [][]float32) {
				_, step := locate(i)
				attended(step, shares)
			}
		}
		return nn.Predict(ctx, networks, options)
	}
	switch {
	case !s.DefaultPasses:
		return ask(0, steps, members, s.Passes)
	case !s.LargePanel || steps == 1:
		return ask(0, steps, members, defaultPasses)
	}
	if err := ask(0, 1, members, defaultPasses); err != nil {
		return err
	}
	return ask(1, steps, []*nn.Attention{m.averaged()}, 0)
}

// setPath turns the estimates of all a job's steps into its prediction.
func (m *model) setPath(j *job, path []estimate) {
	if len(path) > 2 {
		smooth(path, j.history.SmoothingRounds(), j.history.MayHaveEvents())
	}
	for step := range path {
		m.setStep(j.out, j.first+step, &path[step])
		m.widenForDoubt(j, step+1)
	}
}

func (m *model) Predict(ctx context.Context, s family.Settings, batch data.Panel, out []predictive.Prediction) error {
	batch = ensemble.Recent(batch, s.Season)
	r, err := m.Inputs.reader(s, batch)
	if err != nil {
		return err
	}
	jobs := make([]job, len(batch.Series))
	err = parallel.Each(ctx, len(jobs), s.Threads, func(i int) error {
		series := batch.Series[i]
		history, traits := r.history(series, len(series.Values), s.Horizon), support.TraitsOf(series.Values)
		switch {
		case traits.Observed > 1:
			jobs[i] = m.newJob(s, series.ID, history, traits, &out[i])
		default:
			planned := r.regressors(series, history.Calendar, s.Horizon).Inputs
			r.setFactors(&out[i], series, planned, planned)
		}
		return nil
	})
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return j.history == nil })
	return m.forecast(ctx, s, m.members, jobs, nil)
}

// newJob returns the job of forecasting the steps after a whole history, and gives out its form.
func (m *model) newJob(s family.Settings, id string, history *example.History, t support.Traits, out *predictive.Prediction) job {
	m.setForm(out, s, t)
	if capacity := history.Capacity(); s.Maximum == nil && capacity > out.Floor {
		out.Cap = min(out.Cap, capacity)
	}
	return job{history: history, known: len(history.Values), seed: random.Mix(s.Seed, random.OfID(id)), out: out}
}

func (m *model) setForm(p *predictive.Prediction, s family.Settings, t support.Traits) {
	p.Method, p.Floor, p.Rounded = s.Kind, s.Floor(t), s.Counts(t)
	p.Correlation, p.Lag, p.KeepMoments = m.Calibration.Errors, 1, !s.Calibrate()
	if s.Calibrate() {
		p.Curves = distribution.NewCurves(curveLevels, len(p.Mean))
	}
}

// merge averages passes, given as [member][pass], and splits the variance of their means.
func (e *estimate) merge(estimates [][]nn.Estimate) {
	members, merged := make([]ensemble.Moments, len(estimates)), ensemble.NewMoments(1)
	for i, passes := range estimates {
		var own ensemble.Passes
		for _, pass := range passes {
			own.Add(float64(pass.Mean), 0)
			for j, quantile := range pass.Quantiles {
				e.values[j] += float64(quantile) / float64(len(passes)*len(estimates))
			}
		}
		members[i] = ensemble.NewMoments(1)
		own.Put(members[i], 0)
	}
	merged.Merge(members, 0)
	e.mean, e.varDropout, e.varMembers = merged.Mean[0], merged.VarDropout[0], merged.VarMembers[0]
}

// takeShares gives a step as much variance from dropout and from the members as another
// has for the width of its quantiles.
func (e *estimate) takeShares(from *estimate) {
	width := func(e *estimate) float64 { return e.values[nn.Quantiles-1] - e.values[0] }
	// A step that is all but certain, such as a solar plant's night, counts as a unit wide.
	ratio := width(e) / max(width(from), 1)
	e.varDropout, e.varMembers = from.varDropout*ratio*ratio, from.varMembers*ratio*ratio
}

// setStep gives one step of a prediction its calibrated distribution.
func (m *model) setStep(p *predictive.Prediction, step int, e *estimate) {
	v, frame := e.quantiles, e.frame
	if frame.Unit == 0 {
		p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = frame.Origin, 0, 0, 0
		return
	}
	floor, ceiling := (p.Floor-frame.Origin)/frame.Unit, (p.Cap-frame.Origin)/frame.Unit
	mean, noise := v.curve(floor, ceiling).moments()
	variance := noise + e.varDropout + e.varMembers
	if p.Curves != nil {
		var factors [len(stretched)]float64
		for i, log := range m.Calibration.Stretch {
			factors[i] = math.Exp(log)
		}
		const widest = 3 // a function that is nearly all at its floor has no variance to compare with
		v.stretch(min(math.Sqrt(variance/(noise+1e-12)), widest), factors)
		c := v.curve(floor, ceiling)
		mean, variance = p.Curves.Set(step, c.knots[:], c.lower, c.upper)
	}
	square := frame.Unit * frame.Unit
	p.Mean[step], p.VarDropout[step], p.VarMembers[step] = frame.Value(mean), square*e.varDropout, square*e.varMembers
	p.SetVariance(step, square*variance)
}
