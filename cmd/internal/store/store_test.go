package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openFolder(t *testing.T, dir string) *Store {
	s := New(must(OpenBackend(t.Context(), dir)), "runs")
	t.Cleanup(func() { s.Close() })
	return s
}

func lockedFolder(t *testing.T) (s *Store, dir string) {
	dir = filepath.Join(t.TempDir(), "new", "runs")
	s = openFolder(t, dir)
	if err := s.Lock(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s, dir
}

func writeFile(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAReaderCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "runs")
	index, err := openFolder(t, dir).Index(t.Context())
	if _, absent := os.Stat(dir); err != nil || index.Runs != nil || absent == nil {
		t.Error(index, err, absent)
	}
}

func TestAFolderHasOneWriter(t *testing.T) {
	first, dir := lockedFolder(t)
	if err := openFolder(t, dir).Lock(t.Context()); !errors.Is(err, ErrBusy) {
		t.Error(err)
	}
	if err := errors.Join(first.Close(), openFolder(t, dir).Lock(t.Context())); err != nil {
		t.Error(err)
	}
}

func TestPruneKeepsWhatIsNeededAndWhatIsNotOurs(t *testing.T) {
	s, dir := lockedFolder(t)
	t.Setenv("TMPDIR", filepath.Join(dir, "absent")) // as good as on another file system
	var refs []Ref
	for _, content := range []string{"state", "run", "model", "old"} {
		refs = append(refs, must(s.Put(t.Context(), []byte(content))))
	}
	for _, name := range []string{refs[0].key() + ".17a0.tmp", "current.json.17a0.tmp", "objects/.plume-17a0-X.tmp", "current.json.bak", "objects/notes.txt", "objects/cafe"} {
		writeFile(t, filepath.Join(dir, name), "")
	}
	index := Index{State: Entry{Object: refs[0]}, Runs: []Entry{{Run: 1, Object: refs[1], Needs: refs[2:3]}}}
	if err := errors.Join(s.Commit(t.Context(), index), s.Prune(t.Context(), index)); err != nil {
		t.Fatal(err)
	}
	got := must(s.backend.List(t.Context(), ""))
	want := []string{"current.json", "current.json.bak", "lock", "objects/notes.txt", "objects/cafe", refs[0].key(), refs[1].key(), refs[2].key()}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestDamageIsNamed(t *testing.T) {
	s, dir := lockedFolder(t)
	ref := must(s.Put(t.Context(), []byte("model")))
	writeFile(t, filepath.Join(dir, ref.key()), "rot")
	for ref, want := range map[Ref]string{ref: "checksum", refOf(nil): "missing"} {
		if _, err := s.Get(t.Context(), ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
	for pointer, want := range map[string]string{"": "damaged", "{}": "damaged", `{"format":99,"runs":7}`: "upgrade plume"} {
		writeFile(t, filepath.Join(dir, pointerKey), pointer)
		if _, err := s.Index(t.Context()); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, data.ErrInvalid) == (want == "damaged") {
			t.Errorf("%q: %v; want %q", pointer, err, want)
		}
	}
}
