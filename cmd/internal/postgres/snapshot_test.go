package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

func read(ctx context.Context, url, query string, opts data.Options) (data.Panel, error) {
	snapshot, err := OpenSnapshot(ctx, url, nil)
	if err != nil {
		return data.Panel{}, err
	}
	defer snapshot.Close()
	rows, err := snapshot.Query(ctx, "query", query)
	if err != nil {
		return data.Panel{}, err
	}
	panel, _, err := data.Read(ctx, rows, "db", opts)
	return panel, err
}

func TestTypesKeepTheirMeaning(t *testing.T) {
	// Settings under which the server's own text would be misread, or lose digits.
	url := testenv.Database(t) + "?datestyle=SQL,DMY&extra_float_digits=-10&timezone="
	testenv.SQL(t, url+"UTC", "create type size as enum ('1', '2'); create domain amount as numeric(9, 3)")
	const day = "date '2024-01-01' + n as ds"
	for _, c := range []struct {
		columns, zone, want string
		opts                data.Options
	}{
		{columns: day + ", (1.125 * n)::amount as y", want: "y 2024-01-02 2024-01-05 [1.125 2.25 3.375]"},
		{columns: day + ", 1e20::float8 * n + 1e5 as y", want: "[1.000000000000001e+20 2.00000000000000"},
		{columns: day + ", n * 1e-7::real as y, 1::real / 10 as p", opts: data.Options{Past: []string{"p"}}, want: "[[0.1 0.1 0.1]]"},
		{columns: day + ", (-1234.5 * n)::money as y", want: "[-1234.5 -2469 -3703.5]"},
		{columns: day + ", nullif(n, 2) as y", want: "[1 NaN 3]"},
		{columns: day + ", case n when 2 then 'NaN' else n::numeric end as y", want: "[1 NaN 3]"},
		{columns: day + ", n as y, nullif(n, 3) = 1 as p", opts: data.Options{Past: []string{"p"}}, want: "[[1 0 NaN]]"},
		{columns: day + ", n as y, '007'::char(8) as unique_id", want: "007 2024"},
		{columns: day + ", n as y, 'NA' as unique_id", want: "NA 2024"},
		{columns: day + ", n as y, 70.00 as unique_id", want: "70 2024"},
		{columns: day + ", n as y, 9007199254740993 as unique_id", want: "9007199254740993 2024"},
		{columns: day + ", n as y, md5('')::uuid as unique_id", want: "d41d8cd9-8f00-b204-e980-0998ecf8427e 2024"},
		{columns: day + ", n as units, '2'::size as grade", want: " [1 2 3]"},
		{columns: day + ", n as y, array[n] as unused", want: "[1 2 3]"},
		{columns: "timestamp '2024-03-31 00:00' + n * interval '1h' as ds, n as y", zone: "Europe/Berlin", want: "2024-03-31 01:00:00 2024-03-31 04:00:00 ["},
		{columns: "timestamp '2024-03-31 00:00' + n * interval '0.25s' as ds, n as y", want: "00:00:00.25 2024-03-31 00:00:01 ["},
		{columns: "timestamptz '2024-03-30 21:00Z' + n * interval '1h' as ds, n as y", want: "2024-03-30 22:00:00+00:00 2024-03-31 01:00:00+00:00"},
		{columns: "timestamptz '2024-03-30 21:00Z' + n * interval '1h' as ds, n as y", zone: "Europe/Berlin", want: "2024-03-30 23:00:00+01:00 2024-03-31 03:00:00+02:00"},
		{columns: "timestamptz '2024-03-30 21:00Z' + n * interval '1h' as ds, n as y", zone: "Asia/Kolkata", want: "2024-03-31 03:30:00+05:30"},
		{columns: "timestamptz '2024-03-30 21:00Z' + n * interval '1h' as ds, n as y", zone: "Europe/Berlin", opts: data.Options{Timezone: "Asia/Tokyo"}, want: "2024-03-31 07:00:00+09:00"},
		{columns: "timestamptz '2024-03-29' + n * interval '1 day' as ds, n as y", zone: "Europe/Berlin", want: "y 2024-03-30"},
		{columns: "case n when 2 then 'infinity' else date '2024-01-01' + n end as ds, n as y", want: `db, row 2: column "ds": "infinity"`},
		{columns: "date '0044-03-01 BC' + n as ds, n as y", want: `"ds"`},
		{columns: "date '2024-01-01' + nullif(n, 2) as ds, n as y", want: `db, row 2: column "ds"`},
		{columns: day + ", n * interval '1h' as y", want: `column "y" has the type interval`},
	} {
		zone := c.zone
		if zone == "" {
			zone = "UTC"
		}
		panel, err := read(t.Context(), url+zone, "select "+c.columns+" from generate_series(1, 3) n", c.opts)
		got := fmt.Sprint(err)
		if err == nil {
			s := panel.Series[0]
			got = fmt.Sprint(s.ID, " ", s.Timeline.At(0), s.Timeline.At(len(s.Values)), s.Values, s.Past)
		} else if !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%s: %v is not the input's fault", c.columns, err)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.columns, got, c.want)
		}
	}
}

