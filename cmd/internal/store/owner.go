package store

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
)

const ownerKey = "job.json"

// An Owner says which job last used a store. It is apart from the runs, which name no location.
type Owner struct {
	Config    string `json:"config"`               // the file's absolute path; "" for a job of flags alone
	FromStore string `json:"from_store,omitempty"` // the same, relative to a store that is a folder
	// Report and Metrics are where the job says how it fared: URLs, or paths relative to the config's folder.
	Report  string `json:"report"`
	Metrics string `json:"metrics,omitempty"`
}

// Owner reads whose store it is. It is nil for a new store, one of format 1, or a file that is unreadable.
func (s *Store) Owner(ctx context.Context) (owner *Owner, err error) {
	text, err := s.backend.Read(ctx, ownerKey)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, s.wrap("read", err)
	}
	if json.Unmarshal(text, &owner) != nil {
		owner = nil // the next run writes it again
	}
	return owner, nil
}

// SetOwner writes whose store it is. The caller holds the lock.
func (s *Store) SetOwner(ctx context.Context, owner Owner) error {
	text, err := json.MarshalIndent(owner, "", "  ")
	if err != nil {
		return err
	}
	return s.wrap("write to", s.backend.Write(ctx, ownerKey, append(text, '\n')))
}
