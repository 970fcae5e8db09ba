// Package column stores a table's columns compactly as its rows stream by, and
// then settles, once for each column, how its cells are to be read.
package column

import (
	"slices"
	"strings"
)

const (
	chunkBits = 14
	chunkSize = 1 << chunkBits
)

// Chunks is a list that grows without copying, so that a large file leaves no garbage behind.
type Chunks[T any] struct {
	chunks [][]T
	length int
}

// Len returns the number of elements.
func (c *Chunks[T]) Len() int { return c.length }

// Append adds an element.
func (c *Chunks[T]) Append(x T) {
	i := c.length >> chunkBits
	if i == len(c.chunks) {
		c.chunks = append(c.chunks, make([]T, 0, min(c.length, chunkSize)))
	}
	c.chunks[i] = append(c.chunks[i], x)
	c.length++
}

// At returns element i.
func (c *Chunks[T]) At(i int) T { return c.chunks[i>>chunkBits][i&(chunkSize-1)] }

// Set replaces element i.
func (c *Chunks[T]) Set(i int, x T) { c.chunks[i>>chunkBits][i&(chunkSize-1)] = x }

func (c *Chunks[T]) clone() Chunks[T] {
	copied := Chunks[T]{length: c.length}
	for _, chunk := range c.chunks {
		copied.chunks = append(copied.chunks, slices.Clone(chunk))
	}
	return copied
}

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
func Shorten(text string) string {
	if len(text) > maxQuoteLength {
		return strings.ToValidUTF8(text[:maxQuoteLength], "") + "…"
	}
	return text
}
