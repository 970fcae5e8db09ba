// Package files reads and writes locations: paths on disk and s3:// URLs.
// What it writes appears whole or not at all.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plume-forecast/plume/data"
)

// IsURL reports whether location is a URL and not a path.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Name returns location as messages may show it: a URL loses its query and any
// password. Its extension names the format.
func Name(location string) string {
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok {
		return location
	} else if scheme != "s3" {
		return serverName(location)
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + userInfo().ReplaceAllString(rest, "")
}

// SplitQuery parts a URL from its query, which keeps its question mark. A path has none.
func SplitQuery(location string) (plain, query string) {
	if i := strings.IndexByte(location, '?'); i >= 0 && IsURL(location) {
		return location[:i], location[i:]
	}
	return location, ""
}

// Join returns the location of a file in a folder or under a URL.
func Join(folder, name string) string {
	if !IsURL(folder) {
		return filepath.Join(folder, name)
	}
	plain, query := SplitQuery(folder)
	return strings.TrimSuffix(plain, "/") + "/" + name + query
}

// Open opens a location for reading. One that does not exist is a data.ErrInvalid.
func Open(ctx context.Context, location string) (io.ReadCloser, error) {
	if err := checkSeal(ctx); err != nil {
		return nil, err
	}
	if IsURL(location) {
		return openObject(ctx, location)
	}
	if isFolder(location) {
		return nil, data.Invalidf("%s is a folder; name a file", location)
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, data.Invalidf("cannot read %s: %w", location, Cause(err))
	}
	return file, nil
}

// Write gives location what write produces. If write fails or ctx ends first,
// location keeps what it had. A symbolic link is followed, and a device or a
// pipe is written in place.
func Write(ctx context.Context, location string, write func(io.Writer) error) error {
	return WriteGuarded(ctx, location, nil, write)
}

// A Guard fails once its caller has lost the right to write.
type Guard func(context.Context) error

// WriteGuarded is [Write] for one of several writers that take turns, and who may stall and
// lose its turn. However late it wakes, it does not replace what the next has written, if
// that one began with a [Sweep]. A nil guard always agrees. write may be called again.
func WriteGuarded(ctx context.Context, location string, guard Guard, write func(io.Writer) error) error {
	err := checkSeal(ctx)
	if err != nil {
		return err
	}
	if IsURL(location) {
		err = writeObject(ctx, location, guard, write)
	} else {
		err = writeLocal(ctx, location, guard, write)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", Name(location), Cause(err))
	}
	return nil
}

// CheckWritable says early, and without changing location, why Write would fail.
func CheckWritable(ctx context.Context, location string) error {
	if err := checkSeal(ctx); err != nil {
		return err
	}
	if IsURL(location) {
		return checkObject(ctx, location)
	}
	if err := checkLocal(location); err != nil {
		return data.Invalidf("cannot write %s: %w", location, Cause(err))
	}
	return nil
}

// Same reports whether writing to one location would replace the other.
func Same(a, b string) bool {
	if IsURL(a) || IsURL(b) {
		return Name(a) == Name(b) && !IsDatabase(a) // whose tables are not part of the location
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}

// Cause drops from an error the operation and the path, which may be a temporary one.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
