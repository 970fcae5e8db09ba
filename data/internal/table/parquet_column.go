package table

import (
	"io"

	"github.com/parquet-go/parquet-go"
)

// A parquetColumn gives a column's cells in turn, a page at a time. Ids and times repeat, so
// where a page refers to a dictionary, each of its entries is written as text only once.
type parquetColumn struct {
	text  valueWriter // nil for a type that cannot be read, whose cells are empty
	pages parquet.Pages
	page  parquet.Page

	entries []string // of the dictionary, where they have been needed
	indexes []int32  // the page's remaining references to it
	levels  []byte   // for each of the page's remaining cells, whether it is null; nil if none can be
	present byte     // the level of a cell that is not

	values  parquet.ValueReader // the page's, if it has no dictionary
	buffer  []parquet.Value
	pending []parquet.Value
	left    int // cells in the page
}

// start turns to the column's part in the next group of rows.
func (c *parquetColumn) start(chunk parquet.ColumnChunk) {
	c.close()
	if c.text != nil {
		c.pages, c.entries, c.left = chunk.Pages(), nil, 0
	}
}

func (c *parquetColumn) close() {
	if c.pages != nil {
		parquet.Release(c.page)
		_ = c.pages.Close() // they are in memory
		c.pages, c.page = nil, nil
	}
}

func (c *parquetColumn) next() (string, error) {
	if c.text == nil {
		return "", nil
	}
	for c.left == 0 {
		if err := c.turnPage(); err != nil {
			return "", err
		}
	}
	if c.left--; c.values != nil {
		return c.nextValue()
	}
	if c.levels != nil {
		level := c.levels[0]
		if c.levels = c.levels[1:]; level != c.present {
			return "", nil
		}
	}
	i := c.indexes[0]
	if c.indexes = c.indexes[1:]; c.entries[i] == "" {
		c.entries[i] = c.text(c.page.Dictionary().Index(i))
	}
	return c.entries[i], nil
}

func (c *parquetColumn) nextValue() (string, error) {
	if len(c.pending) == 0 {
		n, err := c.values.ReadValues(c.buffer)
		if n == 0 {
			return "", cutShort(err)
		}
		c.pending = c.buffer[:n]
	}
	v := c.pending[0]
	if c.pending = c.pending[1:]; v.IsNull() {
		return "", nil
	}
	return c.text(v), nil
}

func (c *parquetColumn) turnPage() (err error) {
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		return cutShort(err)
	}
	c.left, c.values, c.pending = int(c.page.NumValues()), nil, nil
	dictionary := c.page.Dictionary()
	if dictionary == nil {
		if c.values = c.page.Values(); c.buffer == nil {
			c.buffer = make([]parquet.Value, 256)
		}
		return nil
	}
	if c.entries == nil {
		c.entries = make([]string, dictionary.Len())
	}
	data := c.page.Data()
	c.indexes, c.levels = data.Int32(), c.page.DefinitionLevels()
	return nil
}

// cutShort keeps the early end of a column from passing for the end of the file.
func cutShort(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // a wrapped EOF is damage already
		return io.ErrUnexpectedEOF
	}
	return err
}
