package nn

import (
	"context"
	"errors"
	"fmt"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// Sampling says what to predict.
type Sampling struct {
	Examples int
	Passes   int // for each example; 0 means one pass with dropout off
	Threads  int // 0 means all cores

	// Fill writes example i, apart from its Target and Weight, and returns the
	// seed of its masks. An example's passes depend on its inputs and seed alone.
	// Fill and Emit are called concurrently for different examples.
	Fill func(i int, ex *Example) (seed uint64)

	// Emit receives [pass][N] values, valid until it returns. log σ is within ±10.
	Emit func(i int, mean, logSpread []float32)
}

const (
	sampleRows     = 48      // run together
	sampleExamples = 24      // that a thread takes at once, at most
	maxEmitted     = 1 << 28 // values of one example
)

// Sample makes passes over examples with dropout on. If dropout is on outputs
// only, the passes of an example share one run of the encoder.
func (n *Network) Sample(ctx context.Context, s Sampling) error {
	switch limit := maxEmitted / n.cfg.Values(); {
	case s.Examples < 0:
		return fmt.Errorf("examples must be 0 or more, not %d", s.Examples)
	case s.Passes < 0 || s.Passes > limit:
		return fmt.Errorf("passes must be from 0 to %d, not %d", limit, s.Passes)
	case s.Fill == nil || s.Emit == nil:
		return errors.New("sampling needs both Fill and Emit")
	case s.Examples == 0:
		return ctx.Err()
	}
	dropout := n.cfg.Dropout
	if s.Passes == 0 {
		s.Passes, dropout = 1, Dropout{}
	}
	packed := n.newPacked()
	packed.pack(n.weights, false)

	threads, fit := threadCount(s.Threads), n.cfg.rowsWithin(maxShardFloats)
	group := min(max(s.Examples/(8*threads), ceilDiv(sampleRows, s.Passes)), sampleExamples, s.Examples, fit)
	rows := min(sampleRows, group*s.Passes, fit)
	groups := ceilDiv(s.Examples, group)
	samplers := make([]*sampler, min(threads, groups))
	for i := range samplers {
		samplers[i] = newSampler(newWorker(n, group, dropout), &s, rows)
		samplers[i].done = ctx.Done()
		if err := samplers[i].build(n.layout, packed, rows, nil); err != nil {
			return err
		}
	}
	share(len(samplers), groups, func(thread, i int) {
		if w := samplers[thread]; !w.cancelled() {
			w.sample(i*group, min(group, s.Examples-i*group))
		}
	})
	return ctx.Err()
}

// A sampler is one thread of Sample.
type sampler struct {
	*worker
	*Sampling
	maxRows         int
	seeds           []uint64
	mean, logSpread []float32 // of one example
}

func newSampler(w *worker, s *Sampling, maxRows int) *sampler {
	size := s.Passes * w.cfg.Values()
	return &sampler{w, s, maxRows, make([]uint64, len(w.examples)), make([]float32, size), make([]float32, size)}
}

// sample emits count examples from the first on. Their passes, end to end, are
// cut into batches of rows.
func (s *sampler) sample(first, count int) {
	for i := range count {
		s.seeds[i] = mix(s.Fill(first+i, s.example(i)), 0)
	}
	kernel.FlushingDenormals(func() { s.runExamples(count) })
	n := s.cfg.Values()
	for from := 0; from < count*s.Passes; from += s.maxRows {
		s.rows = s.rows[:0]
		for k := from; k < min(from+s.maxRows, count*s.Passes); k++ {
			s.addRow(k/s.Passes, mix(s.seeds[k/s.Passes], k%s.Passes))
		}
		kernel.FlushingDenormals(s.runRows)
		if s.cancelled() {
			return
		}
		for row, example := range s.rows {
			pass := from + row - example*s.Passes
			s.read(row, s.mean[pass*n:], s.logSpread[pass*n:])
			if pass == s.Passes-1 {
				s.Emit(first+example, s.mean, s.logSpread)
			}
		}
	}
}
