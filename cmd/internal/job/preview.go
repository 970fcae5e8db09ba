package job

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

// A preview says how the data was read, for the page on which it was dropped.
type preview struct {
	Rows      int             `json:"rows"`
	Series    int             `json:"series"`
	Missing   int             `json:"missing"`
	Frequency string          `json:"frequency"`
	Start     data.Time       `json:"start"`
	End       data.Time       `json:"end"`
	Columns   []previewColumn `json:"columns"`
	Notes     []string        `json:"notes"`
	Step      string          `json:"step"`    // such as "day"
	Horizon   int             `json:"horizon"` // the one proposed
	Dated     bool            `json:"dated"`   // the steps are dates, at most a week apart, so holidays may matter
}

type previewColumn struct {
	Name string    `json:"name"`
	Role data.Role `json:"role"`
	As   string    `json:"as"`
}

// Preview prints, in JSON, how the data is read and a horizon that suits it. It refuses what forecast would.
func (j *Job) Preview(ctx context.Context) error {
	panel, r, err := j.readLabelled(ctx, j.Options())
	if err != nil {
		return err
	}
	step := r.Frequency.Unscheduled()
	p := preview{
		Rows: r.Rows, Series: r.Series, Missing: r.Missing, Frequency: r.Frequency.Describe(), Start: r.Start, End: r.End,
		Notes: append([]string{}, r.Notes...), Step: cmp.Or(eval.PeriodName(step, 1), "step"),
		Horizon: usualHorizon(data.Inspection{Reading: r, Panel: panel, Season: panel.SeasonLength()}),
		Dated:   step.Duration() > 0 && step.Duration() <= 7*24*time.Hour,
	}
	for _, c := range r.Columns {
		p.Columns = append(p.Columns, previewColumn{c.Name, c.Role, c.As})
	}
	return j.Write(ctx, "", func(w io.Writer) error { return json.NewEncoder(w).Encode(p) })
}
