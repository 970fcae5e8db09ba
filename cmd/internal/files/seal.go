package files

import (
	"context"

	"github.com/plume-forecast/plume/data"
)

type sealKey struct{}

// Seal returns a context under which no location can be opened, checked or written.
func Seal(ctx context.Context) context.Context { return context.WithValue(ctx, sealKey{}, true) }

func checkSeal(ctx context.Context) error {
	if ctx.Value(sealKey{}) != nil {
		return data.Invalidf("a request cannot name a file or a URL")
	}
	return nil
}
