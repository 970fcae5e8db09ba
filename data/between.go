package data

// Between returns the steps from first up to but not including end, sharing memory with s.
// Unlike [Series.Head], it also cuts the future covariates. It has no row times.
func (s Series) Between(first, end int) Series {
	cut := func(columns [][]float64) (parts [][]float64) {
		for _, column := range columns {
			parts = append(parts, column[min(first, len(column)):min(end, len(column))])
		}
		return parts
	}
	return Series{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline.Shift(first),
		Values: s.Values[first:end], Past: cut(s.Past), Future: cut(s.Future), Static: s.Static,
	}
}
