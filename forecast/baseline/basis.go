package baseline

import "gonum.org/v1/gonum/blas/blas64"

// A basis is the Legendre polynomials on the range of the data. They span the
// same curves as the powers of x, but stay well conditioned where the powers
// do not: at degree 10, or when x is a year.
type basis struct{ centre, radius float64 }

// at writes the first len(phi) polynomials at x.
func (b basis) at(x float64, phi []float64) {
	u := (x - b.centre) / b.radius
	previous, current := 0.0, 1.0
	for k := range phi {
		phi[k] = current
		n := float64(k)
		previous, current = current, ((2*n+1)*u*current-n*previous)/(n+1)
	}
}

// powers returns the matrix whose row j turns n coefficients in the basis into
// the coefficient of x^j.
func (b basis) powers(n int) [][]float64 {
	rows := identity(n)
	for k := 1; k < n; k++ {
		m := float64(k - 1)
		for j := range k + 1 {
			timesU := -b.centre / b.radius * rows[j][k-1]
			if j > 0 {
				timesU += rows[j-1][k-1] / b.radius
			}
			rows[j][k] = (2*m + 1) * timesU / (m + 1)
			if k > 1 {
				rows[j][k] -= m * rows[j][k-2] / (m + 1)
			}
		}
	}
	return rows
}

func identity(n int) [][]float64 {
	rows, cells := make([][]float64, n), make([]float64, n*n)
	for i := range rows {
		rows[i] = cells[i*n : (i+1)*n]
		rows[i][i] = 1
	}
	return rows
}

// A factor is the R of a QR factorisation, built a row at a time by Givens
// rotations. It needs no room for the rows, and tolerates rows of very
// different sizes. The last column is the right-hand side.
type factor struct {
	size  int
	cells []float64
}

func newFactor(size int) factor { return factor{size, make([]float64, size*size)} }

func (f factor) row(i int) []float64 { return f.cells[i*f.size : (i+1)*f.size] }

// add rotates one more row into the factor, and destroys it.
func (f factor) add(row []float64) {
	for i := range f.size {
		if row[i] == 0 {
			continue
		}
		kept := f.row(i)
		c, s, r, _ := blas64.Rotg(kept[i], row[i])
		kept[i] = r
		for j := i + 1; j < f.size; j++ {
			kept[j], row[j] = c*kept[j]+s*row[j], c*row[j]-s*kept[j]
		}
	}
}
