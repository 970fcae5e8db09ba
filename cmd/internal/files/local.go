package files

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Stream buffers what write produces into w, and stops when ctx ends.
func Stream(ctx context.Context, w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(contextWriter{ctx, w}, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

type contextWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c contextWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}

func writeLocal(ctx context.Context, path string, guard Guard, write func(io.Writer) error) error {
	switch {
	case path == "/dev/stdout":
		return Stream(ctx, os.Stdout, write)
	case path == "/dev/stderr":
		return Stream(ctx, os.Stderr, write)
	case !isStream(path):
		return replace(ctx, followLinks(path), guard, write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(Stream(ctx, file, write), file.Close())
}

// isStream reports whether path is a device, a pipe or an open descriptor,
// none of which a rename may replace.
func isStream(path string) bool {
	if path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // Join would cancel ".." against a folder that is itself a link
		}
		path = target
	}
	return path
}

// replace writes beside path, then renames. The new file keeps the old one's permissions.
func replace(ctx context.Context, path string, guard Guard, write func(io.Writer) error) error {
	file, discard, err := createBeside(path)
	if err != nil {
		return err
	}
	defer discard()
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := Stream(ctx, file, write); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	if guard != nil {
		if err := guard(ctx); err != nil {
			return err
		}
	}
	return os.Rename(file.Name(), path)
}

func createBeside(path string) (file *os.File, discard func(), err error) {
	dir, base := filepath.Split(path)
	name := dir + tempPrefix(base) + rand.Text()[:12] + ".tmp"
	temporaries.Store(name, nil)
	file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		temporaries.Delete(name)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the folder %s does not exist", filepath.Clean(dir))
		}
		return nil, nil, err
	}
	return file, func() {
		file.Close()
		os.Remove(name)
		temporaries.Delete(name)
	}, nil
}

func checkLocal(path string) error {
	if isStream(path) {
		return nil
	}
	if isFolder(path) {
		return errors.New("it is a folder; name a file")
	}
	// A rename would pass over a file that is read-only.
	if old, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, discard, err := createBeside(followLinks(path))
	if err != nil {
		return err
	}
	discard()
	return nil
}
