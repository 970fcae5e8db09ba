package store

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

func openBucket(_ context.Context, url string) (Backend, error) {
	return nil, data.Invalidf("%s: a store must be a folder", files.Name(url))
}
