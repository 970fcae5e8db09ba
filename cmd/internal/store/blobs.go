package store

import (
	"context"
	"io"
	"io/fs"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// blobs is the part of a [Backend] that is the same for every driver.
type blobs struct{ bucket *blob.Bucket }

// writerOptions names a content type, or the library would hold bytes back to guess one.
func writerOptions() *blob.WriterOptions {
	return &blob.WriterOptions{ContentType: "application/octet-stream"}
}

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
	var keys []string
	objects, failure := b.bucket.List(&blob.ListOptions{Prefix: prefix, Delimiter: "/"}).All(ctx)
	for object := range objects {
		keys = append(keys, object.Key)
	}
	return keys, failure()
}

func (b blobs) Delete(ctx context.Context, key string) error {
	if err := b.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}
