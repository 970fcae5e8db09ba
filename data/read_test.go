package data_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/plume-forecast/plume/data"
)

type names = []string

func TestFileSavedInManyWaysReadsTheSame(t *testing.T) {
	const clean = "store,date,sales|Café A,2024-01-30,1234.5|Café A,2024-01-31,-7|Café A,2024-02-01,|Café A,2024-02-02,20|007,2024-02-01,3|007,2024-02-02,4"
	const want = "Café A 2024-01-30 [1234.5 -7 NaN 20]; 007 2024-02-01 [3 4]"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(lines(clean)) }
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	require.NoError(t, err)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err = zipper.Write([]byte(lines(clean)))
	require.NoError(t, errors.Join(err, zipper.Close()))

	for name, text := range map[string]string{
		"clean":             lines(clean),
		"CRLF":              swap("\n", "\r\n"),
		"CR":                swap("\n", "\r"),
		"CRCRLF":            swap("\n", "\r\r\n"),
		"no last line end":  strings.TrimSpace(lines(clean)),
		"byte-order mark":   "\ufeff" + lines(clean),
		"UTF-16":            wide,
		"gzip":              packed.String(),
		"decimal comma":     swap(",", ";", ".", ","),
		"bars":              swap(",", "|"),
		"sep line":          "sep=;\n" + swap(",", ";"),
		"padding":           swap(",", " ,  ", "Café A", ` "Café A" `),
		"all quoted":        `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"text formula":      swap("007", `="007"`),
		"trailing commas":   swap("\n", ",\n"),
		"blank rows":        "\n\n" + swap("-7\n", "-7\n\n,,\n  \n") + "\n\n",
		"title":             "Sales report\n\n" + lines(clean),
		"padded title":      "Sales report,,\nExported,2024-02-03,\n,,\n" + lines(clean),
		"title with commas": "Sales, north, all stores, 2024\n" + lines(clean),
		"two header rows":   "Where,When,How much\n" + lines(clean),
		"units row":         swap("sales\n", "sales\n,,kg\n"),
		"footer":            lines(clean) + "\nSource: the till\n",
		"code fence":        "```csv\n" + lines(clean) + "```\n",
		"comment":           swap("-7\n", "-7\n# closed\n"),
		"header again":      swap("20\n", "20\nstore,date,sales\n"),
		"letter case":       swap("store,date,sales", "STORE,Date, Sales "),
		"no header":         swap("store,date,sales\n", ""),
		"remarks":           swap("sales\n", "sales,Remarks\n", "\n", ",checked\n"),
		"second label":      swap("sales\n", "sales,chain\n", "\n", ",Acme\n"),
		"pandas index":      ",store,date,sales\n0,Café A,2024-01-30,1234.5\n1,Café A,2024-01-31,-7\n2,Café A,2024-02-02,20\n3,007,2024-02-01,3\n4,007,2024-02-02,4\n",
		"no-break space":    swap("Café A,2024-01-30", "Café\u00a0A,2024-01-30"),
		"decomposed accent": swap("Café A,2024-01-31", "Cafe\u0301 A,2024-01-31"),
		"thousands comma":   swap("1234.5", `"1,234.5"`),
		"thousands point":   swap(",", ";", "1234.5", "1.234,5"),
		"thousands space":   swap("1234.5", "1\u202f234.5"),
		"currency":          swap("1234.5", `"$1,234.50"`, "-7", "($7.00)"),
		"exponent":          swap("1234.5", "1.2345E+03"),
		"full width":        swap("1234.5", "１２３４．５", "2024-01-31", "２０２４－０１－３１"),
		"NA":                swap(",\n", ",#N/A\n"),
		"short row":         swap(",\n", "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			panel, _ := read(t, text, data.Options{})
			assert.Equal(t, want, show(panel))
		})
	}
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		opts             data.Options
	}{
		{"one column", "units|5|NA|7", "units 1 [5 NaN 7]", data.Options{}},
		{"one column, no header", "5|6|7", "y 1 [5 6 7]", data.Options{}},
		{"one column, quoted blank", `y|5|""|7`, "y 1 [5 NaN 7]", data.Options{}},
		{"one column, blank line", "y|5||7", "y 1 [5 NaN 7]", data.Options{}},
		{"one column, double spaced", "y||5||6||7|", "y 1 [5 6 7]", data.Options{}},
		{"one column, decimal comma", "kg|5,5|9,25|7", "kg 1 [5.5 9.25 7]", data.Options{}},
		{"one column, title", "Report|units|5|6", "units 1 [5 6]", data.Options{}},
		{"one column, comments", "# Exported: 2023-01-03|# Source: till|units|5|6|7|8", "units 1 [5 6 7 8]", data.Options{}},
		{"the id is also static", "store,ds,y|b,1,1|a,1,2", `b 1 [1] static[1]; a 1 [2] static[0]; store=["a" "b"]`, data.Options{Static: names{"store"}}},
		{"ids, no times", "shop,units|a,1|b,5|a,2|b,6", "a 1 [1 2]; b 1 [5 6]", data.Options{}},
		{"steps, no header", "3,10|4,30|5,20", "y 3 [10 30 20]", data.Options{}},
		{"no header, by number", "2024-01-01,1,5|2024-01-02,2,6", "y 2024-01-01 [5 6]", data.Options{Target: names{"3"}}},
		{"target among numbers", "temp,sales|9.5,1|3.5,2|7,3", "sales 1 [1 2 3]", data.Options{Target: names{"SALES"}}},
		{"wide", "date,a,b,c|2024-01-01,1,,|2024-01-02,2,5,|2024-01-03,3,6,", "a 2024-01-01 [1 2 3]; b 2024-01-02 [5 6]", data.Options{Target: names{"all"}}},
		{"wide, named by numbers", "date,007,7|2024-01-01,1,4|2024-01-02,2,5", "007 2024-01-01 [1 2]; 7 2024-01-01 [4 5]", data.Options{Target: names{"all"}}},
		{"ids and targets", "shop,ds,a,b|x,1,1,3|x,2,2,4", "x/b 1 [3 4]; x/a 1 [1 2]", data.Options{Target: names{"b", "a"}}},
		{"two ids", "y,item,ds,shop|1,p,1,x|2,q,1,x|3,p,2,x", "x/p 1 [1 3]; x/q 1 [2]", data.Options{ID: names{"shop", "item"}}},
		{"numeric ids", "store,date,sales|007,2024-01-01,1|7,2024-01-01,2|7,2024-01-02,3", "007 2024-01-01 [1]; 7 2024-01-01 [2 3]", data.Options{}},
		{"one row for each id", "id,ds,y|7,5,1|8,5,2", "7 5 [1]; 8 5 [2]", data.Options{}},
		{"an id that counts rows", "id,ds,y|7,5,1|8,6,2|9,7,3", "y 5 [1 2 3]", data.Options{}},
		{"id NA", "region,ds,y|NA,1,1|EU,1,2|NA,2,3|EU,2,4", "NA 1 [1 3]; EU 1 [2 4]", data.Options{}},
		{"a label that is no id", "date,weather,n|2024-01-01,sun,1|2024-01-02,rain,2|2024-01-03,sun,3|2024-01-04,rain,4", "n 2024-01-01 [1 2 3 4]", data.Options{}},
		{"weeks on two weekdays", "branch,date,n|a,2024-01-01,1|b,2024-01-02,2|a,2024-01-08,3|b,2024-01-09,4", "a 2024-01-01 [1 3]; b 2024-01-02 [2 4]", data.Options{}},
		{"date and clock", "Date,Time,kw|31/01/2024,22:00,1|31/01/2024,23:00,2|01/02/2024,00:00,3", "kw 2024-01-31 22:00:00 [1 2 3]", data.Options{}},
		{"date and hour", "date,hour,kw|2024-01-31,22,1|2024-01-31,23,2|2024-02-01,0,3", "kw 2024-01-31 22:00:00 [1 2 3]", data.Options{}},
		{"date beside month", "month,date,n|2024-01,2024-01-31,1|2024-02,2024-02-01,2", "n 2024-01-31 [1 2]", data.Options{}},
		{"wide, numbered by pandas", "0,1,2|7,8,9|4,5,6", "0 1 [7 4]; 1 1 [8 5]; 2 1 [9 6]", data.Options{Target: names{"all"}}},
		{"wide, with a straight line", "a,b|1,7|2,4|3,9", "a 1 [1 2 3]; b 1 [7 4 9]", data.Options{Target: names{"all"}}},
		{"year and month", "Year,Month,n|2023,Nov,1|2023,Dec,2|2024,Jan,3", "n 2023-11-01 [1 2 3]", data.Options{}},
		{"year, month and day", "year,month,day,n|2024,2,28,1|2024,2,29,2|2024,3,1,3", "n 2024-02-28 [1 2 3]", data.Options{}},
		{"sum", "ds,y|1,1|2,2|2,4|2,", "y 1 [1 6]", data.Options{Duplicates: data.DuplicatesSum}},
		{"mean", "ds,y|1,1|2,2|2,4|2,", "y 1 [1 3]", data.Options{Duplicates: data.DuplicatesMean}},
		{"last", "ds,y|2,2|2,4|1,1", "y 1 [1 4]", data.Options{Duplicates: data.DuplicatesLast}},
		{"hours summed to days", "ds,y|2024-01-01 09:00,1|2024-01-01 15:00,2|2024-01-02 10:00,4", "y 2024-01-01 [3 4]", data.Options{Frequency: "D", Duplicates: data.DuplicatesSum}},
		{"numbered", "x,y|0.93,3|0.1,1|0.25,2", "y 1 [1 2 3]", data.Options{Frequency: "none"}},
		{"zero gaps", "id,ds,y|a,1,1|a,2,|a,4,2|b,3,5|b,4,5|b,5,6", "a 1 [1 NaN 0 2 0]; b 3 [5 5 6]", data.Options{Gaps: data.GapsZero}},
	} {
		t.Run(c.name, func(t *testing.T) {
			panel, _ := read(t, lines(c.text), c.opts)
			assert.Equal(t, c.want, show(panel))
		})
	}
}

func TestDecimalMarkIsDecidedForTheColumn(t *testing.T) {
	for text, want := range map[string]string{
		"ds;y|1;1,234|2;2,5":             "[1.234 2.5]",
		"ds;y|1;1,234|2;2.5":             "[1234 2.5]",
		"ds;y|1;1.234|2;1.234.567":       "[1234 1.234567e+06]",
		"ds;y|1;1.234|2;0.987":           "[1.234 0.987]",
		"ds;y|1;1.230|2;987":             "[1230 987]",
		"ds;y|1;1,230|2;987":             "[1230 987]",
		"ds,y|1,1.234|2,2.345":           "[1.234 2.345]",
		`ds,y|1,"1,234"|2,"2,345"`:       "[1234 2345]",
		`ds,y|1,"1,5"|2,"2,345"`:         "[1.5 2.345]",
		"ds;y|1;1'234.5|2;12,34,567.25":  "[1234.5 1.23456725e+06]",
		"ds,y|1,12.5%|2,1000000000.25":   "[0.125 1.00000000025e+09]",
		"ds,y|1,−3|2,4-|3,+.5|4,1.e-300": "[-3 -4 0.5 1e-300]",
	} {
		panel, _ := read(t, lines(text), data.Options{})
		assert.Equal(t, want, fmt.Sprint(panel.Series[0].Values), text)
	}
	panel, _ := read(t, lines("ds;y;p|1;1.234;0,5|2;2.345;1"), data.Options{Past: names{"p"}})
	assert.Equal(t, []float64{1234, 2345}, panel.Series[0].Values, "another column settles it")
	panel, _ = read(t, lines("ds;y|1;1.234|2;2.345"), data.Options{Decimal: "."})
	assert.Equal(t, []float64{1.234, 2.345}, panel.Series[0].Values)

	late := rows("ds;y", 3000, func(i int) string { return fmt.Sprint(i+1, ";1,234") }) + "3001;1,5\n"
	panel, _ = read(t, late, data.Options{})
	assert.InDelta(t, 1.234, panel.Series[0].Values[0], 0, "the last row settles the first")
}

func TestRefusalsSayWhereAndWhy(t *testing.T) {
	daily := func(n int) string {
		return rows("ds,y", n, func(i int) string { return fmt.Sprint(day(i), ",", i, ".5") })
	}
	minutes := rows("ds,y", 50, func(i int) string { return fmt.Sprintf("2024-01-01 10:%02d,1.5", i) })
	for _, c := range []struct {
		text, want string
		opts       data.Options
	}{
		{"", `no rows`, data.Options{}},
		{"ds,y", `no rows`, data.Options{}},
		{"ds,y|1,|2,", `no values in column "y"`, data.Options{}},
		{"date,units|2024-03-01,11|2024-03-02,12kg", `^f.csv:3: column "units": "12kg" is not a number`, data.Options{}},
		{"date,units|2024-03-01,12kg|2024-03-02,13kg", `^f.csv:2: column "units": "12kg" is not a number`, data.Options{}},
		{"units|12kg|1|2|3", `:2: .*"12kg"`, data.Options{}},
		{"units|inf|1|2|3", `:2: .*"inf" is not a finite`, data.Options{}},
		{"units|#DIV/0!|1|2|3", `:2: .*"#DIV/0!"`, data.Options{}},
		{"ds,y|1,1|2,1e999", `:3: .*"1e999"`, data.Options{}},
		{"ds,y|1,1|2,0x10", `:3: .*"0x10"`, data.Options{}},
		{"id,ds,y|\"a|b\",1,1||c,1,-", `:5: .*"-" is not a number`, data.Options{}},
		{"ds;y|1;1,5|2;2,5|3;3.5", `:4: .*"3.5" does not use the column's decimal mark`, data.Options{}},
		{"ds;y|1;1.234|2;2.345", `:2: .*"1.234".*data.decimal`, data.Options{}},
		{"ds,y|1,1|2,1,234|3,5", `:3: the line has 3 cells where 2`, data.Options{}},
		{"ds,y,p|1,1,9|2,9|3,5,9", `:3: the line has 2 cells where 3`, data.Options{Past: names{"p"}}},
		{daily(5) + "Total,12.5", `:7: .*totals row`, data.Options{}},
		{daily(5) + ",12.5", `:7: .*the time is empty`, data.Options{}},
		{"y|3|4|5|6|7|25", `:7: .*totals row`, data.Options{}},
		{"ds,y|2024-13-45,1|2024-01-02,2|2024-01-03,2", `:2: .*"2024-13-45" is not a time`, data.Options{}},
		{"ds,y|28/02/2023,1|29/02/2023,2|01/03/2023,2", `:3: .*"29/02/2023" is not a time`, data.Options{}},
		{"ds,y|28/02/2023,1|30/02/2023,2", `:3: .*time_format`, data.Options{TimeFormat: "%d/%m/%Y"}},
		{"ds,y|20230227,1|20230228,1|20230229,2|20230301,2|20230302,2", `:4: .*"20230229" is not a time`, data.Options{}},
		{"ds,y|2024-01-01,1|2024-02-01,2|13/01/2024,3", `:4: .*like the others`, data.Options{}},
		{"ds,y|01/01/2024,1|01/02/2024,2|01/03/2024,3", `data.time_format to "%d/%m/%Y" or "%m/%d/%Y"`, data.Options{}},
		{"ds,y|Jan-01,1|Jan-02,2|Jan-03,3", `no year`, data.Options{}},
		{"jour,n|3 ledna 2024,1|2 ledna 2024,2", `:2: column "jour".*time_format`, data.Options{}},
		{"ds,y|2024-01-01T00:00Z,1|2024-01-01T01:00,2", `:3: .*no zone`, data.Options{}},
		{"ds,y|2024-03-31 01:00,1|2024-03-31 02:00,2", `:3: .*skipped by the change of clocks`, data.Options{Timezone: "Europe/Berlin"}},
		{"ds,y|2024-10-27 01:00,1|2024-10-27 02:00,2|2024-10-27 02:00,2", `data.duplicates.*data.timezone`, data.Options{}},
		{"id,ds,y|a,1,1|b,1,1|a,2,1|a,1,2", `series "a" has the time 1 on both line 2 and line 5; set data.duplicates`, data.Options{}},
		{"id,ds,y|a,1,1|,2,1|a,3,1", `:3: column "id": the id is empty`, data.Options{}},
		{"ds,y|2024-01-01 10:00:03,1|2024-01-01 10:07:41,2|2024-01-01 10:09:02,3|2024-01-01 11:00:00,3", "irregular.*frequency: none", data.Options{}},
		{"ds,y|2024-01-03,1.5|2024-02-05,2|2024-03-02,3|2024-04-06,3", "irregular.*frequency: none", data.Options{}},
		{minutes + "2024-01-01 10:20:30,1", `:52: .*out of step`, data.Options{Gaps: data.GapsMissing}},
		{minutes + "2204-01-01 10:50,1", `:52: .*2204-01-01 10:50:00 is \d+ steps`, data.Options{}},
		{minutes + "2204-01-01 10:50,1|2204-01-01 10:51,1|2204-01-01 10:52,1", `:52: .*limit of \d+ steps`, data.Options{Frequency: "min"}},
		{daily(40) + "2042-02-10,1", `:42: .*2042-02-10`, data.Options{}},
		{daily(40) + "0224-02-10,1", `:42: .*0224-02-10`, data.Options{Gaps: data.GapsZero}},
		{daily(9), `:3: .*not one of the steps`, data.Options{Frequency: "2D"}},
		{daily(9), `:7: .*2024-01-06 is not one of the steps`, data.Options{Frequency: "B"}},
		{"ds,y|1,1|2,2", `does not suit`, data.Options{Frequency: "D"}},
		{"date,a,b|2024-01-01,1,2", `any of "a", "b".*--target`, data.Options{}},
		{"from,to,n|2024-01-01,2024-01-02,2", `any of "from", "to".*--time`, data.Options{}},
		{"shop,kind,ds,y|a,p,1,1|a,q,1,1|b,p,1,1|b,q,1,1", `--id shop,kind`, data.Options{Duplicates: data.DuplicatesSum}},
		{"date,sales|2024-01-01,1", `no column "slaes" \(did you mean "sales"\?\)|no column "slaes"; the columns are "date", "sales"`, data.Options{Target: names{"slaes"}}},
		{"item,2024-01,2024-02|a,1,2|b,3,4|c,5,6", `transpose`, data.Options{Target: names{"all"}}},
		{"ds,y|1,1e308|1,1e308", `more than a number can hold`, data.Options{Duplicates: data.DuplicatesSum}},
		{"ds,y,y|1,1,2", `columns 2 and 3 are both named "y"`, data.Options{}},
		{"a,b,ds,y|x/y,z,1,1|x,y/z,1,1", `both joined as "x/y/z"`, data.Options{ID: names{"a", "b"}}},
		{"ds,y|1,\"2|2,3", `:2: a quote`, data.Options{}},
		{"id,ds,y|a,1,1|caf\xe9,1,2", `:3: the bytes are not UTF-8.*data.encoding`, data.Options{}},
		{"id,ds,y|a,1,1|\x81\x20,1,2", `:3: the bytes do not decode as shift_jis`, data.Options{Encoding: "shift_jis"}},
		{"\x1f\x8b\x08\x00", `damaged or cut short`, data.Options{}},
		{"id,ds,y|a\x00,1,1", `:2: the line holds a NUL byte`, data.Options{}},
		{"PK\x03\x04junk", `cannot be read as xlsx`, data.Options{}},
		{"PAR1\x15junk", `cannot be read as Parquet`, data.Options{}},
		{"\xd0\xcf\x11\xe0", `old .xls`, data.Options{}},
		{strings.Repeat("x", 17<<20), `longer than the limit`, data.Options{}},
		{daily(3), `no values up to 2023-01-01`, data.Options{AsOf: "2023-01-01"}},
		{daily(3), `--as-of: "soon"`, data.Options{AsOf: "soon"}},
		{daily(3), `^data.timezone: "Local"`, data.Options{Timezone: "Local"}},
		{daily(3), `^data.frequency: "fortnightly"`, data.Options{Frequency: "fortnightly"}},
		{daily(3), `^data.encoding`, data.Options{Encoding: "ebcdic"}},
		{daily(3), `^data.gaps`, data.Options{Gaps: "fill"}},
	} {
		t.Run(c.want, func(t *testing.T) { assert.Regexp(t, c.want, refusal(t, lines(c.text), c.opts)) })
	}
}

