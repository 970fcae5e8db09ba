package data

// FromValues returns a panel of one series, at the steps 1, 2, …. NaN is a missing value.
func FromValues(id string, values []float64) Panel {
	return Panel{Series: []Series{{ID: id, Timeline: Timeline{}.Shift(1), Values: values}}}
}
