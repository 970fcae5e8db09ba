package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzScanner reads back what encoding/csv writes, through a buffer so small that rows straddle its end.
func FuzzScanner(f *testing.F) {
	f.Add("a|b,c|\"d\"", "two\nlines||é", uint8(3), true)
	f.Add("1|2", "\"", uint8(0), false)
	f.Fuzz(func(t *testing.T, first, second string, size uint8, crlf bool) {
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.UseCRLF = crlf && !strings.ContainsAny(first+second, "\r\n")
		var want [][]string
		for _, line := range []string{first, second, first} {
			cells := strings.Split(strings.ReplaceAll(strings.ToValidUTF8(line, "?"), "\x00", string(utf8.RuneError)), "|")
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			want = append(want, cells)
		}
		require.NoError(t, w.WriteAll(want))

		s := &scanner{in: &text, delimiter: ',', limit: maxTextBytes, buffer: make([]byte, 1+int(size))}
		var row Row
		for _, cells := range want {
			require.NoError(t, s.next(&row))
			require.Equal(t, cells, row.Cells)
		}
		require.ErrorIs(t, s.next(&row), io.EOF)
	})
}

func TestOrdinaryPrefixStopsAtTheFirstByteThatMatters(t *testing.T) {
	for _, delimiter := range []byte{',', ';', '\t', '|', 0} {
		for c := range 256 {
			for at := range 16 {
				text, want := []byte("#~09azAZ-.:/#~+_"), 16
				if text[at] = byte(c); c < '#' || c > '~' || byte(c) == delimiter {
					want = at
				}
				if got := ordinaryPrefix(string(text), delimiter); got != want {
					t.Fatalf("%q with the delimiter %q: %d, not %d", text, delimiter, got, want)
				}
			}
		}
	}
}