func TestNamedEncoding(t *testing.T) {
	text, err := japanese.ShiftJIS.NewEncoder().String(lines("店,日付,売上|東京,2024年1月31日(水),1|東京,2024年2月1日(木),2"))
	require.NoError(t, err)
	for _, name := range []string{"shift_jis", "Shift-JIS", "cp932"} {
		panel, _ := read(t, text, data.Options{Encoding: name})
		assert.Equal(t, "東京 2024-01-31 [1 2]", show(panel))
	}
}

func TestSalesWithAbsentDaysNeedGapsSet(t *testing.T) {
	for _, step := range []int{2, 7} { // on most days, and on few
		at := 0
		text := rows("date,units", 40, func(i int) string {
			at += 1 + i*i%(step+1)
			return fmt.Sprint(day(at), ",", 1+i%3)
		})
		assert.Contains(t, refusal(t, text, data.Options{}), "set data.gaps to zero")
		panel, reading := read(t, text, data.Options{Gaps: data.GapsZero})
		assert.Equal(t, "D", panel.Frequency.String())
		assert.Contains(t, panel.Series[0].Values, 0.0)
		assert.Zero(t, reading.Missing)
		_, reading = read(t, text, data.Options{Gaps: data.GapsMissing})
		assert.Equal(t, len(panel.Series[0].Values)-40, reading.Missing)
	}
	withZeros := rows("date,units", 40, func(i int) string { return fmt.Sprint(day(i+i/2), ",", i%3) })
	_, reading := read(t, withZeros, data.Options{})
	assert.Equal(t, 19, reading.Missing)
}

