package data_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func TestACodeOfNinesInACovariatesPastIsMissing(t *testing.T) {
	for cells, want := range map[string]string{
		"12 -999 15 14":       "[12 NaN 15 14]",
		"12 9999.9 15 14":     "[12 NaN 15 14]",
		"12 -99 15 -99":       "[12 NaN 15 -99]", // the plan's is left for the forecast to refuse
		"7000 9999 8000 7500": "[7000 9999 8000 7500]",
		"199 999 299 999":     "[199 999 299 999]",
		"9999 9999 9999 9999": "[9999 9999 9999 9999]",
		"0 9999 0 0":          "[0 9999 0 0]",
		"-999 12 15 14":       "[NaN 12 15 14]",
		"1013 -999 1015 1014": "[1013 NaN 1015 1014]",
		"12 5000 15 14":       "[12 5000 15 14]",
		"12 99.99 15 99.99":   "[12 99.99 15 99.99]",
	} {
		x := strings.Fields(cells)
		text := lines("ds,y,x|2024-01-01,1," + x[0] + "|2024-01-02,2," + x[1] + "|2024-01-03,3," + x[2] + "|2024-01-04,," + x[3])
		panel, reading := read(t, text, data.Options{Future: []string{"x"}})
		require.Contains(t, show(panel), "future["+want+"]", cells)
		require.Equal(t, strings.Contains(want, "NaN"), len(reading.Warnings) == 1, cells)
	}
}

func TestEveryRowIsReadWithItsNines(t *testing.T) {
	panel, _ := read(t, lines("ds,y,x|2024-01-01,1,-999|2024-01-02,999999,12|2024-01-03,3,15"), data.Options{Past: []string{"x"}, EveryRow: true})
	require.Contains(t, show(panel), "[1 999999 3] past[[-999 12 15]]")
}

func TestACodeOfNinesInTheTargetIsMissingButPast(t *testing.T) {
	for cells, want := range map[string]string{
		"25 24 -999.0 -999.0":  "[25 24 NaN NaN]",
		"999999 999999 25 24":  "[NaN NaN 25 24]",
		"9999 25 9999 24":      "[NaN 25 NaN 24]",
		"0 0 9999 0":           "[0 0 NaN 0]",
		"9000 9999 11000 9500": "[9000 9999 11000 9500]",
		"-700 -999 20 -99":     "[-700 -999 20 -99]",
	} {
		x := strings.Fields(cells)
		panel, reading := read(t, rows("ds,y", 4, func(i int) string { return fmt.Sprint(day(i), ",", x[i]) }), data.Options{})
		assert.Equal(t, "y 2024-01-01 "+want, show(panel))
		assert.Equal(t, strings.Contains(want, "NaN"), len(reading.Warnings) == 1, cells)
	}
}

func TestNothingAfterACutoffDecidesWhatIsACode(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	cells := strings.Fields("9999 -999 999999 -99 12 15 0 -800 9000 900000")
	for range 100 {
		text := rows("ds,y,x", 12, func(i int) string {
			return fmt.Sprint(day(i), ",", []string{"7", cells[random.IntN(10)]}[min(i, 1)], ",", cells[random.IntN(10)])
		})
		opts, cutoff := data.Options{Past: names{"x"}, Frequency: "D"}, random.IntN(12)
		whole, _ := read(t, text, opts)
		cut, _ := read(t, strings.Join(strings.Split(text, "\n")[:cutoff+2], "\n"), opts)
		require.Equal(t, show(cut), show(whole.Until(day(cutoff))), text)
	}
}
