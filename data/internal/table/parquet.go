package table

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

type parquetFile struct {
	rows    *parquet.GenericReader[any]
	texts   []valueWriter
	buffer  []parquet.Row
	pending []parquet.Row
	line    int
}

func openParquet(content *bytes.Reader, name string, opts Options) (*Table, error) {
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	if file.NumRows() > MaxLines {
		return nil, errors.New("it has more than the limit of " + strconv.Itoa(MaxLines) + " rows; split it")
	}
	unpacked := int64(0)
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if unpacked += min(chunk.MetaData.TotalUncompressedSize, maxTextBytes+1); unpacked > opts.limit(maxTextBytes) {
				return nil, tooLarge(name, opts.limit(maxTextBytes))
			}
		}
	}
	p := &parquetFile{rows: parquet.NewGenericReader[any](file), buffer: make([]parquet.Row, 512)}
	t := &Table{Format: "Parquet", Header: []string{}, Next: p.next, Close: p.rows.Close}
	extras, elements := extrasOf(file), leavesOf(file.Metadata().Schema)
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		text, kind := valueText(leaf.Node.Type(), elements[i], extras[name])
		if leaf.MaxRepetitionLevel > 0 {
			name, kind = path[0], Type{Unknown: "LIST"}
		}
		if kind.Unknown != "" {
			text = func(parquet.Value) string { return "" }
		}
		t.Header, t.Types, p.texts = append(t.Header, name), append(t.Types, kind), append(p.texts, text)
	}
	return t, nil
}

// leavesOf returns the elements of a schema that are columns.
func leavesOf(schema []format.SchemaElement) (leaves []*format.SchemaElement) {
	for i := range schema {
		if schema[i].Type.Valid {
			leaves = append(leaves, &schema[i])
		}
	}
	return leaves
}

func (p *parquetFile) next(row *Row) error {
	if len(p.pending) == 0 {
		n, err := p.rows.ReadRows(p.buffer)
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is damage
			return err
		} else if n == 0 {
			return io.EOF
		}
		p.pending = p.buffer[:n]
	}
	p.line++
	row.Line, row.Deliberate, row.Cells = p.line, true, append(row.Cells[:0], make([]string, len(p.texts))...)
	for _, v := range p.pending[0] {
		if !v.IsNull() {
			row.Cells[v.Column()] = p.texts[v.Column()](v)
		}
	}
	p.pending = p.pending[1:]
	return nil
}
