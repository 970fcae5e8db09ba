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
	groups  []parquet.RowGroup // those not yet started
	columns []parquetColumn
	left    int64 // rows in the group being read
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
	p := &parquetFile{groups: file.RowGroups()}
	t := &Table{Format: "Parquet", Header: []string{}, Next: p.next, Close: p.close}
	extras, elements := extrasOf(file), leavesOf(file.Metadata().Schema)
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		text, kind := valueText(leaf.Node.Type(), elements[i], extras[name])
		if leaf.MaxRepetitionLevel > 0 {
			name, kind = path[0], Type{Unknown: "LIST"}
		}
		if kind.Unknown != "" {
			text = nil
		}
		t.Header, t.Types = append(t.Header, name), append(t.Types, kind)
		p.columns = append(p.columns, parquetColumn{text: text, present: byte(leaf.MaxDefinitionLevel)})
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
	for ; p.left <= 0; p.groups = p.groups[1:] {
		if len(p.groups) == 0 {
			return io.EOF
		}
		for i, chunk := range p.groups[0].ColumnChunks() {
			p.columns[i].start(chunk)
		}
		p.left = p.groups[0].NumRows()
	}
	if p.left, p.line = p.left-1, p.line+1; p.line > MaxLines {
		return errors.New("its groups have more rows than it says")
	}
	row.Line, row.Deliberate, row.Cells = p.line, true, row.Cells[:0]
	for i := range p.columns {
		text, err := p.columns[i].next()
		if err != nil {
			return err
		}
		row.Cells = append(row.Cells, text)
	}
	return nil
}

func (p *parquetFile) close() error {
	for i := range p.columns {
		p.columns[i].close()
	}
	return nil
}
