package column

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/plume-forecast/plume/data/internal/cell"
)

// Labels is a column of text that repeats. Codes count up in order of first appearance.
type Labels struct {
	Names []string // by code
	Codes Chunks[int32]

	codes map[string]int32
	last  int32
}

// Add appends a cell, and returns its code.
func (l *Labels) Add(text string) int32 {
	// Files are mostly sorted by series or by time, so the last label or the one after it comes next.
	switch next := int(l.last) + 1; {
	case next <= len(l.Names) && l.Names[l.last] == text:
	case next < len(l.Names) && l.Names[next] == text:
		l.last++
	default:
		l.last = l.code(text)
	}
	l.Codes.Append(l.last)
	return l.last
}

func (l *Labels) code(text string) int32 {
	code, ok := l.codes[text]
	if !ok {
		if l.codes == nil {
			l.codes = map[string]int32{}
		}
		code, text = int32(len(l.Names)), strings.Clone(text)
		l.codes[text], l.Names = code, append(l.Names, text)
	}
	return code
}

// HasEmpty reports whether any cell is empty.
func (l *Labels) HasEmpty() bool {
	_, ok := l.codes[""]
	return ok
}

// InBlocks reports whether the rows of each label stand together.
func (l *Labels) InBlocks() bool {
	for row := 1; row < l.Codes.Len(); row++ {
		if l.Codes.At(row) < l.Codes.At(row-1) {
			return false
		}
	}
	return true
}

// Unguard removes the mark that keeps a spreadsheet from running a label as a formula.
// [Labels.MergeLookalikes] must follow.
func (l *Labels) Unguard() {
	for code, name := range l.Names {
		l.Names[code] = cell.Unguard(name)
	}
}

// MergeLookalikes gives one code, and their commonest spelling, to labels that
// differ only invisibly, as by a no-break space or the encoding of an accent.
func (l *Labels) MergeLookalikes() {
	merged, codes := map[string]int32{}, make([]int32, len(l.Names))
	for code, name := range l.Names {
		look := norm.NFC.String(strings.Map(visibleRune, name))
		if _, ok := merged[look]; !ok {
			merged[look] = int32(len(merged))
		}
		codes[code] = merged[look]
	}
	if len(merged) == len(l.Names) {
		return
	}
	counts := make([]int, len(l.Names))
	for row := range l.Codes.Edit() {
		counts[l.Codes.At(row)]++
		l.Codes.Set(row, codes[l.Codes.At(row)])
	}
	names, most := make([]string, len(merged)), make([]int, len(merged))
	for old, code := range codes {
		if counts[old] > most[code] {
			names[code], most[code] = l.Names[old], counts[old]
		}
	}
	l.Names = names
}

func visibleRune(r rune) rune {
	switch {
	case r == 0 || r == '\u200b' || r == '\ufeff':
		return -1
	case r > unicode.MaxASCII && unicode.IsSpace(r):
		return ' '
	}
	return r
}
