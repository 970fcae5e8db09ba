package forecast

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
)

// A manifest is all of a predictor but its tensors.
type manifest struct {
	Format      int                     `json:"format"`
	Model       Model                   `json:"model"`
	Minimum     string                  `json:"minimum,omitempty"` // text, since JSON has no -Inf
	Frequency   data.Frequency          `json:"frequency"`
	Season      int                     `json:"season"`
	Layout      *window.Layout          `json:"layout,omitempty"`
	Members     int                     `json:"members"`
	Calibration calibration             `json:"calibration"`
	Groups      groups                  `json:"groups,omitempty"`
	Ranges      map[string]window.Range `json:"ranges,omitempty"`
	Curves      [][]float64             `json:"curves,omitempty"`
}

func (p *Predictor) manifest() manifest {
	m := manifest{
		Format: formatVersion, Model: p.model, Frequency: p.frequency, Season: p.season, Layout: p.layout, Members: len(p.networks),
		Calibration: p.calibration, Groups: p.groups, Ranges: p.ranges, Curves: p.curves,
	}
	if p.model.Minimum != nil {
		m.Minimum = strconv.FormatFloat(*p.model.Minimum, 'g', -1, 64)
	}
	return m
}

func memberPrefix(member int) string { return fmt.Sprintf("member%d.", member) }

// heldErrors names the sets of held-out errors that there are.
func (c calibration) heldErrors() map[string]*conformal.Errors {
	named := map[string]*conformal.Errors{"errors.gaussian.": c.Gaussian, "errors.counts.": c.Counts}
	maps.DeleteFunc(named, func(_ string, errors *conformal.Errors) bool { return errors == nil })
	return named
}

func (p *Predictor) tensors() []nn.Tensor {
	var all []nn.Tensor
	for member, network := range p.networks {
		for _, tensor := range network.Weights() {
			tensor.Name = memberPrefix(member) + tensor.Name
			all = append(all, tensor)
		}
	}
	for prefix, held := range p.calibration.heldErrors() {
		shape := []int{len(held.Scores) / held.Steps, held.Steps}
		all = append(all,
			nn.Tensor{Name: prefix + "scores", Shape: shape, Values: held.Scores},
			nn.Tensor{Name: prefix + "spreads", Shape: shape, Values: held.Spreads})
	}
	return all
}

// decode checks a file's content, trusting none of it, and builds its predictor.
func decode(text, weights []byte) (*Predictor, error) {
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, err
	}
	if m.Minimum != "" {
		minimum, err := strconv.ParseFloat(m.Minimum, 64)
		if err != nil {
			return nil, err
		}
		m.Model.Minimum = &minimum
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	p := &Predictor{
		model: m.Model.withDefaults(), frequency: m.Frequency, season: m.Season, layout: m.Layout,
		calibration: m.Calibration, groups: m.Groups, ranges: m.Ranges, curves: m.Curves,
	}
	if m.Members == 0 {
		return p, nil
	}
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	if 4*m.Members*p.networkConfig(0).Parameters() > len(weights) {
		return nil, errors.New("it has fewer weights than its networks")
	}
	tensors, err := decodeTensors(weights)
	if err != nil {
		return nil, err
	}
	return p, p.adopt(tensors)
}

func (m manifest) check() error {
	model := m.Model.withDefaults()
	if err := m.Model.Validate(); err != nil {
		return err
	}
	forecaster := model.Task == TaskForecast
	sound := m.Format == formatVersion && m.Season >= 1 && m.Season <= maxSeason && (model.Horizon > 0 || !forecaster)
	if m.Members == 0 {
		sound = sound && forecaster && len(m.Calibration.heldErrors()) == 0 && m.Layout == nil
	} else {
		sound = sound && m.Members == len(model.Dropout) && model.Kind.Network() && model.Hidden != nil &&
			(m.Layout != nil) == forecaster && m.Calibration.sound()
	}
	if l := m.Layout; l != nil {
		sound = sound && l.Season == m.Season && l.Horizon >= model.Horizon && l.Valid(maxWindow)
	}
	for _, g := range m.Groups {
		sound = sound && g.Variance >= 0
	}
	if !sound {
		return errors.New("its manifest contradicts itself")
	}
	return nil
}

// sound reports whether a calibration from a file is one that training could have given.
func (c calibration) sound() bool {
	const maxSpread = 100
	return c.Trust >= 0 && c.Trust <= 1 && c.Spread > 0 && c.Spread < maxSpread && !slices.ContainsFunc(c.Residual, math.Signbit)
}

// adopt gives the predictor its networks and its held-out errors.
func (p *Predictor) adopt(tensors []nn.Tensor) error {
	under := func(prefix string) (found []nn.Tensor) {
		for _, tensor := range tensors {
			if name, ok := strings.CutPrefix(tensor.Name, prefix); ok {
				found = append(found, nn.Tensor{Name: name, Shape: tensor.Shape, Values: tensor.Values})
			}
		}
		return found
	}
	for member := range p.model.Dropout {
		network, err := p.restoreNetwork(member, under(memberPrefix(member)))
		if err != nil {
			return err
		}
		p.networks = append(p.networks, network)
	}
	for prefix, held := range p.calibration.heldErrors() {
		scores, spreads := under(prefix+"scores"), under(prefix+"spreads")
		if len(scores) != 1 || len(spreads) != 1 {
			return errors.New("it lacks its held-out errors")
		}
		held.Scores, held.Spreads = scores[0].Values, spreads[0].Values
		if held.Steps != p.steps() || held.Values < 0 || len(held.Scores)%held.Steps != 0 || len(held.Spreads) != len(held.Scores) {
			return errors.New("its held-out errors do not fit its horizon")
		}
	}
	return nil
}
