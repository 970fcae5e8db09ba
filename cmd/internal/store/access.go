package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Restrict takes from a folder's objects the access that the input files lack, since they hold
// copies of them. It never gives any back. Inputs that are not local files are passed over.
// The caller holds the lock.
func (s *Store) Restrict(inputs ...string) error {
	f, local := s.backend.(*folder)
	if !local {
		return nil
	}
	objects, err := os.Stat(f.Path(objectPrefix))
	if err != nil {
		return s.wrap("read", err)
	}
	var denied fs.FileMode
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
			group, others := info.Mode()&0o040 != 0, info.Mode()&0o004 != 0
			if !others {
				denied |= 0o007
			}
			if !group || !others && !sameGroup(info, objects) {
				denied |= 0o070
			}
		}
	}
	if objects.Mode()&denied == 0 {
		return nil
	}
	for _, prefix := range []string{salvagePrefix, objectPrefix} {
		entries, _ := os.ReadDir(f.Path(prefix)) // most stores have no salvage
		for _, entry := range entries {
			deny(filepath.Join(f.Path(prefix), entry.Name()), denied)
		}
		deny(f.Path(prefix), denied) // last, so that a run that dies first is done again
	}
	return nil
}

// deny ignores a failure: some file systems have no permissions, and only a file's owner may change them.
func deny(path string, denied fs.FileMode) {
	if info, err := os.Stat(path); err == nil && info.Mode()&denied != 0 {
		_ = os.Chmod(path, info.Mode()&^denied)
	}
}

// Write gives an object no access that the folder of objects lacks. That folder guards it until then.
func (f *folder) Write(ctx context.Context, key string, content []byte) error {
	objects, err := os.Stat(f.Path(objectPrefix))
	if err != nil || !strings.Contains(key, "/") {
		return f.Folder.Write(ctx, key, content)
	}
	if err := os.Mkdir(filepath.Dir(f.Path(key)), objects.Mode().Perm()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := f.Folder.Write(ctx, key, content); err != nil {
		return err
	}
	deny(f.Path(key), 0o077&^objects.Mode())
	return nil
}
