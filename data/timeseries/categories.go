package timeseries

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
)

// pruneCategories drops the categories that no series has, and renumbers the rest
// in copies of the values. columns returns a series' values by covariate.
func pruneCategories(covariates []Covariate, series []Series, columns func(*Series) *[][]float64) []Covariate {
	covariates = slices.Clone(covariates)
	for c, covariate := range covariates {
		if covariate.Categories == nil {
			continue
		}
		used := make([]bool, len(covariate.Categories))
		for i := range series {
			for _, code := range (*columns(&series[i]))[c] {
				if !math.IsNaN(code) {
					used[int(code)] = true
				}
			}
		}
		if !slices.Contains(used, false) {
			continue
		}
		kept := []string{}
		for code, name := range covariate.Categories {
			if used[code] {
				kept = append(kept, name)
			}
		}
		covariates[c].Categories = kept
		codes := column.CodesIn(kept, covariate.Categories)
		for i := range series {
			all := columns(&series[i])
			*all = slices.Clone(*all)
			(*all)[c] = column.Recoded((*all)[c], codes)
		}
	}
	return covariates
}

func (p *Panel) pruneStatic() {
	if len(p.Static) == 0 {
		return
	}
	// Each static value stands as a column of one.
	standIns := make([]Series, len(p.Series))
	for i, s := range p.Series {
		standIns[i].Past = slices.Collect(slices.Chunk(s.Static, 1))
	}
	p.Static = pruneCategories(p.Static, standIns, func(s *Series) *[][]float64 { return &s.Past })
	for i := range p.Series {
		p.Series[i].Static = slices.Concat(standIns[i].Past...)
	}
}
