package forecast

import (
	"maps"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/nn"
)

func TestAnEpochShowsEachWindowOnce(t *testing.T) {
	const length, batch, windows = 44, 8, 42
	values := make([]float64, length)
	for i := range values {
		values[i] = float64(i)
	}
	plan, err := Model{Task: TaskReconstruct, Epochs: 2, Batch: batch}.Plan(t.Context(), data.FromValues("ramp", values))
	if err != nil {
		t.Fatal(err)
	}
	fill := (&training{plan: plan, switchAt: plan.steps / 2}).epochFill()
	seen := func(epoch int) map[int]float32 { // the weight of each window, by its first value
		weights := map[int]float32{}
		for i := range plan.steps / 2 * batch {
			ex := nn.Example{Encoder: make([]float32, 3), Offset: make([]float32, 3), Target: make([]float32, 3), Weight: make([]float32, 3)}
			fill(epoch*plan.steps/2+i/batch, i%batch, &ex)
			weights[int(ex.Target[0]*(length-1)+0.5)] += ex.Weight[0]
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
