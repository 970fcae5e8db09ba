// Package store keeps a nightly job's runs in a folder or a bucket.
//
// A store is immutable objects, each named by its SHA-256, and one pointer that says which
// of them matter. A run writes its objects and then moves the pointer, so a run that dies
// at any moment has either happened whole or left only objects that the next one removes.
//
//	current.json     the pointer: an [Index]
//	job.json         whose store it is: an [Owner]
//	objects/SHA256   one Zstandard frame
//	salvage/         what a repair could not use, which nothing removes
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

// Format is the version of everything in a store. A release opens all earlier ones.
//
//	1  the first
//	2  a pointer before the first object; job.json; ledgers of several levels, and earlier ones
//	3  flagged rows; each night's errors; wide files and tables of reaches; runs that a repair left incomplete
const Format = 3

const (
	pointerKey    = "current.json"
	objectPrefix  = "objects/"
	salvagePrefix = "salvage/"
)

var (
	// ErrBusy says that another run holds the store.
	ErrBusy = errors.New("another run holds the store")
	// ErrDamaged says that the pointer or an object is missing, or is not what was written.
	ErrDamaged = errors.New("damaged")
)

// A Backend is the place where a store lives. Its methods are safe for concurrent use.
type Backend interface {
	files.Objects
	// Lock admits one writer until Close or the death of its process, and fails with
	// ErrBusy at once for any other. Readers do not call it.
	Lock(ctx context.Context) error
	// Guard returns what fails with ErrBusy once the lock is lost, or nil if it never can be.
	Guard() files.Guard
	// MovePointer is Write for the one key that changes. Whatever was written before it
	// survives a power cut if it does. It fails with ErrBusy if the lock was lost.
	MovePointer(ctx context.Context, key string, content []byte) error
	Close() error
}

// OpenBackend opens a folder or an s3:// URL. It creates nothing until Lock.
func OpenBackend(ctx context.Context, location string) (Backend, error) {
	if files.IsURL(location) {
		return openBucket(ctx, location)
	}
	return &folder{Folder: files.Folder(location)}, nil
}

// An Index is the content of the pointer. The zero value is a store that has none. The first
// run commits one without runs before it writes an object, so that its death is no damage.
type Index struct {
	Format int     `json:"format"`
	State  Entry   `json:"state"` // what the next run starts from
	Runs   []Entry `json:"runs"`  // oldest first
}

// An Entry is an object, with all the others that it is useless without.
type Entry struct {
	Run    int   `json:"run"`
	Object Ref   `json:"object"`
	Needs  []Ref `json:"needs"`
}

// A Store reads and writes objects. It is safe for concurrent use.
type Store struct {
	backend Backend
	name    string
}

// New returns the store in a backend. Messages call it name.
func New(backend Backend, name string) *Store { return &Store{backend, name} }

// Lock makes this process the store's one writer until Close, or fails with [ErrBusy].
func (s *Store) Lock(ctx context.Context) error { return s.wrap("lock", s.backend.Lock(ctx)) }

// Publish writes a file outside the store, unless the lock is lost first.
func (s *Store) Publish(ctx context.Context, location string, write func(io.Writer) error) error {
	return files.WriteGuarded(ctx, location, s.backend.Guard(), write)
}

// Guard returns what agrees to a write only while this process holds the lock. It may be nil.
func (s *Store) Guard() files.Guard { return s.backend.Guard() }

// Close releases the lock, if it is held.
func (s *Store) Close() error { return s.backend.Close() }

func (s *Store) wrap(verb string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrBusy):
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return fmt.Errorf("cannot %s the store %s: %w", verb, s.name, err)
}

func (s *Store) damaged(key string, problem any) error {
	return fmt.Errorf("the store %s is %w: %s: %v; restore it from a backup, or run plume runs repair to go on with what is whole",
		s.name, ErrDamaged, key, problem)
}

func (s *Store) lostPointer(problem any) error {
	return fmt.Errorf("the store %s is %w: %s: %v. Nothing was deleted; plume runs repair rebuilds it from the stored runs",
		s.name, ErrDamaged, pointerKey, problem)
}

