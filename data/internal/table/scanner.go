package table

import (
	"encoding/binary"
	"io"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// A scanner splits delimited text into rows. Unlike encoding/csv it takes a lone
// CR as a line end and padding around quotes, and it allocates nothing for a row.
type scanner struct {
	in              io.Reader
	name            string
	encoding        string
	delimiter       byte
	buffer          []byte
	text            string // the unread part of buffer
	atEnd           bool
	line            int // lines finished
	consumed, limit int64
}

// fill reads more after the unread text, which it moves to the front of the buffer.
func (s *scanner) fill() error {
	if len(s.text) >= maxLineBytes {
		return s.errorf("the line is longer than the limit of %d MB; is a quote left open?", maxLineBytes>>20)
	}
	if len(s.text) == len(s.buffer) {
		s.buffer = make([]byte, max(64<<10, 2*len(s.buffer)))
	}
	n := copy(s.buffer, s.text)
	for n < len(s.buffer) && !s.atEnd {
		read, err := s.in.Read(s.buffer[n:])
		n, s.consumed = n+read, s.consumed+int64(read)
		if s.atEnd = err == io.EOF; err != nil && !s.atEnd {
			return readError(s.name, err)
		}
	}
	s.text = unsafe.String(&s.buffer[0], n) // Table.Next says that rows are overwritten
	if s.consumed > s.limit {
		return tooLarge(s.name, s.limit)
	}
	return nil
}

// rest returns what follows the unread text.
func (s *scanner) rest() io.Reader {
	if s.atEnd {
		return strings.NewReader("")
	}
	return s.in
}

func (s *scanner) errorf(format string, args ...any) error {
	return invalid.Errorf("%s:%d: "+format, append([]any{s.name, s.line + 1}, args...)...)
}

func (s *scanner) next(row *Row) error {
	for {
		if s.text == "" && s.atEnd {
			return io.EOF
		}
		done, err := s.split(row)
		switch {
		case err != nil:
			return err
		case s.line > MaxLines:
			return s.errorf("the file has more than the limit of %d lines; split it", MaxLines)
		case done:
			return nil
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
}

// split takes one row from the text, or reports false if it needs more.
func (s *scanner) split(row *Row) (done bool, err error) {
	text, cells, i, innerLines := s.text, row.Cells[:0], 0, 0
	plain := true // only printable ASCII so far
	for ; ; i++ {
		start, simple := i, true
		for ; i < len(text); i++ {
			if i += ordinaryPrefix(text[i:], s.delimiter); i == len(text) {
				break
			}
			if c := text[i]; c == s.delimiter || c == '\n' || c == '\r' {
				break
			} else if c-'#' > '~'-'#' {
				simple, plain = false, plain && c-' ' <= '~'-' '
			}
		}
		cell := text[start:i]
		if !simple {
			cell = strings.TrimSpace(cell)
			if strings.HasPrefix(cell, `"`) || strings.HasPrefix(cell, `="`) {
				if cell, i, err = s.quoted(start); i < 0 || err != nil {
					return false, err
				}
				plain, innerLines = false, innerLines+countLineEnds(cell)
			}
		}
		if cells = append(cells, cell); len(cells) > MaxColumns {
			row.Cells = cells
			return false, s.errorf("the line has more than the limit of %d columns; write a row for each series and time", MaxColumns)
		}
		if i == len(text) || text[i] != s.delimiter {
			break
		}
	}
	row.Cells = cells
	if i+2 >= len(text) && !s.atEnd { // the line end may go on
		return false, nil
	}
	return true, s.advance(row, i, innerLines, plain)
}

// ordinaryPrefix counts, eight at a time, leading bytes from '#' to '~' that are not the delimiter. It may count too few.
func ordinaryPrefix(text string, delimiter byte) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		x := binary.LittleEndian.Uint64([]byte(text[n : n+8]))
		// Carries spoil only the bytes after the first that is marked.
		if marked := (x | (x + ones) | (x - '#'*ones) | (x ^ uint64(delimiter)*ones - ones)) & highs; marked != 0 {
			return n + bits.TrailingZeros64(marked)/8
		}
	}
	return n
}

// advance moves past a row that takes up the first end bytes.
func (s *scanner) advance(row *Row, end, innerLines int, plain bool) error {
	if !plain {
		if err := s.checkDecoded(s.text[:end]); err != nil {
			return err
		}
	}
	row.Line, row.Unterminated, row.Deliberate = s.line+1, end == len(s.text), end > 0 && s.text[0] == '"'
	s.text, s.line = s.text[end+lineEndLength(s.text[end:]):], s.line+1+innerLines
	return nil
}

func lineEndLength(text string) int {
	switch {
	case strings.HasPrefix(text, "\r\n"):
		return 2
	case strings.HasPrefix(text, "\r\r\n"): // CRLF written through a text-mode file on Windows
		return 3
	}
	return min(1, len(text))
}

func countLineEnds(s string) int {
	if n := strings.Count(s, "\n"); n > 0 {
		return n
	}
	return strings.Count(s, "\r")
}

// quoted reads the quoted cell at start. The end is -1 if it needs more text.
func (s *scanner) quoted(start int) (cell string, end int, err error) {
	text := s.text
	open := start + strings.IndexByte(text[start:], '"') + 1
	for end = open; ; end += 2 {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 && s.atEnd {
			return "", -1, s.errorf(`a quote (") is opened and never closed; the file may be cut short`)
		} else if n < 0 {
			return "", -1, nil
		}
		if end += n; !strings.HasPrefix(text[end:], `""`) {
			break
		}
	}
	cell = strings.ReplaceAll(text[open:end], `""`, `"`)
	for end++; end < len(text) && text[end] != s.delimiter && text[end] != '\n' && text[end] != '\r'; end++ {
		if text[end] != ' ' && text[end] != '\t' {
			return "", -1, s.errorf(`text follows a closing quote; inside a quoted cell, write " as ""`)
		}
	}
	return cell, end, nil
}

func (s *scanner) checkDecoded(line string) error {
	switch valid := utf8.ValidString(line) && strings.IndexByte(line, 0) < 0; {
	case s.encoding == "" && !valid && utf8.ValidString(line):
		return s.errorf("the line holds a NUL byte; if the file is UTF-16, set data.encoding to utf-16le or utf-16be, and otherwise remove it")
	case s.encoding == "" && !valid:
		const key = "data.encoding"
		err := s.errorf("the bytes are not UTF-8 text; set data.encoding, such as shift_jis, windows-1252 or utf-16le, or save the file as UTF-8")
		return invalid.Ask(err, "The file is not UTF-8 text. If it is text, in which language was it saved?",
			invalid.Choose("Western European", key, "windows-1252"), invalid.Choose("Central European", key, "windows-1250"),
			invalid.Choose("Cyrillic", key, "windows-1251"), invalid.Choose("Japanese", key, "shift_jis"), invalid.Choose("Simplified Chinese", key, "gb18030"),
			invalid.Choose("Traditional Chinese", key, "big5"), invalid.Choose("Korean", key, "euc-kr"), invalid.Choose("Any, as UTF-16", key, "utf-16le"))
	case s.encoding != "" && (!valid || strings.ContainsRune(line, utf8.RuneError)):
		return s.errorf("the bytes do not decode as %s; correct data.encoding", s.encoding)
	}
	return nil
}
