package data_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/data/timeseries"
)

var longColumns = []data.Column{{Name: "unique_id", Kind: data.TextColumn}, {Name: "ds", Kind: data.TimeColumn}, {Name: "y", Kind: data.NumberColumn}}

func write(t testing.TB, p data.Panel, format data.Format) string {
	t.Helper()
	var out bytes.Buffer
	w := data.NewTableWriter(&out, format, longColumns)
	for _, s := range p.Series {
		for i, y := range s.Values {
			w.Text(s.ID)
			w.Time(s.Timeline.At(i))
			w.Number(y)
			_ = w.EndRow() // Close returns the error too
		}
	}
	require.NoError(t, w.Close())
	return out.String()
}

func randomPanel(t *testing.T, random *rand.Rand) data.Panel {
	t.Helper()
	calendars := [][2]string{
		{"17", "1"}, {"0.5", "0.25"}, {"1899-12-25", "D"}, {"2024-02-01", "B"}, {"1969-12-03", "W"}, {"2023-10-31", "ME"},
		{"0001-01-01", "QS"}, {"2024-02-28 23:00:00", "5min"}, {"1969-12-31 23:59:55", "s"}, {"2024-01-01 00:00:00+00:00", "h"},
	}
	calendar := calendars[random.IntN(len(calendars))]
	var start data.Time
	require.NoError(t, start.UnmarshalText([]byte(calendar[0])))
	frequency, err := data.ParseFrequency(calendar[1])
	require.NoError(t, err)
	line, err := data.NewTimeline(start, frequency)
	require.NoError(t, err)

	ids := []string{"007", "7", "1e3", "NA", "=1+1", "'=1+1", "-5", "web|cpu", "a,b", `say "hi"`, "two\nlines", "a;b;c", "東京", "#1", "2024-01-01", "_x0041_"}
	var all []data.Series
	for _, i := range random.Perm(len(ids))[:1+random.IntN(4)] {
		s := data.Series{ID: ids[i], Timeline: line.Shift(random.IntN(3))}
		for step := range 12 {
			kinds := []float64{-random.Float64(), 1e9 + 0.25, -1.234, -float64(random.IntN(2000)) - 1, math.Ldexp(random.Float64(), random.IntN(600)-300), math.NaN()}
			if step == 11 {
				kinds = kinds[1:2]
			}
			y, err := strconv.ParseFloat(fmt.Sprintf("%.15g", kinds[random.IntN(len(kinds))]), 64) // all the digits that a spreadsheet keeps
			require.NoError(t, err)
			s.Values = append(s.Values, y)
		}
		all = append(all, s)
	}
	panel, err := data.NewPanel(all...)
	require.NoError(t, err)
	return panel
}

func TestWriteThenRead(t *testing.T) {
	for _, name := range []string{"f.csv", "f.csv.gz", "F.XLSX", "f.parquet", "f.json", "f.jsonl.gz"} {
		for seed := range uint64(40) {
			want := randomPanel(t, rand.New(rand.NewPCG(seed, 2)))
			written := write(t, want, data.FormatOf(name))
			got, _ := read(t, written, data.Options{})
			require.Equal(t, show(want), show(got), "%s, seed %d", name, seed)
			require.Equal(t, want.Frequency, got.Frequency, "%s, seed %d", name, seed)
			if seed == 0 {
				require.Equal(t, written, write(t, want, data.FormatOf(name)), "the same bytes twice")
			}
		}
	}
}

func TestCSVGuardsOnlyWhatASpreadsheetWouldRun(t *testing.T) {
	for id, want := range map[string]string{"=1+1": "'=1+1", "@a": "'@a", "-1+2": "'-1+2", "'=1": "''=1", "-5": "-5", "+4.5": "+4.5", "'a": "'a"} {
		written := write(t, data.FromValues(id, []float64{-1e9 - 0.25, math.NaN(), 1}), data.CSV)
		records, err := csv.NewReader(strings.NewReader(written)).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"unique_id", "ds", "y"}, {want, "1", "-1000000000.25"}, {want, "2", ""}}, records[:3])
		panel, _ := read(t, written, data.Options{})
		assert.Equal(t, id, panel.Series[0].ID)
	}
}

func TestWorkbookHasTextIDsAndRealDates(t *testing.T) {
	panel, _ := read(t, lines("id,ds,y|=1+1,2024-01-31,1|007,2024-01-31,2"), data.Options{})
	book, err := excelize.OpenReader(strings.NewReader(write(t, panel, data.XLSX)))
	require.NoError(t, err)
	cells, err := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"unique_id", "ds", "y"}, {"=1+1", "45322", "1"}, {"007", "45322", "2"}}, cells)
	formula, err := book.GetCellFormula("Sheet1", "A2")
	require.NoError(t, err)
	assert.Empty(t, formula)
}

