package forecast

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/friend"
)

func init() {
	friend.Plan = func(ctx context.Context, model any, train data.Panel) (any, error) {
		return model.(Model).plan(ctx, train)
	}
	friend.Form = func(f any) **family.Form { return &f.(*Forecast).form }
}
