package table

import (
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/charset"
)

// noDelimiter never occurs in UTF-8.
const noDelimiter = 0xff

func openText(in io.Reader, name string, opts Options) (*Table, error) {
	decoder, err := charset.Decoder(opts.Encoding)
	if err != nil {
		return nil, err
	}
	s := &scanner{in: transform.NewReader(in, unicode.BOMOverride(decoder)), name: name, encoding: opts.Encoding, limit: opts.limit(maxTextBytes)}
	for !s.atEnd && countLineEnds(s.text) < 3 {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	if start := jsonStart.FindStringSubmatchIndex(s.text); start != nil {
		content, err := readWhole(io.MultiReader(strings.NewReader(s.text), s.rest()), name, opts)
		if err != nil {
			return nil, err
		}
		return guarded(name, "JSON", func() (*Table, error) { return openJSON(unwrap(content, start[3]), name) })
	}
	if !s.readSepLine() {
		s.delimiter = sniffDelimiter(*s)
	}
	format, ok := map[byte]string{';': "CSV with semicolons", '\t': "CSV with tabs", '|': "CSV with bars"}[s.delimiter]
	if !ok {
		format = "CSV"
	}
	return &Table{Format: format, Delimiter: s.delimiter, Next: s.next, Close: closeNothing}, nil
}

// readSepLine obeys Excel's first line "sep=;".
func (s *scanner) readSepLine() bool {
	end := strings.IndexAny(s.text, "\r\n")
	line := strings.TrimPrefix(s.text[:max(end, 0)], `"`)
	if len(line) < len("sep=;") || !strings.EqualFold(line[:4], "sep=") || strings.Trim(line[5:], `" `+line[4:5]) != "" {
		return false
	}
	s.delimiter, s.text, s.line = line[4], s.text[end+lineEndLength(s.text[end:]):], 1
	return true
}

// sniffDelimiter picks the delimiter that gives the most rows of one width. Of those that come
// close, it takes the one that leaves most of the text in whole numbers and times, since an id
// may hold another. The comma loses a tie, since it is also a decimal mark.
func sniffDelimiter(s scanner) byte {
	best, bestCount, bestValues := byte(noDelimiter), 0, 0
	for _, delimiter := range []byte{'\t', ';', '|', ','} {
		counts, top, values := map[int]int{}, 0, 0
		for _, row := range firstRows(s, delimiter) {
			if len(row) > 1 {
				counts[len(row)]++
				top, values = max(top, counts[len(row)]), values+valueBytes(row)
			}
		}
		if top > bestCount+bestCount/4 || top > 0 && top+top/4 >= bestCount && values > bestValues {
			best, bestCount, bestValues = delimiter, top, values
		}
	}
	if best == ',' && commasAreInNumbers(firstRows(s, noDelimiter)) {
		return noDelimiter
	}
	return best
}

// valueBytes measures the numbers and times in a row.
func valueBytes(row []string) (n int) {
	for _, text := range row {
		if cell.Time(text).Form != cell.NoTime {
			n += len(text)
		}
	}
	return n
}

// firstRows splits the start of the text, leaving the caller's scanner where it was.
func firstRows(s scanner, delimiter byte) (rows [][]string) {
	s.delimiter, s.encoding = delimiter, ""
	s.text = strings.ToValidUTF8(s.text, "?")
	for tries := 0; len(rows) < 100 && tries < 1000 && s.text != ""; tries++ {
		var row Row
		switch done, err := s.split(&row); {
		case len(row.Cells) > MaxColumns: // it is refused later, for what it is
			return append(rows, row.Cells[:MaxColumns])
		case err != nil:
			s.text = s.text[strings.IndexAny(s.text, "\r\n")+1:]
		case !done:
			return rows
		case !row.IsBlank():
			rows = append(rows, row.Cells)
		}
	}
	return rows
}

// commasAreInNumbers reports whether lines such as 12,5 are one column with a
// decimal comma rather than two columns.
func commasAreInNumbers(lines [][]string) bool {
	headed, whole, counting := false, 0, true
	previous, numbers := 0, 0
	for _, line := range lines {
		_, class := cell.Number(line[0])
		before, _, hasComma := strings.Cut(line[0], ",")
		switch {
		case class == cell.Text && (numbers > 0 || hasComma):
			return false
		case class == cell.Text:
			headed = true
		case class.IsNumber():
			n, _ := strconv.Atoi(before)
			counting = counting && hasComma && (numbers == 0 || n == previous+1)
			previous, numbers = n, numbers+1
			if !hasComma {
				whole++
			}
		}
	}
	return numbers > 0 && !counting && (headed || whole > 1)
}
