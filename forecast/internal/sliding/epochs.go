package sliding

import (
	"math/bits"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

// epochFill returns the examples of an autoencoder trained by epochs, as Keras trains it:
// every window once an epoch, in a new order, with a short last batch that weighs as much
// as a full one. That batch's noise damps Adam, and the published dropout-list figures
// depend on it. While windows are held out, the others are repeated in their place.
func (t training) epochFill() func(step, row int, ex *nn.Example) {
	p, batch := t.plan, t.plan.Settings.Batch
	earlyEnds, lateEnds := p.early.ends(), p.late.ends()
	windows := lateEnds[len(lateEnds)-1]
	steps := (windows + batch - 1) / batch
	return func(step, row int, ex *nn.Example) {
		phase, ends := p.late, lateEnds
		if step < t.switchAt {
			phase, ends = p.early, earlyEnds
		}
		first := step % steps * batch
		rows := min(batch, windows-first)
		index := shuffled(first+row%rows, windows, random.Mix(t.seed, uint64(step/steps))) % ends[len(ends)-1]
		i, _ := slices.BinarySearch(ends, index+1)
		phase[i].Fill(ex, phase[i].last-(ends[i]-1-index), phase[i].limit)
		for k := range ex.Weight {
			if ex.Weight[k] *= float32(batch) / float32(rows); row >= rows {
				ex.Weight[k] = 0
			}
		}
	}
}

// ends returns the number of windows up to and including each span.
func (all spans) ends() []int {
	ends, total := make([]int, len(all)), 0
	for i, s := range all {
		total += s.last - s.first + 1
		ends[i] = total
	}
	return ends
}

// shuffled returns element i of a permutation of [0, n), without holding it: it scrambles
// the bits of i reversibly, again and again until the result is in range.
func shuffled(i, n int, seed uint64) int {
	width := bits.Len(uint(n))
	for x := uint64(i); ; {
		for round := range uint64(4) {
			key := random.Mix(seed, round)
			x = (x*(key|1) + key>>32) & (1<<width - 1)
			x ^= x >> (width/2 + 1)
		}
		if x < uint64(n) {
			return int(x)
		}
	}
}
