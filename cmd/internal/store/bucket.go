package store

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

// errChanged says that a conditional write found another version than it expected.
var errChanged = errors.New("another writer came first")

// A bucket is a store in S3. A lease keeps other runs out. Should one get in all the same,
// as when this process stalls, only one of the two can move the pointer.
type bucket struct {
	blobs
	lease   *lease
	pointer version // as of the lock, or of the last move
}

// A version is an object as it was read. The zero value is one that was absent.
type version struct {
	content string
	tag     string
}

func openBucket(ctx context.Context, url string) (Backend, error) {
	whole, prefix, err := files.OpenBucket(ctx, url)
	if err != nil {
		return nil, err
	}
	if prefix = strings.TrimSuffix(prefix, "/"); prefix != "" {
		whole = blob.PrefixedBucket(whole, prefix+"/")
	}
	b := &bucket{blobs: blobs{whole}}
	b.lease = &lease{blobs: b.blobs, term: leaseTerm}
	return b, nil
}

func (b *bucket) Lock(ctx context.Context) error {
	seized, err := b.lease.take(ctx)
	if err != nil {
		return err
	}
	if b.pointer, err = b.version(ctx, pointerKey); err != nil || !seized || b.pointer.tag == "" {
		return err
	}
	// The last holder may only be stalled. A new tag on the same index makes its move fail.
	return b.MovePointer(ctx, pointerKey, []byte(b.pointer.content+"\n"))
}

func (b *bucket) Write(ctx context.Context, key string, content []byte) error {
	return b.bucket.WriteAll(ctx, key, content, files.Opaque())
}

func (b *bucket) MovePointer(ctx context.Context, key string, content []byte) error {
	if err := b.lease.confirm(ctx); err != nil {
		return err
	}
	moved, err := b.swap(ctx, key, b.pointer, string(content))
	if errors.Is(err, errChanged) {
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
	return b.blobs.Delete(ctx, key)
}

func (b *bucket) Close() error {
	b.lease.release()
	return b.bucket.Close()
}

// version reads an object and its tag in one request, so that they agree.
func (b blobs) version(ctx context.Context, key string) (version, error) {
	reader, err := b.bucket.NewReader(ctx, key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return version{}, nil
	} else if err != nil {
		return version{}, err
	}
	defer reader.Close()
	var response s3.GetObjectOutput
	if !reader.As(&response) || response.ETag == nil {
		return version{}, errors.New("the server gives its objects no ETag")
	}
	content, err := io.ReadAll(reader)
	return version{string(content), *response.ETag}, err
}

// swap replaces old with content, or fails with errChanged. It judges by reading back,
// since a write that was sent twice, its first answer lost, is refused though it took effect.
func (b blobs) swap(ctx context.Context, key string, old version, content string) (version, error) {
	refusal := b.writeIf(ctx, key, old, content)
	if refusal != nil && !errors.Is(refusal, errChanged) {
		return version{}, refusal
	}
	now, err := b.version(ctx, key)
	if err == nil && now.content != content {
		return version{}, errChanged
	}
	return now, err
}

// writeIf sends If-Match, or If-None-Match for an absent object. S3 refuses with 412 if the
// condition fails, with 409 if another write is under way, and with 404 if the object is gone.
func (b blobs) writeIf(ctx context.Context, key string, old version, content string) error {
	options := files.Opaque()
	if options.IfNotExist = old.tag == ""; !options.IfNotExist {
		options.BeforeWrite = func(as func(any) bool) error {
			var input *transfermanager.UploadObjectInput
			if !as(&input) {
				return errors.ErrUnsupported
			}
			input.IfMatch = &old.tag
			return nil
		}
	}
	err := b.bucket.WriteAll(ctx, key, []byte(content), options)
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		switch status := response.HTTPStatusCode(); {
		case status == http.StatusNotFound && options.IfNotExist:
			return data.Invalidf("no such bucket")
		case status == http.StatusNotFound, status == http.StatusConflict, status == http.StatusPreconditionFailed:
			return errChanged
		}
	}
	return err
}
