package nightly

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/forecast"
)

// rooms is a file of two hotels that fill on warm days, with the weather for four more days.
func rooms(days int, lastCelsius float64) string {
	file := "id,ds,y,celsius\n"
	for i, id := range []string{"inn", "lodge"} {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		for day := range days + 4 {
			celsius := float64(5 + day*7%20)
			value := fmt.Sprintf("%.1f", min(82+celsius+3*random.NormFloat64(), 100))
			if day >= days {
				value = ""
			}
			if day == days+3 && i == 1 {
				celsius = lastCelsius
			}
			file += fmt.Sprintf("%s,%s,%s,%v\n", id, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), value, celsius)
		}
	}
	return file
}

const hotels = "data: {path: data.csv, future: [celsius]}\ntrain: {tune: false}\n"

func TestAFarCovariateSetsItsSeriesAside(t *testing.T) {
	s := newSite(t, hotels)
	for day := 40; day < 42; day++ { // without a model, and with one
		got := s.night(rooms(day, -700))
		line := fmt.Sprintf("data.csv:%d: ", 1+2*(day+4))
		if len(got.SetAside) != 1 || got.Series != 1 || !strings.Contains(got.SetAside[0].Reason, line) || !strings.Contains(got.SetAside[0].Reason, "5 to 24") {
			t.Errorf("%+v", got)
		}
	}
	if got := s.night(rooms(42, 28)); len(got.SetAside) != 0 {
		t.Errorf("a moderate step outside: %+v", got)
	}
}

func TestWidenedBandsStayUnderTheMaximum(t *testing.T) {
	s := newSite(t, "data: {path: data.csv, future: [celsius]}\nforecast: {horizon: 4, maximum: 98}\nmodel: {kind: moving-average}\n")
	for day := 40; day < 60; day++ {
		run, most := s.night(rooms(day, 10)).Run, 0.0
		for _, row := range must(csv.NewReader(strings.NewReader(s.get("forecast.csv"))).ReadAll())[1:] {
			most = math.Max(most, must(strconv.ParseFloat(row[6], 64)))
		}
		if most != 98 || s.replay(run) != s.get("forecast.csv") {
			t.Fatalf("day %d: the highest bound is %v, or the replay differs", day, most)
		}
	}
}

func TestAFormat1StoreChangesOverThroughTheGate(t *testing.T) {
	s := siteFrom(t, "testdata/format1")
	s.configure("train: {tune: false}\n")
	got, runs := s.night(weekly(2, 45).csv(45)), s.open()
	defer runs.Close()
	last := must(runs.Get(t.Context(), 0))
	analog := must(runs.loadModel(t.Context(), last.Predictor, last.Prediction)).Model().ChosenNetwork() == forecast.AnalogNetwork
	if !got.Trained || got.Training.Gate == nil || got.Scored == 0 || analog != got.Promoted {
		t.Errorf("%+v %+v", got, got.Training)
	}
	s.requireClose(s.replay(5), s.get("published-5.csv"), 1e-4)
}

func TestOtherWeightsAreAnotherRecipe(t *testing.T) {
	s := newSite(t, hotels+"model: {weights: a.weights}\n")
	pretrain := func(seed uint64) {
		weights := must(forecast.Pretraining{Steps: 1, Seed: &seed}.Run(t.Context()))
		s.check(files.Write(t.Context(), s.path("a.weights"), weights.Save))
	}
	pretrain(1)
	s.night(rooms(40, 10))
	s.put("b.weights", s.get("a.weights"))
	s.configure(hotels + "model: {weights: b.weights}\n")
	if got := s.night(rooms(40, 10)); got.Changed {
		t.Errorf("the same weights under another name: %+v", got)
	}
	s.configure(hotels + "model: {weights: a.weights}\n")
	pretrain(2)
	if got := s.night(rooms(40, 10)); !got.Trained || got.Training.Cause != record.ConfigChanged {
		t.Errorf("other weights under the same name: %+v", got)
	}
}
