package cluster

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/plume-forecast/plume/data"
)

// DefaultQueue is the task queue of a job or a worker that names none.
const DefaultQueue = "plume"

// A connection is a Temporal client that knows its namespace.
type connection struct {
	client.Client
	host, namespace string
}

// connect reaches the Temporal that its usual environment variables and profile name.
func connect(ctx context.Context, logs slog.Handler) (*connection, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, data.Invalidf("Temporal's settings: %w", err)
	}
	options.Logger = log.NewStructuredLogger(slog.New(logs))
	c := &connection{host: cmp.Or(options.HostPort, client.DefaultHostPort), namespace: cmp.Or(options.Namespace, client.DefaultNamespace)}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if c.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s; check TEMPORAL_ADDRESS: %w", c.host, err)
	}
	return c, nil
}
