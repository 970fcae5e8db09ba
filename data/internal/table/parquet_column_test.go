package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestParquetCellsKeepTheirRowsAcrossPagesAndGroups(t *testing.T) {
	type record struct {
		ID     string   `parquet:"id,dict"`
		Tags   []int32  `parquet:"tags"`
		Label  *string  `parquet:"label,dict"`
		Number *float64 `parquet:"number"`
	}
	var file bytes.Buffer
	var want [][]string
	w := parquet.NewGenericWriter[record](&file, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(512), parquet.DictionaryMaxBytes(1000))
	for i := range 2000 {
		r := record{ID: strconv.Itoa(i / 300), Tags: make([]int32, i%3)}
		cells := []string{r.ID, "", "", ""}
		if i%5 > 0 { // so many labels that the dictionary fills, and later pages do without
			cells[2] = "label " + strconv.Itoa(i/3)
			r.Label = &cells[2]
		}
		if i%7 > 1 {
			cells[3], r.Number = strconv.Itoa(i)+".5", new(float64(i)+0.5)
		}
		if _, err := w.Write([]record{r}); err != nil {
			t.Fatal(err)
		}
		want = append(want, cells)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	table, err := Open(&file, "a.parquet", Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = table.Close() }()
	var row Row
	for i, cells := range want {
		if err := table.Next(&row); err != nil || row.Line != i+1 || !slices.Equal(row.Cells, cells) {
			t.Fatalf("row %d: got %v (%v), want %q", i+1, row, err, cells)
		}
	}
	if err := table.Next(&row); !errors.Is(err, io.EOF) {
		t.Errorf("after the last row: %v", err)
	}
}
