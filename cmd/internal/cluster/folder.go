package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

const (
	// folderPrefix begins the name of every folder, so that nothing else in a store is ever removed.
	folderPrefix = "plume-"
	transfers    = 8 // objects on their way at once
	// outage is how long a read or a write is tried again, and so the longest loss of
	// the bucket that costs no finished work.
	outage = time.Minute
	// longestTransfer ends a wait for a server that holds a connection and says nothing.
	longestTransfer = 10 * time.Minute
)

var errAbsent = errors.New("no such object")

// An address says where one job keeps its objects.
type address struct {
	Store string // a bucket URL or an absolute path
	Name  string
}

// A folder is an open address. Each of its objects appears whole or not at all.
type folder struct {
	address
	objects files.Objects
}

func (a address) open(ctx context.Context) (*folder, error) {
	if !strings.HasPrefix(a.Name, folderPrefix) || filepath.Base(a.Name) != a.Name {
		return nil, fmt.Errorf("%q is not the name of a job's folder", a.Name)
	}
	if !files.IsURL(a.Store) {
		if _, err := os.ReadDir(a.Store); err != nil {
			return nil, data.Invalidf("cluster.store must be a bucket, or a folder that every worker sees: %w", err)
		}
	}
	objects, err := files.OpenObjects(ctx, files.Join(a.Store, a.Name))
	if err != nil {
		return nil, err
	}
	return &folder{a, objects}, nil
}

// shareable returns a location as it reads from any working directory. It refuses one
// that holds a password, since locations are stored and reach Temporal's history.
func shareable(location string) (string, error) {
	if location == "-" {
		return "", errors.New("workers have no standard input or output; name an s3:// URL, or a path that they all see")
	}
	if !files.IsURL(location) {
		return filepath.Abs(location)
	}
	if files.IsDatabase(location) {
		if files.WithoutPassword(location) != strings.TrimSuffix(location, "?") {
			return "", data.Invalidf("%s: a password does not go in the URL; set PGPASSWORD on the workers, or give them a ~/.pgpass", files.Name(location))
		}
		return location, nil
	}
	plain, query := files.SplitQuery(location)
	if query, err := url.QueryUnescape(query); err != nil || plain != files.Name(location) || strings.Contains(query, "@") {
		return "", data.Invalidf("%s: keys do not go in the URL; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", files.Name(location))
	}
	return location, nil
}

func (f *folder) read(ctx context.Context, key string) (content []byte, err error) {
	err = f.persist(ctx, key, func(ctx context.Context) error {
		content, err = f.objects.Read(ctx, key)
		return err
	})
	return content, err
}

func (f *folder) write(ctx context.Context, key string, content []byte) error {
	return f.persist(ctx, key, func(ctx context.Context) error { return f.writeOnce(ctx, key, content) })
}

func (f *folder) writeOnce(ctx context.Context, key string, content []byte) error {
	return f.objects.Write(ctx, key, content)
}

func readJSON[T any](ctx context.Context, f *folder, key string) (value T, err error) {
	content, err := f.read(ctx, key)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(content, &value)
}

func writeJSON[T any](ctx context.Context, f *folder, key string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.write(ctx, key, content)
}

// persist repeats an operation through an outage of the bucket.
func (f *folder) persist(ctx context.Context, key string, operation func(context.Context) error) error {
	deadline := time.Now().Add(outage)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		attempt, cancel := context.WithTimeout(ctx, longestTransfer)
		err := operation(attempt)
		cancel()
		switch {
		case err == nil || ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s: %w; client and workers must see the same cluster.store", f.describe(key), errAbsent)
		case !isOutage(err) || time.Now().After(deadline):
			return fmt.Errorf("%s: %w", f.describe(key), err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// isOutage reports whether an error comes from the network or an ailing server, and so may pass.
func isOutage(err error) bool {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) && response.HTTPStatusCode() >= http.StatusMultipleChoices {
		status := response.HTTPStatusCode()
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || response != nil || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded)
}

func (f *folder) describe(key string) string {
	return files.Join(files.Name(f.Store), path.Join(f.Name, key))
}

// remove deletes the folder and all in it.
func (f *folder) remove(ctx context.Context) error {
	if !files.IsURL(f.Store) {
		return os.RemoveAll(filepath.Join(f.Store, f.Name))
	}
	return f.persist(ctx, "", func(ctx context.Context) error {
		keys, err := f.objects.List(ctx, "")
		if err != nil {
			return err
		}
		return each(ctx, len(keys), func(ctx context.Context, i int) error { return f.objects.Delete(ctx, keys[i]) })
	})
}

// each runs n transfers, a few at a time, until one fails.
func each(ctx context.Context, n int, transfer func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return transfer(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
