package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"
)

// margin surrounds every buffer, to catch stray writes and to vary alignment.
const margin = 19

func random(rng *rand.Rand, n int, low, high float32) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = low + (high-low)*rng.Float32()
	}
	return x
}

// agree allows an error relative to the larger of 1 and the value wanted.
func agree(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if math.Float32bits(got[i]) == math.Float32bits(want[i]) {
			continue
		}
		if g, w := float64(got[i]), float64(want[i]); tolerance == 0 || !(math.Abs(g-w) <= tolerance*max(1, math.Abs(w))) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, g, w)
		}
	}
}

func TestRowKernelsMatchTwins(t *testing.T) {
	// Kernels that fuse a multiply-add differ by a rounding; those that
	// approximate a function, by its error (5e-5 for tanh) times what multiplies it:
	// for GELU's slope, up to 28 times the gradient.
	cases := map[routine]struct {
		low, high float32
		tolerance float64
	}{
		copyRows: {-9, 9, 0}, add: {-9, 9, 0}, multiply: {-9, 9, 0}, narrow: {-9, 9, 0}, pairRows: {-9, 9, 0},
		pairAndAddRows: {-9, 9, 0},
		bernoulli:      {-9, 9, 0}, gaussian: {-9, 9, 5e-6},
		addSquares: {0, 9, 2e-7}, adamW: {0.1, 2, 1e-6},
		addScaled: {-9, 9, 1e-6}, addProduct: {-9, 9, 1e-5}, squash: {-2e4, 2e4, 1e-6}, tokenise: {-9, 9, 1e-6},
		maximum: {-9, 9, 0}, tally: {-2, 2, 1e-5}, deviate: {-3, 3, 2e-6}, tallyBackward: {-3, 3, 1e-6},
		exp: {-100, 100, 1e-6}, normal: {-15, 15, 1e-6},
		gelu: {-9, 9, 3e-4}, geluBackward: {-9, 9, 7e-3},
		lstmForward: {-16, 16, 1e-3}, gruForward: {-16, 16, 2e-3},
		lstmBackward: {-1, 1, 5e-4}, gruBackward: {-1, 1, 1e-5},
	}
	if len(cases) != len(operandWidths) {
		t.Fatalf("%d kernels are tested, of %d", len(cases), len(operandWidths))
	}
	for _, isa := range accelerated() {
		for r, c := range cases {
			if r >= narrow && !isa.HasBF16() {
				continue
			}
			for size := range 4 * 6 * 2 {
				rows, blocks, gap := size%4, size/4%6, size/24*5
				run := func(isa ISA) (buffers [][]float32) {
					rng := rand.New(rand.NewPCG(uint64(r), uint64(size)))
					var operands []Matrix
					for _, width := range operandWidths[r] {
						stride := max(blocks*width, 1) + gap
						buffer := random(rng, rows*stride+2*margin, c.low, c.high)
						buffers = append(buffers, buffer)
						operands = append(operands, Matrix{Data: buffer[margin:], Stride: stride})
					}
					s := scalars(random(rng, len(scalars{}), 0.1, 0.9))
					isa.over(r, rows, blocks, &s, operands)
					return buffers
				}
				got, want := run(isa), run(Portable)
				for i := range want {
					what := fmt.Sprintf("%v, kernel %d, %d rows of %d blocks, operand %d", isa, r, rows, blocks, i)
					agree(t, what, got[i], want[i], c.tolerance)
				}
			}
		}
	}
}

func TestActivationsAreAccurateAndInRange(t *testing.T) {
	const n = 4096
	for _, isa := range accelerated() {
		gates := NewMatrix(n, 4*Block)
		for i := range gates.Data {
			gates.Data[i] = 24 * (float32(i)/float32(len(gates.Data)) - 0.5)
		}
		sums := slices.Clone(gates.Data)
		isa.LSTM(&Step{Output: NewMatrix(n, 1), Memory: NewMatrix(n, 1), Gates: gates, Before: NewMatrix(n, 1)})
		for i, got := range gates.Data {
			want, least := sigmoid(sums[i]), float32(0)
			if i/Block%4 == 2 {
				want, least = tanh(sums[i]), -1
			}
			if !(math.Abs(float64(got-want)) < 5e-5) || got < least || got > 1 {
				t.Fatalf("%v: at %v got %v, want %v", isa, sums[i], got, want)
			}
		}
	}
}

