package nn

import (
	"context"
	"errors"
)

var (
	ErrDiverged = errors.New("training diverged")
	errPending  = errors.New("networks are not built yet")
)

type Network struct{ cfg Config }

type Tensor struct {
	Name   string
	Shape  []int
	Values []float32
}

func New(Config, uint64) (*Network, error)                { return nil, errPending }
func (n *Network) Config() Config                         { return n.cfg }
func (n *Network) Clone() *Network                        { return n }
func (n *Network) Weights() []Tensor                      { return nil }
func (n *Network) SetWeights([]Tensor) error              { return errPending }
func (n *Network) CopyEncoder(*Network) error             { return errPending }
func (n *Network) Sample(context.Context, Sampling) error { return errPending }

type Training struct {
	Steps, Batch      int
	Seed              uint64
	Threads           int
	LearningRate      func(step int) float64
	WeightDecay, Clip float64
	Average           float64
	Fill              func(step, row int, ex *Example)
}

type Trainer struct{}

func NewTrainer(*Network, Training) (*Trainer, error)                           { return nil, errPending }
func (t *Trainer) Run(context.Context, int, func(step int, loss float64)) error { return errPending }
func (t *Trainer) Step() int                                                    { return 0 }
func (t *Trainer) Network() *Network                                            { return nil }
func (t *Trainer) MarshalBinary() ([]byte, error)                               { return nil, errPending }
func (t *Trainer) UnmarshalBinary([]byte) error                                 { return errPending }

type Sampling struct {
	Examples, Passes, Threads int
	Fill                      func(i int, ex *Example) (seed uint64)
	Emit                      func(i int, mean, logSpread []float32)
}