func TestWorkbookAsPeopleKeepIt(t *testing.T) {
	book := excelize.NewFile()
	style := func(format, from, to string) {
		id, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sales", from, to, id))
	}
	fill := func(sheet string) {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		for i, row := range [][]any{{"Sales by shop"}, {}, {"shop", "day", "yen"}, {7, 45321, 1234.567}, {7, 45322, 0.123456789012345}, {}, {7, 45323, "1,500"}} {
			require.NoError(t, book.SetSheetRow(sheet, fmt.Sprint("B", i+1), &row))
		}
	}
	saved := func() string {
		buffer, err := book.WriteToBuffer()
		require.NoError(t, err)
		return buffer.String()
	}
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "Notes come first"))
	fill("Sales")
	style("000", "B4", "B7")
	style("d-mmm", "C4", "C7")
	style(`#,##0 "days"`, "D4", "D7")
	panel, _ := read(t, saved(), data.Options{})
	assert.Equal(t, "007 2024-01-30 [1234.567 0.123456789012345 1500]", show(panel))

	from1904 := true
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	fill("Costs")
	assert.Contains(t, refusal(t, saved(), data.Options{}), "data.sheet")
	panel, _ = read(t, saved(), data.Options{Sheet: "sales"})
	assert.Equal(t, "2028-01-31", panel.Series[0].Timeline.At(0).String())

	book = excelize.NewFile()
	fill("Sales")
	require.NoError(t, book.SetCellStr("Sales", "D5", "12kg"))
	assert.Contains(t, refusal(t, saved(), data.Options{Sheet: "Sales"}), `f.csv:5: column "yen": "12kg"`)
}

// The files were written by pandas and pyarrow.
func TestParquetFromOtherTools(t *testing.T) {
	for name, want := range map[string]string{
		"zoned":   "007 2024-01-30 [1.5 NaN 3.25]",              // midnights in Tokyo, a categorical id, float32, an index
		"decimal": "y 2024-01-30 10:00:00 [-1.234 2.345 3.456]", // INT96 times, a list column
	} {
		panel, _, err := data.ReadFile(t.Context(), "testdata/"+name+".parquet", data.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, show(panel))
	}
}

func TestDataFrames(t *testing.T) {
	frame := dataframe.New(
		series.New([]string{"007", "007", "7"}, series.String, "branch"),
		series.New([]string{"2024-01-02", "2024-01-01", "2024-01-02"}, series.String, "date"),
		series.New([]float64{1.0000000001, 1.234, 3}, series.Float, "sales"),
	)
	panel, _, err := data.FromDataFrame(t.Context(), frame, data.Options{})
	require.NoError(t, err)
	assert.Equal(t, "007 2024-01-01 [1.234 1.0000000001]; 7 2024-01-02 [3]", show(panel))
	back, _, err := data.FromDataFrame(t.Context(), panel.DataFrame(), data.Options{})
	require.NoError(t, err)
	assert.Equal(t, show(panel), show(back))

	w, result := timeseries.NewFrameWriter([]data.Column{{Name: "t", Kind: data.TimeColumn}, {Name: "n", Kind: data.IntColumn}, {Name: "b", Kind: data.BoolColumn}})
	w.Time(data.Step(4))
	w.Int(5)
	w.Bool(true)
	require.NoError(t, w.EndRow())
	assert.Equal(t, [][]string{{"t", "n", "b"}, {"4", "5", "true"}}, result().Records())
}

func TestStoredPanel(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 3))
		want, _ := read(t, csvOf(messyPanel(random)), messyOptions(random))
		if seed%5 == 0 {
			want = randomPanel(t, random)
		}
		stored, err := want.MarshalBinary()
		require.NoError(t, err)
		var got data.Panel
		require.NoError(t, got.UnmarshalBinary(stored))
		require.Equal(t, show(want), show(got))
		require.Equal(t, want.Fingerprint(), got.Fingerprint())
		require.Equal(t, show(want.Until(day(25))), show(got.Until(day(25))))

		got.Series[0].Values[0] = 0.125
		require.NotEqual(t, want.Fingerprint(), got.Fingerprint())
		require.ErrorIs(t, got.UnmarshalBinary(stored[:random.IntN(len(stored))]), data.ErrInvalid)
		stored[random.IntN(len(stored))] ^= 0x10
		if got.UnmarshalBinary(stored) == nil { // compressed bytes can say the same thing in two ways
			require.Equal(t, want.Fingerprint(), got.Fingerprint())
		}
	}
}

func TestStoredPanelOfFormat1(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.panel")
	require.NoError(t, err)
	var panel data.Panel
	require.NoError(t, panel.UnmarshalBinary(stored))
	assert.Equal(t, `a/x 2024-03-31 00:00:00+01:00 [1.5 NaN 3] future[[1 NaN 0 1]]; sky=["rain" "sun"]`, show(panel))
	assert.Equal(t, "2024-03-31 03:00:00+02:00", panel.End().String())
	stored[len("plume panel\n")] = 9
	require.ErrorContains(t, panel.UnmarshalBinary(stored), "format 9")
}
