package report

import (
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/plume-forecast/plume/cmd/internal/chart"
)

// absent stands for a figure that could not be worked out.
const absent = "n/a"

// Number writes a quantity for reading: four significant digits, or the whole
// number with its thousands marked.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case !chart.Finite(v):
		return absent
	case v == 0:
		return "0"
	case size >= 1e15 || size < 1e-4:
		return strconv.FormatFloat(v, 'e', 2, 64)
	case size >= 999.95:
		return Count(int(math.Round(v)))
	default:
		return strconv.FormatFloat(v, 'f', 3-int(math.Floor(math.Log10(size))), 64)
	}
}

// Count writes a whole number with its thousands marked.
func Count(n int) string {
	if -1000 < n && n < 1000 {
		return strconv.Itoa(n)
	}
	return message.NewPrinter(language.English).Sprint(n)
}

// Percent writes a share, such as 0.951, as 95.1%.
func Percent(share float64) string {
	if !chart.Finite(share) {
		return absent
	}
	return fixed(100*share, 1) + "%"
}

// SignedPercent is [Percent] with a sign on positive shares too.
func SignedPercent(share float64) string {
	if text := Percent(share); share <= 0 || text == absent || text == "0.0%" {
		return text
	}
	return "+" + Percent(share)
}

func levelName(level float64) string { return strconv.FormatFloat(level, 'f', -1, 64) }

// fixed writes v with the given decimals.
func fixed(v float64, decimals int) string {
	if !chart.Finite(v) {
		return absent
	}
	return chart.Fixed(v, decimals)
}

func wholePercent(share float64) string { return fixed(100*share, 0) + "%" }

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}
