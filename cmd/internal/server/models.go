package server

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// urlRecheck is how long a model from a bucket serves before it is fetched again.
const urlRecheck = time.Minute

// A model is a saved model that was named at the start.
type model struct {
	location string
	file     string // its last part, which is all that messages show

	mutex     sync.Mutex
	predictor *forecast.Predictor
	seen      fs.FileInfo // at the last try, if it is on disk
	tried     time.Time
}

func (s *Server) loadModels(ctx context.Context) error {
	s.models = map[string]*model{}
	for _, location := range s.Models {
		m := &model{location: location, file: path.Base(filepath.ToSlash(files.Name(location)))}
		name := strings.TrimSuffix(m.file, path.Ext(m.file))
		if other := s.models[name]; other != nil {
			return data.Invalidf("%s and %s would both be served as %q; rename one", files.Name(other.location), files.Name(location), name)
		}
		if err := m.load(ctx); err != nil {
			return err
		}
		s.models[name] = m
	}
	return nil
}

// ModelNames lists the models as their routes name them.
func (s *Server) ModelNames() []string { return slices.Sorted(maps.Keys(s.models)) }

func (s *Server) modelNamed(name string) (*model, error) {
	switch m := s.models[name]; {
	case m != nil:
		return m, nil
	case len(s.models) == 0:
		return nil, refuse(http.StatusNotFound, "the server has no models; start it as plume serve MODEL")
	}
	return nil, refuse(http.StatusNotFound, "there is no model %q; use %s", name, strings.Join(s.ModelNames(), ", "))
}

// current returns the model, loaded again if its file has changed. If the new file cannot
// be loaded, as when it is half written, the old model serves on.
func (s *Server) current(ctx context.Context, m *model) *forecast.Predictor {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.stale() {
		return m.predictor
	}
	// A client that leaves must not make a good file seem bad.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Timeout)
	defer cancel()
	if err := m.load(ctx); err != nil {
		s.metrics.failedLoads.Add(1)
		s.Console.Notef("note: %v; the model loaded before serves on", err)
	} else if m.seen != nil {
		s.Console.Notef("loaded %s again", m.location)
	}
	return m.predictor
}

func (m *model) stale() bool {
	if files.IsURL(m.location) {
		return time.Since(m.tried) > urlRecheck
	}
	now, err := os.Stat(m.location)
	return err == nil && (m.seen == nil || !os.SameFile(now, m.seen) || now.Size() != m.seen.Size() || !now.ModTime().Equal(m.seen.ModTime()))
}

// load looks at the file before it reads it, so that a change in between is seen next time.
func (m *model) load(ctx context.Context) error {
	if m.tried = time.Now(); !files.IsURL(m.location) {
		m.seen, _ = os.Stat(m.location) // Open says what is wrong
	}
	r, err := files.Open(ctx, m.location)
	if err != nil {
		return err
	}
	defer r.Close()
	predictor, err := forecast.Load(r)
	if err != nil {
		return fmt.Errorf("%s: %w", files.Name(m.location), err)
	}
	m.predictor = predictor
	return nil
}
