// Package distributed takes [forecast.Model.Fit] apart, and carries results between processes
// of one release. It is plume-cluster's plumbing, and may change in any release.
package distributed

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/friend"
)

// A Plan is a model with every default settled for one panel. Its members can be trained
// on different machines, since the same model and panel give the same plan.
type Plan struct {
	steps   steps
	threads int
}

type steps interface {
	Members() int
	TrainMember(ctx context.Context, task ensemble.Task) (ensemble.Member, error)
	Assemble(members []ensemble.Member) (*forecast.Predictor, error)
}

// Checkpoints lets a member's training stop and resume, with the same result bit for bit.
type Checkpoints = ensemble.Checkpoints

// NewPlan settles the model's defaults for a panel and prepares its series.
func NewPlan(ctx context.Context, model forecast.Model, train data.Panel) (*Plan, error) {
	plan, err := friend.Plan(ctx, model, train)
	if err != nil {
		return nil, err
	}
	return &Plan{plan.(steps), model.Threads}, nil
}

// Members returns the number of networks to train, which may be 0.
func (p *Plan) Members() int { return p.steps.Members() }

// TrainMember trains one member, from 0 to below [Plan.Members], and encodes it. It is safe for concurrent use.
func (p *Plan) TrainMember(ctx context.Context, member int, checkpoints Checkpoints) ([]byte, error) {
	trained, err := p.steps.TrainMember(ctx, ensemble.Task{Member: member, Threads: p.threads, Checkpoints: checkpoints})
	if err != nil {
		return nil, err
	}
	return trained.Encode()
}

// Assemble makes the predictor from every trained member, in order.
func (p *Plan) Assemble(encoded [][]byte) (_ *forecast.Predictor, err error) {
	members := make([]ensemble.Member, len(encoded))
	for i := range members {
		if members[i], err = ensemble.DecodeMember(encoded[i]); err != nil {
			return nil, err
		}
	}
	return p.steps.Assemble(members)
}
