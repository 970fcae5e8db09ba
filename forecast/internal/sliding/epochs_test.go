package sliding

import (
	"maps"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/nn"
)

// A ramp is 0, 1, 2, … in windows of three.
type ramp struct{ Source }

func (ramp) Cutoffs(limit int) (first, last int) { return 3, limit }

func (ramp) Fill(ex *nn.Example, known, _ int) { ex.Target[0], ex.Weight[0] = float32(known-3), 1 }

func TestAnEpochShowsEachWindowOnce(t *testing.T) {
	const length, batch, windows = 44, 8, 42
	plan := &Plan{Settings: family.Settings{Settings: modelfile.Settings{Epochs: 2, Sizes: family.Sizes{Batch: batch}}}, Architecture: Architecture{Outputs: 3}, Rebuilds: true}
	plan.Schedule([]Series{{Values: make([]float64, length), Early: ramp{}, Late: ramp{}, Known: length - 6}}, nil)
	fill := training{plan: plan, switchAt: plan.steps / 2}.epochFill()
	seen := func(epoch int) map[int]float32 { // the weight of each window, by its first value
		weights := map[int]float32{}
		for i := range plan.steps / 2 * batch {
			ex := nn.Example{Encoder: make([]float32, 3), Offset: make([]float32, 3), Target: make([]float32, 3), Weight: make([]float32, 3)}
			fill(epoch*plan.steps/2+i/batch, i%batch, &ex)
			weights[int(ex.Target[0])] += ex.Weight[0]
		}
		return weights
	}
	if early := seen(0); len(early) != 36 || early[35] == 0 {
		t.Errorf("before the switch, the first 36 windows should train and no others: %v", early)
	}
	counts := map[float32]int{}
	for _, weight := range seen(1) {
		counts[weight]++
	}
	if want := map[float32]int{1: windows - 2, batch / 2: 2}; !maps.Equal(counts, want) {
		t.Errorf("the windows by weight are %v, want %v", counts, want)
	}
}
