// Package timeseries holds series, panels and their calendars.
//
// A [Series] is a slice of values on a [Timeline], with NaN for each missing
// step, so gaps are masked and never closed up. A [Panel] is a set of series of
// one frequency. Methods that cut or select share memory with their receiver
// and never change it; callers should treat the slices as read-only too.
//
// Package data gives these types the same names, and adds the readers and writers
// of files. Code that needs neither imports this package, and compiles far less.
package timeseries
