package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// A folder is a store on disk. Its lock is the kernel's, and so ends with the process.
type folder struct {
	blobs
	path string
	lock *flock.Flock

	opening sync.Mutex
}

// open fails with fs.ErrNotExist while there is no folder.
func (f *folder) open() (err error) {
	f.opening.Lock()
	defer f.opening.Unlock()
	if f.bucket == nil {
		f.bucket, err = files.OpenFolder(f.path)
	}
	return err
}

func (f *folder) Lock(context.Context) error {
	if err := os.MkdirAll(filepath.Join(f.path, objectPrefix), 0o777); err != nil {
		return err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	f.lock = flock.New(filepath.Join(f.path, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if held, err := f.lock.TryLock(); err != nil {
		return err
	} else if !held {
		return ErrBusy
	}
	return f.open()
}

func (f *folder) Read(ctx context.Context, key string) ([]byte, error) {
	if err := f.open(); err != nil {
		return nil, err
	}
	return f.blobs.Read(ctx, key)
}

// Write syncs the file before it gets its name, which fileblob does not.
func (f *folder) Write(ctx context.Context, key string, content []byte) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var file *os.File
	options := files.Opaque()
	options.BeforeWrite = func(as func(any) bool) error {
		as(&file)
		return nil
	}
	writer, err := f.bucket.NewWriter(ctx, key, options)
	if err != nil {
		return files.Cause(err)
	}
	if _, err = writer.Write(content); err == nil {
		err = file.Sync()
	}
	if err != nil {
		abort() // Close would otherwise give the name to a part of the content
		writer.Close()
		return files.Cause(err)
	}
	return files.Cause(writer.Close())
}

func (f *folder) MovePointer(ctx context.Context, key string, content []byte) error {
	if err := syncFolder(filepath.Join(f.path, objectPrefix)); err != nil {
		return err
	}
	if err := f.Write(ctx, key, content); err != nil {
		return err
	}
	return syncFolder(f.path)
}

func (f *folder) Close() (err error) {
	if f.bucket != nil {
		err = f.bucket.Close()
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Unlock())
	}
	return err
}

// syncFolder makes the renames in a folder last, on the systems that have a way to.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}
