package anomaly

import (
	"encoding/json"

	"github.com/plume-forecast/plume/forecast/internal/nullable"
)

// MarshalJSON writes the exported fields, with null for NaN.
func (d Detection) MarshalJSON() ([]byte, error) {
	type fields Detection // without this method
	return json.Marshal(struct {
		fields
		Values, Static, Expected, Lo, Hi nullable.Floats
		Past, Future                     []nullable.Floats
	}{fields(d), d.Values, d.Static, d.Expected, d.Lo, d.Hi, nullable.Lists(d.Past), nullable.Lists(d.Future)})
}
