package data_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data"
)

func TestAWorkbookShowsFewDecimalsAndKeepsAll(t *testing.T) {
	var file bytes.Buffer
	table := data.NewTableWriter(&file, data.XLSX, []data.Column{{Name: "2024-03-01"}, {Name: "2024-03-02", Kind: data.NumberColumn}})
	for _, x := range []float64{12345.678901234, 12.345678901234, 0.012345678901234, 7} {
		table.Text("a")
		table.Number(x)
		require.NoError(t, table.EndRow())
	}
	require.NoError(t, table.Close())
	book, err := excelize.OpenReader(&file)
	require.NoError(t, err)
	shown, err := book.GetCols("Sheet1")
	require.NoError(t, err)
	require.Equal(t, []string{"2024-03-02", "12,346", "12.3", "0.0123", "7"}, shown[1])
	stored, err := book.GetCols("Sheet1", excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	require.Equal(t, "2024-03-01", stored[0][0], "the name of a column of text stays text")
	require.Equal(t, []string{"45353", "12345.678901234", "12.345678901234", "0.012345678901234", "7"}, stored[1])
	panes, err := book.GetPanes("Sheet1")
	require.NoError(t, err)
	require.Equal(t, "true B2", fmt.Sprint(panes.Freeze, " ", panes.TopLeftCell))
}
