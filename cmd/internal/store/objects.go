package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"
)

// A Ref names an object.
type Ref string

func (r Ref) key() string { return objectPrefix + string(r) }

func refOf(stored []byte) Ref {
	sum := sha256.Sum256(stored)
	return Ref(hex.EncodeToString(sum[:]))
}

func isObject(key string) bool {
	sum, err := hex.DecodeString(strings.TrimPrefix(key, objectPrefix))
	return err == nil && len(sum) == sha256.Size
}

// Put writes an object.
func (s *Store) Put(ctx context.Context, content []byte) (Ref, error) {
	stored := compressor().EncodeAll(content, nil)
	ref := refOf(stored)
	return ref, s.wrap("write to", s.backend.Write(ctx, ref.key(), stored))
}

// Get reads an object, and checks it against its name.
func (s *Store) Get(ctx context.Context, ref Ref) ([]byte, error) {
	stored, err := s.backend.Read(ctx, ref.key())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.damaged(ref.key(), "it is missing")
	case err != nil:
		return nil, s.wrap("read", err)
	case refOf(stored) != ref:
		return nil, s.damaged(ref.key(), "its checksum does not match")
	}
	content, err := decompressor().DecodeAll(stored, nil)
	if err != nil {
		return nil, s.damaged(ref.key(), err)
	}
	return content, nil
}

// Encode puts the object that write describes.
func (s *Store) Encode(ctx context.Context, write func(*Encoder)) (Ref, error) {
	var e Encoder
	if write(&e); e.err != nil {
		return "", e.err
	}
	return s.Put(ctx, e.bytes)
}

// Decode gets an object and has read take it apart.
func (s *Store) Decode(ctx context.Context, ref Ref, read func(*Decoder)) error {
	content, err := s.Get(ctx, ref)
	if err != nil {
		return err
	}
	d := Decoder{bytes: content}
	if read(&d); d.err != nil {
		return s.damaged(ref.key(), d.err)
	}
	return nil
}
