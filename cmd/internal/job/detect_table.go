package job

import (
	"io"
	"math"
	"sort"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// A detectionTable writes the rows of detections, or with incidents only their events.
type detectionTable struct {
	*data.TableWriter
	onlyAnomalies, incidents bool
}

func (d Detect) openTable(w io.Writer, format data.Format) detectionTable {
	columns := []data.Column{{Name: "unique_id", Kind: data.TextColumn}, {Name: "ds", Kind: data.TimeColumn}}
	add := func(kind data.ColumnKind, names ...string) {
		for _, name := range names {
			columns = append(columns, data.Column{Name: name, Kind: kind})
		}
	}
	if d.Incidents {
		add(data.TextColumn, "state", "reason")
		add(data.NumberColumn, "y", "expected")
	} else {
		add(data.NumberColumn, "y", "expected", "lo", "hi", "score")
		add(data.BoolColumn, "anomaly")
		add(data.TextColumn, "reason")
	}
	return detectionTable{data.NewTableWriter(w, format, columns), d.OnlyAnomalies, d.Incidents}
}

func (t detectionTable) writeAll(detections []anomaly.Detection) error {
	for i := range detections {
		for row := range detections[i].Score {
			if t.write(&detections[i], row) != nil {
				return t.Close()
			}
		}
	}
	return t.Close()
}

// write adds what the table shows of one row, which may be nothing.
func (t detectionTable) write(d *anomaly.Detection, row int) error {
	var reason anomaly.Reason
	for _, e := range d.Events[sort.Search(len(d.Events), func(i int) bool { return d.Events[i].Row >= row }):] {
		if e.Row > row {
			break
		}
		if !e.Resolved {
			reason = e.Reason
		}
		if t.incidents {
			if err := t.writeEvent(d, e); err != nil {
				return err
			}
		}
	}
	if t.incidents || t.onlyAnomalies && reason == "" {
		return nil
	}
	t.Text(d.ID)
	t.Time(d.TimeAt(row))
	for _, number := range [...]float64{d.Values[row], d.Expected[row], d.Lo[row], d.Hi[row], d.Score[row]} {
		t.Number(number)
	}
	t.Bool(reason != "")
	t.Text(string(reason))
	return t.EndRow()
}

func (t detectionTable) writeEvent(d *anomaly.Detection, e anomaly.Event) error {
	state, y, expected := "firing", d.Values[e.Row], d.Expected[e.Row]
	if e.Resolved {
		state = "resolved"
	}
	if e.Time != d.TimeAt(e.Row) { // no row came then
		y, expected = math.NaN(), math.NaN()
	}
	t.Text(d.ID)
	t.Time(e.Time)
	t.Text(state)
	t.Text(string(e.Reason))
	t.Number(y)
	t.Number(expected)
	return t.EndRow()
}
