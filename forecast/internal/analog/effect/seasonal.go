package effect

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	longSeason   = 8  // steps, from which a season has a shape of its own
	leastPeriods = 10 // of a season, before its places are told apart
)

// addSeasonalTerms keeps the terms that a solution uses, and lets each differ over the season: the
// same heat draws more power in the afternoon than at dawn, and a holiday on a Sunday changes little.
// It returns the coefficients to start from, and whether there is anything new to solve.
func (p *problem) addSeasonalTerms(s solution, seasons []int) (start []float64, added bool) {
	var used, varying []term
	var design [][]float64
	for j, t := range p.terms {
		if s.coefficients[j] == 0 {
			continue
		}
		if used, design = append(used, t), append(design, p.design[j]); t.shape != drift && !p.columns[t.column].Past {
			varying = append(varying, t)
		}
		if p.method == Multiscale {
			start = append(start, s.coefficients[j])
		}
	}
	patterns := p.patterns(seasons)
	if len(varying) == 0 || len(patterns) == 0 {
		return nil, false
	}
	p.terms, p.design = used, design
	for _, t := range varying[:min(len(varying), mostDirectTerms/2)] {
		for _, t.pattern = range patterns {
			t.shared, t.marginal = 0, 0
			p.addTerm(t)
		}
	}
	for _, pattern := range patterns {
		if p.method == Multiscale && p.lag%len(pattern) != 0 { // the level does not hold it
			p.addTerm(term{shape: drift, pattern: pattern})
		}
	}
	return start, true
}

// patterns returns the ways in which an effect may differ over the seasons that the rows have
// often gone round: as the target itself does, and as one or two waves.
func (p *problem) patterns(seasons []int) (patterns [][]float64) {
	for len(seasons) > 0 && len(p.steps) < leastPeriods*seasons[len(seasons)-1] {
		seasons = seasons[:len(seasons)-1]
	}
	if len(seasons) == 0 {
		return nil
	}
	patterns = append(patterns, p.profile(seasons[len(seasons)-1]))
	for waves := 1; waves <= min(seasons[0]/longSeason, 2); waves++ {
		sin, cos := make([]float64, seasons[0]), make([]float64, seasons[0])
		for i := range sin {
			sin[i], cos[i] = math.Sincos(2 * math.Pi * float64(waves*i) / float64(len(sin)))
		}
		patterns = append(patterns, sin, cos)
	}
	return patterns
}

// profile returns the standardised mean of the target in each place of a season.
func (p *problem) profile(season int) []float64 {
	means, counts := make([]float64, season), make([]float64, season)
	for i, step := range p.steps {
		counts[step%season]++
		means[step%season] += (p.target[i] - means[step%season]) / counts[step%season]
	}
	mean, sd := stat.PopMeanStdDev(means, nil)
	floats.AddConst(-mean, means)
	floats.Scale(1/positiveOr1(sd), means)
	return means
}
