package data_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func TestTimesInSeveralColumnsAreFoundByTheirContents(t *testing.T) {
	byMonth := func(header, names string) string {
		months := strings.Fields(names)
		return rows(header, 2*len(months), func(i int) string { return fmt.Sprintf("%d;%s;%d.5", 2020+i/len(months), months[i%len(months)], i) })
	}
	byHour := func(header, format string, first int) string {
		return rows(header, 48, func(i int) string { return fmt.Sprintf("%d.01.2023;"+format+";%[3]d.5", 13+i/24, first+i%24, i) })
	}
	for _, c := range []struct {
		text, want string
		warnings   int
	}{
		{byHour("Tarih;Saat;Tuketim", "%02d:00", 0), "h: 2023-01-15 00:00:00", 0},
		{byHour("Datum;Von;Bis;Last", "%02[2]d:00;%02[2]d:59", 0), "h: 2023-01-15 00:00:00", 0},
		{byHour("Fecha;Hora;Carga", "%d", 1), "h: 2023-01-15 01:00:00", 1},
		{byMonth(";;Index", "January February March April May June July August September October November December"), "MS: 2022-01-01", 0},
		{byMonth("Jahr;Monat;Wert", "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez"), "MS: 2022-01-01", 0},
		{byMonth("Année;Mois;Ventes", "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."), "MS: 2022-01-01", 0},
		{byMonth("Год;Месяц;Выручка", "Январь Февраль Март Апрель Май Июнь Июль Август Сентябрь Октябрь Ноябрь Декабрь"), "MS: 2022-01-01", 0},
		{byMonth("Año;Mes;Ventas", "1 2 3 4 5 6 7 8 9 10 11 12"), "MS: 2022-01-01", 1},
		{byMonth("År;Kvartal;BNP", "Q1 Q2 Q3 Q4"), "QS: 2022-01-01", 0},
		{byMonth("year;quarter;gdp", "1 2 3 4"), "QS: 2022-01-01", 0},
		{rows("Rok;Miesiąc;Dzień;Ilość", 366, func(i int) string {
			return strings.ReplaceAll(day(i).String(), "-", ";") + fmt.Sprintf(";%d.5", i)
		}), "D: 2025-01-01", 1},
		{lines("Jahr;Monat;n|;;kg|2.023;Nov;1,5|2.023;Dez;2|2.024;Jan;3|2.024;Feb;3"), "MS: 2024-03-01", 0},
		{lines("Datum;Zeit;n|45304;22:00;1|45304;23:00;2|45305;00:00;3"), "h: 2024-01-14 01:00:00", 0},
		{lines("Tag;n|30. März 2024;1,5|31. März 2024;2"), "D: 2024-04-01", 0},
	} {
		panel, reading := read(t, c.text, data.Options{})
		header, _, _ := strings.Cut(c.text, "\n")
		assert.Len(t, panel.Series, 1, header)
		assert.Contains(t, continuation(panel), c.want+"|", header)
		assert.Len(t, reading.Warnings, c.warnings, header)
	}

	panel, _ := read(t, byMonth("year;machine;n", "M1 M2 M3"), data.Options{})
	assert.Len(t, panel.Series, 3)
	panel, _ = read(t, byMonth("year;store;n", "1 2 3 4 5 6 7 8 9 10 11 12"), data.Options{})
	assert.Len(t, panel.Series, 12)
	panel, reading := read(t, rows("date,city,sunrise,n", 20, func(i int) string {
		return fmt.Sprintf("%s,c%d,07:%02d,%[3]d.5", day(i/2), i%2, i)
	}), data.Options{})
	assert.Equal(t, "D", panel.Frequency.String())
	assert.Equal(t, []string{"sunrise"}, reading.Unused)
}

func TestLabelsThatNeverShareATimeAnnotateOneSeries(t *testing.T) {
	file := func(name string, label func(i int) int, seconds func(i int) int) string {
		return rows("time,"+name+",kwh", 200, func(i int) string { return fmt.Sprintf("%d,s%d,%d.5", 1_700_000_000+seconds(i), label(i), i) })
	}
	late, mixed := func(i int) int { return i / 180 }, func(i int) int { return i % 2 }
	hourly := func(i int) int { return 3600 * i }
	for name, text := range map[string]string{
		"in blocks":   file("meter_status", late, hourly),
		"with gaps":   file("Zustand", mixed, func(i int) int { return 3600 * (i + i/3) }),
		"with jitter": file("status_code", late, func(i int) int { return 3600*i + i*i%37 }),
		"a row twice": file("state", late, func(i int) int { return 3600 * max(i, 1) }),
	} {
		panel, reading := read(t, text, data.Options{Duplicates: data.DuplicatesLast})
		assert.Len(t, panel.Series, 1, name)
		require.Len(t, reading.Warnings, 1, name)
		assert.Contains(t, reading.Warnings[0], "--id")
	}
	for name, c := range map[string]struct {
		text string
		opts data.Options
	}{
		"named as the id": {file("state", late, hourly), data.Options{ID: names{"state"}}},
		"named like one":  {file("host_id", late, hourly), data.Options{}},
		"beside a remark": {strings.ReplaceAll(file("store", late, hourly), "\n", ",ok\n"), data.Options{}},
		"scraped in turn": {file("host", mixed, func(i int) int { return 60*(i/2) + 7*(i%2) }), data.Options{}},
	} {
		panel, reading := read(t, c.text, c.opts)
		assert.Len(t, panel.Series, 2, name)
		assert.Empty(t, reading.Warnings, name)
	}
	_, reading := read(t, file("state", late, hourly), inspect(t, file("state", late, hourly)).Suggested)
	assert.Empty(t, reading.Warnings, "a config settles it")
}

