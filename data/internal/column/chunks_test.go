package column

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data/internal/civil"
)

const testRows = 5*chunkSize + 7

// bitsPerRow measures the full chunks.
func bitsPerRow(chunks []chunk) float64 {
	bytes, full := 0, chunks[:len(chunks)-1]
	for _, k := range full {
		bytes += len(k.data)
	}
	return math.Floor(float64(8*bytes) / float64(len(full)*chunkSize))
}

func listOf[T any](n int, at func(i int) T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = at(i)
	}
	return list
}

func checkChunks[T ~uint8 | ~int32 | ~int64](t *testing.T, bits float64, at func(i int) T) {
	t.Helper()
	var c Chunks[T]
	want := listOf(testRows, at)
	for _, x := range want {
		c.Append(x)
	}
	require.Equal(t, want, listOf(c.Len(), c.At))
	require.LessOrEqual(t, bitsPerRow(c.chunks), bits)

	before, untouched := listOf(c.Len(), c.At), c.clone()
	for _, i := range []int{testRows - 1, 3 * chunkSize, 0, chunkSize - 1, 1} {
		want[i] = ^want[i]
		c.Set(i, want[i])
	}
	require.Equal(t, want, listOf(c.Len(), c.At))
	require.Equal(t, before, listOf(untouched.Len(), untouched.At))

	for i := range c.Edit() {
		c.Set(i, before[i])
	}
	require.Equal(t, before, listOf(c.Len(), c.At))
	require.LessOrEqual(t, bitsPerRow(c.chunks), bits)
}

func TestChunksKeepEveryNumberInTheBitsThatItsRangeNeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range uint(65) {
		bits := float64(width)
		if width > maxWidth {
			bits = 64
		}
		checkChunks(t, bits, func(int) int64 { return int64(random.Uint64()>>(64-width)) - 1000 })
	}
	checkChunks(t, 9, func(int) int64 { return (random.Int64N(365) - 100) * civil.Day })
	checkChunks(t, 11, func(i int) int64 { return 17 + int64(i)*civil.Hour })
	checkChunks(t, 64, func(i int) int64 { return []int64{Bad, math.MaxInt64, 0}[i%3] })
	checkChunks(t, 3, func(i int) int32 { return int32(i/365 - 3) })
	checkChunks(t, 32, func(int) int32 { return int32(random.Uint32()) })
	checkChunks(t, 2, func(i int) uint8 { return uint8(i % 3) })
	checkChunks(t, 8, func(i int) uint8 { return uint8(i) })
}

func TestFloatsComeBackBitForBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1e300, 5e-324, 0.1 + 1e-17, 1<<53 + 2, math.Float64frombits(0xfff8000000000000)}
	for name, c := range map[string]struct {
		bits float64
		at   func(i int) float64
	}{
		"cents":   {14, func(int) float64 { return float64(random.IntN(10_000)-5000) / 100 }},
		"flags":   {1, func(i int) float64 { return float64(i % 2) }},
		"gaps":    {4, func(i int) float64 { return []float64{math.NaN(), -0.3, 0.9, -0.1}[i%4] }},
		"empty":   {0, func(int) float64 { return math.NaN() }},
		"full":    {64, func(int) float64 { return random.NormFloat64() }},
		"one odd": {64, func(i int) float64 { return map[bool]float64{true: odd[i/chunkSize], false: 1.5}[i%chunkSize == 99] }},
		"all odd": {64, func(i int) float64 { return odd[i%len(odd)] }},
	} {
		t.Run(name, func(t *testing.T) {
			var f Floats
			want := listOf(testRows, c.at)
			check := func() {
				require.Equal(t, listOf(testRows, func(i int) uint64 { return math.Float64bits(want[i]) }),
					listOf(f.Len(), func(i int) uint64 { return math.Float64bits(f.At(i)) }))
			}
			for _, x := range want {
				f.Append(x)
			}
			check()
			require.LessOrEqual(t, bitsPerRow(f.codes.chunks), c.bits)

			old := want[chunkSize+5]
			want[chunkSize+5] = math.Pi
			f.Set(chunkSize+5, math.Pi)
			check()

			want[chunkSize+5] = old
			for i := range f.Edit() {
				f.Set(i, want[i])
			}
			check()
			require.LessOrEqual(t, bitsPerRow(f.codes.chunks), c.bits)
		})
	}
}
