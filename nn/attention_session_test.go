package nn

import (
	"context"
	"reflect"
	"testing"
)

func TestEarlierPredictionsLeaveNoTrace(t *testing.T) {
	cfg, seeds := AttentionConfig{Sizes: testSizes, Rate: 0.2}, []int{4, 9, 2}
	used := scrambledAttention(cfg)
	estimates(used, make([]int, 40), 2, 2)
	estimates(used, []int{7}, 0, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Predict(ctx, []*Attention{used, used}, Predicting{
		Sets: 5, Passes: 2,
		Fill: func(i int, b *Set) uint64 { cancel(); fillSet(i, b); return 0 },
		Emit: func(int, [][]Estimate) { t.Error("a cancelled prediction gave an estimate") },
	})
	if err == nil {
		t.Error("a cancelled prediction gave no error")
	}
	other := must(NewAttention(cfg, 5))
	for name, change := range map[string]func(){
		"nothing":    func() {},
		"Approach":   func() { used.Approach(other, 0.5) },
		"SetWeights": func() { must(0, used.SetWeights(other.Weights())) },
	} {
		change()
		for _, passes := range []int{0, 2} {
			if !reflect.DeepEqual(estimates(used, seeds, passes, 1), estimates(must(used.With(cfg)), seeds, passes, 1)) {
				t.Errorf("after %s, a used network differs from a fresh one at %d passes", name, passes)
			}
		}
	}
}
