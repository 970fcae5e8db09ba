// Package parallel spreads independent pieces of work over threads.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for every i below n, on at most threads goroutines (0 means all cores).
// It stops at the first error or when ctx is done.
func Each(ctx context.Context, n, threads int, do func(i int) error) error {
	return Share(ctx, n, threads, func(_ context.Context, i, _ int) error { return do(i) })
}

// Share is [Each] for pieces that can use threads of their own: it tells each one how
// many it may start, so that no core idles when the pieces are few.
func Share(ctx context.Context, n, threads int, do func(ctx context.Context, i, threads int) error) error {
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, threads) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				round := min(threads, n-i/threads*threads) // pieces that run beside this one
				if err := do(ctx, i, (threads+round-1-i%threads)/round); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
