package layout

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/table"
)

// findHeader drops the title rows and the header from the sample. The header is
// the fullest row above the data that has words where the data has times or numbers.
func (s *Sample) findHeader() {
	if len(s.Rows) > 1 && countsColumns(s.Rows[0]) {
		s.Header, s.Headed, s.Rows = s.Rows[0], true, s.Rows[1:]
		return
	}
	filled := slices.DeleteFunc(slices.Clone(s.Rows), table.Row.IsBlank)
	body := filled[min(len(filled)/2, maxTitleRows):]
	kinds := s.kinds(body, usualWidth(body))
	key := slices.Index(kinds, Time)
	if key < 0 {
		key = max(0, slices.Index(kinds, Number))
	}
	header, start, bestScore, dataRows := -1, 0, 0, 0
	for i, row := range s.Rows[:min(len(s.Rows), maxTitleRows)] {
		if row.IsBlank() {
			continue
		}
		if !s.isHeading(row.Cell(key)) || header == i-1 && i > 0 && s.isSpoiledValue(i, key) {
			if dataRows++; dataRows == 3 || dataRows == 2 && header >= 0 {
				break
			}
			continue
		}
		if score := s.headerScore(row, kinds); score >= max(bestScore, 1) && (dataRows == 0 || s.allWords(row, kinds)) {
			header, start, bestScore, dataRows = i, i+1, score, 0
		} else if header < 0 && dataRows == 0 {
			start = i + 1
		}
		if len(kinds) == 0 || kinds[key] == Text {
			break // nothing tells the data from a header
		}
	}
	if key < len(kinds) && kinds[key] == Time {
		header, start = s.skipFacts(header, start, key, kinds)
	} else if header >= 0 && start < len(s.Rows) && len(kinds) > 1 && s.givesUnits(s.Rows[start], s.Rows[header], key, kinds) {
		start++
	}
	if header >= 0 {
		s.Header, s.Headed = s.Rows[header], true
	}
	s.Rows = s.Rows[start:]
}

// skipFacts corrects the header and the first row of data where rows of facts, such as
// "Unit,USD", run right up to the data. The header is then above them, or there is none.
func (s *Sample) skipFacts(header, start, key int, kinds []Kind) (newHeader, newStart int) {
	end := start
	for end < min(len(s.Rows), maxTitleRows) && s.isAboveData(s.Rows[end], key, kinds) {
		end++
	}
	last := end - 1
	for last > header && s.Rows[last].IsBlank() {
		last--
	}
	if header < 0 || end == len(s.Rows) {
		return header, start
	}
	isFact := func(row table.Row) bool { return s.isFact(row, key, kinds) }
	if !slices.ContainsFunc(s.Rows[header:last+1], isFact) { // a word among the times is an error, not a fact
		if isUnits(s.Rows[start], kinds) {
			start++
		}
		return header, start
	}
	return s.headerAmongFacts(header, end, key, kinds), end
}

// headerAmongFacts returns which of the rows before end is the header, or -1. The fullest of them is given.
func (s *Sample) headerAmongFacts(fullest, end, key int, kinds []Kind) int {
	var full []int
	for i, row := range s.Rows[:end] {
		if row.Filled() >= max(s.Rows[fullest].Filled()-1, 1) && s.isAboveData(row, key, kinds) && (row.Filled() > 1 || row.Cell(key) == "") {
			full = append(full, i) // the column of times may have no name
		}
	}
	for _, heads := range []func(i int, name string) bool{
		func(_ int, name string) bool { return isTimeName(name) },
		func(_ int, name string) bool { return name == "" },
		func(i int, _ string) bool { return i == full[0] },
	} {
		for _, i := range full {
			if row := s.Rows[i]; !s.isFact(row, key, kinds) && heads(i, row.Cell(key)) {
				return i
			}
		}
	}
	// One column of numbers needs no name, and several take theirs from whichever row gives them.
	if numbers := slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return k != Number }); len(full) > 1 && len(numbers) == 1 {
		return -1
	}
	return fullest
}

