package forecast

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/nn"
)

const leagueFolder = "../../shared/data/league"

// A leagueTask is one public task, moved back so that it ends before its published windows.
type leagueTask struct {
	Data                     string
	Horizon, Windows, Season int
	Future                   []string

	panel data.Panel
}

func leagueTasks(b *testing.B) (tasks []leagueTask) {
	b.Helper()
	text, err := os.ReadFile(filepath.Join(leagueFolder, "tasks.json"))
	if err != nil {
		b.Skip("real data is absent")
	}
	var named map[string]leagueTask
	if err := json.Unmarshal(text, &named); err != nil {
		b.Fatal(err)
	}
	published := map[string]int{}
	for _, t := range named {
		published[t.Data] = max(published[t.Data], t.Horizon*t.Windows)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		t := named[name]
		t.panel, _, err = data.ReadFile(b.Context(), filepath.Join(leagueFolder, t.Data+".csv.gz"), data.Options{Future: t.Future, Season: t.Season})
		if err != nil {
			b.Fatal(err)
		}
		t.panel = without(t.panel, published[t.Data])
		t.panel.Series = slices.DeleteFunc(t.panel.Series, func(s data.Series) bool { return len(s.Values) < t.Horizon*t.Windows+2 })
		tasks = append(tasks, t)
	}
	return tasks
}

// without returns the panel less the last steps of each series.
func without(panel data.Panel, steps int) data.Panel {
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		panel.Series[i] = s.Head(len(s.Values) - steps)
	}
	return panel
}

// leagueScore is the pinball loss over the deciles, how far the two bands are from their levels,
// and the share of the variance that dropout and the members' differences make up.
type leagueScore struct{ loss, off80, off95, doubt float64 }

func (t leagueTask) score(b *testing.B, p *Predictor) (s leagueScore) {
	b.Helper()
	var held [2]float64
	steps := 0.0
	for window := t.Windows; window > 0; window-- {
		forecasts, err := p.Predict(b.Context(), without(t.panel, window*t.Horizon))
		if err != nil {
			b.Fatal(err)
		}
		for i, f := range forecasts {
			values := t.panel.Series[i].Values
			for step, y := range values[len(values)-window*t.Horizon:][:t.Horizon] {
				if math.IsNaN(y) {
					continue
				}
				for decile := 0.1; decile < 0.95; decile += 0.1 {
					miss := y - f.Quantile(step, decile)
					s.loss += max(decile*miss, (decile-1)*miss)
				}
				for j, band := range f.Intervals {
					if band.Lo[step] <= y && y <= band.Hi[step] {
						held[j]++
					}
				}
				if steps++; f.SD(step) > 0 {
					s.doubt += 1 - f.VarNoise[step]/f.SD(step)/f.SD(step)
				}
			}
		}
	}
	return leagueScore{s.loss, math.Abs(held[0]/steps - 0.8), math.Abs(held[1]/steps - 0.95), s.doubt / steps}
}

// BenchmarkAblation leaves out each part of the analog network in turn. It reports the geometric
// mean of the tasks' losses over those of the whole, which for the views is the untuned network.
func BenchmarkAblation(b *testing.B) {
	tasks := leagueTasks(b)
	fit := func(m Model) (fitted []*Predictor) {
		for _, t := range tasks {
			m.Horizon = t.Horizon
			p, err := m.Fit(b.Context(), without(t.panel, t.Windows*t.Horizon))
			if err != nil {
				b.Fatal(err)
			}
			fitted = append(fitted, p)
		}
		return fitted
	}
	run := func(name string, fitted []*Predictor, whole []leagueScore, change func(*Model)) (scores []leagueScore) {
		b.Run(name, func(b *testing.B) {
			var mean leagueScore
			scores = nil
			for i, t := range tasks {
				p := *fitted[i]
				change(&p.model)
				s, n := t.score(b, &p), float64(len(tasks))
				if scores = append(scores, s); whole != nil {
					mean.loss += math.Log(s.loss/whole[i].loss) / n
				}
				mean.off80, mean.off95, mean.doubt = mean.off80+s.off80/n, mean.off95+s.off95/n, mean.doubt+s.doubt/n
			}
			b.ReportMetric(math.Exp(mean.loss), "loss")
			b.ReportMetric(mean.off80, "off80")
			b.ReportMetric(mean.off95, "off95")
			b.ReportMetric(mean.doubt, "doubt")
		})
		return scores
	}
	asItIs, onePass := func(*Model) {}, func(m *Model) { m.Passes = new(0) }
	tuned := fit(Model{})
	whole := run("nothing", tuned, nil, asItIs)
	run("dropout", tuned, whole, onePass)
	run("calibration", tuned, whole, func(m *Model) { m.Calibration = NoCalibration })
	run("tuning", fit(Model{Tune: new(false)}), whole, asItIs)

	weights, err := analog.Shipped(nn.LSTM)
	if err != nil {
		b.Fatal(err)
	}
	plain := Model{Tune: new(false), Dropout: []float64{0}, Passes: new(0)}
	whole = run("no view", fit(plain), nil, asItIs)
	for kind, name := range weights.Layout().Views() {
		plain.Weights = &Weights{analog.Family{Weights: weights, Without: 1 << kind}}
		run(name, fit(plain), whole, asItIs)
	}
}
