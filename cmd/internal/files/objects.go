package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Objects are named contents in a [Folder] or a [Bucket]. Keys are parted by slashes.
// The methods are safe for concurrent use.
type Objects interface {
	// Read fails with fs.ErrNotExist for a key that is not there.
	Read(ctx context.Context, key string) ([]byte, error)
	// Write makes a key appear whole or not at all.
	Write(ctx context.Context, key string, content []byte) error
	// List returns the keys that start with prefix, at any depth.
	List(ctx context.Context, prefix string) ([]string, error)
	// Delete removes a key, which may be gone already.
	Delete(ctx context.Context, key string) error
}

// OpenObjects opens a folder or an s3:// prefix. It creates nothing.
func OpenObjects(ctx context.Context, location string) (Objects, error) {
	if IsURL(location) {
		return OpenBucket(ctx, location)
	}
	return Folder(location), nil
}

// A Folder keeps each object in a file under its path.
type Folder string

// Path returns the file of a key.
func (f Folder) Path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

// Read implements [Objects].
func (f Folder) Read(_ context.Context, key string) ([]byte, error) { return os.ReadFile(f.Path(key)) }

// Write implements [Objects]. The file is synced before it gets its name.
func (f Folder) Write(ctx context.Context, key string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.Path(key)), 0o777); err != nil {
		return Cause(err)
	}
	return Cause(replace(ctx, f.Path(key), nil, Bytes(content)))
}

// List implements [Objects].
func (f Folder) List(_ context.Context, prefix string) (keys []string, err error) {
	top := path.Dir(prefix + "x")
	err = fs.WalkDir(os.DirFS(string(f)), top, func(key string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !entry.IsDir() && strings.HasPrefix(key, prefix):
			keys = append(keys, key)
		case entry.IsDir() && key != top && !strings.HasPrefix(key, prefix):
			return fs.SkipDir
		}
		return nil
	})
	return keys, err
}

// Delete implements [Objects].
func (f Folder) Delete(_ context.Context, key string) error {
	if err := os.Remove(f.Path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Bytes returns the function that writes content.
func Bytes(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
