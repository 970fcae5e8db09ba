package postgres

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

// rowsOf writes so many rows that each hold a value.
func rowsOf(value, count int) func(io.Writer) error {
	return func(w io.Writer) error {
		table := data.NewTableWriter(w, Format, []data.Column{{Name: "value", Kind: data.IntColumn}, {Name: "padding"}})
		padding := strings.Repeat("x", 1000)
		for range count {
			table.Int(value)
			table.Text(padding)
			_ = table.EndRow() // Close returns it too
		}
		return table.Close()
	}
}

func replace(ctx context.Context, url string, write func(io.Writer) error) error {
	table, err := OpenTable(ctx, url, "forecasts")
	if err != nil {
		return err
	}
	return table.Replace(ctx, nil, write)
}

const summary = "select count(*), min(value), max(value) from forecasts"

func TestReadersSeeTheOldRowsUntilTheCommit(t *testing.T) {
	url := testenv.Database(t)
	must(t, replace(t.Context(), url, rowsOf(1, 3)))
	table, err := OpenTable(t.Context(), url, "forecasts")
	must(t, err)
	early, err := begin(t.Context(), url, "isolation level repeatable read")
	must(t, err)
	defer early.close()
	lost := errors.New("the lock was lost")
	for _, verdict := range []error{lost, nil} {
		err := table.Replace(t.Context(), func(context.Context) error {
			if got := testenv.SQL(t, url, summary); got != "3,1,1" {
				t.Errorf("during the write the table has %s", got)
			}
			return verdict
		}, rowsOf(2, 5000)) // more than one batch
		if !errors.Is(err, verdict) {
			t.Errorf("got %v, want %v", err, verdict)
		}
	}
	old, err := early.run(t.Context(), summary)
	if got := testenv.SQL(t, url, summary); got != "5000,2,2" || strings.Join(old, ",") != "3,1,1" {
		t.Errorf("the table has %s, and in an older snapshot %v, %v", got, old, err)
	}
}

func TestWritersTakeTurns(t *testing.T) {
	url := testenv.Database(t)
	var writers sync.WaitGroup
	for value := range 6 {
		writers.Go(func() {
			if err := replace(t.Context(), url, rowsOf(value, 100)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := testenv.SQL(t, url, "select count(*), count(distinct value) from forecasts"); got != "100,1" {
		t.Errorf("the table has %s", got)
	}
}

// A fault is what a relay does once the client has sent its trigger.
type fault struct {
	trigger string
	passes  int  // bytes that still reach the client
	drops   bool // or else it stalls
}

// relay returns a URL that leads to the test's server through a fault.
func relay(t *testing.T, database string, f fault) string {
	target, err := url.Parse(database)
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	address := target.Host
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go f.carry(t.Context(), client, address)
		}
	}()
	target.Host = listener.Addr().String()
	return target.String() + "?sslmode=disable"
}

func (f fault) carry(ctx context.Context, client net.Conn, address string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	var triggered atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			triggered.CompareAndSwap(false, bytes.Contains(p, []byte(f.trigger)))
			return server.Write(p)
		}), client)
	}()
	_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
		if !triggered.Load() {
			return client.Write(p)
		} else if f.passes -= len(p); f.passes >= 0 {
			return client.Write(p)
		} else if !f.drops {
			<-ctx.Done()
		}
		return 0, io.ErrClosedPipe
	}), server)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAFailingServerChangesNothing(t *testing.T) {
	const query = "select n as ds, n as y from generate_series(1, 50000) n"
	reading := func(ctx context.Context, url string) error {
		_, err := read(ctx, url, query, data.Options{})
		return err
	}
	writing := func(ctx context.Context, url string) error { return replace(ctx, url, rowsOf(2, 5000)) }
	sleeping := func(ctx context.Context, url string) error {
		_, err := read(ctx, url, "select 1 as y from pg_sleep(600)", data.Options{})
		return err
	}
	for name, c := range map[string]struct {
		fault
		work         func(context.Context, string) error
		limits, want string
	}{
		"silent from the start": {fault{trigger: "user"}, reading, "&connect_timeout=1", "within 1s; connect_timeout"},
		"silent after login":    {fault{trigger: "begin"}, reading, "&connect_timeout=1", "within 1s; connect_timeout"},
		"slow query":            {fault{trigger: "never"}, sleeping, "&statement_timeout=200", "timeout"},
		"stalls among the rows": {fault{trigger: query, passes: 200_000}, reading, "&statement_timeout=1s", "timeout"},
		"drops among the rows":  {fault{trigger: query, passes: 200_000, drops: true}, reading, "", "dropped the connection"},
		"stalls in the copy":    {fault{trigger: "from stdin"}, writing, "&statement_timeout=1s", "timeout"},
		"drops in the copy":     {fault{trigger: "from stdin", drops: true}, writing, "", "dropped the connection"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := testenv.Database(t)
			must(t, replace(t.Context(), url, rowsOf(1, 3)))
			err := c.work(t.Context(), relay(t, url, c.fault)+c.limits)
			if err == nil || errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if got := testenv.SQL(t, url, summary); got != "3,1,1" {
				t.Errorf("the table has %s", got)
			}
		})
	}
}

func TestTimeoutsHaveDefaults(t *testing.T) {
	url := testenv.Database(t)
	config, err := parseURL(t.Context(), url)
	must(t, err)
	if config.ConnectTimeout.String() != "30s" {
		t.Errorf("connect_timeout is %v", config.ConnectTimeout)
	}
	for query, want := range map[string]string{"": "30m0s", "?statement_timeout=0": "0s", "?options=-c%20statement_timeout%3D2h": "2h0m0s"} {
		tx, err := begin(t.Context(), url+query, "read only")
		must(t, err)
		if tx.close(); tx.limit.String() != want {
			t.Errorf("%q: statement_timeout is %v, want %s", query, tx.limit, want)
		}
	}
}

func TestEmptyCellsAreNull(t *testing.T) {
	url := testenv.Database(t)
	must(t, replace(t.Context(), url, func(w io.Writer) error {
		table := data.NewTableWriter(w, Format, []data.Column{{Name: "at", Kind: data.TimeColumn, Optional: true}, {Name: "x", Kind: data.NumberColumn}})
		table.NoTime(data.Date(2024, 1, 1))
		table.Number(math.NaN())
		return errors.Join(table.EndRow(), table.Close())
	}))
	if got := testenv.SQL(t, url, "select pg_typeof(at), at is null, x is null from forecasts"); got != "date,t,t" {
		t.Errorf("the table has %s", got)
	}
}
