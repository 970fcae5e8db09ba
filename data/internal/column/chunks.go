// Package column stores a table's columns compactly as its rows stream by, and
// then settles, once for each column, how its cells are to be read.
package column

import (
	"encoding/binary"
	"iter"
	"slices"
	"unsafe"
)

// Chunks is a list of whole numbers that grows without copying. Each chunk is packed once it is
// full, so times and labels take a few bits a row in whatever order the rows come.
type Chunks[T ~uint8 | ~int32 | ~int64] struct {
	chunks []chunk
	length int
	spare  []byte // what the last chunk to be packed has left behind
}

// Len returns the number of elements.
func (c *Chunks[T]) Len() int { return c.length }

// At returns element i.
func (c *Chunks[T]) At(i int) T {
	k := &c.chunks[i>>chunkBits]
	bit := uint(i) % chunkSize * k.width
	return T(binary.LittleEndian.Uint64(k.data[bit/8:])>>(bit%8)&k.mask*k.stride + k.base)
}

// Append adds an element.
func (c *Chunks[T]) Append(x T) {
	i := uint(c.length) % chunkSize
	if i == 0 {
		if c.length > 0 {
			c.pack(len(c.chunks) - 1)
		}
		c.chunks = append(c.chunks, c.plain())
	}
	k := &c.chunks[len(c.chunks)-1]
	k.data = binary.LittleEndian.AppendUint64(k.data[:i*c.size()], uint64(x))
	c.length++
}

// Set replaces element i. Its chunk stays unpacked, unless [Chunks.Edit] gave the index.
func (c *Chunks[T]) Set(i int, x T) {
	k := &c.chunks[i>>chunkBits]
	if k.packed {
		c.unpack(i >> chunkBits)
	}
	word := k.data[uint(i)%chunkSize*c.size():]
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&^k.mask|uint64(x)&k.mask)
}

// Edit yields every index in order, and packs again each chunk that it leaves behind.
func (c *Chunks[T]) Edit() iter.Seq[int] { return visit(c.length, c.pack) }

func visit(length int, leave func(chunk int)) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range length {
			if i > 0 && uint(i)%chunkSize == 0 {
				leave(i>>chunkBits - 1)
			}
			if !yield(i) {
				return
			}
		}
	}
}

// unlike yields the indexes in order, but only the first of a chunk whose elements differ by multiples of modulus.
func (c *Chunks[T]) unlike(modulus uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < c.length && yield(i); i++ {
			if k := &c.chunks[i>>chunkBits]; k.packed && (k.width == 0 || k.stride%modulus == 0) {
				i += chunkSize - 1
			}
		}
	}
}

// size returns the bytes of an element that is not packed.
func (c *Chunks[T]) size() uint { return uint(unsafe.Sizeof(T(0))) }

// plain returns an empty chunk that holds its elements as they are.
func (c *Chunks[T]) plain() chunk {
	k := chunk{data: c.spare[:0], stride: 1, width: 8 * c.size(), mask: 1<<(8*c.size()) - 1}
	if c.spare = nil; k.data == nil && c.length > 0 {
		k.data = make([]byte, 0, bytesFor(k.width))
	}
	return k
}

// pack narrows a full chunk, if that saves anything.
func (c *Chunks[T]) pack(index int) {
	k := &c.chunks[index]
	if k.packed {
		return
	}
	var values [chunkSize]int64
	for i := range values {
		values[i] = int64(T(binary.LittleEndian.Uint64(k.data[uint(i)*c.size():])))
	}
	c.replace(index, &values)
}

// replace packs values in the place of a plain chunk, and reports whether they were narrow enough.
func (c *Chunks[T]) replace(index int, values *[chunkSize]int64) bool {
	k := &c.chunks[index]
	packed, ok := packChunk(values, k.width)
	if ok {
		*k, c.spare = packed, k.data
	}
	return ok
}

func (c *Chunks[T]) unpack(index int) {
	k := c.plain()
	for i := range uint(chunkSize) {
		k.data = binary.LittleEndian.AppendUint64(k.data[:i*c.size()], uint64(c.At(index<<chunkBits+int(i))))
	}
	c.chunks[index] = k
}

func (c *Chunks[T]) clone() Chunks[T] {
	copied := Chunks[T]{chunks: slices.Clone(c.chunks), length: c.length}
	for i, k := range c.chunks {
		if !k.packed { // packed data never changes
			copied.chunks[i].data = slices.Clone(k.data)
		}
	}
	return copied
}
