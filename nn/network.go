package nn

import (
	"errors"
	"slices"
)

// A Network is a [Config] and its weights. Only the setters and CopyEncoder change
// it; its other methods may be called concurrently.
type Network struct {
	weightSet
	cfg Config
}

// New returns a network with random weights. A forecaster's output layer and
// linear map start at zero, so that it begins by giving each example's Offset.
func New(cfg Config, seed uint64) (*Network, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	set, err := newWeightSet(newLayout(cfg), cfg.Precision)
	if err != nil {
		return nil, err
	}
	cfg.Hidden = slices.Clone(cfg.Hidden)
	n := &Network{set, cfg}
	n.initialise(seed)
	return n, nil
}

// Config returns the architecture.
func (n *Network) Config() Config {
	cfg := n.cfg
	cfg.Hidden = slices.Clone(cfg.Hidden)
	return cfg
}

// CopyEncoder takes the encoder's weights from a network with the same cell,
// hidden units and encoder width.
func (n *Network) CopyEncoder(from *Network) error {
	a, b := n.cfg, from.cfg
	if a.Cell != b.Cell || a.Encoder.Width != b.Encoder.Width || !slices.Equal(a.Hidden, b.Hidden) {
		return errors.New("the encoders differ in cell, hidden units or width")
	}
	for i, dst := range n.layout.encoder {
		src := from.layout.encoder[i]
		dst.input.setPlain(n.weights, src.input.appendPlain(nil, from.weights))
		dst.recurrent.setPlain(n.weights, src.recurrent.appendPlain(nil, from.weights))
	}
	return nil
}