// isAboveData reports whether a row has no time, and is not data that merely lacks one.
func (s *Sample) isAboveData(row table.Row, key int, kinds []Kind) bool {
	for c, kind := range kinds {
		if kind == Time && !s.isHeading(row.Cell(c)) {
			return false
		}
	}
	return row.Cell(key) != "" || isUnits(row, kinds)
}

// isFact reports whether a row states a fact about the columns of numbers: it has a fact's
// name where the times are, or gives those columns a date or nothing.
func (s *Sample) isFact(row table.Row, key int, kinds []Kind) bool {
	blank := true
	for c, kind := range kinds {
		if kind == Number && s.kindOf(row.Cell(c)) == Time {
			return true
		}
		blank = blank && (kind != Number || row.Cell(c) == "")
	}
	return row.Cell(key) != "" && (blank || isFactName(row.Cell(key)))
}

// countsColumns reports whether a row is 0,1,2,…, the header that pandas gives columns without names.
func countsColumns(row table.Row) bool {
	for c, text := range row.Cells {
		if text != strconv.Itoa(c) {
			return false
		}
	}
	return len(row.Cells) > 2
}

func (s *Sample) isHeading(text string) bool {
	text = cell.Narrow(text)
	return text == "" || s.kindOf(text) == Text && text[0]-'0' > 9
}

// isSpoiledValue tells a bad first value, in a lone column, from a header under a title.
func (s *Sample) isSpoiledValue(i, key int) bool {
	text := s.Rows[i].Cell(key)
	if s.Rows[i].Filled() != 1 || text == "" || i+1 < len(s.Rows) && s.isHeading(s.Rows[i+1].Cell(key)) {
		return false
	}
	return text[0] == '#' || strings.EqualFold(strings.TrimLeft(text, "+-"), "inf") ||
		!strings.ContainsFunc(text, unicode.IsLetter) || strings.Contains(text, " ") && strings.ContainsFunc(text, unicode.IsDigit)
}

// isUnits reports whether a row has no digit where the data has times and numbers.
func isUnits(row table.Row, kinds []Kind) bool {
	for c, kind := range kinds {
		if (kind == Time || kind == Number) && strings.ContainsFunc(row.Cell(c), unicode.IsDigit) {
			return false
		}
	}
	return true
}

// givesUnits reports whether the row below a header gives units, where the times are numbers. Unless the header
// names those, the row must lack several numbers and have text in place of one, or it may be data with a bad cell.
func (s *Sample) givesUnits(row, header table.Row, key int, kinds []Kind) bool {
	numbers, wordy := 0, false
	for c, kind := range kinds {
		if kind == Number {
			numbers, wordy = numbers+1, wordy || s.kindOf(row.Cell(c)) == Text
		}
	}
	return isUnits(row, kinds) && row.Filled() > 0 && (isTimeName(header.Cell(key)) || numbers > 1 && wordy)
}

// allWords reports whether a row of several columns names every one that holds times or numbers.
func (s *Sample) allWords(row table.Row, kinds []Kind) bool {
	for c, kind := range kinds {
		if (kind == Time || kind == Number) && (row.Cell(c) == "" || !s.isHeading(row.Cell(c))) {
			return false
		}
	}
	return row.Filled() > 1
}

// headerScore ranks a row by its filled cells and then by its words. It is 0 for a title.
func (s *Sample) headerScore(row table.Row, kinds []Kind) int {
	filled, words, columns := 0, 0, 0
	for c, kind := range kinds {
		if kind != Empty {
			columns++
		}
		if row.Cell(c) != "" {
			filled++
			if s.kindOf(row.Cell(c)) == Text {
				words++
			}
		}
	}
	if row.Filled() == 1 && row.Cell(0) != "" && columns > 1 {
		return 0
	}
	return filled*(len(kinds)+1) + words
}
