package data_test

import (
	"strings"
	"testing"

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
		"12 5000 15 14":       "[12 5000 15 14]",
		"12 99.99 15 99.99":   "[12 99.99 15 99.99]",
	} {
		x := strings.Fields(cells)
		text := lines("ds,y,x|2024-01-01,1," + x[0] + "|2024-01-02,2," + x[1] + "|2024-01-03,3," + x[2] + "|2024-01-04,," + x[3])
		panel, reading := read(t, text, data.Options{Future: []string{"x"}})
		require.Contains(t, show(panel), "future["+want+"]", cells)
		require.Equal(t, strings.Contains(want, "NaN"), strings.Contains(strings.Join(reading.Notes, ""), "on line 3"), cells)
	}
}

func TestEveryRowIsReadWithoutRegardToLaterNines(t *testing.T) {
	panel, _ := read(t, lines("ds,y,x|2024-01-01,1,-999|2024-01-02,2,12|2024-01-03,3,15"), data.Options{Past: []string{"x"}, EveryRow: true})
	require.Contains(t, show(panel), "past[[-999 12 15]]")
}