func TestBothQueriesSeeOneMoment(t *testing.T) {
	url := testenv.Database(t)
	testenv.SQL(t, url, "create table plan as select 4 as ds, 10 as price")
	snapshot, err := OpenSnapshot(t.Context(), url, nil)
	must(t, err)
	defer snapshot.Close()
	rows, err := snapshot.Query(t.Context(), "query", "select n as ds, n as y, 9 as price from generate_series(1, 3) n")
	must(t, err)
	open := func(ctx context.Context, name string) (io.ReadCloser, error) {
		testenv.SQL(t, url, "update plan set price = 20")
		return snapshot.Query(ctx, name, "select * from plan")
	}
	panel, _, err := data.Read(t.Context(), rows, "db", data.Options{Future: []string{"price"}, FuturePath: "plan", Open: open})
	must(t, err)
	if got := fmt.Sprint(panel.Series[0].Future); got != "[[9 9 9 10]]" {
		t.Errorf("the prices are %s", got)
	}
}

func TestNoErrorHoldsAPartOfAPassword(t *testing.T) {
	folder := "host=" + t.TempDir() // where no server listens
	for _, url := range []string{
		"postgres://me:hun@ter2@/db?", "postgres://me:12/hunter2@/db?", "postgres://me:hun?ter2@/db?", "postgres://me:hun#ter2@/db?",
		"postgres://me:hun%ter2@/db?", "postgres://me:hun ter2@/db?", "postgres://me:hun:ter2@/db?", "postgres://me:hunter2/db?",
		"postgres://?password=hun@ter2&", "postgres:///db?password=hun&ter2&", "postgres:///db?password=hunter2&sslmode=odd&",
		"postgres:///db?pass%77ord=hunter2&", "postgresql:///db?sslpassword=hunter2&connect_timeout=soon&",
	} {
		_, err := OpenSnapshot(t.Context(), url+folder, nil)
		if text := fmt.Sprint(err, files.Name(url+folder)); err == nil || strings.Contains(text, "hun") || strings.Contains(text, "ter2") {
			t.Errorf("%s: %s", url, text)
		}
	}
}

func TestASealedContextReachesNoServer(t *testing.T) {
	url, ctx := "postgres:///db?host="+t.TempDir(), files.Seal(t.Context())
	_, reading := OpenSnapshot(ctx, url, nil)
	_, writing := OpenTable(ctx, url, "forecasts")
	if text := fmt.Sprint(reading, writing); strings.Count(text, "a request cannot") != 2 {
		t.Error(text)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	url := testenv.Database(b)
	testenv.SQL(b, url, `create table sales as select 'store ' || s as store, date '2020-01-01' + n as day, (s * 7919 + n * n) % 50000 / 100.0::float8 as units
		from generate_series(1, 1000) s, generate_series(1, 1000) n order by s, n`)
	csv := "store,day,units\n" + testenv.SQL(b, url, "select * from sales") + "\n"
	b.Run("query", func(b *testing.B) {
		for b.Loop() {
			_, err := read(b.Context(), url, "select * from sales", data.Options{})
			must(b, err)
		}
	})
	b.Run("csv", func(b *testing.B) {
		for b.Loop() {
			_, _, err := data.Read(b.Context(), strings.NewReader(csv), "sales.csv", data.Options{})
			must(b, err)
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
