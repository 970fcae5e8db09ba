package server

import (
	"bytes"
	"cmp"
	"net/http"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/forecast"
)

// The defaults of the limits that flags set.
const (
	DefaultMaxBody     = 64 << 20
	DefaultMaxRequests = 64
	DefaultTimeout     = 2 * time.Minute
)

const maxHeaderBytes = 64 << 10

// The other limits on size follow the body's, so that one flag raises them all.
func (s *Server) maxUnpacked() int64 { return 4 * s.MaxBody }
func (s *Server) maxAnswer() int64   { return 4 * s.MaxBody }
func (s *Server) maxNumbers() int    { return int(s.MaxBody / 2) }

// admit refuses settings that name a location, or that ask for more work than a request may.
func admit(c config.Config) error {
	if key := c.KeyWithPath(); key != "" {
		return refuse(http.StatusBadRequest, "%s names a file or a URL, or a part of a database, which a request cannot; send the data as the body", key)
	}
	all := append(workOf(c.Recipe()), work{"evaluate.folds", c.Evaluate.Folds, 100}, work{"the length of evaluate.compare", len(c.Evaluate.Compare), 16})
	for _, entry := range c.Evaluate.Compare {
		all = append(all, workOf(c.With(entry).Recipe())...)
	}
	for _, work := range all {
		if work.asked > work.most {
			return refuse(http.StatusRequestEntityTooLarge, "%s is %s, and a request may ask for %s; lower it, or use the command line",
				work.what, report.Count(work.asked), report.Count(work.most))
		}
	}
	return nil
}

// A work is a size that a request asks for, and its limit.
type work struct {
	what        string
	asked, most int
}

// workOf lists single sizes before their products, which only sizes past a limit could overflow.
func workOf(m forecast.Model) []work {
	units, passes := 0, 0
	for _, layer := range m.Hidden {
		units += layer
	}
	if m.Passes != nil {
		passes = *m.Passes
	}
	all := []work{
		{"train.steps", m.Steps, 20_000},
		{"train.pretrain", m.Pretrain, 20_000},
		{"train.epochs", m.Epochs, 1000},
		{"train.batch", m.Batch, 1024},
		{"train.threads", m.Threads, 256},
		{"model.passes", passes, 1000},
		{"model.window", m.Window, 4096},
		{"the sum of model.hidden", units, 512},
		{"the length of model.dropout", len(m.Dropout), 16},
	}
	if m.ChosenNetwork() != forecast.AnalogNetwork {
		const usualBatch, usualWindow, usualUnits = 128, 256, 96
		size := cmp.Or(m.Batch, usualBatch) * cmp.Or(m.Window, usualWindow) * cmp.Or(units, usualUnits)
		return append(all, work{"train.batch × model.window × model.hidden", size, 1 << 24})
	}
	const usualBatch, usualSteps, usualMembers = 256, 500, 2
	members := cmp.Or(len(m.Dropout), usualMembers)
	all = append(all, work{"model.passes × the length of model.dropout", passes * members, 1000})
	if m.Tune == nil || *m.Tune {
		examples := cmp.Or(m.Steps, usualSteps) * cmp.Or(m.Batch, usualBatch) * members
		all = append(all, work{"tuning's train.steps × train.batch × the length of model.dropout", examples, 1 << 21})
	}
	return all
}

func (s *Server) admitForecast(numbers int) error {
	if numbers > s.maxNumbers() {
		return refuse(http.StatusRequestEntityTooLarge, "the forecast would hold %s numbers, and the limit is %s; ask for fewer series, steps, levels, samples or folds",
			report.Count(numbers), report.Count(s.maxNumbers()))
	}
	return nil
}

// An answer is a buffer of limited size.
type answer struct {
	buffer bytes.Buffer
	limit  int64
}

func (a *answer) Write(p []byte) (int, error) {
	if int64(a.buffer.Len()+len(p)) > a.limit {
		return 0, refuse(http.StatusRequestEntityTooLarge, "the answer is over %s bytes; ask for less, or for Parquet", report.Count(int(a.limit)))
	}
	return a.buffer.Write(p)
}
