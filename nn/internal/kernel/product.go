package kernel

// The largest tile that a routine keeps in registers.
const (
	tileRows   = 6
	tileBlocks = 4
)

// zeros is as wide as a panel.
var zeros [tileBlocks * Block]float32

// A Multiplier multiplies matrices, whose factors it first lays out as a [Left]
// and a [Right]. With BF16 it rounds them to bfloat16, and a 32-bit word holds two
// neighbours along the depth of the product. Sums are float32 either way.
type Multiplier struct {
	ISA  ISA
	BF16 bool // needs ISA.HasBF16, or Portable
}

// A Left is the first factor of a product, [rows][depth]. In float32 it is only a
// view of its matrix. The zero value is ready for use, and reuses its memory.
type Left struct {
	words                  []float32
	rows, depth            int // depth in words
	rowStride, depthStride int
	buffer                 []float32
}

// A Right is the second factor of a product, [depth][cols], copied into panels:
// strips of columns as wide as a tile, each contiguous. The zero value is ready
// for use, and reuses its memory.
type Right struct {
	words       []float32
	depth       int // in words
	blocks      int
	panelBlocks int
	transposed  []float32
}

// panel returns the strip that starts at the given block.
func (r *Right) panel(block int) Matrix {
	width := Block * min(r.panelBlocks, r.blocks-block)
	return Matrix{r.words[block*Block*r.depth:], r.depth, width, width}
}

func (m Multiplier) words(depth int) int {
	if m.BF16 {
		return (depth + 1) / 2
	}
	return depth
}

// SetLeft sets l to x. If x has an odd width, its padding must be finite.
func (m Multiplier) SetLeft(l *Left, x Matrix) {
	if m.BF16 {
		stride := Pad(x.Cols) / 2
		l.buffer = grow(l.buffer, x.Rows*stride)
		pairs := Matrix{l.buffer, x.Rows, x.Cols, stride}
		m.ISA.each(narrow, nil, pairs, x)
		x = pairs
	}
	l.words, l.rows, l.depth, l.rowStride, l.depthStride = x.Data, x.Rows, m.words(x.Cols), x.Stride, 1
}

// SetLeftTransposed sets l to xᵀ.
func (m Multiplier) SetLeftTransposed(l *Left, x Matrix) {
	if m.BF16 {
		// An odd number of cache lines to a row spreads a column over the cache's sets.
		rows, stride := m.words(x.Rows), Pad(x.Cols)|Block
		l.buffer = grow(l.buffer, rows*stride)
		pairs := Matrix{l.buffer, rows, x.Cols, stride}
		m.pairRows(pairs, x)
		x = pairs
	}
	l.words, l.rows, l.depth, l.rowStride, l.depthStride = x.Data, x.Cols, x.Rows, 1, x.Stride
}

// pairRows packs each two rows of x into one of dst, the last with zeros if need be.
func (m Multiplier) pairRows(dst, x Matrix) {
	if whole := x.Rows / 2; whole > 0 {
		even, odd := Matrix{Data: x.Data, Stride: 2 * x.Stride}, Matrix{Data: x.Data[x.Stride:], Stride: 2 * x.Stride}
		m.ISA.each(pairRows, nil, dst.Slice(0, whole), even, odd)
	}
	if x.Rows%2 == 1 {
		last := dst.Slice(x.Rows/2, 1)
		clear(last.Data[:Pad(last.Cols)])
		m.ISA.each(pairRows, nil, last, x.Slice(x.Rows-1, 1), last)
	}
}

