package forecast

import (
	"cmp"
	"context"
	"io"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/analog/pretrain"
	"github.com/plume-forecast/plume/nn"
)

// Weights are a pretrained analog network, for [Model.Weights]. They never change.
type Weights struct{ family analog.Family }

func (w *Weights) kind() Kind {
	if w.family.Weights.Cell() == nn.GRU {
		return GRU
	}
	return LSTM
}

// Digest is a short text that tells these weights from any others.
func (w *Weights) Digest() string { return w.family.Weights.Digest() }

// StartedFrom reports whether the predictor is an analog network whose training began with these weights,
// or for nil with those that this release ships.
func (p *Predictor) StartedFrom(w *Weights) bool {
	fitted, ok := p.fitted.(interface{ StartedFrom(*analog.Weights) bool })
	if ok && w == nil {
		return slices.ContainsFunc([]nn.Cell{nn.LSTM, nn.GRU}, func(cell nn.Cell) bool {
			shipped, err := analog.Shipped(cell)
			return err == nil && fitted.StartedFrom(shipped)
		})
	}
	return ok && fitted.StartedFrom(w.family.Weights)
}

// Save writes the weights as a safetensors file.
func (w *Weights) Save(to io.Writer) error {
	_, err := to.Write(w.family.Weights.File())
	return err
}

// LoadWeights reads what [Weights.Save] wrote.
func LoadWeights(r io.Reader) (*Weights, error) {
	const largest = 16 << 20
	file, err := io.ReadAll(io.LimitReader(r, largest))
	if err != nil {
		return nil, err
	}
	weights, err := analog.ParseWeights(file)
	if err != nil {
		return nil, data.Invalidf("not a file of pretrained weights (%v); `plume pretrain` makes one", err)
	}
	return &Weights{analog.Family{Weights: weights}}, nil
}

// PretrainingSteps is the default length of a pretraining.
const PretrainingSteps = 110_000

// A Pretraining says how to make [Weights], from generated series alone. The same settings give the
// same bytes on the same kind of processor.
type Pretraining struct {
	Kind      Kind      // LSTM or GRU; default LSTM, or that of From
	From      *Weights  // where training starts, even if they read other inputs; nil means random weights
	Steps     int       // of 256 examples; 0 means PretrainingSteps
	Seed      *uint64   // nil means 1
	Precision Precision // default AutoPrecision
	Threads   int       // 0 means all cores; the weights do not depend on it
	Progress  func(Progress)
}

// Run pretrains a network.
func (p Pretraining) Run(ctx context.Context) (*Weights, error) {
	var from *analog.Weights
	if p.From != nil {
		from, p.Kind = p.From.family.Weights, cmp.Or(p.Kind, p.From.kind())
	}
	m := Model{Kind: p.Kind, Weights: p.From, Steps: cmp.Or(p.Steps, PretrainingSteps), Seed: p.Seed, Precision: p.Precision, Threads: p.Threads}
	if err := cmp.Or(oneOf("model.kind", m.Kind, LSTM, GRU), m.Validate()); err != nil {
		return nil, err
	}
	s, progress := m.withDefaults().settings(1), newMeter(p.Progress, m.Steps)
	network, err := pretrain.Run(ctx, pretrain.Options{
		Cell: s.Cell(), From: from, Precision: s.Arithmetic(), Steps: s.Steps, Seed: s.Seed, Threads: s.Threads,
		OnStep: func(int, float64) { progress.add(1) },
	})
	if err != nil {
		return nil, err
	}
	file, err := analog.EncodeWeights(network, example.Current(), pretrain.Method)
	if err != nil {
		return nil, err
	}
	weights, err := analog.ParseWeights(file)
	return &Weights{analog.Family{Weights: weights}}, err
}
