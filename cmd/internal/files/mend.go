package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix starts the names of the temporary files of the file with a name.
func tempPrefix(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf(".plume-%x-", sum[:4])
}

// IsTemporary reports whether a file's name is that of a write under way, or of one that was killed.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, ".plume-") && strings.HasSuffix(name, ".tmp")
}

// Sweep removes the temporary files that killed or stalled processes left when they
// wrote a location. The caller has the sole right to write it.
func Sweep(location string) {
	if location == "" || IsURL(location) {
		return
	}
	dir, name := filepath.Split(followLinks(location))
	entries, _ := os.ReadDir(dir + ".") // a folder that cannot be listed may still be written
	prefix := tempPrefix(name)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && IsTemporary(entry.Name()) {
			os.Remove(dir + entry.Name())
		}
	}
}

// Holds reports whether a location already has what write produces.
func Holds(ctx context.Context, location string, write func(io.Writer) error) bool {
	if !IsURL(location) && isStream(location) {
		return false
	}
	file, err := Open(ctx, location)
	if err != nil {
		return false
	}
	defer file.Close()
	has, wanted := sha256.New(), sha256.New()
	_, err = io.Copy(has, file)
	return err == nil && Stream(ctx, wanted, write) == nil && bytes.Equal(has.Sum(nil), wanted.Sum(nil))
}
