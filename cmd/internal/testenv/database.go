package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/rogpeppe/go-internal/testscript"
)

// Database returns the URL, with its password, of a new database on the server that
// .ci/servers starts. Without that server the test is skipped.
func Database(t testing.TB) string {
	t.Helper()
	server, name := databaseServer(t), "test_"+strings.ToLower(rand.Text()[:12])
	SQL(t, server, "create database "+name)
	t.Cleanup(func() { SQL(t, server, "drop database "+name+" with (force)") })
	return server[:strings.LastIndex(server, "/")+1] + name
}

func databaseServer(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PLUME_TEST_DATABASE")
	if server == "" {
		t.Skip(`no PostgreSQL server: run eval "$(.ci/servers start)"`)
	}
	return server
}

// SQL runs statements, and returns the rows of the last as lines of cells parted by commas. NULL is "".
func SQL(t testing.TB, url, statements string) string {
	t.Helper()
	rows, err := runSQL(url, statements)
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
	return rows
}

func runSQL(url, statements string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "\n"), nil
}

// WithDatabase gives each transcript a database of its own, at $DB. $PASSWORD is in that URL, and
// $PLAIN is the URL without it. There are two more commands:
//
//	sql STATEMENTS   prints the rows of the last, as [SQL] returns them; a name ending in .sql is a file of them
//	until QUERY      waits for the query to give true
func WithDatabase(t *testing.T, params testscript.Params) testscript.Params {
	t.Helper()
	databaseServer(t)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		url := Database(t)
		config, err := pgconn.ParseConfig(url)
		if err != nil {
			return err
		}
		env.Vars = append(env.Vars, "DB="+url, "PASSWORD="+config.Password, "PLAIN="+strings.Replace(url, ":"+config.Password, "", 1))
		return setup(env)
	}
	params.Cmds["sql"] = func(ts *testscript.TestScript, _ bool, args []string) {
		statements := strings.Join(args, " ")
		if strings.HasSuffix(statements, ".sql") {
			statements = ts.ReadFile(statements)
		}
		rows, err := runSQL(ts.Getenv("DB"), statements)
		ts.Check(err)
		_, err = ts.Stdout().Write([]byte(rows + "\n"))
		ts.Check(err)
	}
	params.Cmds["until"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			rows, err := runSQL(ts.Getenv("DB"), args[0])
			if ts.Check(err); rows == "t" {
				return
			}
		}
		ts.Fatalf("%s never came true", args[0])
	}
	return params
}
