package nn

import (
	"context"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"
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
		"nothing":     func() {},
		"BlendToward": func() { used.BlendToward(other, 0.5) },
		"SetWeights":  func() { must(0, used.SetWeights(other.Weights())) },
	} {
		change()
		for _, passes := range []int{0, 2} {
			if !reflect.DeepEqual(estimates(used, seeds, passes, 1), estimates(must(used.With(cfg)), seeds, passes, 1)) {
				t.Errorf("after %s, a used network differs from a fresh one at %d passes", name, passes)
			}
		}
	}
}

func TestWorkersAreReusedAndGoWithTheirNetwork(t *testing.T) {
	v := scrambledAttention(AttentionConfig{Sizes: testSizes})
	first, err := v.borrowWorker(Dropout{})
	if err != nil {
		t.Fatal(err)
	}
	v.returnWorker(first)
	v.session.plain.expiry.Stop() // so that a slow machine does not decide the test
	if again := v.session.plain.take(); again != first {
		t.Error("an idle worker was not reused")
	}
	v.returnWorker(first)
	worker := weak.Make(first)
	if runtime.GC(); worker.Value() != nil {
		t.Error("a worker outlived its network")
	}
}

func TestSharedWeightsGiveWhatCopiesDo(t *testing.T) {
	v := scrambledAttention(AttentionConfig{})
	var shared, copies []*Attention
	for _, rate := range []float64{0.1, 0, 0, 0.3, 0.05} {
		shared, copies = append(shared, must(v.WithDropout(rate, false))), append(copies, must(v.With(AttentionConfig{Rate: rate})))
	}
	run := func(networks []*Attention, passes int) [][]Estimate {
		all := make([][]Estimate, 40)
		return must(all, Predict(t.Context(), networks, Predicting{
			Sets: len(all), Passes: passes,
			Fill: func(i int, b *Set) uint64 { fillSet(i, b); return uint64(i) },
			Emit: func(i int, passes [][]Estimate) { all[i] = slices.Concat(passes...) },
		}))
	}
	for _, passes := range []int{0, 2} {
		if !reflect.DeepEqual(run(shared, passes), run(copies, passes)) {
			t.Errorf("at %d passes, members that share their weights differ from copies", passes)
		}
	}
}

func TestAverageHasTheMeanWeights(t *testing.T) {
	var networks []*Attention
	for seed := range uint64(3) {
		networks = append(networks, must(NewAttention(AttentionConfig{Sizes: testSizes}, seed)))
	}
	mean := Average(networks).weights
	for i, got := range mean {
		if want := (networks[0].weights[i] + networks[1].weights[i] + networks[2].weights[i]) / 3; math.Abs(float64(got-want)) > 1e-6 {
			t.Fatalf("weight %d is %g, want %g", i, got, want)
		}
	}
}

func TestAResizedNetworkIgnoresItsNewFeatures(t *testing.T) {
	old, sizes := scrambledAttention(AttentionConfig{}), testSizes
	sizes.RowFeatures, sizes.ViewFeatures, sizes.Features, sizes.TuningOnly = sizes.RowFeatures+Width, sizes.ViewFeatures+Width, sizes.Features+Width, testSizes.TuningOnly
	after := func(n int) (sources []int) { // the old features follow a block of new ones
		for i := range Width + n {
			sources = append(sources, max(i-Width, -1))
		}
		return sources
	}
	grown := must(old.Resized(AttentionConfig{Sizes: sizes}, after(testSizes.ViewFeatures), after(testSizes.Features)))
	var got Estimate
	must(0, Predict(t.Context(), []*Attention{grown}, Predicting{
		Sets: 1, Emit: func(_ int, passes [][]Estimate) { got = passes[0][0] },
		Fill: func(_ int, b *Set) uint64 {
			narrow := NewSet(testSizes)
			fillSet(3, narrow)
			fillSet(3, b)
			*b = Set{Views: b.Views[:len(narrow.Views)], Features: b.Features, Zero: narrow.Zero, Anchor: narrow.Anchor, Limit: narrow.Limit, Floor: narrow.Floor}
			copy(b.Features[Width:], narrow.Features)
			for i, v := range narrow.Views {
				wide := &b.Views[i]
				wide.Candidates, wide.Centres, wide.Count = v.Candidates, v.Centres, v.Count
				copy(wide.Features[Width:], v.Features)
				for row := range testSizes.Rows {
					copy(wide.RowFeatures[row*sizes.RowFeatures:], v.RowFeatures[row*testSizes.RowFeatures:][:testSizes.RowFeatures])
				}
			}
			return 0
		},
	}))
	if want := estimates(old, []int{3}, 0, 1)[0][0]; math.Abs(float64(got.Mean-want.Mean))+math.Abs(float64(got.Quantiles[0]-want.Quantiles[0])) > 1e-4 {
		t.Errorf("got %v, want %v", got, want)
	}
}
