package forecast

import (
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// ChosenNetwork returns the network that the model's settings choose, or "" for a baseline.
func (m Model) ChosenNetwork() Network {
	if !m.Kind.Network() {
		return ""
	}
	return m.network()
}

// DescribeNetwork says which network the settings choose, and why. It is "" for a baseline.
func (m Model) DescribeNetwork() string {
	switch network := m.ChosenNetwork(); {
	case network == "":
		return ""
	case network == AnalogNetwork && valueOr(m.Tune, true):
		return "the analog network, tuned"
	case network == AnalogNetwork:
		return "the analog network, as pretrained"
	case m.Network == "":
		return "the window network, since " + m.windowKey() + " is set"
	}
	return "the window network"
}

// needNetwork refuses something that only some networks can give.
func (m Model) needNetwork(what string, able ...Network) error {
	switch network := m.ChosenNetwork(); {
	case slices.Contains(able, network):
		return nil
	case network == "":
		return data.Invalidf("%s needs a network, and %s reads no covariates; use lstm or gru", what, m.Kind)
	}
	return data.Invalidf("%s needs the analog network, and this is %s", what, m.DescribeNetwork())
}
