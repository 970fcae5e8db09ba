package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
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
		if parts, err := openParts(ctx, location); parts != nil || err != nil {
			return parts, err
		}
	}
	return file, err
}

// objectOrParts looks past an empty object, which is how a bucket marks a folder.
func objectOrParts(ctx context.Context, location string, object io.ReadCloser) (io.ReadCloser, error) {
	content := bufio.NewReader(object)
	if _, err := content.Peek(1); errors.Is(err, io.EOF) {
		if parts, err := openParts(ctx, location); parts != nil || err != nil {
			return parts, errors.Join(err, object.Close())
		}
	} else if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read %s: %w", Name(location), err), object.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, object}, nil
}

// openParts returns nil if the location is known to hold no files. A listing that fails does not show that.
func openParts(ctx context.Context, location string) (io.ReadCloser, error) {
	if !IsURL(location) && !isFolder(location) {
		return nil, nil
	}
	objects, err := OpenObjects(ctx, location)
	if err != nil {
		return nil, err
	}
	keys, err := objects.List(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", Name(location), err)
	} else if len(keys) == 0 {
		return nil, nil
	}
	return data.Folder(keys, func(key string) ([]byte, error) { return objects.Read(ctx, key) }), nil
}
