package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/jsonlite"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/words"
)

func isPrometheus(reply *jsonlite.Value) bool {
	return reply.Lookup("status") != nil && (reply.Lookup("errorType") != nil || inData(reply, "resultType") != nil)
}

// inData returns a member of a reply's data, or nil.
func inData(reply *jsonlite.Value, key string) *jsonlite.Value {
	if data := reply.Lookup("data"); data != nil && data.Kind() == jsonlite.Object {
		return data.Lookup(key)
	}
	return nil
}

type promSeries struct {
	Labels     map[string]string   `json:"metric"`
	Values     [][]json.RawMessage `json:"values"`
	Histograms json.RawMessage     `json:"histograms"`
}

// openPrometheus gives a row for each sample: unique_id as Prometheus writes a series, ds, y, and each label.
func openPrometheus(reply *jsonlite.Value, name string) (*Table, error) {
	if scalarText(reply.Lookup("status")) != "success" {
		return nil, invalid.Errorf("%s: Prometheus answered with an error: %q", name, scalarText(reply.Lookup("error")))
	}
	kind, result := scalarText(inData(reply, "resultType")), inData(reply, "result")
	if kind != "matrix" || result == nil {
		return nil, invalid.Errorf("%s: this reply from Prometheus holds a %q, not series over time; ask /api/v1/query_range", name, kind)
	}
	var all []promSeries
	if err := json.Unmarshal([]byte(result.JSON()), &all); err != nil {
		return nil, invalid.Errorf("%s: cannot be read as a reply from Prometheus: %s", name, err.Error())
	}
	own, labels := []string{"unique_id", "ds", "y"}, map[string]bool{}
	for _, s := range all {
		if s.Histograms != nil || slices.ContainsFunc(s.Values, func(pair []json.RawMessage) bool { return len(pair) != 2 }) {
			return nil, invalid.Errorf("%s: the samples of %s are not plain numbers; query a number, such as histogram_quantile gives", name, s.id())
		}
		for label := range s.Labels {
			labels[label] = true
		}
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(labels)), func(label string) bool { return slices.Contains(own, label) })
	t := &Table{Format: "Prometheus JSON", Header: slices.Concat(own, names), Close: closeNothing, Warnings: warningsOf(reply)}
	var current promSeries
	var cells []string
	line, infinite, firstInfinite := 0, 0, ""
	t.Next = func(row *Row) error {
		for len(current.Values) == 0 {
			if len(all) == 0 {
				if infinite > 0 {
					t.Warnings = append(t.Warnings, fmt.Sprintf("an infinite sample is taken for a missing value (%d in all, the first in %s)", infinite, firstInfinite))
				}
				infinite = 0
				return io.EOF
			}
			current, all = all[0], all[1:]
			cells = append(cells[:0], current.id(), "", "")
			for _, label := range names {
				cells = append(cells, current.Labels[label])
			}
		}
		line++
		cells[1], cells[2] = string(current.Values[0][0]), strings.Trim(string(current.Values[0][1]), `"`)
		if cells[2] == "+Inf" || cells[2] == "-Inf" { // as a ratio is while nothing happens
			infinite, firstInfinite, cells[2] = infinite+1, cmp.Or(firstInfinite, words.List(cells[:1])), ""
		}
		row.Line, row.Deliberate, row.Cells, current.Values = line, true, append(row.Cells[:0], cells...), current.Values[1:]
		return nil
	}
	return t, nil
}

// warningsOf returns what a reply says of its own gaps. Thanos, Mimir and VictoriaMetrics answer in the same form.
func warningsOf(reply *jsonlite.Value) (warnings []string) {
	var said []string
	if list := reply.Lookup("warnings"); list != nil && list.Kind() == jsonlite.Array {
		for warning := range list.Array {
			said = append(said, scalarText(warning))
		}
	}
	if said != nil {
		warnings = append(warnings, "Prometheus warns: "+words.ListFirst(said, 5))
	}
	if scalarText(reply.Lookup("isPartial")) == "true" {
		warnings = append(warnings, "the reply says that it is partial, so series or samples may be lacking")
	}
	return warnings
}

// id returns the series' name, such as up{job="api"}.
func (s promSeries) id() string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		if label != "__name__" {
			pairs = append(pairs, label+"="+strconv.Quote(s.Labels[label]))
		}
	}
	if pairs == nil {
		return cmp.Or(s.Labels["__name__"], "y")
	}
	return s.Labels["__name__"] + "{" + strings.Join(pairs, ",") + "}"
}