// Index reads the pointer. Objects without one are a damaged store, never an empty one.
func (s *Store) Index(ctx context.Context) (Index, error) {
	text, err := s.backend.Read(ctx, pointerKey)
	if errors.Is(err, fs.ErrNotExist) {
		if refs, err := s.Objects(ctx); err != nil || len(refs) == 0 {
			return Index{}, err
		}
		return Index{}, s.lostPointer("it is missing")
	} else if err != nil {
		return Index{}, s.wrap("read", err)
	}
	var index Index
	err = json.Unmarshal(text, &index)
	switch {
	case index.Format > Format:
		return Index{}, s.CheckFormat(index.Format)
	case err != nil:
		return Index{}, s.lostPointer(err)
	case index.Format < 1 || (len(index.Runs) == 0) != (index.State.Object == ""):
		return Index{}, s.lostPointer("it lists no runs")
	}
	return index, nil
}

// CheckFormat refuses a format that only a later release knows.
func (s *Store) CheckFormat(format int) error {
	if format > Format {
		return data.Invalidf("the store %s has format version %d, newer than this plume's %d; upgrade plume", s.name, format, Format)
	}
	return nil
}

// Objects lists every object, needed or not.
func (s *Store) Objects(ctx context.Context) (refs []Ref, err error) {
	keys, err := s.backend.List(ctx, objectPrefix)
	for _, key := range keys {
		if isObject(key) {
			refs = append(refs, Ref(strings.TrimPrefix(key, objectPrefix)))
		}
	}
	return refs, s.wrap("list", err)
}

// Commit moves the pointer. The caller holds the lock and has put every object of index.
func (s *Store) Commit(ctx context.Context, index Index) error {
	index.Format = Format
	text, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return s.wrap("write to", s.backend.MovePointer(ctx, pointerKey, append(text, '\n')))
}

// Needs returns the objects that the index leads to.
func (index Index) Needs() map[Ref]bool {
	needs := map[Ref]bool{}
	for _, entry := range append([]Entry{index.State}, index.Runs...) {
		needs[entry.Object] = true
		for _, ref := range entry.Needs {
			needs[ref] = true
		}
	}
	return needs
}

// Salvage copies objects, whole or not, and the pointer if there is one, to where no run removes them.
func (s *Store) Salvage(ctx context.Context, refs []Ref) error {
	keys := []string{pointerKey}
	for _, ref := range refs {
		keys = append(keys, ref.key())
	}
	for _, key := range keys {
		content, err := s.backend.Read(ctx, key)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return s.wrap("read", err)
		}
		name := strings.TrimPrefix(key, objectPrefix)
		if key == pointerKey { // a later repair has another
			name = fmt.Sprintf("current-%.8s.json", refOf(content))
		}
		if err := s.backend.Write(ctx, salvagePrefix+name, content); err != nil {
			return s.wrap("write to", err)
		}
	}
	return nil
}

// Prune removes the objects that index, the committed one, does not need, and whatever
// dead runs left half written. It leaves alone any file that is not a store's.
func (s *Store) Prune(ctx context.Context, index Index) error {
	needed := index.Needs()
	for _, prefix := range []string{objectPrefix, pointerKey} {
		keys, err := s.backend.List(ctx, prefix)
		if err != nil {
			return s.wrap("list", err)
		}
		for _, key := range keys {
			if key == pointerKey || needed[Ref(strings.TrimPrefix(key, objectPrefix))] || !ours(key) {
				continue
			}
			if err := s.backend.Delete(ctx, key); err != nil {
				return s.wrap("prune", err)
			}
		}
	}
	return nil
}

// ours reports whether a key is an object, or the temporary file of an object or the pointer.
func ours(key string) bool {
	if files.IsTemporary(strings.TrimPrefix(key, objectPrefix)) {
		return true
	}
	if rest, ok := strings.CutSuffix(key, ".tmp"); ok { // as earlier releases named them
		key = rest[:max(strings.LastIndexByte(rest, '.'), 0)]
	}
	return key == pointerKey || isObject(key)
}

// Neither constructor can fail with these options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return decoder
	})
)