// SetRight sets r to x.
func (m Multiplier) SetRight(r *Right, x Matrix) {
	r.depth, r.blocks, r.panelBlocks = m.words(x.Rows), Pad(x.Cols)/Block, 1
	if m.ISA == AVX512 || m.ISA == Portable {
		panels := (r.blocks + tileBlocks - 1) / tileBlocks
		r.panelBlocks = (r.blocks + panels - 1) / panels
	}
	r.words = grow(r.words, r.depth*r.blocks*Block)
	for b := 0; b < r.blocks; b += r.panelBlocks {
		panel := r.panel(b)
		if strip := x.Columns(b*Block, panel.Cols); m.BF16 {
			m.pairRows(panel, strip)
		} else {
			m.ISA.Copy(panel, strip)
		}
	}
}

// SetRightTransposed sets r to xᵀ. The rows of x, too, must be padded to whole blocks.
func (m Multiplier) SetRightTransposed(r *Right, x Matrix) {
	stride := Pad(x.Rows) | Block
	r.transposed = grow(r.transposed, Pad(x.Cols)*stride)
	t := Matrix{r.transposed, x.Cols, x.Rows, stride}
	for i := 0; i < x.Rows; i += Block {
		for j := 0; j < x.Cols; j += Block {
			m.ISA.transpose(t.Slice(j, Block).Columns(i, Block), x.Slice(i, Block).Columns(j, Block))
		}
	}
	m.SetRight(r, t)
}

// transpose writes the transpose of one square block.
func (isa ISA) transpose(dst, src Matrix) {
	if isa == Portable {
		transposeGo(dst, src)
		return
	}
	var a arguments
	a.pointers[0], a.strides[0] = dst.address(Block, Block), 4*dst.Stride
	a.pointers[1], a.strides[1] = src.address(Block, Block), 4*src.Stride
	isa.call(transpose, &a)
}

// Product sets dst = initial + l·r. The initial value may be dst itself, a
// [Vector] such as a bias, or the zero Matrix for none. A row of dst depends
// only on the same row of l, bit for bit.
func (m Multiplier) Product(dst, initial Matrix, l *Left, r *Right) {
	if l.depth != r.depth {
		panic("kernel: the factors differ in depth")
	}
	for b := 0; b < r.blocks; b += r.panelBlocks {
		panel, start := r.panel(b), Vector(zeros[:])
		if initial.Data != nil {
			start = initial.Columns(b*Block, panel.Cols)
		}
		if strip := dst.Columns(b*Block, panel.Cols); m.ISA == Portable {
			panelProductGo(strip, start, l, panel, m.BF16)
		} else {
			m.panelProduct(&strip, &start, l, &panel)
		}
	}
}

// panelProduct covers the rows with tiles of two heights that differ by one,
// since a short tile at the end would leave the multipliers idle.
func (m Multiplier) panelProduct(dst, initial *Matrix, l *Left, panel *Matrix) {
	_ = l.words[(l.rows-1)*l.rowStride+(l.depth-1)*l.depthStride]
	a := arguments{count: l.depth, step: 4 * l.depthStride}
	a.pointers[0], a.strides[0] = dst.address(l.rows, panel.Cols), 4*dst.Stride
	a.pointers[1], a.strides[1] = initial.address(l.rows, panel.Cols), 4*initial.Stride
	a.pointers[2], a.strides[2] = &l.words[0], 4*l.rowStride
	a.pointers[3] = &panel.Data[0]

	tiles := (l.rows + tileRows - 1) / tileRows
	height, taller := l.rows/tiles, l.rows%tiles
	if taller > 0 {
		a.rows = taller
		m.ISA.call(m.tileRoutine(height+1, panel.Cols), &a)
		done := taller * (height + 1)
		a.pointers[0] = &dst.Data[done*dst.Stride]
		a.pointers[1] = &initial.Data[done*initial.Stride]
		a.pointers[2] = &l.words[done*l.rowStride]
	}
	a.rows = tiles - taller
	m.ISA.call(m.tileRoutine(height, panel.Cols), &a)
}

func (m Multiplier) tileRoutine(rows, cols int) routine {
	first := tile1x16
	if m.BF16 {
		first = tile1x16BF16
	}
	return first + routine((cols/Block-1)*tileRows+rows-1)
}
