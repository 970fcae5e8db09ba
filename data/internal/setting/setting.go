// Package setting says what the words among the options of reading mean.
package setting

import "strings"

// Combines reports whether a value of data.duplicates combines the rows that share a step.
func Combines[T ~string](way T) bool { return way != "" && way != "error" }

// NamesSchedule reports whether a value of data.schedule gives the open slots.
func NamesSchedule(schedule string) bool {
	return schedule != "" && !strings.EqualFold(schedule, "auto") && !strings.EqualFold(schedule, "none")
}

// NumbersRows reports whether a value of data.frequency makes each row a step.
func NumbersRows(frequency string) bool { return strings.EqualFold(frequency, "none") }
