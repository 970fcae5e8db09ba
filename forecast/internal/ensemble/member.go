package ensemble

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/nn"
)

// MaxSteps bounds a member's training.
const MaxSteps = 100_000_000

const (
	curvePoints = 100
	chunkSteps  = 50 // between chances to save a checkpoint
)

// A Member is one trained network of an ensemble.
type Member struct {
	Weights []nn.Tensor
	HeldOut [][]float64 // what it predicted for steps that it had not yet trained on, laid out by its family
	Curve   []float64   // its loss, as up to 100 means over equal stretches of its steps
}

// Encode writes the member for another process of the same release.
func (m Member) Encode() ([]byte, error) { return encode(m) }

// DecodeMember reads what [Member.Encode] wrote.
func DecodeMember(encoded []byte) (m Member, err error) {
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&m)
	return m, err
}

func encode[T Member | checkpoint](value T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

// Checkpoints lets a member's training stop and resume, with the same result bit for bit.
// The zero value saves nothing.
type Checkpoints struct {
	Resume []byte // the last checkpoint saved, if any
	Save   func(checkpoint []byte) error
	Every  time.Duration
}

type checkpoint struct {
	Member
	Trainer []byte
	Losses  []float64 // since the curve's last point
}

// A Trainer is an optimiser on its way, as an [nn.Trainer] is.
type Trainer interface {
	Step() int
	Run(ctx context.Context, until int, onStep func(done int, loss float64)) error
	MarshalBinary() ([]byte, error)
	UnmarshalBinary(encoded []byte) error
}

// A Task is the order to train one member.
type Task struct {
	Member      int // an index into the dropout list
	Threads     int
	Checkpoints Checkpoints
	Advance     func(steps int) // reports optimiser steps done
}

// A Schedule says how long a member trains, and when it predicts its held-out steps.
type Schedule struct {
	Steps int
	// HeldOut, if set, is called once, when HeldOutAt steps are done.
	HeldOut   func(ctx context.Context) ([][]float64, error)
	HeldOutAt int
}

// Train runs a new trainer to the end of the schedule, from the task's checkpoint if it has
// one. The caller adds the weights to the result.
func (t Task) Train(ctx context.Context, trainer Trainer, s Schedule) (Member, error) {
	state, err := t.resume(trainer)
	if err != nil {
		return Member{}, fmt.Errorf("resuming from a checkpoint: %w", err)
	}
	record := func(done int, loss float64) {
		t.Advance(1)
		state.record(done, s.Steps, loss)
	}
	for saved := time.Now(); ; {
		step := trainer.Step()
		if step == s.HeldOutAt && s.HeldOut != nil {
			if state.HeldOut, err = s.HeldOut(ctx); err != nil {
				return Member{}, err
			}
		}
		if step >= s.Steps {
			return state.Member, nil
		}
		until := min(step+chunkSteps, s.Steps)
		if step < s.HeldOutAt {
			until = min(until, s.HeldOutAt)
		}
		if err = trainer.Run(ctx, until, record); err == nil && t.Checkpoints.Save != nil && time.Since(saved) >= t.Checkpoints.Every {
			saved, err = time.Now(), t.save(state, trainer)
		}
		if err != nil {
			return Member{}, err
		}
	}
}

func (t Task) resume(trainer Trainer) (state checkpoint, err error) {
	if t.Checkpoints.Resume == nil {
		return state, nil
	}
	if err := gob.NewDecoder(bytes.NewReader(t.Checkpoints.Resume)).Decode(&state); err != nil {
		return state, err
	}
	err = trainer.UnmarshalBinary(state.Trainer)
	state.Trainer = nil
	t.Advance(trainer.Step())
	return state, err
}

func (t Task) save(state checkpoint, trainer Trainer) (err error) {
	if state.Trainer, err = trainer.MarshalBinary(); err != nil {
		return err
	}
	encoded, err := encode(state)
	if err != nil {
		return err
	}
	return t.Checkpoints.Save(encoded)
}

// record adds a step's loss to the training curve.
func (c *checkpoint) record(done, steps int, loss float64) {
	if !math.IsNaN(loss) && !math.IsInf(loss, 0) {
		c.Losses = append(c.Losses, loss)
	}
	if done*curvePoints/steps > (done-1)*curvePoints/steps && len(c.Losses) > 0 {
		c.Curve, c.Losses = append(c.Curve, stat.Mean(c.Losses, nil)), c.Losses[:0]
	}
}
