package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

// A Folder stands in for the content of a file, so that [Open] reads the Parquet parts in it as one table.
type Folder struct {
	Paths   []string // of all the files in it, parted by slashes
	Content func(path string) ([]byte, error)
}

// Read fails: a folder has no bytes of its own.
func (Folder) Read([]byte) (int, error) { return 0, invalid.Errorf("it is a folder; name a file") }

// Close does nothing.
func (Folder) Close() error { return nil }

// parts reads the files of a folder one after another. Folders named like store=7 add a column.
type parts struct {
	folder Folder
	name   string
	opts   Options
	paths  []string // of the parts not yet opened
	whole  *Table

	part    *Table
	columns []int    // by column of the whole, its index among the part's cells and values, or -1
	values  []string // from the part's folders
	row     Row
	line    int
}

func (f Folder) open(name string, opts Options) (*Table, error) {
	p := &parts{folder: f, name: name, opts: opts}
	for _, file := range slices.Sorted(slices.Values(f.Paths)) {
		names := strings.Split(file, "/")
		if names[0] == "_delta_log" || names[0] == ".hoodie" {
			return nil, invalid.Errorf("%s: the log in %s says which of the parts count; export the table as plain Parquet", name, names[0])
		}
		if !slices.ContainsFunc(names, isHidden) && !isMarker(file) {
			p.paths = append(p.paths, file)
		}
	}
	var err error
	if p.paths, err = f.committed(p.paths, name); err != nil {
		return nil, err
	}
	if len(p.paths) == 0 {
		return nil, invalid.Errorf("%s is a folder without Parquet files; name a file", name)
	}
	p.whole = &Table{Format: fmt.Sprintf("Parquet in %d parts", len(p.paths)), Next: p.next, Close: func() error { return p.part.Close() }}
	return p.whole, p.openNext()
}

// isHidden reports whether Spark and Hive pass over a file or a folder, such as _SUCCESS or .hive-staging. A column's name may start with _.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || strings.HasSuffix(name, "._COPYING_")
}

// isIndex reports whether a column is the unnamed index of pandas or Dask, which only some parts may store.
func isIndex(column string) bool {
	return strings.HasPrefix(column, "__index_level_") || column == "__null_dask_index__"
}

// isMarker reports whether an object stands for a folder, as those do that S3's console and Hadoop make.
func isMarker(path string) bool {
	return path == "" || strings.HasSuffix(path, "/") || strings.HasSuffix(path, "_$folder$")
}

func (p *parts) openNext() error {
	file, name := p.paths[0], strings.TrimSuffix(p.name, "/")+"/"+p.paths[0]
	p.paths = p.paths[1:]
	part, err := p.openPart(file, name)
	if err != nil {
		return err
	}
	header, types := part.Header, part.Types
	p.part, p.values, p.columns = part, nil, nil
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && !slices.Contains(header, key) {
			if plain, err := url.PathUnescape(value); err == nil {
				value = strings.TrimPrefix(plain, "__HIVE_DEFAULT_PARTITION__")
			}
			header, types, p.values = append(header, key), append(types, Type{}), append(p.values, value)
		}
	}
	if p.whole.Header == nil {
		p.whole.Header, p.whole.Types = header, types
	}
	same := slices.Equal(header, p.whole.Header)
	fits := len(slices.DeleteFunc(slices.Clone(header), isIndex)) == len(slices.DeleteFunc(slices.Clone(p.whole.Header), isIndex))
	for c, column := range p.whole.Header {
		i := c
		if !same {
			i = slices.Index(header, column)
		}
		fits = fits && (i < 0 && isIndex(column) || i >= 0 && types[i].Unknown == p.whole.Types[c].Unknown)
		p.columns = append(p.columns, i)
	}
	if !fits {
		return invalid.Errorf("%s: the columns (%s) differ in name or type from those of the first part (%s)", name, words.List(header), words.List(p.whole.Header))
	}
	return nil
}

func (p *parts) openPart(file, name string) (*Table, error) {
	content, err := p.folder.Content(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	if !bytes.HasPrefix(content, []byte("PAR1")) {
		return nil, invalid.Errorf("%s is a folder, and %s in it is not a Parquet file; name a file, or a folder of Parquet parts", p.name, file)
	}
	return guarded(name, "Parquet", func() (*Table, error) { return openParquet(bytes.NewReader(content), name, p.opts) })
}

func (p *parts) next(row *Row) error {
	err := p.part.Next(&p.row)
	for errors.Is(err, io.EOF) && len(p.paths) > 0 {
		if err = cmp.Or(p.part.Close(), p.openNext()); err == nil {
			err = p.part.Next(&p.row)
		}
	}
	if err != nil {
		return err
	}
	if p.line++; p.line > MaxLines {
		return invalid.Errorf("%s: the parts have more than the limit of %d rows", p.name, MaxLines)
	}
	p.row.Cells = append(p.row.Cells, p.values...)
	row.Line, row.Deliberate, row.Cells = p.line, true, row.Cells[:0]
	for _, i := range p.columns {
		if row.Cells = append(row.Cells, ""); i >= 0 {
			row.Cells[len(row.Cells)-1] = p.row.Cells[i]
		}
	}
	return nil
}
