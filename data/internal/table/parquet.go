package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

type parquetFile struct {
	rows    *parquet.GenericReader[any]
	texts   []func(parquet.Value) string
	buffer  []parquet.Row
	pending []parquet.Row
	line    int
}

func openParquet(content *bytes.Reader) (*Table, error) {
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	if file.NumRows() > MaxLines {
		return nil, errors.New("it has more than the limit of " + strconv.Itoa(MaxLines) + " rows; split it")
	}
	p := &parquetFile{rows: parquet.NewGenericReader[any](file), buffer: make([]parquet.Row, 512)}
	t := &Table{Format: "Parquet", Header: []string{}, Next: p.next, Close: p.rows.Close}
	zones := pandasZones(file)
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		text, isLabel := valueText(leaf.Node.Type(), zones[name])
		if leaf.MaxRepetitionLevel > 0 {
			text = func(parquet.Value) string { return "[list]" }
		}
		t.Header, t.Labels, p.texts = append(t.Header, name), append(t.Labels, isLabel), append(p.texts, text)
	}
	return t, nil
}

// pandasZones returns the columns' time zones, which Parquet itself does not store.
func pandasZones(file *parquet.File) map[string]string {
	var pandas struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct {
				Timezone string `json:"timezone"`
			} `json:"metadata"`
		} `json:"columns"`
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // without it, times are in UTC
	zones := map[string]string{}
	for _, c := range pandas.Columns {
		zones[c.Name] = c.Metadata.Timezone
	}
	return zones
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

// valueText returns the function that writes a column's values, and whether they are stored as text.
func valueText(t parquet.Type, zone string) (text func(parquet.Value) string, isLabel bool) {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *format.DateType:
			return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) }, false
		case *format.TimestampType:
			return timestampText(logical, zone), false
		case *format.DecimalType:
			return func(v parquet.Value) string { return unscaled(v).String() + "e" + strconv.Itoa(-int(logical.Scale)) }, false
		case *format.IntType:
			if !logical.IsSigned && logical.BitWidth >= 32 {
				return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64()&(1<<logical.BitWidth-1), 10) }, false
			}
		}
	}
	switch t.Kind() {
	case parquet.Double:
		return func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }, false
	case parquet.Float:
		return func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32) }, false
	case parquet.Int96:
		return sparkTimestampText, false
	default:
		return parquet.Value.String, t.Kind() == parquet.ByteArray
	}
}

const clockLayout = time.DateTime + ".999999"

func timestampText(t *format.TimestampType, zone string) func(parquet.Value) string {
	layout, place := clockLayout, time.UTC
	if t.IsAdjustedToUTC {
		layout += "-07:00"
		if fixed, err := time.ParseInLocation("-07:00", zone, time.UTC); err == nil {
			place = fixed.Location()
		} else if named, err := time.LoadLocation(zone); err == nil && zone != "Local" {
			place = named
		}
	}
	perSecond := int64(time.Second / t.Unit.Value.Duration())
	return func(v parquet.Value) string {
		return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)).In(place).Format(layout)
	}
}

// sparkTimestampText reads an INT96: nanoseconds of the day, then a Julian day.
func sparkTimestampText(v parquet.Value) string {
	const julianDayOf1970 = 2440588
	words := v.Int96()
	return time.Unix((int64(words[2])-julianDayOf1970)*86400, int64(words[1])<<32|int64(words[0])).UTC().Format(clockLayout)
}

func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	default:
		digits := v.ByteArray() // big-endian two's complement
		n := new(big.Int).SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
		return n
	}
}
