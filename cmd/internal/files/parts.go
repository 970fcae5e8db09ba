package files

import (
	"context"
	"errors"
	"io"

	"github.com/plume-forecast/plume/data"
)

// OpenTable is like [Open], but also takes a folder or an s3:// prefix of Parquet parts.
// The result is only for the readers of package data.
func OpenTable(ctx context.Context, location string) (io.ReadCloser, error) {
	file, err := Open(ctx, location)
	if !errors.Is(err, data.ErrInvalid) || checkSeal(ctx) != nil {
		return file, err
	}
	objects, openErr := OpenObjects(ctx, location)
	if openErr != nil {
		return nil, err
	}
	keys, listErr := objects.List(ctx, "")
	if listErr != nil || len(keys) == 0 {
		return nil, err
	}
	return data.Folder(keys, func(key string) ([]byte, error) { return objects.Read(ctx, key) }), nil
}
