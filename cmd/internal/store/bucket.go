package store

import (
	"context"
	"errors"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// A bucket is a store in S3. A lease keeps other runs out. Should one get in all the same,
// as when this process stalls, only one of the two can move the pointer.
type bucket struct {
	*files.Bucket
	lease   *lease
	pointer files.Version // as of the lock, or of the last move
}

func openBucket(ctx context.Context, url string) (Backend, error) {
	objects, err := files.OpenBucket(ctx, url)
	if err != nil {
		return nil, err
	}
	return &bucket{Bucket: objects, lease: &lease{bucket: objects, term: leaseTerm}}, nil
}

func (b *bucket) Lock(ctx context.Context) error {
	seized, err := b.lease.take(ctx)
	if err != nil {
		return err
	}
	if b.pointer, err = b.Version(ctx, pointerKey); err != nil || !seized || b.pointer.Tag == "" {
		return err
	}
	// The last holder may only be stalled. A new tag on the same index makes its move fail.
	return b.MovePointer(ctx, pointerKey, []byte(b.pointer.Content+"\n"))
}

// Guard asks the server, since a stalled process cannot trust its own clock.
func (b *bucket) Guard() files.Guard { return b.lease.renew }

func (b *bucket) MovePointer(ctx context.Context, key string, content []byte) error {
	if err := b.lease.confirm(ctx); err != nil {
		return err
	}
	moved, err := swap(ctx, b.Bucket, key, b.pointer, string(content))
	if errors.Is(err, files.ErrChanged) {
		return ErrBusy
	} else if err == nil {
		b.pointer = moved
	}
	return err
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := b.lease.confirm(ctx); err != nil {
		return err
	}
	return b.Bucket.Delete(ctx, key)
}

func (b *bucket) Close() error {
	b.lease.release()
	return nil
}

// swap replaces old with content, or fails with files.ErrChanged. It judges by reading back,
// since a write that was sent twice, its first answer lost, is refused though it took effect.
func swap(ctx context.Context, b *files.Bucket, key string, old files.Version, content string) (files.Version, error) {
	if err := b.WriteIf(ctx, key, old.Tag, []byte(content)); err != nil && !errors.Is(err, files.ErrChanged) {
		return files.Version{}, err
	}
	now, err := b.Version(ctx, key)
	if err == nil && now.Content != content {
		return files.Version{}, files.ErrChanged
	}
	return now, err
}
