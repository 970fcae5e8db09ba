package store

import (
	"context"
	"io"
	"io/fs"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// blobs is the part of a [Backend] that is the same for every driver.
type blobs struct{ bucket *blob.Bucket }

func (b blobs) Read(ctx context.Context, key string) ([]byte, error) {
	reader, err := b.bucket.NewReader(ctx, key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, reader.Size())
	_, err = io.ReadFull(reader, content)
	return content, err
}

func (b blobs) List(ctx context.Context, prefix string) ([]string, error) {
	return files.Keys(ctx, b.bucket, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
}

func (b blobs) Delete(ctx context.Context, key string) error { return files.Delete(ctx, b.bucket, key) }
