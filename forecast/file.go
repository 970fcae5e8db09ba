package forecast

import (
	"errors"
	"io"
	"strconv"

	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/newitem"
	"github.com/plume-forecast/plume/nn"
)

// Save writes everything needed to predict. The same predictor gives the same bytes.
func (p *Predictor) Save(w io.Writer) error {
	stored, err := p.fitted.Encode()
	if err != nil {
		return err
	}
	manifest := modelfile.Manifest{
		Family: p.family, Model: p.model.stored(), Input: modelfile.InputOf(p.model.Input), Frequency: p.frequency, Season: p.season,
		Groups: map[string]modelfile.Group1{}, Ranges: p.ranges.byName, Limits: p.ranges.storedLimits(), Format1: p.format1, Curves: p.curves, State: stored.State,
		Extent: modelfile.Extent(p.extent), Outputs: modelfile.Outputs(p.model.Outputs),
	}
	for key, group := range p.groups {
		manifest.Groups[key] = modelfile.Group1(group)
	}
	return modelfile.Write(w, manifest, stored.Tensors)
}

// Load reads what [Predictor.Save] wrote, in this or an earlier release. It runs nothing
// from the file, and allocates in proportion to its size.
func Load(r io.Reader) (*Predictor, error) {
	manifest, tensors, err := modelfile.Read(r)
	if err != nil {
		return nil, err
	}
	p, err := restore(manifest, tensors)
	if err != nil {
		return nil, modelfile.Invalid(err)
	}
	return p, nil
}

// restore checks all of a file's content, and builds its predictor.
func restore(manifest modelfile.Manifest, tensors []nn.Tensor) (*Predictor, error) {
	m := storedModel(manifest)
	err := m.Validate()
	if err != nil {
		return nil, err
	}
	p := &Predictor{
		model: m.withDefaults(), frequency: manifest.Frequency, season: manifest.Season,
		family: manifest.Family, groups: newitem.Groups{}, curves: manifest.Curves, ranges: storedRanges(manifest), format1: manifest.Format1,
		extent: extent(manifest.Extent),
	}
	sound := p.family == m.family() && p.season >= 1 && p.season <= maxSeason && (m.Horizon > 0 || m.Task == TaskReconstruct)
	for key, group := range manifest.Groups {
		p.groups[key], sound = newitem.Group(group), sound && group.Variance >= 0 && group.Noise >= 0
	}
	for _, bounds := range manifest.Ranges {
		sound = sound && bounds[0] <= bounds[1]
	}
	if !sound || manifest.Limits != nil && !manifest.Limits.Sound() {
		return nil, errors.New("its manifest contradicts itself")
	}
	if p.fitted, err = families[p.family].Decode(p.settings(), family.Stored{State: manifest.State, Tensors: tensors}); err != nil {
		return nil, err
	}
	return p, p.checkHorizon()
}

// stored returns a model, which has its defaults, as a file holds it and a family reads it.
func (m Model) stored() modelfile.Settings {
	return modelfile.Settings{
		Horizon: m.Horizon, Levels: m.Levels, Calibration: string(m.Calibration), Kind: string(m.Kind), Task: string(m.Task),
		Dropout: m.Dropout, DropoutOn: retyped[string](m.DropoutOn), Noise: string(m.Noise),
		Passes: valueOr(m.Passes, 0), DefaultPasses: m.Passes == nil && m.Kind.Network(),
		Variance: string(m.Variance), Likelihood: string(m.Likelihood), Holidays: m.Holidays, Smooth: m.Smooth,
		Degree: m.Degree, Alpha: m.Alpha, Beta: m.Beta, Epochs: m.Epochs, LearningRate: m.LearningRate,
		Sizes:     modelfile.Sizes{Hidden: m.Hidden, Window: m.Window, Patch: m.Patch, Steps: m.Steps, Pretrain: m.Pretrain, Batch: m.Batch},
		Precision: string(m.Precision), Seed: *m.Seed, Tune: valueOr(m.Tune, false), Extrapolate: m.Extrapolate,
		Signs: retypedValues[string](m.Signs), Leaders: string(m.Leaders),
		Cumulative: m.Cumulative, Minimum: (*modelfile.Bound)(m.Minimum), Maximum: (*modelfile.Bound)(m.Maximum),
	}
}

// storedModel returns the model of a file.
func storedModel(manifest modelfile.Manifest) Model {
	s := manifest.Model
	m := Model{
		Horizon: s.Horizon, Levels: s.Levels, Calibration: Calibration(s.Calibration), Kind: Kind(s.Kind), Task: Task(s.Task),
		Dropout: s.Dropout, DropoutOn: retyped[Site](s.DropoutOn), Noise: Noise(s.Noise),
		Variance: Variance(s.Variance), Likelihood: Likelihood(s.Likelihood), Holidays: s.Holidays, Smooth: s.Smooth,
		Degree: s.Degree, Alpha: s.Alpha, Beta: s.Beta, Epochs: s.Epochs, LearningRate: s.LearningRate,
		Precision: Precision(s.Precision), Seed: &s.Seed, Extrapolate: s.Extrapolate,
		Signs: retypedValues[Sign](s.Signs), Leaders: Leaders(s.Leaders),
		Cumulative: s.Cumulative, Minimum: (*float64)(s.Minimum), Maximum: (*float64)(s.Maximum),
		Input: manifest.Input.Options(), Outputs: Outputs(manifest.Outputs),
	}.sized(s.Sizes)
	if m.Kind.Network() && !s.DefaultPasses || s.Passes != 0 {
		m.Passes = &s.Passes
	}
	if manifest.Family == modelfile.Analog || s.Tune {
		m.Tune = &s.Tune
	}
	if manifest.Family == modelfile.Window {
		m.Network = WindowNetwork
	}
	return m
}

// FormatBound writes [Model.Minimum] or [Model.Maximum] as text, since JSON has no infinity. Nil is "".
func FormatBound(bound *float64) string {
	if bound == nil {
		return ""
	}
	return strconv.FormatFloat(*bound, 'g', -1, 64)
}

// ParseBounds sets Minimum and Maximum from what [FormatBound] wrote.
func (m *Model) ParseBounds(minimum, maximum string) (err error) {
	parse := func(text string) *float64 {
		if text == "" {
			return nil
		}
		bound, failure := strconv.ParseFloat(text, 64)
		err = errors.Join(err, failure)
		return &bound
	}
	m.Minimum, m.Maximum = parse(minimum), parse(maximum)
	return err
}

func retyped[To, From ~string](names []From) (all []To) {
	for _, name := range names {
		all = append(all, To(name))
	}
	return all
}
