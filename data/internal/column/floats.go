package column

import (
	"encoding/binary"
	"iter"
	"math"
)

// Floats is a list of numbers. A chunk of short decimals, as people write them, is
// packed as whole numbers of their last place. Every number comes back bit for bit.
type Floats struct {
	codes  Chunks[int64]
	scales []scale // by chunk
}

// A scale says what a chunk's codes mean.
type scale struct {
	perUnit float64 // codes; 0 if they are the numbers' bits
	missing int64   // the code of NaN
}

// Len returns the number of elements.
func (f *Floats) Len() int { return f.codes.length }

// At returns element i.
func (f *Floats) At(i int) float64 { return f.scales[i>>chunkBits].number(f.codes.At(i)) }

func (s scale) number(code int64) float64 {
	switch {
	case s.perUnit == 0:
		return math.Float64frombits(uint64(code))
	case code == s.missing:
		return math.NaN()
	}
	return float64(code) / s.perUnit
}

// Append adds an element.
func (f *Floats) Append(x float64) {
	if f.Len()%chunkSize == 0 {
		if f.Len() > 0 {
			f.pack(len(f.scales) - 1)
		}
		f.scales = append(f.scales, scale{})
	}
	f.codes.Append(int64(math.Float64bits(x)))
}

// Set replaces element i. Its chunk stays unpacked, unless [Floats.Edit] gave the index.
func (f *Floats) Set(i int, x float64) {
	if s := f.scales[i>>chunkBits]; s.perUnit != 0 {
		for j, end := i&^(chunkSize-1), i|(chunkSize-1); j <= end; j++ {
			f.codes.Set(j, int64(math.Float64bits(s.number(f.codes.At(j)))))
		}
		f.scales[i>>chunkBits] = scale{}
	}
	f.codes.Set(i, int64(math.Float64bits(x)))
}

// Edit yields every index in order, and packs again each chunk that it leaves behind.
func (f *Floats) Edit() iter.Seq[int] { return visit(f.Len(), f.pack) }

func (f *Floats) pack(index int) {
	k := &f.codes.chunks[index]
	if k.packed {
		return
	}
	var codes [chunkSize]int64
	for perUnit := 1.0; perUnit <= 1e15; perUnit *= 10 {
		if s, ok := asDecimals(&codes, k.data, perUnit); ok && f.codes.replace(index, &codes) {
			f.scales[index] = s
			return
		}
	}
	f.codes.pack(index)
}

// asDecimals fills codes from the bits of a plain chunk, and reports whether they give each number back.
func asDecimals(codes *[chunkSize]int64, plain []byte, perUnit float64) (scale, bool) {
	const unset = math.MinInt64
	least, gaps := int64(0), false
	for i := range codes {
		bits := binary.LittleEndian.Uint64(plain[8*i:])
		if bits == math.Float64bits(math.NaN()) {
			codes[i], gaps = unset, true
			continue
		}
		scaled := math.RoundToEven(math.Float64frombits(bits) * perUnit)
		code := int64(scaled)
		if math.Abs(scaled) > 1<<53 || math.Float64bits(float64(code)/perUnit) != bits {
			return scale{}, false
		}
		codes[i], least = code, min(least, code)
	}
	for i := 0; gaps && i < chunkSize; i++ {
		codes[i] = max(codes[i], least-1)
	}
	return scale{perUnit: perUnit, missing: least - 1}, true
}
