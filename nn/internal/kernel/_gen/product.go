package main

import "fmt"

// The largest tile of a product on any machine.
const (
	tileRows      = 6
	maxTileBlocks = 4
)

// tiles lists a routine for each size of tile, in the order that
// kernel.tileRoutine expects.
func tiles() []routine {
	var all []routine
	for _, bf16 := range []bool{false, true} {
		for blocks := 1; blocks <= maxTileBlocks; blocks++ {
			for rows := 1; rows <= tileRows; rows++ {
				name := fmt.Sprintf("tile%dx%d", rows, blocks*block)
				if bf16 {
					name += "BF16"
				}
				all = append(all, routine{
					name,
					func(m machine) { tile(m, rows, blocks, bf16) },
					func(s spec) bool { return blocks <= s.tileBlocks && (s.bf16 || !bf16) },
				})
			}
		}
	}
	return all
}

// tile computes dst = initial + left·panel for arguments.rows tiles, one below
// the other. A tile's sums stay in registers over the whole depth,
// arguments.count; each step reads one row of the panel and one factor from
// each row of left, arguments.step bytes on from the last.
func tile(m machine, rows, blocks int, bf16 bool) {
	const dstOperand, initialOperand, leftOperand, panelOperand = 0, 1, 2, 3
	const tilesLeft, depthLeft, dst, initial, panel, index, left word = 1, 2, 3, 4, 5, 6, 7
	size := m.spec().vectorBytes()
	width := blocks * block / m.spec().lanes
	sum := func(row, column int) vector { return vector(row*width + column) }
	panelRow := vector(rows * width)
	factors := panelRow + vector(width)
	eachSum := func(move func(vector, word, int), base word, operand int) {
		for r := range rows {
			for c := range width {
				move(sum(r, c), base, c*size)
			}
			m.addArgument(base, argStride(operand))
		}
	}
	below := func(dst, src word) {
		if dst != src {
			m.copyWord(dst, src)
		}
		m.addArgument(dst, argStride(leftOperand))
	}

	m.argument(tilesLeft, argRows)
	m.argument(dst, argPointer(dstOperand))
	m.argument(initial, argPointer(initialOperand))
	m.argument(left, argPointer(leftOperand))
	m.label("tile")
	eachSum(m.load, initial, initialOperand)
	for r := range word(rows - 1) {
		below(left+r+1, left+r)
	}
	m.argument(panel, argPointer(panelOperand))
	m.argument(depthLeft, argCount)
	m.clearWord(index)

	m.label("depth")
	for c := range width {
		m.load(panelRow+vector(c), panel, c*size)
	}
	for r := range rows {
		factor := factors + vector(r%2)
		m.loadFactor(factor, left+word(r), index)
		for c := range width {
			m.accumulate(sum(r, c), panelRow+vector(c), factor, bf16)
		}
	}
	m.addArgument(panel, argStride(panelOperand))
	m.addArgument(index, argStep)
	m.countDown(depthLeft, "depth")

	eachSum(m.store, dst, dstOperand)
	below(left, left+word(rows-1))
	m.countDown(tilesLeft, "tile")
}

// peak does nothing but multiply-adds, arguments.count times on all registers
// but two, to measure the most that a core can do.
func peak(m machine, bf16 bool) {
	const roundsLeft word = 1
	sums := vector(m.spec().vectors - 2)
	for v := range sums + 2 {
		m.constant(v, 0)
	}
	m.argument(roundsLeft, argCount)
	m.label("round")
	for v := range sums {
		m.accumulate(v, sums, sums+1, bf16)
	}
	m.countDown(roundsLeft, "round")
}

// transpose writes the transpose of a 16×16 matrix, operand 1, to operand 0,
// in squares as wide as a vector.
func transpose(m machine) {
	const dst, src word = 1, 2
	lanes := m.spec().lanes
	for column := 0; column < block; column += lanes {
		m.argument(src, argPointer(1))
		for row := 0; row < block; row += lanes {
			for v := range vector(lanes) {
				m.load(v, src, 4*column)
				m.addArgument(src, argStride(1))
			}
			m.argument(dst, argPointer(0))
			for range column {
				m.addArgument(dst, argStride(0))
			}
			for _, v := range transposeSquare(m, lanes) {
				m.store(v, dst, 4*row)
				m.addArgument(dst, argStride(0))
			}
		}
	}
}

// transposeSquare transposes the first n registers by log₂ n perfect shuffles,
// and returns the registers that hold the new rows.
func transposeSquare(m machine, n int) []vector {
	var rows []vector
	for v := range vector(n) {
		rows = append(rows, v)
	}
	low, high := vector(n), vector(n+1)
	for round := 1; round < n; round *= 2 {
		var next []vector
		for i := range n / 2 {
			m.zip(low, high, rows[i], rows[i+n/2])
			next = append(next, low, high)
			low, high = rows[i], rows[i+n/2]
		}
		rows = next
	}
	return rows
}