// atRates returns series with so many of the slower steps. Only s1 has the first of the two steps, in minutes.
func atRates(series, steps int, minutes [2]int) string {
	text := "id,ds,y\n"
	for id := range series {
		step := minutes[min(1, (id+series-1)%series)]
		for n := 0; n < steps*max(minutes[0], minutes[1]); n += step {
			text += fmt.Sprintf("s%d,%s,1.5\n", id, minute(n).Format(time.DateTime))
		}
	}
	return text
}

func TestASeriesAtAFasterRateIsNamed(t *testing.T) {
	for want, minutes := range map[string][2]int{"is every 30 minutes, but most series are hourly": {30, 60}, "is daily, but most series are weekly": {1440, 10080}} {
		for _, series := range []int{3, 40} { // among few, its rows alone make the panel look regular
			text := atRates(series, 10, minutes)
			assert.Contains(t, refusal(t, text, data.Options{}), `series "s1" `+want)
			panel, reading := read(t, text, data.Options{SetAside: true})
			assert.Len(t, panel.Series, series-1)
			assert.Equal(t, "s1", reading.SetAside[0].ID)
			panel, _ = read(t, text, inspect(t, text).Suggested)
			assert.Len(t, panel.Series, series)
			assert.Len(t, panel.Series[0].Values, 10)
		}
	}
}

func TestASeriesAtASlowerRateIsNamedAndNotClosed(t *testing.T) {
	panel, reading := read(t, atRates(3, 100, [2]int{60, 30}), data.Options{})
	assert.False(t, panel.Series[1].IsClosed(len(panel.Series[1].Values)), "it would be forecast as 0 between its hours")
	require.Len(t, reading.Warnings, 1)
	assert.Contains(t, reading.Warnings[0], `no two successive steps have rows in "s1"`)
	_, reading = read(t, atRates(3, 10, [2]int{30, 60}), data.Options{Frequency: "30min"})
	require.Len(t, reading.Warnings, 1)
	assert.Contains(t, reading.Warnings[0], `"s0", "s2"`)
}

// readFolder reads a folder of the given files.
func readFolder(t *testing.T, files map[string]string) (string, error) {
	t.Helper()
	content := func(path string) ([]byte, error) { return []byte(files[path]), nil }
	panel, _, err := data.Read(t.Context(), data.Folder(slices.Collect(maps.Keys(files)), content), "f", data.Options{})
	return show(panel), err
}

// part returns a Parquet file of one row, with the step n and the value 10n in ds and y, and n in any other columns.
func part(t *testing.T, n int, others ...string) string {
	t.Helper()
	columns := []data.Column{{Name: "ds", Kind: data.IntColumn}, {Name: "y", Kind: data.IntColumn}}
	for _, name := range others {
		columns = append(columns, data.Column{Name: name, Kind: data.IntColumn})
	}
	var file strings.Builder
	w := data.NewTableWriter(&file, data.Parquet, columns)
	for _, x := range []int{n, 10 * n, n}[:len(columns)] {
		w.Int(x)
	}
	require.NoError(t, errors.Join(w.EndRow(), w.Close()))
	return file.String()
}

func TestOnlyAFoldersFinishedPartsAreRead(t *testing.T) {
	const index = "__index_level_0__"
	entry := func(path string) string {
		return "\n" + `{"path":"s3a://old/place/` + path + `","size":1,"action":"add"}`
	}
	for name, files := range map[string]map[string]string{
		"staging":         {"a": part(t, 1), "b": part(t, 2), ".hive-staging_hive_1/-ext-10000/a": part(t, 1), ".hive-staging_day=1/a": part(t, 1), "c._COPYING_": ""},
		"index in first":  {"a": part(t, 1, index), "b": part(t, 2)},
		"index in second": {"a": part(t, 1), "b": part(t, 2, index)},
		"a stream": {
			"a b": part(t, 1), "c": part(t, 2), "orphan": part(t, 2), "_spark_metadata/.0.crc": "?",
			"_spark_metadata/9.compact": "v1" + entry("a%20b"), "_spark_metadata/10": "v1" + entry("c"),
		},
	} {
		got, err := readFolder(t, files)
		require.NoError(t, err, name)
		assert.Equal(t, "y 1 [10 20]", got, name)
	}
	_, err := readFolder(t, map[string]string{"a": part(t, 1), "_spark_metadata/0": "v1" + entry("a") + entry("b")})
	require.ErrorContains(t, err, `_spark_metadata lists "s3a://old/place/b", which is not in the folder`)
	_, err = readFolder(t, map[string]string{"a": part(t, 1), "b": part(t, 2, "price")})
	require.ErrorContains(t, err, "differ in name")
}
