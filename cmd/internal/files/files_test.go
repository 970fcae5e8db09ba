package files

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, location, want string) {
	t.Helper()
	r, err := Open(t.Context(), location)
	must(t, err)
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || string(got) != want {
		t.Errorf("%s holds %.20q (%v), want %q", location, got, err, want)
	}
}

// testWholeOrNotAtAll spoils writes to location halfway, in both ways.
func testWholeOrNotAtAll(t *testing.T, location string) {
	must(t, CheckWritable(t.Context(), location))
	if _, err := Open(t.Context(), location); !errors.Is(err, data.ErrInvalid) {
		t.Fatalf("opening before any write: %v", err)
	}
	must(t, Write(t.Context(), location, text("old")))
	half, full := text(strings.Repeat("x", 1<<17)), errors.New("disk full")
	if err := Write(t.Context(), location, func(w io.Writer) error { return errors.Join(half(w), full) }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := Write(ctx, location, func(w io.Writer) error { defer cancel(); return half(w) }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, location, "old")
	must(t, Write(t.Context(), location, text("new")))
	expect(t, location, "new")
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	testWholeOrNotAtAll(t, filepath.Join(dir, "out.csv"))
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestAnObjectAppearsWholeOrNotAtAll(t *testing.T) {
	testWholeOrNotAtAll(t, testenv.Bucket(t)+"/東京 100%/out.csv")
}

func TestAbandonRemovesAWriteUnderWay(t *testing.T) {
	dir := t.TempDir()
	err := Write(t.Context(), filepath.Join(dir, "out.csv"), func(io.Writer) error {
		Abandon()
		if entries, _ := os.ReadDir(dir); len(entries) != 0 {
			t.Errorf("left behind: %v", entries)
		}
		return nil
	})
	if err == nil {
		t.Error("an abandoned write succeeded")
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.Mkdir("sub", 0o777), os.Symlink("../real.csv", "sub/link.csv")))
	must(t, Write(t.Context(), "sub/link.csv", text("first"))) // the link dangles
	must(t, os.Chmod("real.csv", 0o600))
	must(t, Write(t.Context(), "sub/link.csv", text("second")))
	expect(t, "real.csv", "second")
	if info, _ := os.Stat("real.csv"); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
	if !Same("sub/link.csv", "real.csv") || !Same("new.csv", "sub/../new.csv") || Same("real.csv", "new.csv") || Same(os.DevNull, os.DevNull) {
		t.Error("Same is wrong")
	}
}

func TestBadLocationsAreTheUsersFault(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("loop", "loop"))
	for _, location := range []string{".", "absent/out.csv", "loop", "ftp://host/out.csv", "s3://me:se/cret@bucket/out.csv"} {
		if err := CheckWritable(t.Context(), location); !errors.Is(err, data.ErrInvalid) || strings.Contains(err.Error(), "cret") {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestNameHidesQueriesAndPasswords(t *testing.T) {
	for location, want := range map[string]string{
		"what?.csv":                   "what?.csv",
		"s3://b/a@b.xlsx?region=here": "s3://b/a@b.xlsx",
		"s3://me:secret@b/a.csv":      "s3://b/a.csv",
		"postgres://me:secret@a:1,[::1]:2/shop?password=secret": "postgres://a:1,[::1]:2/shop",
		"postgres://me:1/secret@db/shop":                        "postgres://…",
		"postgresql+psycopg://me:se?cret@db/shop":               "postgresql+psycopg://…",
	} {
		if got := Name(location); got != want {
			t.Errorf("Name(%q) = %q", location, got)
		}
	}
}

func TestWithoutPasswordKeepsAllElse(t *testing.T) {
	for location, want := range map[string]string{
		"postgres://me:secret@db/shop":                                   "postgres://me@db/shop",
		"postgres://:secret@db/shop?sslpassword=secret":                  "postgres://db/shop",
		"postgres://me@db/shop?port=1&pass%77ord=secret&sslmode=require": "postgres://me@db/shop?port=1&sslmode=require",
		"postgresql://":  "postgresql://",
		"password=x.csv": "password=x.csv",
	} {
		if got := WithoutPassword(location); got != want {
			t.Errorf("WithoutPassword(%q) = %q", location, got)
		}
	}
}
