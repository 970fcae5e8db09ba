package window

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
	"github.com/plume-forecast/plume/nn"
)

func prepare(tb testing.TB, layout *Layout, values []float64, how Treatment) *Series {
	tb.Helper()
	panel := data.FromValues("s", values)
	reader, err := layout.Reader(panel)
	if err != nil {
		tb.Fatal(err)
	}
	s, err := reader.Prepare(tb.Context(), panel.Series[0], how)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestSmoothingALongSeriesStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	values := make([]float32, 100_000)
	if _, err := smoothing.New(ctx, values, len(values), 7, 7, false); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// example returns buffers that are all NaN, so that an element left unwritten shows.
func example(l *Layout) *nn.Example {
	stale := func(n int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, n) }
	encoder, decoder := l.Encoder(), l.Decoder()
	values := decoder.Steps * l.Patch
	return &nn.Example{
		Encoder: stale(encoder.Steps * encoder.Width), Decoder: stale(decoder.Steps * decoder.Width), Linear: stale(l.Linear()),
		Offset: stale(values), Target: stale(values), Weight: stale(values),
	}
}

func TestWindowSeesNothingAfterItsCutoff(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		season := []int{1, 2, 7, 24}[random.IntN(4)]
		layout := &Layout{Horizon: 1 + random.IntN(30), Window: 1 + random.IntN(60), Patch: 1 + random.IntN(9), Season: season, FewSeries: true}
		values := make([]float64, 120)
		for i := range values {
			if values[i] = math.Round(5 * random.ExpFloat64()); i > 0 && random.IntN(10) == 0 {
				values[i] = math.NaN()
			}
		}
		how := Treatment{Known: 8 + random.IntN(50), Causal: true, Counts: random.IntN(3) == 0}
		cutoff := how.Known + random.IntN(60)
		whole, cut := example(layout), example(layout)
		prepare(t, layout, values, how).Fill(whole, cutoff, cutoff)
		prepare(t, layout, values[:cutoff], how).Fill(cut, cutoff, cutoff)
		if !reflect.DeepEqual(whole, cut) { // NaN equals nothing
			t.Fatalf("%+v, %+v, cutoff %d:\n%v\n%v", layout, how, cutoff, whole, cut)
		}
	}
}

func TestTargetsRestoreToTheValues(t *testing.T) {
	layout := &Layout{Horizon: 5, Window: 24, Patch: 4, Season: 12}
	values := make([]float64, 96)
	for i := range values { // the swing grows with the level, so the values are bent
		values[i] = math.Exp(float64(i)/30) * (2 + math.Sin(float64(i)*math.Pi/6))
	}
	s, ex := prepare(t, layout, values, Treatment{Known: len(values)}), example(layout)
	if s.transform.reach == 0 {
		t.Error("a growing swing was not evened out")
	}
	s.Fill(ex, 80, len(values))
	outputs := make([]float64, layout.Horizon)
	for step := range outputs {
		outputs[step] = float64(ex.Target[step])
	}
	s.Restore(80, outputs, make([]float64, layout.Horizon))
	for step, got := range outputs {
		if want := values[80+step]; math.Abs(got/want-1) > 1e-5 {
			t.Errorf("step %d restores to %v, want %v", step, got, want)
		}
	}
}

func daily(length int) []float64 {
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, length)
	for i := range values {
		values[i] = 100 + 10*math.Sin(float64(i)*2*math.Pi/7) + random.NormFloat64()
	}
	return values
}

func BenchmarkPrepare(b *testing.B) {
	layout, values := &Layout{Horizon: 28, Window: 112, Patch: 7, Season: 7}, daily(365)
	for b.Loop() {
		prepare(b, layout, values, Treatment{Known: len(values)})
	}
}

func BenchmarkFill(b *testing.B) {
	layout := &Layout{Horizon: 48, Window: 336, Patch: 24, Season: 24}
	s, ex := prepare(b, layout, daily(960), Treatment{Known: 960}), example(layout)
	for b.Loop() {
		s.Fill(ex, 800, 960)
	}
}
