package column

import (
	"strings"

	"github.com/plume-forecast/plume/data/internal/words"
)

// quotes remembers the text of cells that an error may have to show.
type quotes map[int]string

const (
	maxQuotes      = 10_000
	maxQuoteLength = 60
)

func (q *quotes) keep(row int, text string) {
	if *q == nil {
		*q = quotes{}
	}
	if len(*q) < maxQuotes {
		(*q)[row] = strings.Clone(Shorten(text))
	}
}

func (q *quotes) text(row int) string {
	if text, ok := (*q)[row]; ok {
		return text
	}
	return "…"
}

// Shorten cuts a cell's text to a length that suits a message.
func Shorten(text string) string { return words.Clip(text, maxQuoteLength) }
