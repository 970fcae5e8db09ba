package column

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/plume-forecast/plume/data/internal/civil"
)

const (
	chunkBits = 11
	chunkSize = 1 << chunkBits

	// maxWidth is the most bits that one load of eight bytes holds, wherever in a byte they begin.
	maxWidth = 57
)

// A chunk holds each element as base + stride × code, with codes of width bits. Sums wrap around.
type chunk struct {
	data         []byte
	base, stride uint64
	mask         uint64
	width        uint
	packed       bool // otherwise the codes are the elements, and may be changed
}

// bytesFor returns the length of a full chunk's data, which lets eight bytes be loaded at its last code.
func bytesFor(width uint) uint { return (chunkSize-1)*width/8 + 8 }

// packChunk returns the narrowest chunk for values, or false if it would not be narrower than limit.
func packChunk(values *[chunkSize]int64, limit uint) (chunk, bool) {
	least, most := values[0], values[0]
	for _, x := range values {
		least, most = min(least, x), max(most, x)
	}
	span := uint64(most - least)
	if span > math.MaxInt64 {
		return chunk{}, false
	}
	stride := newDivisor(max(span, 1))
	for i := 0; i < chunkSize && stride.value > 1; i++ {
		if distance := uint64(values[i] - least); !stride.divides(distance) {
			stride = newDivisor(uint64(civil.GCD(int64(stride.value), int64(distance))))
		}
	}
	width := uint(bits.Len64(span / stride.value))
	if width >= limit || width > maxWidth {
		return chunk{}, false
	}
	k := chunk{data: make([]byte, bytesFor(width)), base: uint64(least), stride: stride.value, mask: 1<<width - 1, width: width, packed: true}
	if width == 0 {
		return k, true
	}
	rest, word, filled := k.data, uint64(0), uint(0)
	for _, x := range values {
		code := stride.quotient(uint64(x - least))
		word |= code << (filled % 64)
		if filled += width; filled >= 64 {
			binary.LittleEndian.PutUint64(rest, word)
			filled -= 64
			rest, word = rest[8:], code>>((width-filled)%64)
		}
	}
	return k, true
}

// A divisor divides its multiples by multiplying, which is several times as fast (Granlund and Montgomery, 1994).
type divisor struct {
	value   uint64
	twos    int    // the factors of two in value
	inverse uint64 // of the odd part of value, modulo 2^64
	largest uint64 // quotient that any multiple has
}

func newDivisor(value uint64) divisor {
	twos := bits.TrailingZeros64(value)
	odd := value >> twos
	inverse := odd // right in three bits, which each of Newton's steps doubles
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return divisor{value: value, twos: twos, inverse: inverse, largest: math.MaxUint64 / value}
}

func (d divisor) quotient(multiple uint64) uint64 {
	return bits.RotateLeft64(multiple*d.inverse, -d.twos)
}

func (d divisor) divides(x uint64) bool { return d.quotient(x) <= d.largest }
