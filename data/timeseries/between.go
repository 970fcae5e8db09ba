package timeseries

// Between returns the steps from first up to but not including end, sharing memory with s.
// Unlike [Series.Head], it also cuts the future covariates. It has no row times.
func (s Series) Between(first, end int) Series {
	cut := func(columns [][]float64) (parts [][]float64) {
		for _, values := range columns {
			parts = append(parts, within(values, first, end))
		}
		return parts
	}
	return Series{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline.Shift(first),
		Values: s.Values[first:end], Past: cut(s.Past), Future: cut(s.Future), Static: s.Static,
		Closed: within(s.Closed, first, end), Hours: s.Hours,
	}
}

// within returns as much of a range of steps as a column has.
func within[T any](column []T, first, end int) []T {
	return column[min(first, len(column)):min(end, len(column))]
}
