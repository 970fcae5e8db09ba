package data_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data"
)

func readFile(t *testing.T, name string) (data.Panel, data.Reading) {
	t.Helper()
	panel, reading, err := data.ReadFile(t.Context(), filepath.Join("testdata", name), data.Options{})
	require.NoError(t, err)
	return panel, reading
}

// testdata/generate.py wrote the files. The periods' starts are those that pandas gives.
func TestParquetTypes(t *testing.T) {
	for name, want := range map[string]string{
		"pandas-M":        "y 2024-02-01 [1.5 2.5 3.5]",
		"pandas-Q-MAR":    "y 2024-01-01 [1.5 2.5 3.5]",
		"pandas-Y-JUN":    "y 2023-07-01 [1.5 2.5 3.5]",
		"pandas-W-TUE":    "y 2024-01-31 [1.5 2.5 3.5]",
		"pandas-B":        "y 2024-02-02 [1.5 2.5 3.5]",
		"pandas-h":        "y 2024-02-02 00:00:00 [1.5 2.5 3.5]",
		"pandas-int96":    "y 2024-03-30 23:00:00+01:00 [1.5 2.5 3.5]",
		"pandas-float16":  "y 1 [-0.375 5.960464477539063e-08 65504]",
		"polars-zone":     "y 2024-01-01 [1.5 2.5 3.5]",
		"duckdb-uuid":     "0cc175b9-c0f1-b6a8-31c3-99e269772661 1 [0.5 1 1.5]",
		"duckdb-decimal":  "1097 2024-01-02 [-0.025 -0.05 -0.075]",
		"duckdb-time":     "y 2024-01-01 09:30:00 [0.5 1 1.5]",
		"duckdb-interval": "y 1 [0.5 1 1.5]",
	} {
		t.Run(name, func(t *testing.T) {
			panel, _ := readFile(t, "parquet/"+name+".parquet")
			assert.Equal(t, want, show(panel))
		})
	}
	panel, _ := readFile(t, "parquet/pandas-int96.parquet")
	assert.Equal(t, "2024-03-31 03:00:00+02:00", panel.Series[0].Timeline.At(3).String(), "the forecast follows the stored zone")
}

func TestUnknownParquetTypesAreRefusedByName(t *testing.T) {
	_, _, err := data.ReadFile(t.Context(), "testdata/parquet/polars-duration.parquet", data.Options{})
	require.ErrorContains(t, err, `column "ds" has the type DURATION`)
	_, _, err = data.ReadFile(t.Context(), "testdata/parquet/duckdb-interval.parquet", data.Options{Past: names{"wait"}})
	require.ErrorContains(t, err, `column "wait" has the type INTERVAL`)
}

func TestAFoldersMarkersAreNoParts(t *testing.T) {
	content := func(string) ([]byte, error) { return os.ReadFile("testdata/decimal.parquet") }
	_, reading, err := data.Read(t.Context(), data.Folder([]string{"", "a/", "a_$folder$", "a/part"}, content), "f", data.Options{})
	require.NoError(t, err)
	assert.Equal(t, "Parquet in 1 parts", reading.Format)
}

