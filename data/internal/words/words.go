// Package words compares names, and lists them in messages.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/plume-forecast/plume/data/internal/cell"
)

// Fold makes names equal that differ in case, width, accents' encoding, or the mark between words.
func Fold(name string) string {
	parts := strings.FieldsFunc(norm.NFC.String(cell.Narrow(name)), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	return strings.ToLower(strings.Join(parts, "_"))
}

// Nearest returns a question that offers the known name most like name, or "" if none is like it.
func Nearest(name string, known []string) string {
	best, bestDistance := "", len(name)/3+1
	for _, k := range known[:min(len(known), 10_000)] {
		if len(k) > 100 {
			continue
		}
		if d := levenshtein.ComputeDistance(Fold(name), Fold(k)); d <= bestDistance && d < len(name) {
			best, bestDistance = k, d-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// longestName is the bytes of a name that a list shows.
const longestName = 200

// Clip cuts text to at most n bytes and an ellipsis.
func Clip(text string, n int) string {
	if len(text) > n {
		return strings.ToValidUTF8(text[:n], "") + "…"
	}
	return text
}

// List quotes names for a message, and counts those past the first twenty.
func List(names []string) string { return ListFirst(names, 20) }

// ListFirst quotes the first n names, and counts the rest.
func ListFirst(names []string, n int) string {
	var quoted []string
	for _, name := range names[:min(len(names), n)] {
		quoted = append(quoted, strconv.Quote(Clip(name, longestName)))
	}
	if len(names) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-n)
	}
	return strings.Join(quoted, ", ")
}