func TestSetAside(t *testing.T) {
	text := rows("id,ds,y", 10, func(i int) string { return fmt.Sprintf("good,%s,%d", day(i), i) }) +
		lines("text,2024-01-01,12kg|twice,2024-01-01,1|twice,2024-01-01,2|when,soon,1|far,2204-01-01,1|wide,2024-01-01,1,234")
	panel, reading := read(t, text, data.Options{SetAside: true})
	assert.Equal(t, "good 2024-01-01 [0 1 2 3 4 5 6 7 8 9]", show(panel))
	require.Len(t, reading.SetAside, 5)
	for i, want := range []string{`text f.csv:12: .*"12kg"`, `twice .*line 13 and line 14`, `when f.csv:15`, `far f.csv:16`, `wide f.csv:17`} {
		assert.Regexp(t, want, reading.SetAside[i].ID+" "+reading.SetAside[i].Reason)
	}

	panel, reading = read(t, lines("ds,a,b|1,1,x|2,2,5|3,3,6"), data.Options{SetAside: true, Target: names{"all"}})
	assert.Equal(t, "a 1 [1 2 3]", show(panel))
	assert.Equal(t, "b", reading.SetAside[0].ID)
	assert.Contains(t, refusal(t, lines("ds,y|1,1|2,x"), data.Options{SetAside: true}), `"x" is not a number`, "nothing is left")
}

