package nightly

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// recentNights is the span of the live figures in the metrics and the report.
const recentNights = 28

// metricsOf writes Prometheus's text format. A label tells apart the jobs of one machine.
func (r *Runs) metricsOf(s standing, succeeded bool) func(io.Writer) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	name, _ := filepath.Abs(r.publish)
	if files.IsURL(r.publish) {
		name = r.publishedAt()
	}
	m := gauges{label: `forecast="` + escape.Replace(strings.ToValidUTF8(name, "?")) + `"`}
	m.add("success", "Whether the last attempt published.", check.OneIf[float64](succeeded))
	m.add("attempt_timestamp_seconds", "When the last attempt began.", float64(r.now.Unix()))
	if run := s.last; run.Run > 0 {
		m.add("run", "The number of the last stored run, which the other metrics describe.", float64(run.Run))
		if at, ok := run.AsOf.Calendar(); ok {
			m.add("as_of_timestamp_seconds", "The last step of the data.", float64(at.Unix()))
		}
		m.add("needs_a_look", "Whether the report asks for a person.", check.OneIf[float64](!succeeded || r.summaryNow(s).Status == record.NeedsALook))
		m.add("simple_rule", "Whether a simple rule serves, since no model beat it.", check.OneIf[float64](run.Rule != ""))
		m.add("model_age_steps", "Steps of data that the model has not learned from.", float64(run.ModelAge))
		m.add("trained", "Whether the run trained.", check.OneIf[float64](run.Trained))
		m.add("promoted", "Whether the run promoted a new model.", check.OneIf[float64](run.Promoted))
		m.add("published_series", "Series in the forecast.", float64(run.Series))
		m.add("set_aside_series", "Series that were set aside.", float64(len(run.SetAside)))
		m.add("new_series", "Series that the file before lacked.", float64(len(run.New)))
		m.add("ended_series", "Series that only the file before had.", float64(len(run.Ended)))
		m.add("stale_series", "Series that ended long before the rest.", float64(len(run.Stale)))
		m.add("anomalies", "Anomalies among the actuals that arrived.", float64(len(run.Anomalies)))
		recent := s.ledger.Latest(recentNights)
		m.add("mase", "Mean absolute scaled error over the last 28 nights.", recent.MASE())
		for _, band := range run.Bands {
			m.addAt(band.Level, "coverage_ratio", "Share of actuals within the band over the last 28 nights.", recent.Band(band.Level).Coverage())
		}
		for _, band := range run.Bands {
			m.addAt(band.Level, "widening_ratio", "Typical factor on the model's own band.", float64(band.Widening))
		}
	}
	return func(w io.Writer) error {
		_, err := w.Write(m.text)
		return err
	}
}

type gauges struct {
	text        []byte
	label, last string
}

func (g *gauges) add(name, help string, value float64) { g.addAt(0, name, help, value) }

// addAt adds a gauge for a level, or for none if it is 0. It leaves out one that is NaN.
func (g *gauges) addAt(level float64, name, help string, value float64) {
	if math.IsNaN(value) {
		return
	}
	name, labels := "plume_nightly_"+name, g.label
	if name != g.last {
		g.text, g.last = fmt.Appendf(g.text, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name), name
	}
	if level > 0 {
		labels += fmt.Sprintf(`,level="%v"`, level)
	}
	g.text = fmt.Appendf(g.text, "%s{%s} %s\n", name, labels, strconv.FormatFloat(value, 'f', -1, 64))
}