func TestGatesPassNaNOn(t *testing.T) {
	for _, isa := range Available() {
		s := Step{Output: NewMatrix(1, 1), Memory: NewMatrix(1, 1), Gates: NewMatrix(1, 4*Block), Before: NewMatrix(1, 1)}
		s.Gates.Data[0] = float32(math.NaN())
		isa.LSTM(&s)
		if h := s.Output.Data; !math.IsNaN(float64(h[0])) || h[1] != 0 {
			t.Errorf("%v: outputs %v, want NaN and 0", isa, h[:2])
		}
	}
}

func multipliers() []Multiplier {
	var all []Multiplier
	for _, isa := range Available() {
		all = append(all, Multiplier{ISA: isa})
		if isa.HasBF16() || isa == Portable {
			all = append(all, Multiplier{ISA: isa, BF16: true})
		}
	}
	return all
}

// wholeNumbers are small enough for every product to be exact, even in bfloat16.
func wholeNumbers(rng *rand.Rand, rows, cols int) Matrix {
	stride := Pad(cols) + 3
	data := make([]float32, Pad(rows)*stride+margin)
	for i := range data {
		data[i] = float32(rng.IntN(31) - 15)
	}
	return Matrix{data[1:], rows, cols, stride}
}

func transposed(x Matrix) Matrix {
	t := NewMatrix(Pad(x.Cols), x.Rows).Slice(0, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			t.Row(j)[i] = v
		}
	}
	return t
}

func TestProductIsExactOnWholeNumbers(t *testing.T) {
	for _, m := range multipliers() {
		rng := rand.New(rand.NewPCG(1, 2))
		var l Left
		var r Right
		for trial := range 14 * 10 {
			rows, cols, depth := 1+trial%14, Block*(1+trial/14), 1+rng.IntN(37)
			a, b, dst := wholeNumbers(rng, rows, depth), wholeNumbers(rng, depth, cols), wholeNumbers(rng, rows, cols)
			initial := []Matrix{{}, dst, Vector(wholeNumbers(rng, 1, cols).Row(0))}[trial%3]
			want := plainProduct(dst, initial, a, b)
			setSomehow(m, rng, &l, &r, a, b)
			m.Product(dst, initial, &l, &r)
			if !slices.Equal(dst.Data, want) {
				t.Fatalf("%+v, %d×%d×%d:\n got %v\nwant %v", m, rows, depth, cols, dst.Data, want)
			}
		}
	}
}

// setSomehow lays out a and b in one of the ways that there are.
func setSomehow(m Multiplier, rng *rand.Rand, l *Left, r *Right, a, b Matrix) {
	if rng.IntN(4) == 0 && a.Cols > 1 {
		cut := 1 + rng.IntN(a.Cols-1)
		m.JoinLeft(l, a.Columns(0, cut), a.Columns(cut, a.Cols-cut))
		m.SetRight(r, b.Slice(0, cut), b.Slice(cut, b.Rows-cut))
		return
	}
	if rng.IntN(2) == 0 {
		m.SetLeft(l, a)
	} else {
		m.SetLeftTransposed(l, transposed(a))
	}
	switch rng.IntN(3) {
	case 0:
		m.SetRight(r, b)
	case 1:
		m.ViewRight(r, b, nil)
	default:
		m.SetRightTransposed(r, transposed(b))
	}
}

func TestViewRightAddsRows(t *testing.T) {
	for _, m := range multipliers() {
		for rows := 1; rows < 6; rows++ {
			rng := rand.New(rand.NewPCG(5, 6))
			x, sum := wholeNumbers(rng, rows, 3*Block), wholeNumbers(rng, 1, 3*Block)
			want := plainProduct(sum, sum, Vector(slices.Repeat([]float32{1}, rows)), x)
			if m.ViewRight(new(Right), x, sum.Row(0)); !slices.Equal(sum.Data, want) {
				t.Fatalf("%+v, %d rows:\n got %v\nwant %v", m, rows, sum.Data, want)
			}
		}
	}
}

// plainProduct returns what a product should leave in dst.Data.
func plainProduct(dst, initial, a, b Matrix) []float32 {
	want := slices.Clone(dst.Data)
	for i := range dst.Rows {
		for j := range dst.Cols {
			var sum float32
			if initial.Data != nil {
				sum = initial.Row(i)[j]
			}
			for k, factor := range a.Row(i) {
				sum += factor * b.Row(k)[j]
			}
			want[i*dst.Stride+j] = sum
		}
	}
	return want
}

