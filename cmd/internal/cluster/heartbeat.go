package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/activity"
)

// heartbeat tells Temporal that the activity lives, and what details returns, until stop.
func heartbeat[T any](ctx context.Context, details func() T) (stop func()) {
	return repeat(ctx, func() { activity.RecordHeartbeat(ctx, details()) })
}

// repeat calls act at every beat, until stop or the end of ctx.
func repeat(ctx context.Context, act func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beats sync.WaitGroup
	beats.Go(func() {
		for sleep(ctx, beatEvery) == nil {
			act()
		}
	})
	return func() {
		cancel()
		beats.Wait()
	}
}

// A gauge gives the share of a step that is done. It can be set while it is read.
type gauge struct {
	share atomic.Pointer[func() float64]
}

func (g *gauge) read() float64 {
	if share := g.share.Load(); share != nil {
		return min((*share)(), 1)
	}
	return 0
}
