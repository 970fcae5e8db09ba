// Package postgres reads the rows of queries from PostgreSQL, and replaces the rows of plume's tables in it.
//
// It uses pgx's low-level package and the text form of values, which is what package data reads.
// Every setting is local to a transaction, so that a pooler may stand in between.
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

const (
	defaultConnectTimeout   = 30 * time.Second
	defaultStatementTimeout = "30min"
	// grace lets a live server report its own timeout first.
	grace = time.Second
)

// A transaction has a connection to itself.
type transaction struct {
	conn  *pgconn.PgConn
	limit time.Duration // on the wait for one statement; 0 is none
	bound string        // the parameter that sets the limit
}

// begin connects and starts a transaction in a mode, such as "read only".
func begin(ctx context.Context, url, mode string) (*transaction, error) {
	config, err := parseURL(ctx, url)
	if err != nil {
		return nil, err
	}
	timeout := config.RuntimeParams["statement_timeout"]
	delete(config.RuntimeParams, "statement_timeout")
	tx := &transaction{limit: config.ConnectTimeout, bound: "connect_timeout"}
	if tx.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("cannot connect: %w", tx.explain(ctx, err))
	}
	if err := tx.start(ctx, mode, timeout); err != nil {
		tx.close()
		return nil, err
	}
	return tx, nil
}

func parseURL(ctx context.Context, url string) (*pgconn.Config, error) {
	if err := files.CheckDatabase(ctx, url); err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(url)
	if fault, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// The library hides passwords only where it can tell them, so no part of the URL is quoted.
		fault.ConnString = ""
		problem := strings.TrimPrefix(fault.Error(), "cannot parse ``: ")
		if strings.Contains(problem, "as URL") {
			problem = "write each parameter as name=value, a space as %20, % as %25, and & in a value as %26"
		}
		return nil, data.Invalidf("the URL cannot be used: %s", problem)
	} else if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 256<<10), w) // its own buffer takes a system call for every 8 kB
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "plume")
	return config, nil
}

// start lets the server read the timeout, which may have a unit, or be set for the role.
func (tx *transaction) start(ctx context.Context, mode, timeout string) error {
	if _, err := tx.run(ctx, "begin "+mode); err != nil {
		return err
	}
	_, err := tx.run(ctx, `select set_config('datestyle', 'ISO', true), set_config('extra_float_digits', '3', true),
		set_config('statement_timeout', coalesce(nullif($1, ''), nullif(current_setting('statement_timeout'), '0'), $2), true)`,
		timeout, defaultStatementTimeout)
	if err != nil {
		return err
	}
	// The second keeps a process that has frozen from holding its locks for ever.
	found, err := tx.run(ctx, `select setting, set_config('idle_in_transaction_session_timeout', greatest(setting::int, 1800000)::text, true)
		from pg_settings where name = 'statement_timeout'`)
	if err != nil {
		return err
	}
	milliseconds, err := strconv.Atoi(found[0])
	tx.limit, tx.bound = time.Duration(milliseconds)*time.Millisecond, "statement_timeout"
	return err
}

// statement returns the context of one statement. The server's own timeout is no help if it has stalled.
func (tx *transaction) statement(ctx context.Context) (context.Context, context.CancelFunc) {
	if tx.limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, tx.limit+grace)
}

// run executes one statement and returns its first row, or nil. NULL is "".
func (tx *transaction) run(ctx context.Context, sql string, args ...string) (row []string, err error) {
	bounded, cancel := tx.statement(ctx)
	defer cancel()
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := tx.conn.ExecParams(bounded, sql, values, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 {
		return nil, tx.explain(ctx, result.Err)
	}
	for _, value := range result.Rows[0] {
		row = append(row, string(value))
	}
	return row, nil
}

// close ends the connection, and so undoes whatever was not committed.
func (tx *transaction) close() {
	ctx, cancel := context.WithTimeout(context.Background(), grace/4)
	defer cancel()
	_ = tx.conn.Close(ctx) // the server rolls back however the connection ends
	select {
	case <-tx.conn.CleanupDone(): // which cancels a statement that was given up
	case <-ctx.Done():
	}
}

// explain words an error, and makes it a data.ErrInvalid if trying again later would not mend it.
func (tx *transaction) explain(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case refused:
		return explainRefusal(refusal)
	case pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the server did not answer within %v; %s in the URL sets how long to wait", tx.limit, tx.bound)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE):
		return errors.New("the server dropped the connection")
	}
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
	}
	// There is a line for each attempt, with and without TLS. The cause is not wrapped, since it holds the password.
	return errors.New(err.Error()[strings.LastIndexByte(err.Error(), '\n')+1:])
}

func explainRefusal(refusal *pgconn.PgError) error {
	text := refusal.Message
	for _, more := range []string{refusal.Detail, refusal.Hint} {
		if more != "" {
			text = strings.TrimSuffix(text, ".") + ". " + more
		}
	}
	// The classes of SQLSTATE for the connection, the login, a conflict, resources, locks, shutdowns and the server's own faults.
	for class := range strings.FieldsSeq("08 28 40 53 55 57 58 72 F0 HV XX") {
		if strings.HasPrefix(refusal.Code, class) {
			return errors.New(text)
		}
	}
	return data.Invalidf("%s", text)
}