func TestFolderOfParts(t *testing.T) {
	panel, reading := readFile(t, "parquet/duckdb-parts")
	assert.Equal(t, "a b 1 [0.5 1 1.5]; c 1 [0.5 1 1.5]", show(panel))
	assert.Equal(t, "Parquet in 4 parts", reading.Format)

	content := func(path string) ([]byte, error) { return os.ReadFile(filepath.Join("testdata", path)) }
	for want, paths := range map[string][]string{
		"differ in name or type": {"parquet/duckdb-time.parquet", "parquet/duckdb-uuid.parquet"},
		"not a Parquet file":     {"parquet/duckdb-time.parquet", "xlsxwriter.xlsx"},
		"which of the parts":     {"_delta_log/0.json", "parquet/duckdb-time.parquet"},
		"without Parquet files":  {"_SUCCESS"},
	} {
		_, _, err := data.Read(t.Context(), data.Folder(paths, content), "f", data.Options{})
		require.ErrorIs(t, err, data.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
}

func TestFormulasWithoutAValueAreNamedIfTheyAreNeeded(t *testing.T) {
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx"} {
		_, _, err := data.ReadFile(t.Context(), filepath.Join("testdata", name), data.Options{})
		require.ErrorContains(t, err, "have no stored value", name)
	}
	book := excelize.NewFile()
	for i, row := range [][]any{{"shop", "ds", "units", "y"}, {"a", 1, 5}, {nil, 2, 10}, {"b", 1, 15}, {nil, 2, 0}, {}} {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		if i > 0 {
			require.NoError(t, book.SetCellFormula("Sheet1", fmt.Sprint("D", i+1), fmt.Sprintf(`IF(C%d="","",2*C%[1]d)`, i+1)))
		}
	}
	require.NoError(t, errors.Join(book.MergeCell("Sheet1", "A2", "A3"), book.MergeCell("Sheet1", "A4", "A5")))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Contains(t, refusal(t, saved.String(), data.Options{}), "no stored value: D2, D3, D4, and 2 more; open the workbook in a spreadsheet and save it")
	panel, _ := read(t, saved.String(), data.Options{Target: names{"units"}})
	assert.Equal(t, "a 1 [5 10]; b 1 [15 0]", show(panel), "a merged cell holds for all its rows")
}

func TestJSON(t *testing.T) {
	const first, second = `{"shop": "a\u00e9", "date": "2024-01-01", "sold": {"units": 1.234}}`, `{"date": "2024-01-03", "sold": {"units": "7"}, "shop": "aé", "note": null}`
	for name, text := range map[string]string{
		"array":    "[" + first + ",\n" + second + "]",
		"lines":    first + "\r\n\r\n" + second,
		"marked":   "\ufeff [" + first + "," + second + "]\n",
		"wrapped":  `{"status": "ok", "data": [` + first + "," + second + "]}",
		"paged":    `[{"page": 1}, [` + first + "," + second + "]]",
		"pasted":   "// exported\n```json\n[" + first + "," + second + "]\n```\n",
		"appended": "[" + first + "]\n[" + second + "]",
	} {
		panel, _ := read(t, text, data.Options{Frequency: "D"})
		assert.Equal(t, "aé 2024-01-01 [1.234 NaN 7]", show(panel), name)
	}
	for text, want := range map[string]string{
		`[|{"ds": 1, "y": 2},|{"ds": 2, "y": "12kg"}]`:            `:3: column "y": "12kg"`,
		`[|{"ds": 1, "y": 2},|{"ds": 2, "y"`:                      `:3: the JSON is not closed`,
		`[{"ds": 1, "y": 2}`:                                      `not closed`,
		`{"ds": 1, "y": 2}|{"ds": 2, "y": NaN}`:                   `:2: .*write null`,
		`{"ds": 1, "y": 2}]`:                                      `:1: cannot be read as JSON`,
		`[{"ds": 1, "y": 2},|3]`:                                  `:2: a row must be an object`,
		`[{"page": 1},|[{"ds": 1, "y": 2},|3]]`:                   `:3: a row must be an object`,
		`{"ds": [1, 2], "y": [3, 4]}`:                             `an object for each row`,
		`{"status": 1, "data": 2, "y": "a"}`:                      `"a" is not a number`,
		`[]`:                                                      `no rows`,
		`{"status": "error", "errorType": "x", "error": "parse"}`: `Prometheus answered with an error: "parse"`,
		`{"status": "success", "data": {"resultType": "vector"}}`: `query_range`,
	} {
		assert.Regexp(t, want, refusal(t, lines(text), data.Options{}))
	}
}

func TestPrometheusRangeReply(t *testing.T) {
	const reply = `{"status":"success","data":{"resultType":"matrix","result":[
		{"metric":{"__name__":"up","job":"api","instance":"a:80"},"values":[[1709510400.781,"1"],[1709510415.781,"NaN"],[1709510445.781,"2.5e-1"]]},
		{"metric":{"job":"db","instance":"b:80"},"values":[[1709510430.781,"3"],[1709510445.781,"4"]]}]}}`
	panel, _ := read(t, reply, data.Options{})
	assert.Equal(t, `up{instance="a:80",job="api"} 2024-03-04 00:00:00.781 [1 NaN NaN 0.25]; {instance="b:80",job="db"} 2024-03-04 00:00:30.781 [3 4]`, show(panel))
	panel, _ = read(t, reply, data.Options{ID: names{"job"}})
	assert.Equal(t, "db", panel.Series[1].ID)
}

func TestPrometheusWarningsArePassedOn(t *testing.T) {
	panel, reading := read(t, `{"status":"success","isPartial":true,"warnings":["store unavailable"],"data":{"resultType":"matrix","result":[
		{"metric":{"job":"a"},"values":[[1709510400,"1"],[1709510460,"+Inf"],[1709510520,"-Inf"],[1709510580,"4"]]}]}}`, data.Options{})
	assert.Equal(t, `{job="a"} 2024-03-04 00:00:00 [1 NaN NaN 4]`, strings.Replace(show(panel), "+00:00", "", 1))
	assert.Regexp(t, `"store unavailable"\n.*partial.*\n.*infinite.*2 in all`, strings.Join(reading.Warnings, "\n"))
}

func TestOtherProgramsFilesAreNamed(t *testing.T) {
	for head, want := range map[string]string{
		"SQLite format 3\x00\x10\x00":               "an SQLite database; pipe it in: sqlite3 -csv -header f.csv ",
		"\x91\xa2\x03\x04\x05\x06\x07\x08DUCK@\x00": "a DuckDB database; pipe it in: duckdb ",
		"ARROW1\x00\x00\xff\xff\xff\xff":            "an Arrow (Feather) file",
		"\xff\xff\xff\xff\xa8\x00\x00\x00":          "an Arrow stream",
	} {
		assert.Contains(t, refusal(t, head, data.Options{}), want)
	}
	panel, _ := read(t, lines("ds,HENS,DUCKS|1,2,3|2,4,5"), data.Options{Target: names{"DUCKS"}})
	assert.Equal(t, "DUCKS 1 [3 5]", show(panel))
}

func TestAnErrorStaysShort(t *testing.T) {
	wide := strings.Repeat("c,", 200_000) + "c\n" + strings.Repeat("1,", 200_000) + "1\n"
	assert.Regexp(t, `^f.csv:1: the line has more than the limit of 200000 columns.{0,60}$`, refusal(t, wide, data.Options{}))
	long := strings.Repeat("x", 100_000)
	for _, text := range []string{"ds," + long + "|1,a", "ds,a," + long + "|1,2,3", "id,ds,y|" + long + ",1,2|" + long + ",1,3"} {
		assert.Less(t, len(refusal(t, lines(text), data.Options{})), 2500)
	}
}

func TestJSONIsWrittenAsAnArrayOfObjects(t *testing.T) {
	panel, _ := read(t, lines("id,ds,y|\"a\"\"\x01<\",2024-01-01,|\"a\"\"\x01<\",2024-01-02,2.5"), data.Options{})
	assert.JSONEq(t, `[{"unique_id": "a\"\u0001<", "ds": "2024-01-01", "y": null}, {"unique_id": "a\"\u0001<", "ds": "2024-01-02", "y": 2.5}]`, write(t, panel, data.JSON))
	assert.JSONEq(t, `[]`, write(t, data.Panel{}, data.JSON))
}

func TestOfficialDownloads(t *testing.T) {
	const quarters, days = "|2023 Q3,1.5|2023 Q4,2|2024 Q1,3", "|2024-01-13,1.5,|2024-01-14,.,none|2024-01-15,3,"
	for _, c := range []struct {
		name, text, want string
		opts             data.Options
	}{
		{"dots and colons", "ds,y|1,1|2,.|3,..|4,: |5,2", "y 1 [1 NaN NaN NaN 2]", data.Options{}},
		{"more spellings", "ds;y;p|1;-999,0;n.v.|2;x;N.V.|3;X;n.v.|4;1,5;2", "y 1 [NaN NaN NaN 1.5] past[[NaN NaN NaN 2]]", data.Options{Missing: names{"-999", "x", "n.v."}, Past: names{"p"}}},
		{"facts and no header", "Title,Output|Code,ABCD|Unit,%|Release date,30-06-2024|Notes," + quarters, "y 2023-07-01 [1.5 2 3]", data.Options{}},
		{"facts above the header", "Title,Output|Unit,%|Updated,2024-06-30|Quartal,Wert" + quarters, "Wert 2023-07-01 [1.5 2 3]", data.Options{}},
		{"facts on both sides", "Title,Output|Date,Growth|Unit,%|Updated,2024-06-30" + quarters, "Growth 2023-07-01 [1.5 2 3]", data.Options{}},
		{"facts below the header", ",GOLD,FLAGS|,Price in dollars,|unit,USD,|Decimals,2,|last update,2/20/2024 15:57," + days + "|,Fixed each morning.,", "GOLD 2024-01-13 [1.5 NaN 3]", data.Options{}},
		{"facts with gaps", ",GOLD,FLAGS|,Price,||unit,USD,|unit multiplier,one," + days, "GOLD 2024-01-13 [1.5 NaN 3]", data.Options{}},
		{"days written as fractions", "YEAR,DOY,T|2023.0,365.0,1|2024.0,1.0,2", "T 2023-12-31 [1 2]", data.Options{}},
		{"a header in three rows", "Price,Close,Open|Ticker,ACME,ACME|Date,,|2024-01-13,1,2|2024-01-14,3,4", "Close 2024-01-13 [1 3]", data.Options{Target: names{"Close"}}},
		{"a footer in two cells", "date,n" + quarters + "|Source:,the office", "n 2023-07-01 [1.5 2 3]", data.Options{}},
		{"day of the year", "YEAR,DOY,T|2023,365,1|2024,1,2|2024,2,3", "T 2023-12-31 [1 2 3]", data.Options{}},
		{"units below numbered days", "YEAR,DOY,T|,,°C|2024,1,2|2024,2,3", "T 2024-01-01 [2 3]", data.Options{}},
		{"day of a leap year", "year,day,T|2024,60,1|2024,61,2", "T 2024-02-29 [1 2]", data.Options{}},
		{"ordinal dates", "date,T|2024-060,1|2024-061,2", "T 2024-02-29 [1 2]", data.Options{}},
		{"packed ordinal dates", "date,n|2023365,1|2024001,2", "n 2023-12-31 [1 2]", data.Options{}},
		{"four columns of time", "YEAR,MO,DY,HR,T|2024,1,31,22,1|2024,1,31,23,2|2024,2,1,0,3", "T 2024-01-31 22:00:00 [1 2 3]", data.Options{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			panel, _ := read(t, lines(c.text), c.opts)
			assert.Equal(t, c.want, show(panel))
		})
	}
	assert.Regexp(t, `:3: .*"2023-366" is not a time`, refusal(t, lines("YEAR,DOY,T|2023,365,1|2023,366,2|2024,1,3"), data.Options{}))
	assert.Regexp(t, `:2: .*"soon" is not a time`, refusal(t, lines("date,n|soon,4"+quarters), data.Options{}), "a bad first row is no fact")
}

func TestIDsMayHoldAnotherDelimiter(t *testing.T) {
	const delimiters = ",;|\t"
	for _, delimiter := range delimiters {
		for _, other := range strings.ReplaceAll(delimiters, string(delimiter), "") {
			id := fmt.Sprintf("web1%ccpu", other)
			panel, _ := read(t, rows(fmt.Sprintf("host%[1]cds%[1]cy", delimiter), 30, func(i int) string {
				return fmt.Sprintf("%s%c%s%[2]c%[4]d.5", id, delimiter, day(i), i)
			}), data.Options{})
			assert.Equal(t, id, panel.Series[0].ID)
			assert.Len(t, panel.Series[0].Values, 30)
		}
	}
}

func TestTooManyCategoriesNameTheLimit(t *testing.T) {
	text := rows("ds,y,c", 100_001, func(i int) string { return fmt.Sprintf("%d,1,c%[1]d", i) })
	assert.Contains(t, refusal(t, text, data.Options{Past: names{"c"}}), "limit of 100000 categories")
}

func TestLimits(t *testing.T) {
	panel := data.FromValues("y", slices.Repeat([]float64{1.5}, 3000))
	for _, name := range []string{".csv", ".csv.gz", ".json", ".xlsx", ".parquet"} {
		written := write(t, panel, data.FormatOf(name))
		for _, limits := range []data.Limits{{Bytes: 20_000}, {Cells: 8999}} {
			_, _, err := data.Read(t.Context(), strings.NewReader(written), "f", data.Options{Limits: limits})
			require.ErrorIs(t, err, data.ErrTooLarge, name)
			require.ErrorIs(t, err, data.ErrInvalid, name)
		}
		read(t, written, data.Options{Limits: data.Limits{Bytes: 1 << 20, Cells: 9003}})
	}
	_, _, err := data.Read(t.Context(), strings.NewReader(lines("ds,y|1,1|2,2|900,3")), "f", data.Options{Gaps: data.GapsZero, Limits: data.Limits{Cells: 100}})
	require.ErrorIs(t, err, data.ErrTooLarge)
}
