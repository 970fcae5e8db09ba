package kernel

import "unsafe"

// Block is the number of floats that kernels treat as a unit.
const Block = 16

// Pad rounds n up to whole blocks.
func Pad(n int) int { return (n + Block - 1) &^ (Block - 1) }

// Floats returns n zeros that start on a cache line.
func Floats(n int) []float32 {
	buffer := make([]float32, n+Block)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0])) % (4 * Block) / 4)
	return buffer[skip : skip+n : skip+n]
}

// A Matrix is a view of floats, row after row. Each row has room for Pad(Cols)
// of them, and kernels read and write that padding too. A Stride of 0 repeats
// one row.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Floats(rows * Pad(cols)), rows, cols, Pad(cols)}
}

// Vector views x as a row that repeats for as many rows as are read. Its length
// must be whole blocks.
func Vector(x []float32) Matrix { return Matrix{x, 1, len(x), 0} }

// Blocks views rows of one block each as a matrix.
func Blocks(rows [][Block]float32) Matrix {
	return Matrix{unsafe.Slice(&rows[0][0], len(rows)*Block), len(rows), Block, Block}
}

// Row returns row i without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns n rows, from the given one on.
func (m Matrix) Slice(from, n int) Matrix { return Matrix{m.Data[from*m.Stride:], n, m.Cols, m.Stride} }

// Columns returns n columns, from the given one on.
func (m Matrix) Columns(from, n int) Matrix { return Matrix{m.Data[from:], m.Rows, n, m.Stride} }

// check panics unless m holds so many rows of the given width.
func (m *Matrix) check(rows, width int) { _ = m.Data[(rows-1)*m.Stride+max(width, 1)-1] }

// grow returns n floats, reusing the buffer if it is large enough.
func grow(buffer []float32, n int) []float32 {
	if n > cap(buffer) {
		return Floats(n)
	}
	return buffer[:n]
}
