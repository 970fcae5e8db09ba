package store

import (
	"context"
	"errors"
	"os"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// A folder is a store on disk. Its lock is the kernel's, and so ends with the process.
type folder struct {
	files.Folder
	lock *flock.Flock
}

func (f *folder) Lock(context.Context) error {
	if err := os.MkdirAll(f.Path(objectPrefix), 0o777); err != nil {
		return err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	f.lock = flock.New(f.Path(leaseKey), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if held, err := f.lock.TryLock(); err != nil {
		return err
	} else if !held {
		return ErrBusy
	}
	files.Sweep(f.Path(pointerKey))
	files.Sweep(f.Path(ownerKey))
	return nil
}

func (f *folder) Guard() files.Guard { return nil }

func (f *folder) MovePointer(ctx context.Context, key string, content []byte) error {
	if err := syncFolder(f.Path(objectPrefix)); err != nil {
		return err
	}
	if err := f.Write(ctx, key, content); err != nil {
		return err
	}
	return syncFolder(f.Path("."))
}

func (f *folder) Close() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Unlock()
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
