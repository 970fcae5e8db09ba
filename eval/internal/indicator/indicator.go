// Package indicator turns a condition into a number, whose mean is how often it held.
package indicator

// Of returns 1 if the condition holds, and else 0.
func Of(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
