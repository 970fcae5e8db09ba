// Package table turns CSV, JSON, xlsx, Parquet and data frames into rows of text.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// Limits on what is read.
const (
	MaxLines      = 200_000_000
	MaxColumns    = 200_000
	maxLineBytes  = 16 << 20
	maxTextBytes  = 16 << 30
	maxBinaryFile = 2 << 30 // JSON, xlsx and Parquet, which are held in memory
)

// A Row is one line of a table, or several if a quoted cell has line ends.
type Row struct {
	Cells []string
	Line  int
	// Unterminated reports that the file ends without this row's line end.
	Unterminated bool
	// Deliberate reports that the row is not a blank line, even if its cells are empty.
	Deliberate bool
}

// IsBlank reports whether no cell holds anything.
func (r Row) IsBlank() bool { return r.Filled() == 0 }

// Filled counts the cells that hold something.
func (r Row) Filled() (n int) {
	for _, c := range r.Cells {
		if c != "" {
			n++
		}
	}
	return n
}

// Cell returns cell i, or "" if the row is shorter.
func (r Row) Cell(i int) string {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

// A Table is a stream of rows.
type Table struct {
	Format    string   // for the user, such as "CSV with semicolons"
	Delimiter byte     // 0 unless the table is text, so that a point is known to be a decimal mark
	Header    []string // nil if it must be found among the rows
	Types     []Type   // as Header, if the format stores them

	// Warnings are the source's own, and those of cells that were left empty. They are complete once Next has returned io.EOF.
	Warnings []string
	// Uncalculated holds, by column, the lines whose cell is a formula without a stored value. A stand-in is read there.
	Uncalculated map[int][]int

	// Next fills in the next row, or returns io.EOF. The row's strings may be
	// overwritten by the next call: clone those to keep.
	Next  func(*Row) error
	Close func() error
}

// A Type is what a format says about a column.
type Type struct {
	Label   bool   // it is stored as text
	Zone    string // the place whose clock its times follow
	Unknown string // the name of a type that cannot be read; the cells are then empty
}

// TypeOf returns the type of a column, which is zero if the format has none.
func (t *Table) TypeOf(column int) Type {
	if column < len(t.Types) {
		return t.Types[column]
	}
	return Type{}
}

// Options holds what a file cannot say about itself.
type Options struct {
	Encoding string
	Sheet    string
	MaxBytes int64 // of the unpacked file; 0 means the usual limits
}

// limit returns the limit on bytes, given the format's usual one.
func (o Options) limit(usual int64) int64 { return min(usual, cmp.Or(o.MaxBytes, usual)) }

func tooLarge(name string, limit int64) error {
	size := fmt.Sprint(limit, " bytes")
	if limit%(1<<30) == 0 {
		size = fmt.Sprint(limit>>30, " GB")
	} else if limit%(1<<20) == 0 {
		size = fmt.Sprint(limit>>20, " MB")
	}
	return invalid.TooLarge(invalid.Errorf("%s: the file, unpacked, is larger than the limit of %s; split it", name, size))
}

// Open recognises a table's format by its first bytes. Errors begin with name.
func Open(r io.Reader, name string, opts Options) (*Table, error) {
	switch source := r.(type) {
	case Folder:
		return source.open(name, opts)
	case Rows:
		return source.open(name, opts)
	}
	in := bufio.NewReader(sourceReader{r})
	packed := startsWith(in, "\x1f\x8b")
	if packed {
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, readError(name, err)
		}
		in = bufio.NewReader(unpacked)
	}
	t, err := openUnpacked(in, name, opts)
	if err == nil && packed {
		t.Format = "gzipped " + t.Format
	}
	return t, err
}

func openUnpacked(in *bufio.Reader, name string, opts Options) (*Table, error) {
	if err := refuseForeign(in, name); err != nil {
		return nil, err
	}
	isWorkbook := startsWith(in, "PK\x03\x04")
	if !isWorkbook && !startsWith(in, "PAR1\x15") {
		if opts.Sheet != "" {
			return nil, invalid.Errorf("%s: data.sheet is set, but this is not a workbook", name)
		}
		return openText(in, name, opts)
	}
	content, err := readWhole(in, name, opts)
	switch {
	case err != nil:
		return nil, err
	case isWorkbook:
		return guarded(name, "xlsx", func() (*Table, error) { return openWorkbook(bytes.NewReader(content), name, opts) })
	}
	return guarded(name, "Parquet", func() (*Table, error) { return openParquet(bytes.NewReader(content), name, opts) })
}

func readWhole(in io.Reader, name string, opts Options) ([]byte, error) {
	limit := opts.limit(maxBinaryFile)
	content, err := io.ReadAll(io.LimitReader(in, limit+1))
	switch {
	case err != nil:
		return nil, readError(name, err)
	case int64(len(content)) > limit:
		return nil, tooLarge(name, limit)
	}
	return content, nil
}

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic)) // a failing source fails again at the next read
	return string(head) == magic
}

// guarded blames the file for a decoder's errors, and for its panics, which damaged files can cause.
func guarded(name, format string, open func() (*Table, error)) (t *Table, err error) {
	blame := func(err *error) {
		if p := recover(); p != nil {
			*err = fmt.Errorf("%v", p)
		}
		if *err != nil && *err != io.EOF && !errors.Is(*err, invalid.Err) { //nolint:errorlint // a wrapped EOF is damage
			*err = invalid.Errorf("%s: cannot be read as %s: %s", name, format, (*err).Error())
		}
	}
	defer blame(&err)
	if t, err = open(); err != nil {
		return nil, fmt.Errorf("%w", err)
	}
	next := t.Next
	t.Next = func(row *Row) (err error) {
		defer blame(&err)
		return next(row)
	}
	return t, nil
}

// sourceReader marks the errors of the disk or the pipe, to tell them from damage to the content.
type sourceReader struct{ io.Reader }

type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

func (r sourceReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = sourceError{err}
	}
	return n, err
}

func readError(name string, err error) error {
	if errors.As(err, new(sourceError)) {
		return fmt.Errorf("%s: %w", name, err)
	}
	return invalid.Errorf("%s: the file is damaged or cut short: %s", name, err.Error())
}

func closeNothing() error { return nil }
