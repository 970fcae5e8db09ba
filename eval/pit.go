package eval

// A PIT is the histogram of the probability integral transform: the share of
// outcomes in each twentieth of their predictive distributions. It is flat for
// honest forecasts, a U where bands are too narrow and a hump where too wide.
type PIT [20]float64

// Central returns the share of outcomes within the middle tenths/10 of their distributions.
func (h PIT) Central(tenths int) float64 {
	var share float64
	for _, bin := range h[len(h)/2-tenths : len(h)/2+tenths] {
		share += bin
	}
	return share
}

// add spreads one outcome evenly over [from, to], the probabilities that it
// spans: Czado, Gneiting and Held's histogram for counts, without random draws.
func (h *PIT) add(from, to float64) {
	bins := float64(len(h))
	if to-from < 1e-9 {
		h[min(max(int(to*bins), 0), len(h)-1)]++
		return
	}
	for i := range h {
		h[i] += overlap(from, to, float64(i)/bins, float64(i+1)/bins)
	}
}

// overlap returns the share of an outcome's probabilities, [from, to], that lies in [lo, hi].
func overlap(from, to, lo, hi float64) float64 {
	if to-from >= 1e-9 {
		return max(min(to, hi)-max(from, lo), 0) / (to - from)
	}
	if lo <= to && to <= hi {
		return 1
	}
	return 0
}
