package cell

import (
	"math"
	"strconv"
	"strings"
)

// AppendNumber writes the shortest digits that read back as x, with an exponent only at extremes.
func AppendNumber(b []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return b
	case x == 0:
		return append(b, '0')
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, x, 'f', -1, 64)
}

// Guard puts a ' before text that a spreadsheet would run as a formula. [Unguard] undoes it.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// Unguard removes the ' that [Guard] adds.
func Unguard(text string) string {
	if rest, quoted := strings.CutPrefix(text, "'"); quoted && needsGuard(rest) {
		return rest
	}
	return text
}

// needsGuard also holds for text that only looks guarded, which must come back with its '.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "' ")
	if text == "" || strings.IndexByte("=+-@\t\r\n", text[0]) < 0 {
		return false
	}
	_, _, isNumber := simpleNumber(strings.TrimPrefix(text, "+"))
	return !isNumber
}