func TestFileCutShortIsReported(t *testing.T) {
	const whole = "id,ds,y\na,2024-01-01,10\na,2024-01-02,25\n"
	_, reading := read(t, whole, data.Options{})
	assert.False(t, reading.NoFinalNewline || reading.CutShort)
	_, reading = read(t, whole[:len(whole)-2], data.Options{})
	assert.True(t, reading.NoFinalNewline)
	for _, rest := range []string{"a", "a,", "a,2024-01-1"} {
		panel, reading := read(t, whole+rest, data.Options{})
		assert.True(t, reading.CutShort, rest)
		assert.Equal(t, "a 2024-01-01 [10 25]", show(panel))
	}
}

func TestEveryRowIsKept(t *testing.T) {
	text := lines("timestamp,value|2024-01-01 10:05:00,2|2024-01-01 10:00:00,1|2024-01-01 10:05:00,3|2024-01-01 10:10:01,|2024-01-01 10:15:00,5|2024-01-01 12:31:00,")
	panel, _ := read(t, text, data.Options{EveryRow: true})
	assert.Equal(t, "value 1 [1 2 3 NaN 5 NaN]", show(panel))
	assert.Equal(t, "2024-01-01 10:10:01", panel.Series[0].Times[3].String())
	assert.Equal(t, "5min", panel.Frequency.String())
	panel, _ = read(t, text, data.Options{EveryRow: true, AsOf: "2024-01-01 10:05"})
	assert.Equal(t, "value 1 [1 2 3]", show(panel))
}