func TestNorm(t *testing.T) {
	for _, isa := range Available() {
		for _, n := range []int{0, 16, 256, 784} {
			if got, want := isa.Norm(slices.Repeat([]float32{-3}, n)), 3*math.Sqrt(float64(n)); math.Abs(got-want) > 1e-9 {
				t.Errorf("%v: the norm of %d threes is %v, want %v", isa, n, got, want)
			}
		}
	}
}

func TestNoiseHasItsDistribution(t *testing.T) {
	const rows, cols, rate = 500, 96, 0.2
	for _, isa := range Available() {
		n := NewNoise(rows, cols)
		rng := rand.New(rand.NewPCG(3, 4))
		for row := range rows {
			n.SetKey(row, rng.Uint32())
		}
		// Both have mean 1 and variance 0.25; they differ in the share below 0.1.
		for below, draw := range map[float64]func(*Noise, int, float64){rate: isa.Bernoulli, 0.0359: isa.Gaussian} {
			draw(n, rows, rate)
			var got [4]float64
			for i, x := range n.Mask.Data {
				got[0] += float64(x)
				got[1] += float64((x - 1) * (x - 1))
				got[2] += float64((x - 1) * (n.Mask.Data[(i+1)%(rows*cols)] - 1))
				if x < 0.1 {
					got[3]++
				}
			}
			for i, want := range []float64{1, rate / (1 - rate), 0, below} {
				if mean := got[i] / (rows * cols); math.Abs(mean-want) > 0.007 {
					t.Errorf("%v: statistic %d is %.4f, want %.4f", isa, i, mean, want)
				}
			}
		}
	}
}

//go:noinline
func half(x float32) float32 { return x / 2 }

func TestFlushingDenormalsDoesNotLeak(t *testing.T) {
	const smallestNormal = 0x1p-126
	flushes := func() bool { return math.Float32bits(half(smallestNormal)) == 0 }
	var others sync.WaitGroup
	FlushingDenormals(func() {
		for range 8 {
			others.Go(func() {
				if flushes() {
					t.Error("another goroutine flushes denormals")
				}
			})
		}
		others.Wait()
		if got, want := flushes(), flushDenormals != 0; got != want {
			t.Errorf("flushing is %v, want %v", got, want)
		}
	})
	if flushes() {
		t.Error("the mode was not restored")
	}
}

func TestSelect(t *testing.T) {
	for _, want := range Available() {
		t.Setenv(Variable, want.String())
		if got, err := Select(); got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	t.Setenv(Variable, "mmx")
	if _, err := Select(); err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("got error %v, want the choices", err)
	}
}

func TestFloatsStartOnACacheLine(t *testing.T) {
	for n := 1; n < 100; n++ {
		if address := uintptr(unsafe.Pointer(&Floats(n)[0])); address%64 != 0 {
			t.Fatalf("%d floats start at %#x", n, address)
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, m := range multipliers() {
		for _, size := range [][3]int{{32, 32, 128}, {32, 96, 384}, {32, 384, 96}, {128, 256, 1024}} {
			rows, depth, cols := size[0], size[1], size[2]
			b.Run(fmt.Sprintf("%v/bf16=%v/%dx%dx%d", m.ISA, m.BF16, rows, depth, cols), func(b *testing.B) {
				var l Left
				var r Right
				dst := NewMatrix(rows, cols)
				m.SetLeft(&l, NewMatrix(rows, depth))
				m.SetRight(&r, NewMatrix(depth, cols))
				for b.Loop() {
					m.Product(dst, dst, &l, &r)
				}
				b.ReportMetric(2*float64(rows*depth*cols)*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
			})
		}
	}
}

func BenchmarkGates(b *testing.B) {
	const rows, units = 16, 64
	state := func() Matrix { return NewMatrix(rows, units) }
	gates := func() Matrix { return NewMatrix(rows, 4*units) }
	s := Step{Output: state(), Memory: state(), Gates: gates(), Before: state(), Recurrent: gates()}
	d := StepGradient{Later: state(), Above: state(), Carried: state(), Gates: gates(), Recurrent: gates()}
	for _, isa := range Available() {
		for name, step := range map[string]func(){
			"lstm": func() { isa.LSTM(&s) }, "lstm-backward": func() { isa.LSTMBackward(&s, &d) },
			"gru": func() { isa.GRU(&s) }, "gru-backward": func() { isa.GRUBackward(&s, &d) },
		} {
			b.Run(isa.String()+"/"+name, func(b *testing.B) {
				for b.Loop() {
					step()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows*units/Block), "ns/block")
			})
		}
	}
}
