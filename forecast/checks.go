package forecast

import (
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/nn"
)

// ErrDiverged is the cause of a training whose loss could not be kept finite.
var ErrDiverged = nn.ErrDiverged

// BandLevels returns the levels of the model's intervals, rising.
func (m Model) BandLevels() []float64 { return m.withDefaults().Levels }

// CheckLikelihood reports, without training, why the model's likelihood does not suit a series.
func (m Model) CheckLikelihood(s data.Series) error {
	return m.checkLikelihood(s, traitsOf(s.Values, 1))
}
