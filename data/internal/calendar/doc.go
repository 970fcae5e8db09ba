// Package calendar does the arithmetic of times, frequencies, weekly schedules and zones,
// and finds them in a list of times. Package timeseries shows users a part of it.
package calendar
