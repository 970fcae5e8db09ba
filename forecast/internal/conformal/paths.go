package conformal

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// maxScore keeps one wild error from deciding every correlation.
const maxScore = 5

// Factor returns rows F with FᵀF the correlation of errors between steps. Its columns have
// unit length. Errors are not centred, since a bias adds up along a path as any shared error does.
func (e *Errors) Factor() [][]float64 {
	e.factorOnce.Do(func() { e.factor = e.factorise() })
	return e.factor
}

func (e *Errors) factorise() [][]float64 {
	rows := e.wholePaths()
	if len(rows) > e.Steps {
		tall := mat.NewDense(len(rows), e.Steps, nil)
		for i, row := range rows {
			tall.SetRow(i, row)
		}
		var qr mat.QR
		var upper mat.Dense
		qr.Factorize(tall)
		qr.RTo(&upper)
		rows = rows[:e.Steps]
		for i, row := range rows {
			mat.Row(row, i, &upper)
		}
	}
	for step := range e.Steps {
		length := 0.0
		for _, row := range rows {
			length += row[step] * row[step]
		}
		for _, row := range rows {
			if length == 0 {
				row[step] = 1 / math.Sqrt(float64(len(rows)))
			} else {
				row[step] /= math.Sqrt(length)
			}
		}
	}
	return rows
}

// wholePaths returns the paths that reach about as far as any. A gap in one counts as no
// error, and steps past the end of all of them repeat the path from its start.
func (e *Errors) wholePaths() [][]float64 {
	ends, longest := make([]int, len(e.Scores)/e.Steps), 1
	for i, score := range e.Scores {
		if !isNaN(score) {
			ends[i/e.Steps] = i%e.Steps + 1
			longest = max(longest, i%e.Steps+1)
		}
	}
	var rows [][]float64
	for path, end := range ends {
		if end < longest {
			continue
		}
		row := make([]float64, e.Steps)
		for step := range row {
			if score := float64(e.Scores[path*e.Steps+step%longest]); !math.IsNaN(score) {
				row[step] = min(max(score, -maxScore), maxScore)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// SumVariance returns the variance of the sum of the first steps, given each one's sd. The
// errors of a few paths may cancel by luck, so the fewer they are, the less it may fall below
// that of independent steps.
func (e *Errors) SumVariance(sds []float64) float64 {
	variance := 0.0
	for _, row := range e.Factor() {
		sum := floats.Dot(row[:len(sds)], sds)
		variance += sum * sum
	}
	return max(variance, floats.Dot(sds, sds)*priorPaths/(priorPaths+e.paths(len(sds))))
}

// Weight returns how much the errors of sums of so many steps count against a prior, from 0 to 1.
func (e *Errors) Weight(steps int) float64 { return e.paths(steps) / (e.paths(steps) + priorPaths) }

// Draw fills a path with standard normals, correlated as the errors were. A few paths show
// only a few shapes, so each step then gets a share of noise of its own.
func (e *Errors) Draw(path []float64, random *rand.Rand) {
	clear(path)
	for _, row := range e.Factor() {
		floats.AddScaled(path, random.NormFloat64(), row[:len(path)])
	}
	if paths := e.paths(e.Steps); paths < priorPaths {
		own := 1 / (2 + paths)
		for step, shared := range path {
			path[step] = math.Sqrt(1-own)*shared + math.Sqrt(own)*random.NormFloat64()
		}
	}
}
