package files

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/plume-forecast/plume/data"
)

// OpenTable is like [Open], but also takes a folder or an s3:// prefix of Parquet parts.
// The result is only for the readers of package data.
func OpenTable(ctx context.Context, location string) (io.ReadCloser, error) {
	file, err := Open(ctx, location)
	if err == nil && IsURL(location) {
		return objectOrParts(ctx, location, file)
	}
	if errors.Is(err, data.ErrInvalid) && checkSeal(ctx) == nil {
		if parts, ok := openParts(ctx, location); ok {
			return parts, nil
		}
	}
	return file, err
}

// objectOrParts looks past an empty object, which is how a bucket marks a folder.
func objectOrParts(ctx context.Context, location string, object io.ReadCloser) (io.ReadCloser, error) {
	content := bufio.NewReader(object)
	if _, err := content.Peek(1); errors.Is(err, io.EOF) {
		if parts, ok := openParts(ctx, location); ok {
			return parts, object.Close()
		}
	} else if err != nil {
		return nil, errors.Join(err, object.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, object}, nil
}

func openParts(ctx context.Context, location string) (_ io.ReadCloser, ok bool) {
	objects, err := OpenObjects(ctx, location)
	if err != nil {
		return nil, false
	}
	keys, err := objects.List(ctx, "")
	return data.Folder(keys, func(key string) ([]byte, error) { return objects.Read(ctx, key) }), err == nil && len(keys) > 0
}
