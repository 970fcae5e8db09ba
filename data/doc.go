// Package data holds series and panels, and reads and writes the tables that they come from.
//
// A [Series] is a slice of values on a [Timeline], with NaN for each missing
// step, so gaps are masked and never closed up. A [Panel] is a set of series of
// one frequency. Methods that cut or select share memory with their receiver
// and never change it; callers should treat the slices as read-only too.
//
// [Read] and [ReadFile] work out a file's format, columns, times and frequency,
// and say what they found in a [Reading]. Where a file can be read in two ways
// they refuse it, with an error that matches [ErrInvalid] and names the option
// that settles the matter.
package data
