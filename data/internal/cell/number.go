// Package cell reads numbers and times as people write them. It reports what a
// cell leaves open, such as the mark in 1,234, for its column to settle.
package cell

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"
)

// A Class says what a cell shows about the way its column writes numbers.
type Class uint8

// The classes of a cell.
const (
	Missing     Class = iota
	Plain             // 1234: the same with either decimal mark
	Point             // 1.5 or 1,234,567: the decimal mark is a point
	Comma             // 1,5 or 1.234.567: the decimal mark is a comma
	PointEither       // 1.234: read as a fraction, but may be a thousand times that
	CommaEither       // 1,234: likewise
	Text              // not a finite number
)

// IsNumber reports whether a cell of the class has a value.
func (c Class) IsNumber() bool { return c != Missing && c != Text }

// Number reads a cell. The value is NaN unless the class is that of a number.
func Number(s string) (float64, Class) {
	if x, class, ok := simpleNumber(s); ok {
		return x, class
	}
	s = Narrow(s)
	if IsMissing(s) {
		return math.NaN(), Missing
	}
	return decoratedNumber(s)
}

// Narrow trims a cell and turns full-width digits and signs into ASCII.
func Narrow(s string) string {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return strings.TrimSpace(strings.Map(plainRune, width.Fold.String(s)))
		}
	}
	return strings.TrimSpace(s)
}

func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == '−' || r == '–' || r == '‐' || r == '‑':
		return '-'
	case r == '’':
		return '\''
	case unicode.Is(unicode.Cf, r): // invisible, such as a direction mark
		return -1
	}
	return r
}

// IsMissing reports whether a trimmed cell is empty or a word for "no value".
func IsMissing(s string) bool {
	if len(s) > 4 {
		return false
	}
	switch strings.ToLower(s) {
	case "", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "#n/a", "#nv", "<na>", `\n`, ".", "..", "...", ":":
		return true
	}
	return false
}

// Spellings are more ways to write a missing value. A number matches in any format, so -999 matches -999.0.
type Spellings struct {
	texts   []string
	numbers []float64
}

// NewSpellings returns the spellings that a user listed.
func NewSpellings(texts []string) (s Spellings) {
	for _, text := range texts {
		s.texts = append(s.texts, Narrow(text))
		if x, class := Number(text); class.IsNumber() {
			s.numbers = append(s.numbers, x)
		}
	}
	return s
}

// Blank returns "" for a cell that is one of the spellings, and else the cell.
func (s *Spellings) Blank(text string) string {
	if len(s.texts) > 0 && s.match(text) {
		return ""
	}
	return text
}

func (s *Spellings) match(text string) bool {
	x, class := Number(text)
	if class.IsNumber() {
		return slices.Contains(s.numbers, x)
	}
	return slices.ContainsFunc(s.texts, func(spelling string) bool { return strings.EqualFold(spelling, Narrow(text)) })
}

// simpleNumber reads digits with at most a leading minus and one mark, which is nearly every cell.
func simpleNumber(s string) (x float64, class Class, ok bool) {
	digits := s
	if s != "" && s[0] == '-' {
		digits = s[1:]
	}
	var mantissa uint64
	mark := -1
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			mantissa = mantissa*10 + uint64(c-'0')
		case (c == '.' || c == ',') && mark < 0 && len(digits) > 1:
			mark = i
		default:
			return 0, Text, false
		}
	}
	x, class = float64(mantissa), Plain
	if mark >= 0 {
		x, class = x/math.Pow10(len(digits)-mark-1), markClass(digits, mark)
	}
	if len(digits) > 15 { // the division is exact only for a mantissa below 2^53
		var err error
		if x, err = strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64); err != nil {
			return 0, Text, false
		}
	}
	if len(digits) < len(s) {
		x = 0 - x
	}
	return x, class, digits != ""
}

func markClass(digits string, mark int) Class {
	class := Point
	if digits[mark] == ',' {
		class = Comma
	}
	if len(digits)-mark == 4 && mark >= 1 && mark <= 3 && digits[0] != '0' {
		class += PointEither - Point
	}
	return class
}

// decoratedNumber reads a number with thousands marks, an exponent, a currency
// sign, a per cent sign, or an accountant's way of writing minus.
func decoratedNumber(s string) (float64, Class) {
	if strings.IndexByte(s, '/') >= 0 || strings.IndexByte(s, ':') >= 0 || strings.Count(s, "-") > 2 || isDottedDate(s) {
		return math.NaN(), Text // spares dates the slow steps below
	}
	s, sign := cutSign(s)
	s, percent := strings.CutSuffix(s, "%")
	s, exponent := strings.TrimSpace(s), ""
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i:]
	} else if percent {
		exponent = "e-2"
	}
	digits, class := ungroup(s)
	if exponent != "" && (class == PointEither || class == CommaEither) {
		class -= PointEither - Point
	}
	if class == Text {
		return math.NaN(), Text
	}
	x, err := strconv.ParseFloat(digits+exponent, 64)
	if err != nil || strings.Contains(exponent, "_") || percent && exponent != "e-2" {
		return math.NaN(), Text
	}
	return sign*x + 0, class
}

func isDottedDate(s string) bool { return len(s) == len("31.01.2024") && s[2] == '.' && s[5] == '.' }

func cutSign(s string) (string, float64) {
	bare := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
	}
	switch s = bare(strings.TrimPrefix(s, "'")); {
	case len(s) < 2:
		return s, 1
	case s[0] == '(' && s[len(s)-1] == ')':
		return bare(s[1 : len(s)-1]), -1
	case s[0] == '-':
		return bare(s[1:]), -1
	case s[len(s)-1] == '-':
		return bare(s[:len(s)-1]), -1
	}
	return bare(strings.TrimPrefix(s, "+")), 1
}

// grouped matches a whole part in groups of three, or in Indian lakhs, and any fraction.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d*)?|(?:,\d\d)+,\d{3}(?:\.\d*)?|(?:\.\d{3})+(?:,\d*)?|(?:[ ']\d{3})+(?:[.,]\d*)?)$`)
})

// ungroup rewrites unsigned digits without thousands marks and with a decimal point.
func ungroup(s string) (string, Class) {
	if _, class, ok := simpleNumber(s); ok && s[0] != '-' {
		return strings.Replace(s, ",", ".", 1), class
	}
	if s == "" || strings.Trim(s, "0123456789,. '") != "" || !grouped().MatchString(s) {
		return "", Text
	}
	i := strings.IndexAny(s, ",. '")
	digits, class := strings.ReplaceAll(s, s[i:i+1], ""), Plain
	switch {
	case s[i] == ',' || strings.Contains(digits, "."):
		class = Point
	case s[i] == '.' || strings.Contains(digits, ","):
		class = Comma
	}
	return strings.Replace(digits, ",", ".", 1), class
}
