package conformal

import (
	"errors"
	"slices"

	"github.com/plume-forecast/plume/nn"
)

// Tensors returns the part of the errors that their JSON leaves out.
func (e *Errors) Tensors() []nn.Tensor {
	return []nn.Tensor{{Name: "scores", Shape: []int{len(e.Scores) / e.Steps, e.Steps}, Values: e.Scores}}
}

// SetTensors completes errors that were read from a file, and checks that their paths have so many steps.
func (e *Errors) SetTensors(tensors []nn.Tensor, steps int) error {
	at := slices.IndexFunc(tensors, func(t nn.Tensor) bool { return t.Name == "scores" })
	if at < 0 {
		return errors.New("it lacks its held-out errors")
	}
	if e.Scores = tensors[at].Values; e.Steps != steps || e.Values < 0 || len(e.Scores)%steps != 0 {
		return errors.New("its held-out errors do not fit its horizon")
	}
	return nil
}
