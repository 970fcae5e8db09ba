package table

import (
	"bufio"
	"bytes"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// foreignFormats are the files that other programs must open, each with the command that makes a readable table of one.
var foreignFormats = []struct {
	at                  int // where the magic bytes are
	magic, what, export string
}{
	{0, "SQLite format 3\x00", "an SQLite database", "sqlite3 -csv -header FILE 'select * from TABLE'"},
	{8, "DUCK", "a DuckDB database", "duckdb -readonly -csv FILE 'select * from TABLE'"},
	{0, "ARROW1\x00\x00", "an Arrow (Feather) file", fromArrow("ipc", "open_file(sys.argv[1]).read_all()")},
	{0, "FEA1\x00\x00\x00\x00", "an Arrow (Feather) file", fromArrow("feather", "read_table(sys.argv[1])")},
	{0, "\xff\xff\xff\xff", "an Arrow stream", fromArrow("ipc", "open_stream(sys.argv[1]).read_all()")},
	{0, "\x28\xb5\x2f\xfd", "packed with Zstandard", "zstd -dc FILE"},
	{0, "\xfd7zXZ\x00", "packed with xz", "xz -dc FILE"},
	{4, "1AY&SY", "packed with bzip2", "bzip2 -dc FILE"},
}

func fromArrow(module, read string) string {
	return "python -c 'import sys, pyarrow.csv as c, pyarrow." + module + " as a; c.write_csv(a." + read + ", sys.stdout.buffer)' FILE"
}

// refuseForeign names a file that is not text, and that no reader here takes.
func refuseForeign(in *bufio.Reader, name string) error {
	head, _ := in.Peek(32) // a failing source fails again at the next read
	if bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) {
		return invalid.Errorf("%s: this is an old .xls workbook, or one with a password; save it as .xlsx or CSV", name)
	}
	for _, f := range foreignFormats {
		if bytes.HasPrefix(head[min(f.at, len(head)):], []byte(f.magic)) && (f.magic != "DUCK" || bytes.IndexByte(head, 0) >= 0) {
			export := f.export
			if !strings.ContainsFunc(name, needsQuotes) {
				export = strings.Replace(export, "FILE", name, 1)
			}
			return invalid.Errorf("%s: this is %s; pipe it in: %s | plume forecast - ...", name, f.what, export)
		}
	}
	return nil
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
}
