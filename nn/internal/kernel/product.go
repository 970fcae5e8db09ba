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

// A Right is the second factor of a product, [depth][cols]. It is read in panels:
// strips of columns as wide as a tile. The zero value is ready for use, and
// reuses its memory.
type Right struct {
	words       []float32
	depth       int // in words
	blocks      int
	panelBlocks int
	stride      int // between rows; 0 if each panel is contiguous
	buffer      []float32
	transposed  []float32
}

// panel returns the start, width and stride of the strip at the given block.
func (r *Right) panel(block int) (start, width, stride int) {
	width = Block * min(r.panelBlocks, r.blocks-block)
	if r.stride > 0 {
		return block * Block, width, r.stride
	}
	return block * Block * r.depth, width, width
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

// JoinLeft sets l to a and b side by side, to meet a [Right] of two matrices.
func (m Multiplier) JoinLeft(l *Left, a, b Matrix) {
	move, first := copyRows, m.words(a.Cols)
	if m.BF16 {
		move = narrow
	}
	stride := Pad(first + m.words(Pad(b.Cols)))
	l.buffer = grow(l.buffer, a.Rows*stride)
	m.ISA.each(move, nil, Matrix{l.buffer, a.Rows, a.Cols, stride}, a)
	m.ISA.each(move, nil, Matrix{l.buffer[first:], a.Rows, b.Cols, stride}, b) // over the padding of a
	l.words, l.rows, l.depth, l.rowStride, l.depthStride = l.buffer, a.Rows, first+m.words(b.Cols), stride, 1
}

// SetLeftTransposed sets l to xᵀ.
func (m Multiplier) SetLeftTransposed(l *Left, x Matrix) {
	if m.BF16 {
		x = m.paired(&l.buffer, x, nil)
	}
	l.words, l.rows, l.depth, l.rowStride, l.depthStride = x.Data, x.Cols, x.Rows, 1, x.Stride
}

// pairRows packs each two rows of x into one of dst, the last with zeros if need
// be. It adds all the rows to sum, unless that is nil.
func (m Multiplier) pairRows(dst, x Matrix, sum []float32) {
	pair := func(dst, even, odd Matrix) {
		if sum == nil {
			m.ISA.each(pairRows, nil, dst, even, odd)
		} else {
			m.ISA.each(pairAndAddRows, nil, dst, even, odd, Vector(sum))
		}
	}
	if whole := x.Rows / 2; whole > 0 {
		pair(dst.Slice(0, whole), Matrix{Data: x.Data, Stride: 2 * x.Stride}, Matrix{Data: x.Data[x.Stride:], Stride: 2 * x.Stride})
	}
	if x.Rows%2 == 1 {
		last := dst.Slice(x.Rows/2, 1)
		clear(last.Data[:Pad(last.Cols)])
		pair(last, x.Slice(x.Rows-1, 1), last)
	}
}

// paired returns x with its rows in pairs, in the buffer.
func (m Multiplier) paired(buffer *[]float32, x Matrix, sum []float32) Matrix {
	// An odd number of cache lines to a row spreads a column over the cache's sets.
	rows, stride := m.words(x.Rows), Pad(x.Cols)|Block
	*buffer = grow(*buffer, rows*stride)
	pairs := Matrix{*buffer, rows, x.Cols, stride}
	m.pairRows(pairs, x, sum)
	return pairs
}

func (m Multiplier) shapeRight(r *Right, x Matrix) {
	r.depth, r.blocks, r.panelBlocks = m.words(x.Rows), Pad(x.Cols)/Block, 1
	if m.ISA == AVX512 || m.ISA == Portable {
		panels := (r.blocks + tileBlocks - 1) / tileBlocks
		r.panelBlocks = (r.blocks + panels - 1) / panels
	}
}

// ViewRight sets r to x with the least work, for a product or two; in float32 it
// is only a view. On the way it adds the rows of x to sum, unless that is nil.
func (m Multiplier) ViewRight(r *Right, x Matrix, sum []float32) {
	m.shapeRight(r, x)
	if m.BF16 {
		x = m.paired(&r.buffer, x, sum)
	} else if sum != nil {
		m.ISA.addRows(sum, x)
	}
	r.words, r.stride = x.Data, x.Stride
}

// SetRight sets r to a copy of the matrices, one above the other, in contiguous
// panels, for many products.
func (m Multiplier) SetRight(r *Right, parts ...Matrix) {
	m.shapeRight(r, parts[0])
	for _, x := range parts[1:] {
		r.depth += m.words(x.Rows)
	}
	r.buffer = grow(r.buffer, r.depth*r.blocks*Block)
	r.words, r.stride = r.buffer, 0
	for b := 0; b < r.blocks; b += r.panelBlocks {
		start, width, stride := r.panel(b)
		for _, x := range parts {
			panel, strip := Matrix{r.words[start:], m.words(x.Rows), width, stride}, x.Columns(b*Block, width)
			if m.BF16 {
				m.pairRows(panel, strip, nil)
			} else {
				m.ISA.Copy(panel, strip)
			}
			start += panel.Rows * stride
		}
	}
}

// SetRightTransposed sets r to xᵀ. The rows of x, too, must be padded to whole blocks.
func (m Multiplier) SetRightTransposed(r *Right, x Matrix) {
	stride := Pad(x.Rows) | Block
	r.transposed = grow(r.transposed, Pad(x.Cols)*stride)
	t := Matrix{r.transposed, x.Cols, x.Rows, stride}
	m.ISA.transpose(t, x)
	m.SetRight(r, t)
}

// transpose works on whole square blocks.
func (isa ISA) transpose(dst, src Matrix) {
	rows, cols := Pad(src.Rows), Pad(src.Cols)
	if isa == Portable {
		transposeGo(dst, src, rows, cols)
		return
	}
	dst.check(cols, rows)
	src.check(rows, cols)
	var a arguments
	a.strides[0], a.strides[1] = 4*dst.Stride, 4*src.Stride
	for i := 0; i < rows; i += Block {
		for j := 0; j < cols; j += Block {
			a.pointers[0], a.pointers[1] = &dst.Data[j*dst.Stride+i], &src.Data[i*src.Stride+j]
			isa.call(transpose, &a)
		}
	}
}

// Product sets dst = initial + l·r. The initial value may be dst itself, a
// [Vector] such as a bias, or the zero Matrix for none. Rows of r beyond the
// depth of l are left out. A row of dst depends only on the same row of l, bit
// for bit.
func (m Multiplier) Product(dst, initial Matrix, l *Left, r *Right) {
	if l.depth > r.depth {
		panic("kernel: the left factor is deeper than the right")
	}
	// Every panel starts from the same zeros.
	start, startStride, startStep := zeros[:], 0, 0
	if initial.Data != nil {
		initial.check(l.rows, r.blocks*Block)
		start, startStride, startStep = initial.Data, initial.Stride, Block
	}
	if m.ISA == Portable {
		productGo(dst, initial, l, r, m.BF16)
		return
	}
	dst.check(l.rows, r.blocks*Block)
	_ = l.words[(l.rows-1)*l.rowStride+(l.depth-1)*l.depthStride]
	var a arguments
	a.count, a.step = l.depth, 4*l.depthStride
	a.strides[0], a.strides[1], a.strides[2] = 4*dst.Stride, 4*startStride, 4*l.rowStride

	// Tiles have two heights that differ by one, since a short tile at the end
	// would leave the multipliers idle.
	tiles := (l.rows + tileRows - 1) / tileRows
	height, taller := l.rows/tiles, l.rows%tiles
	for b := 0; b < r.blocks; b += r.panelBlocks {
		panel, width, stride := r.panel(b)
		_ = r.words[panel+(r.depth-1)*stride+width-1]
		a.pointers[3], a.strides[3] = &r.words[panel], 4*stride
		run := func(row, height, tiles int) {
			a.pointers[0] = &dst.Data[row*dst.Stride+b*Block]
			a.pointers[1] = &start[row*startStride+b*startStep]
			a.pointers[2], a.rows = &l.words[row*l.rowStride], tiles
			m.ISA.call(m.tileRoutine(height, width), &a)
		}
		if taller > 0 {
			run(0, height+1, taller)
		}
		run(taller*(height+1), height, tiles-taller)
	}
}

func (m Multiplier) tileRoutine(rows, cols int) routine {
	first := tile1x16
	if m.BF16 {
		first = tile1x16BF16
	}
	return first + routine((cols/Block-1)*tileRows+rows-1)
}
