package forecast

import (
	"context"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// A Reconstruction is what an autoencoder makes of every window of one series. Its slices
// are indexed by window·Window + position, and Timeline.At(window + position) is the time.
type Reconstruction struct {
	Forecast
	Actual []float64 // what was read, after smoothing; NaN where missing
	Window int
}

func (p *Plan) prepareAutoencoder(panel data.Panel) error {
	u := &p.untrained
	if err := u.checkSize(); err != nil {
		return err
	}
	u.model.From, u.ranges = nil, map[string]window.Range{}
	var courses []course
	for _, s := range panel.Series {
		mirror := u.mirror(s)
		if length := len(mirror.Values); window.Observed(mirror.Values) >= mirror.Window {
			u.ranges[s.ID] = mirror.Range
			courses = append(courses, course{values: mirror.Values, early: mirror, late: mirror, known: length - p.heldSteps(length, 1)})
		}
	}
	if len(courses) == 0 {
		return data.Invalidf("no series is left with the %d values of one window; use a smaller model.window or data.smooth",
			u.model.Window)
	}
	p.schedule(courses, census{}, 0)
	return nil
}

// mirror smooths a series, and scales it as in training or, if it is new, by its own range.
func (p *Predictor) mirror(s data.Series) window.Mirror {
	values := window.Smooth(s.Values, p.model.Smooth)
	span, ok := p.ranges[s.ID]
	if !ok {
		span = window.RangeOf(values)
	}
	return window.Mirror{Values: values, Window: p.model.Window, Range: span}
}

// Reconstruct rebuilds every window of each series with an autoencoder. A series is first
// smoothed, if the model says so, and keeps the scale that it had in training. One that is
// shorter than a window gets an empty reconstruction.
func (p *Predictor) Reconstruct(ctx context.Context, panel data.Panel) ([]Reconstruction, error) {
	m := p.model
	if m.Task != TaskReconstruct {
		return nil, &SettingError{"model.task", "only an autoencoder reconstructs; train one with reconstruct"}
	}
	all, stretch := make([]Reconstruction, len(panel.Series)), p.stretch()
	var cuts []cut
	var parts []Forecast
	for i, s := range panel.Series {
		mirror := p.mirror(s)
		windows := max(len(mirror.Values)-m.Window+1, 0)
		r := Reconstruction{Forecast: newForecast(s, windows*m.Window, m.Levels), Window: m.Window}
		r.Method, r.Timeline, r.Minimum = string(m.Kind), s.Timeline.Shift(m.Smooth/2), valueOr(m.Minimum, r.Minimum)
		for w := range windows {
			r.Actual = append(r.Actual, mirror.Values[w:w+m.Window]...)
			cuts = append(cuts, cut{mirror, w + m.Window, mix(hashID(s.ID), uint64(w))})
			parts = append(parts, r.moments(w*m.Window, (w+1)*m.Window))
		}
		all[i] = r
	}
	if err := p.fillFromNetworks(ctx, cuts, parts); err != nil {
		return nil, err
	}
	for _, r := range all {
		r.setBounds(stretch)
	}
	return all, nil
}

// moments returns a view of the moments of some steps.
func (f Forecast) moments(from, to int) Forecast {
	return Forecast{
		Mean: f.Mean[from:to], VarDropout: f.VarDropout[from:to], VarMembers: f.VarMembers[from:to], VarNoise: f.VarNoise[from:to],
	}
}
