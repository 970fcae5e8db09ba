package data

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// mostQuotedLines is how many lines a quoted cell may take before its quote counts as left open.
const mostQuotedLines = 8

// pendingText is what has been read of a stream, and not yet passed on.
type pendingText struct {
	text   []byte
	line   int // on which it starts
	ended  bool
	isUTF8 bool

	sniffed, isJSON bool
}

// A textRow is the text of one row, after any blank lines, which may stand for missing values.
type textRow struct {
	text  []byte
	line  int
	fault string // why it cannot be a row, if so
}

func (r textRow) lines() int { return bytes.Count(r.text, []byte{'\n'}) }

// trimmed returns the text without the blank lines.
func (r textRow) trimmed() []byte {
	filled := bytes.IndexFunc(r.text, func(c rune) bool { return c > ' ' })
	return r.text[bytes.LastIndexByte(r.text[:filled], '\n')+1:]
}

func (r textRow) firstFilled() int {
	return r.line + r.lines() - bytes.Count(r.trimmed(), []byte{'\n'})
}

func withoutMark(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
}

// isPlain reports whether the text starts as neither a binary file nor a JSON document does.
func (p *pendingText) isPlain() bool {
	first, _, _ := bytes.Cut(withoutMark(p.text), []byte{'\n'})
	first = bytes.TrimSpace(first)
	return bytes.IndexByte(first, 0) < 0 && len(bytes.Trim(first, "[{")) >= min(len(first), 1) &&
		!slices.ContainsFunc([]string{"\x1f\x8b", "PK\x03\x04", "PAR1\x15", "[{"}, func(magic string) bool { return bytes.HasPrefix(first, []byte(magic)) })
}

// rows returns the rows that are whole.
func (p *pendingText) rows() (rows []textRow) {
	if p.ended && !bytes.HasSuffix(p.text, []byte{'\n'}) {
		p.text = append(p.text, '\n')
	}
	if !p.sniffed {
		start := withoutMark(p.text)
		p.sniffed, p.isJSON = len(start) > 0, bytes.HasPrefix(start, []byte{'{'})
	}
	for text, line := p.text, p.line; ; {
		end, closed := p.rowEnd(text)
		if end == 0 {
			return rows
		}
		row := textRow{text: text[:end], line: line}
		switch {
		case !closed:
			row.fault = "a quote is left open"
		case p.isJSON && (!json.Valid(withoutMark(row.text)) || withoutMark(row.text)[0] != '{'):
			row.fault = "this is not a whole JSON object"
		case bytes.IndexByte(row.text, 0) >= 0 || p.isUTF8 && line > 1 && !utf8.Valid(row.text):
			row.fault = "the bytes are not text; set data.encoding unless it is UTF-8"
		}
		rows, text, line = append(rows, row), text[end:], line+row.lines()
	}
}

// rowEnd returns where the text's first row ends, or 0 if that is not known yet. A row whose quote is
// not closed ends with its first line.
func (p *pendingText) rowEnd(text []byte) (end int, closed bool) {
	quoted, filled, lines := false, false, 0
	opens := true // a quote here starts a cell or is doubled, unlike that of 5"
	for i, c := range text {
		switch {
		case c == '"' && (quoted || opens) && !p.isJSON:
			quoted, opens = !quoted, true
		case c == '\n' && !quoted && filled:
			return i + 1, true
		case c == '\n' && quoted:
			if lines++; lines == 1 {
				end = i + 1
			} else if lines == mostQuotedLines {
				return end, false
			}
		case c != ' ':
			opens = strings.IndexByte("\n,;\t|\xbf", c) >= 0 // the last ends a byte-order mark
		}
		filled = filled || c > ' '
	}
	if p.ended {
		return end, false
	}
	return 0, false
}

// take removes the rows that are whole, and returns them. They keep their text.
func (p *pendingText) take() []textRow {
	rows := p.rows()
	for _, row := range rows {
		p.text, p.line = p.text[len(row.text):], row.line+row.lines()
	}
	return rows
}

// cut removes the lines before one, and returns a copy of them.
func (p *pendingText) cut(line int) []byte {
	before := []byte{}
	for ; p.line < line; p.line++ {
		end := bytes.IndexByte(p.text, '\n') + 1
		before, p.text = append(before, p.text[:end]...), p.text[end:]
	}
	p.text = bytes.TrimPrefix(p.text, []byte("\ufeff"))
	return before
}
