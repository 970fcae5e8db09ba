package baseline_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/forecast/baseline"
)

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

func float(r *big.Rat) float64 {
	v, _ := r.Float64()
	return v
}

func exactPowers(x float64, n int) []*big.Rat {
	phi := []*big.Rat{rat(1)}
	for len(phi) < n {
		phi = append(phi, times(phi[len(phi)-1], rat(x)))
	}
	return phi
}

func exactDot(a, b []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for i := range a {
		sum.Add(sum, times(a[i], b[i]))
	}
	return sum
}

// closedForm returns w and S by Gauss–Jordan elimination on [S⁻¹ | I | βΦᵀy].
func closedForm(x, y []float64, n int, alpha, beta float64) (w []*big.Rat, s [][]*big.Rat) {
	rows := make([][]*big.Rat, n)
	for i := range rows {
		for range 2*n + 1 {
			rows[i] = append(rows[i], new(big.Rat))
		}
		rows[i][i], rows[i][n+i] = rat(alpha), rat(1)
	}
	for k := range x {
		phi := exactPowers(x[k], n)
		for i, row := range rows {
			weighted := times(rat(beta), phi[i])
			for j := range n {
				row[j].Add(row[j], times(weighted, phi[j]))
			}
			row[2*n].Add(row[2*n], times(weighted, rat(y[k])))
		}
	}
	for i, pivot := range rows {
		inverse := new(big.Rat).Inv(pivot[i])
		for _, cell := range pivot {
			cell.Mul(cell, inverse)
		}
		for k, row := range rows {
			multiple := new(big.Rat).Set(row[i])
			for j := 0; j < len(row) && k != i; j++ {
				row[j].Sub(row[j], times(multiple, pivot[j]))
			}
		}
	}
	for _, row := range rows {
		w, s = append(w, row[2*n]), append(s, row[n:2*n])
	}
	return w, s
}

// noisySine is the textbook case: sin 2πx + N(0, 0.3²) at n even points.
func noisySine(n int) (x, y []float64) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for i := range n {
		x = append(x, float64(i)/float64(n-1))
		y = append(y, math.Sin(2*math.Pi*x[i])+0.3*random.NormFloat64())
	}
	return x, y
}

func checkClosedForm(t *testing.T, model baseline.Polynomial, x, y, at []float64, tolerance float64) {
	t.Helper()
	posterior := mustFit(t, model, x, y)
	w, s := closedForm(x, y, *model.Degree+1, model.Alpha, model.Beta)
	var worst float64
	compare := func(got, want float64) { worst = max(worst, math.Abs(got-want)/max(math.Abs(want), 1)) }
	means, variances := posterior.Coefficients()
	for i := range w {
		compare(means[i], float(w[i]))
		compare(variances[i], float(s[i][i]))
	}
	for _, point := range at {
		phi := exactPowers(point, len(w))
		var sPhi []*big.Rat
		for _, row := range s {
			sPhi = append(sPhi, exactDot(row, phi))
		}
		mean, variance := posterior.At(point)
		compare(mean, float(exactDot(phi, w)))
		compare(variance, 1/model.Beta+float(exactDot(phi, sPhi)))
	}
	t.Logf("%d points: worst error %.1e", len(x), worst)
	if !(worst <= tolerance) {
		t.Errorf("%d points: off the closed form by %g", len(x), worst)
	}
}

func TestTextbookCaseMatchesExactRationals(t *testing.T) {
	for _, n := range []int{4, 5, 10, 100} {
		x, y := noisySine(n)
		checkClosedForm(t, baseline.Polynomial{Degree: new(9), Alpha: 1e-4, Beta: 1 / 0.09}, x, y, []float64{0, 0.125, 0.5, 0.875, 1}, 1e-8)
	}
}

func TestPowersOfYearsMatchExactRationals(t *testing.T) {
	x, y := noisySine(17)
	for i := range x {
		x[i] = 1981 + 8*x[i]
	}
	at := []float64{1981, 1985.5, 1990}
	checkClosedForm(t, baseline.Polynomial{Degree: new(3), Alpha: 1e-4, Beta: 10}, x, y, at, 1e-8)
	// Ninth powers of years span 29 orders of magnitude; about five digits survive.
	checkClosedForm(t, baseline.Polynomial{Degree: new(9), Alpha: 1e-4, Beta: 10}, x, y, at, 1e-4)
}

// readNIST returns the points, and the certified coefficients with their
// standard deviations, of a NIST StRD file.
func readNIST(t *testing.T, name string) (x, y, coefficients, sds []float64) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "data", "nist", name+".dat"))
	if err != nil {
		t.Skipf("real data is absent: %v", err)
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		var numbers []float64
		for _, field := range fields {
			if v, err := strconv.ParseFloat(field, 64); err == nil {
				numbers = append(numbers, v)
			}
		}
		switch {
		case len(numbers) != 2:
		case len(fields) == 2:
			y, x = append(y, numbers[0]), append(x, numbers[1])
		case len(fields) == 3 && fields[0][0] == 'B':
			coefficients, sds = append(coefficients, numbers[0]), append(sds, numbers[1])
		}
	}
	return x, y, coefficients, sds
}

func TestVanishingPriorGivesCertifiedCoefficients(t *testing.T) {
	for name, degree := range map[string]int{"Filip": 10, "Pontius": 2, "Wampler1": 5, "Wampler4": 5} {
		x, y, want, sds := readNIST(t, name)
		got, variances := mustFit(t, baseline.Polynomial{Degree: &degree, Alpha: 1e-30}, x, y).Coefficients()
		var worst float64
		for i := range got {
			worst = max(worst, math.Abs(got[i]/want[i]-1))
			if sd := math.Sqrt(variances[i]); math.Abs(sd-sds[i]) > 1e-6*max(sds[i], math.Abs(want[i])) {
				t.Errorf("%s: B%d has sd %g, want %g", name, i, sd, sds[i])
			}
		}
		t.Logf("%s: %.1f digits", name, -math.Log10(worst))
		if !(worst <= 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
