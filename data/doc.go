// Package data reads and writes the tables that series come from.
//
// [Read] and [ReadFile] work out a file's format, columns, times, frequency and schedule,
// and say what they found in a [Reading]. Where a file can be read in two ways
// they refuse it, with an error that matches [ErrInvalid] and names the option
// that settles the matter.
//
// The result is a [Panel] of [Series]. Those types and their calendars are defined and
// documented in package [timeseries], and have the same names here.
package data
