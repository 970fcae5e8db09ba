package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

const (
	leaseKey = "lock"
	free     = "free\n"
	// leaseTerm is how long a lock must stand still before its holder counts as dead.
	leaseTerm = 30 * time.Second
	renewals  = 30 // in a term
)

// A lease is a lock in a bucket: an object that its holder keeps changing. Whoever finds it
// taken watches it, and takes it over if it does not change. So no two clocks need agree.
type lease struct {
	bucket *files.Bucket
	term   time.Duration

	mu      sync.Mutex
	holder  string // "" unless held
	beat    int
	held    files.Version
	renewed time.Time
	stop    func()
}

// take gets the lease, or fails with ErrBusy. It reports whether the last holder never released it.
func (l *lease) take(ctx context.Context) (seized bool, err error) {
	found, err := l.bucket.Version(ctx, leaseKey)
	if err != nil {
		return false, err
	}
	if seized = found.Tag != "" && found.Content != free; seized {
		if err := l.outwait(ctx, found); err != nil {
			return false, err
		}
	}
	l.holder, l.held = rand.Text(), found
	if err := l.renew(ctx); err != nil {
		return false, err
	}
	renewing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var renewer sync.WaitGroup
	renewer.Go(func() { l.keep(renewing) })
	l.stop = func() {
		cancel()
		renewer.Wait()
	}
	return seized, l.checkServer(ctx)
}

// outwait fails with ErrBusy as soon as the holder shows a sign of life.
func (l *lease) outwait(ctx context.Context, found files.Version) error {
	for start := time.Now(); time.Since(start) < l.term; {
		if err := l.pause(ctx); err != nil {
			return err
		}
		if now, err := l.bucket.Version(ctx, leaseKey); err != nil {
			return err
		} else if now != found {
			return ErrBusy
		}
	}
	return nil
}

// checkServer refuses a server that takes a conditional write for a plain one, as some do.
func (l *lease) checkServer(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, wrong := range []string{"", `"00000000000000000000000000000000"`} {
		if err := l.bucket.WriteIf(ctx, leaseKey, wrong, []byte(l.held.Content)); err == nil {
			return data.Invalidf("the server ignores conditional writes, so two runs could both publish; use a folder, or another server")
		} else if !errors.Is(err, files.ErrChanged) {
			return err
		}
	}
	return nil
}

// keep renews the lease until ctx ends or it is lost. An outage does not lose it.
func (l *lease) keep(ctx context.Context) {
	for l.pause(ctx) == nil {
		if errors.Is(l.renew(ctx), ErrBusy) {
			return
		}
	}
}

func (l *lease) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(l.term / renewals):
		return nil
	}
}

func (l *lease) renew(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.beat++
	start := time.Now()
	err := l.replace(ctx, fmt.Sprintf("%s %d\n", l.holder, l.beat))
	if err == nil {
		l.renewed = start
	}
	return err
}

// replace rewrites the lock, if it is still this holder's.
func (l *lease) replace(ctx context.Context, content string) error {
	if l.holder == "" {
		return ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, leaseTerm/3)
	defer cancel()
	now, err := swap(ctx, l.bucket, leaseKey, l.held, content)
	if errors.Is(err, files.ErrChanged) {
		// An earlier renewal, whose answer was lost, may have taken effect.
		if now, err = l.bucket.Version(ctx, leaseKey); err == nil && strings.HasPrefix(now.Content, l.holder) {
			now, err = swap(ctx, l.bucket, leaseKey, now, content)
		} else if err == nil {
			err = files.ErrChanged
		}
	}
	switch {
	case errors.Is(err, files.ErrChanged):
		l.holder = ""
		return ErrBusy
	case err == nil:
		l.held = now
	}
	return err
}

// confirm fails unless the lease is held, and will be for half a term.
func (l *lease) confirm(ctx context.Context) error {
	l.mu.Lock()
	// Without its monotonic reading, the time counts a spell of suspension too.
	fresh := l.holder != "" && time.Since(l.renewed) < l.term/2 && time.Since(l.renewed.Round(0)) < l.term/2
	l.mu.Unlock()
	if fresh {
		return nil
	}
	return l.renew(ctx)
}

// release frees the lease. If that fails, the next run waits a term.
func (l *lease) release() {
	if l.stop == nil {
		return
	}
	l.stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.replace(context.Background(), free)
	l.holder = ""
}
