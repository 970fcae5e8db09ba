package eval_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// issuedFile returns forecasts of 3 steps from the given steps of every series, each 2 too high.
func issuedFile(panel data.Panel, layout string, cutoffs ...int) string {
	text := "unique_id,ds,cutoff,old\n"
	day := func(step int) string { return time.Date(2024, 1, 1+step, 0, 0, 0, 0, time.UTC).Format(layout) }
	for _, s := range panel.Series {
		for _, cutoff := range cutoffs {
			for step := cutoff + 1; step <= cutoff+3; step++ {
				text += fmt.Sprintf("%s,%s,%s,%v\n", s.ID, day(step), day(cutoff), s.Values[min(step, len(s.Values)-1)]+2)
			}
		}
	}
	return text
}

func readIssued(t *testing.T, text string) ([]eval.Candidate, error) {
	return eval.ReadIssued(t.Context(), strings.NewReader(text), "old.csv", data.Options{})
}

func TestIncumbentIsScoredOnTheSameSteps(t *testing.T) {
	panel := daily(40, 40)
	for layout, order := range map[string]string{time.DateOnly: "", time.DateTime: "dmy", "02/01/2006": "dmy", "1/2/2006": "mdy"} {
		lines := strings.SplitAfter(issuedFile(panel, layout, 30, 33, 36), "\n")
		text := strings.Join(lines[:2], "") + strings.Join(lines[3:16], "") // without s0's second step, and s1's last fold
		found := must(eval.ReadIssued(t.Context(), strings.NewReader(text), "old.csv", data.Options{Hints: data.Hints{DateOrder: order}}))
		r := run(t, eval.Backtest{Models: append(tiny(3, forecast.Naive), found...), Folds: 4}, panel)
		old := r.Models[1]
		if old.Label != "old" || !near(old.Overall.RMSE, 2) || !math.IsNaN(old.Overall.Coverage()) || old.Lacking != 6+1+3 || len(r.Folds) != 3 {
			t.Errorf("%s: %s lacks %d in %d folds, and scores %+v", layout, old.Label, old.Lacking, len(r.Folds), old.Overall)
		}
		for _, e := range r.Models {
			if e.Overall.Points != 14 || !math.IsNaN(e.Forecasts[0][0].Actual[1]) {
				t.Errorf("%s: %s was scored on %d values, want the incumbent's 14", layout, e.Label, e.Overall.Points)
			}
		}
	}
}

func TestFoldsMoveToTheIncumbentsCutoffs(t *testing.T) {
	panel := daily(40)
	r := run(t, eval.Backtest{Models: append(tiny(3, forecast.Naive), must(readIssued(t, issuedFile(panel, time.DateOnly, 17, 24, 31, 32, 38)))...)}, panel)
	var got []string
	for _, fold := range r.Folds {
		got = append(got, fold.Latest.String())
	}
	if want := "[2024-01-18 2024-01-25 2024-02-02]"; fmt.Sprint(got) != want || r.Models[1].Lacking != 0 || !near(r.Models[1].Overall.MAE, 2) {
		t.Errorf("the cutoffs are %s, want %s, with nothing lacking", got, want)
	}
}

func TestCrossValidationTables(t *testing.T) {
	const rows = "0,s0,4,3,14,15,13,17,20\n1,s0,5,4,15,18,16,20,20\n"
	for _, index := range []string{"index", "", "Unnamed: 0"} {
		found := must(readIssued(t, index+",unique_id,ds,cutoff,y,AutoETS,AutoETS-lo-95,AutoETS-hi-95,Naive\n"+rows))
		if len(found) != 2 {
			t.Fatalf("with the index %q, found %+v", index, found)
		}
		r := run(t, eval.Backtest{Horizon: 1, Models: found}, numbered(1, []float64{10, 11, 12, 13, 14, 15}))
		ets, naive := r.Models[0], r.Models[1]
		if ets.Label != "AutoETS" || ets.Overall.MAE != 2 || ets.Overall.Coverage() != 0.5 || !math.IsNaN(ets.Overall.Bands[0].Coverage) || naive.Overall.MAE != 5.5 {
			t.Errorf("%s: %+v\n%s: %+v", ets.Label, ets.Overall, naive.Label, naive.Overall)
		}
	}
}

func TestIncumbentsThatCannotBeScored(t *testing.T) {
	const header = "unique_id,ds,cutoff,old\n"
	for want, text := range map[string]string{
		`"cutoff"`:                 "unique_id,ds,old\ns0,2024-01-30,1\n",
		"no column of forecasts":   "unique_id,ds,cutoff,y\ns0,2024-01-30,2024-01-29,1\n",
		"two forecasts":            header + "s0,2024-01-30,2024-01-29,1\ns0,2024-01-30,2024-01-29,2\n",
		"old.csv:3":                header + "s0,2024-01-29,2024-01-28,1\ns0,2024-01-30,2024-01-29,12kg\ns0,2024-01-28,2024-01-27,1\n",
		`"soon"`:                   header + "s0,2024-01-29,2024-01-28,1\ns0,2024-01-30,soon,1\n",
		"make unique_id match":     header + "shop,2024-01-30,2024-01-29,1\n",
		"use dates in both":        header + "s0,30,29,1\n",
		"no forecast of the steps": header + "s0,2025-01-30,2025-01-29,1\n",
	} {
		found, err := readIssued(t, text)
		if err == nil {
			_, err = eval.Backtest{Horizon: 1, Models: found}.Run(t.Context(), daily(30))
		}
		if !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an invalid input with %q", err, want)
		}
	}
}

func TestIssuedInEveryFormat(t *testing.T) {
	for _, format := range []data.Format{data.FormatOf(".csv.gz"), data.XLSX, data.Parquet} {
		var file bytes.Buffer
		w := data.NewTableWriter(&file, format, []data.Column{
			{Name: "unique_id"}, {Name: "ds", Kind: data.TimeColumn}, {Name: "cutoff", Kind: data.TimeColumn}, {Name: "old", Kind: data.NumberColumn},
		})
		w.Text("s0")
		w.Time(data.Date(2024, 1, 30))
		w.Time(data.Date(2024, 1, 29))
		w.Number(7)
		if err := errors.Join(w.EndRow(), w.Close()); err != nil {
			t.Fatal(err)
		}
		found, err := eval.ReadIssued(t.Context(), &file, "old", data.Options{})
		if err != nil || fmt.Sprint(found[0].Issued) != "[{s0 2024-01-29 [2024-01-30] [7] []}]" {
			t.Errorf("format %d: got %v, %v", format, found, err)
		}
	}
}
