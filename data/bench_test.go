package data_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func BenchmarkRead(b *testing.B) {
	for _, size := range []struct{ series, days int }{{1, 400}, {1000, 1000}} {
		random := rand.New(rand.NewPCG(1, 1))
		text := rows("unique_id,ds,y", size.series*size.days, func(i int) string {
			return fmt.Sprintf("item%d,%s,%.2f", i/size.days, day(i%size.days), 100*random.Float64())
		})
		for name, text := range map[string]string{"iso": text, "slashes": strings.ReplaceAll(text, "-", "/")} {
			b.Run(fmt.Sprint(size.series*size.days, "/", name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					read(b, text, data.Options{})
				}
			})
		}
	}
}

// BenchmarkWrite writes 100,000 rows of a forecast.
func BenchmarkWrite(b *testing.B) {
	columns := longColumns[:2:2]
	for i := range 5 {
		columns = append(columns, data.Column{Name: fmt.Sprint("plume", i), Kind: data.NumberColumn})
	}
	for _, name := range []string{".csv", ".gz", ".parquet", ".xlsx"} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			for b.Loop() {
				w := data.NewTableWriter(io.Discard, data.FormatOf(name), columns)
				for i := range 100_000 {
					w.Text("item12345")
					w.Time(day(i % 28))
					for range 5 {
						w.Number(100 * random.Float64())
					}
					_ = w.EndRow() // Close returns the error too
				}
				require.NoError(b, w.Close())
			}
		})
	}
}