func TestReadingCarriesOverToAShorterFile(t *testing.T) {
	_, reading := read(t, lines("when;kg;note|11/01/2024;1,5;|12/01/2024;2;|15/01/2024;2;|16/01/2024;2;"), data.Options{})
	assert.Equal(t, `f.csv: 4 rows, 1 series, every business day, 2024-01-11 to 2024-01-16; time "when" (day first); target "kg" (decimal comma); unused "note"`, reading.Summary())
	stored, err := json.Marshal(reading.Options)
	require.NoError(t, err)
	var opts data.Options
	require.NoError(t, json.Unmarshal(stored, &opts))

	panel, _ := read(t, lines("when;kg;price|02/02/2024;1.234;7"), opts)
	assert.Equal(t, "kg 2024-02-02 [1234]", show(panel))
	assert.Equal(t, "2024-02-05", panel.Series[0].Timeline.At(1).String())

	panel, _ = read(t, lines("ds,y|2024-01-01,1.5|2024-01-08,2|2024-01-15,3|2024-01-22,3"), opts)
	assert.Equal(t, "W-MON", panel.Frequency.String(), "a hint gives way to the file")
}

func TestFailuresOfTheMachineAreNotBlamedOnTheFile(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("ds,y\n1,2\n"), iotest.ErrReader(io.ErrClosedPipe))
	_, _, err := data.Read(t.Context(), broken, "f.csv", data.Options{})
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.NotErrorIs(t, err, data.ErrInvalid)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = data.Read(ctx, strings.NewReader("y\n1\n"), "f.csv", data.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestReadPoints(t *testing.T) {
	for _, text := range []string{"3,1|0.5,2|3,4", "y,x,z|1,3,0|2,0.5,0|,9,0|4,3,0", "load;sag|3;1|0,5;2||3;4"} {
		x, y, _, err := data.ReadPoints(t.Context(), strings.NewReader(lines(text)), "f.csv", data.Options{})
		require.NoError(t, err, text)
		assert.Equal(t, "[3 0.5 3] [1 2 4]", fmt.Sprint(x, y), text)
	}
	_, _, _, err := data.ReadPoints(t.Context(), strings.NewReader(lines("a,b,c|1,2,3")), "f.csv", data.Options{})
	require.ErrorContains(t, err, "--target")
}

func TestACodeThatDescribesEachStepPartsNoSeries(t *testing.T) {
	text := rows("date,weather_code,sales", 60, func(i int) string { return fmt.Sprint(day(i), ",", i*i%5, ",", 100+i) })
	panel, reading := read(t, text, data.Options{})
	assert.Len(t, panel.Series, 1)
	assert.Equal(t, []string{"weather_code"}, reading.Unused)
}

func TestNumbersUnderTheNameOfAThingAreIDs(t *testing.T) {
	for _, name := range []string{"StockCode", "ItemNo", "STOREID", "store_nbr", "region_code"} {
		panel, _ := read(t, lines(name+",date,units|-1,2024-01-01,31|7,2024-01-01,42|-1,2024-01-02,33|7,2024-01-02,44"), data.Options{})
		assert.Equal(t, "-1 2024-01-01 [31 33]; 7 2024-01-01 [42 44]", show(panel), name)
	}
}
