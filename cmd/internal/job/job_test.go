package job_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
)

func TestMessagesNameAPlanWithoutItsQuery(t *testing.T) {
	j := job.Job{Config: config.Config{Data: config.Data{Future: config.Columns{"price"}, FuturePath: "s3://shop/plan.csv?profile=private"}}}
	opts := j.Options()
	opts.Open = func(context.Context, string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("ds,cost\n2024-01-04,2\n")), nil
	}
	_, _, err := data.Read(t.Context(), strings.NewReader("ds,y\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n"), "sales.csv", opts)
	if err == nil || !strings.Contains(err.Error(), "s3://shop/plan.csv") || strings.Contains(err.Error(), "private") {
		t.Error(err)
	}
}
