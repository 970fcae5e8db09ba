package sliding

import (
	"math/bits"

	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

// A Source is a series that is ready to have windows cut from it.
type Source interface {
	// Fill writes the example whose cutoff follows the first known steps, with targets up to the limit.
	Fill(ex *nn.Example, known, limit int)
	// Restore replaces a window's outputs by the values that they stand for, and sets slopes
	// to how much of a value one unit of output is.
	Restore(known int, outputs, slopes []float64)
	// Cutoffs returns the range of known steps whose windows can train on the first limit steps.
	Cutoffs(limit int) (first, last int)
	// Counts reports whether the series' distribution is a negative binomial.
	Counts() bool
}

// A Cut is one window to predict from.
type Cut struct {
	Source Source
	Known  int
	Seed   uint64 // of its passes
}

// A span is the windows of one series that a phase of training may see.
type span struct {
	Source
	first, last, limit int
}

type spans []span

func (all *spans) add(s Source, limit int) {
	if first, last := s.Cutoffs(limit); first <= last {
		*all = append(*all, span{s, first, last, limit})
	}
}

// augmented takes a quarter of the windows from a variant of each series.
func (all spans) augmented(variant func(Source) Source) (more spans) {
	for _, s := range all {
		other := s
		other.Source = variant(s.Source)
		more = append(more, s, s, s, other)
	}
	return more
}

// pick draws a series evenly, then a cutoff: with the chance recency its distance from the
// end goes as the square of a uniform number, and otherwise it is uniform.
func (all spans) pick(draw uint64, recency float64) (s *span, known int) {
	index, _ := bits.Mul64(draw, uint64(len(all)))
	s = &all[index]
	back := random.Uniform(random.Mix(draw, 0))
	if random.Uniform(random.Mix(draw, 1)) < recency {
		back *= back
	}
	return s, s.last - int(back*float64(s.last-s.first+1))
}
