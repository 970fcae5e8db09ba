package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestATrackerFindsTheQuantile(t *testing.T) {
	random, tracker := rand.New(rand.NewPCG(1, 2)), NewTracker(0.1, 0.01, 100)
	for range 50_000 {
		tracker.Observe(random.NormFloat64() > tracker.Factor(), 0.025, 0.005)
	}
	if math.Abs(tracker.Factor()-1.96) > 0.1 {
		t.Errorf("got %v, want 1.96", tracker.Factor())
	}
}

func TestAnAdaptiveFindsEachStepsFactorAndGivesItBack(t *testing.T) {
	const horizon, series = 8, 200
	random, a, unbounded := rand.New(rand.NewPCG(1, 2)), NewAdaptive(95, false), Support{Floor: math.Inf(-1)}
	run := func(batches int, sd func(step int) float64) {
		for range batches {
			var batch Batch
			for step, position := range Positions(horizon) {
				for range series {
					score, _ := Bands{0, -1.96, 1.96}.Score(0, sd(step)*random.NormFloat64(), unbounded)
					a.Judge(&batch, Outcome{Score: score, Position: position, Weight: 1, New: true})
				}
			}
			a.Learn(batch, series, true)
		}
		for step, factor := range a.Factors(horizon) {
			if math.Abs(factor/sd(step)-1) > 0.15 {
				t.Errorf("step %d: the factor is %.2f, want %.2f", step, factor, sd(step))
			}
		}
	}
	run(250, func(step int) float64 { return 2 * math.Sqrt(float64(step+1)) })
	a.Tilt = 0
	run(20, func(int) float64 { return 1 }) // misses alone would take 70 batches
}

func TestAStretchedBandHoldsExactlyTheScoresBelowItsFactor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, support := range []Support{{Floor: math.Inf(-1)}, {Floor: 2}, {Whole: true}} {
		own, stretched := Bands{6.3, 5, 8, 3, 11}, make(Bands, 5)
		for range 500 {
			factor, y := 1+3*random.Float64(), math.Round(30*random.Float64()-5)
			own.Stretch(stretched, []float64{1, factor}, support)
			score, matters := own.Score(1, y, support)
			if misses := !matters || score > math.Log(factor); misses != stretched.Misses(1, y) {
				t.Fatalf("%+v: %v has the score %v, and a factor of %v gives %v", support, y, score, factor, stretched)
			}
			own.Stretch(stretched, []float64{factor, 0.1}, support)
			if b := stretched; !slices.IsSorted([]float64{support.Floor, b[3], b[1], b[2], b[4]}) {
				t.Fatalf("%+v: not nested: %v", support, b)
			}
		}
	}
}

func TestTheStretchedDistributionHasTheStretchedBandsAndTheirCRPS(t *testing.T) {
	normal, unbounded := distuv.Normal{Mu: 10, Sigma: 1}, Support{Floor: math.Inf(-1)}
	own := Bands{10, normal.Quantile(0.1), normal.Quantile(0.9), normal.Quantile(0.025), normal.Quantile(0.975)}
	d, published := Stretched{own, normal.Quantile, []float64{80, 95}, []float64{1.5, 3}, Support{Floor: 5}}, make(Bands, 5)
	own.Stretch(published, d.Factors, d.Support)
	for i, p := range []float64{0.1, 0.9, 0.025, 0.975} {
		if math.Abs(d.Quantile(p)-published[1+i]) > 1e-9 {
			t.Errorf("the %v-quantile is %v, and the bands are %v", p, d.Quantile(p), published)
		}
	}
	crps := func(sd, y float64) float64 {
		z := (y - 10) / sd
		return sd * (z*(2*distuv.UnitNormal.CDF(z)-1) + 2*distuv.UnitNormal.Prob(z) - 1/math.SqrtPi)
	}
	for _, factor := range []float64{0.5, 1, 3} {
		for _, y := range []float64{4, 9.5, 10, 12} {
			d.Factors, d.Support = []float64{factor, factor}, unbounded
			if got, want := crps(1, y)+d.CRPSChange(y), crps(factor, y); math.Abs(got/want-1) > 0.02 {
				t.Errorf("stretched by %v, %v scores %v, want %v", factor, y, got, want)
			}
		}
	}
}
