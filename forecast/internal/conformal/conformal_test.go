package conformal

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRank(t *testing.T) {
	for _, c := range []struct {
		n    int
		p    float64
		want int
	}{{19, 0.95, 19}, {18, 0.95, 19}, {39, 0.975, 39}, {100, 0.9, 91}, {99, 0.9, 90}} {
		if got := rank(c.n, c.p); got != c.want {
			t.Errorf("rank(%d, %v) = %d, want %d", c.n, c.p, got, c.want)
		}
	}
}

// errorsOf returns independent paths.
func errorsOf(paths, steps int, path func(random *rand.Rand, scores []float32)) *Errors {
	e := &Errors{Steps: steps, Values: paths * steps, Scores: make([]float32, paths*steps)}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range paths {
		path(random, e.Scores[i*steps:][:steps])
	}
	return e
}

func TestReachFollowsEachSideAndStep(t *testing.T) {
	e := errorsOf(20_000, 3, func(random *rand.Rand, scores []float32) {
		for step := range scores {
			scores[step] = float32(step+1) * float32(random.ExpFloat64()-1)
		}
	})
	for step := range 3 {
		below, above := -e.Shape(step).Quantile(0.1), e.Shape(step).Quantile(0.9)
		wantBelow, wantAbove := float64(step+1)*(1+math.Log(0.9)), float64(step+1)*(-math.Log(0.1)-1)
		if math.Abs(below/wantBelow-1) > 0.04 || math.Abs(above/wantAbove-1) > 0.04 {
			t.Errorf("step %d reaches %.3f and %.3f, want %.3f and %.3f", step, below, above, wantBelow, wantAbove)
		}
	}
}

func TestTotalsFollowCorrelation(t *testing.T) {
	const steps = 4
	e := errorsOf(5000, steps, func(random *rand.Rand, scores []float32) {
		shared := random.NormFloat64()
		for step := range scores {
			scores[step] = float32((shared + random.NormFloat64()) / math.Sqrt2)
		}
	})
	if got, want := e.SumVariance([]float64{1, 1, 1, 1}), steps+0.5*steps*(steps-1); math.Abs(got/want-1) > 0.03 {
		t.Errorf("the sum's variance is %.2f, want %.2f", got, want)
	}
}

func TestOnePathThatCancelsPromisesLittle(t *testing.T) {
	e, sds := &Errors{Steps: 4, Values: 4, Scores: []float32{1, -1, 1, -1}}, []float64{1, 1, 1, 1}
	if got := e.SumVariance(sds); got < 3 {
		t.Errorf("the sum of four steps has the variance %v", got)
	}
	path := make([]float64, e.Steps)
	if e.Draw(path, rand.New(rand.NewPCG(1, 2))); path[0] == -path[1] {
		t.Errorf("the path %v only repeats the one held out", path)
	}
}

func TestBiasedOrWildErrorsMoveNeitherTheMeanNorTheBands(t *testing.T) {
	e := errorsOf(20_000, 1, func(random *rand.Rand, scores []float32) {
		if scores[0] = 0.3 + float32(random.NormFloat64()); random.IntN(1000) == 0 {
			scores[0] = 1e6
		}
	})
	shape := e.Shape(0)
	if mean, variance := shape.Moments(); math.Abs(mean) > 1e-12 || variance > 2 {
		t.Errorf("the mean is %v and the variance %v", mean, variance)
	}
	for p, want := range map[float64]float64{0.025: -1.66, 0.1: -0.98, 0.9: 1.58, 0.975: 2.26} {
		if got := shape.Quantile(p); math.Abs(got-want) > 0.05 {
			t.Errorf("the quantile at %v is %.2f, want %.2f", p, got, want)
		}
	}
}
