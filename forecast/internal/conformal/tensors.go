package conformal

import (
	"errors"
	"slices"

	"github.com/plume-forecast/plume/nn"
)

// Tensors returns the part of the errors that their JSON leaves out.
func (e *Errors) Tensors() []nn.Tensor {
	shape := []int{len(e.Scores) / e.Steps, e.Steps}
	return []nn.Tensor{{Name: "scores", Shape: shape, Values: e.Scores}, {Name: "spreads", Shape: shape, Values: e.Spreads}}
}

// SetTensors completes errors that were read from a file, and checks that their paths have so many steps.
func (e *Errors) SetTensors(tensors []nn.Tensor, steps int) error {
	for name, values := range map[string]*[]float32{"scores": &e.Scores, "spreads": &e.Spreads} {
		at := slices.IndexFunc(tensors, func(t nn.Tensor) bool { return t.Name == name })
		if at < 0 {
			return errors.New("it lacks its held-out errors")
		}
		*values = tensors[at].Values
	}
	if e.Steps != steps || e.Values < 0 || len(e.Scores)%steps != 0 || len(e.Spreads) != len(e.Scores) {
		return errors.New("its held-out errors do not fit its horizon")
	}
	return nil
}
