package distributed_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/distributed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mixedPanel() data.Panel {
	wave, counts := make([]float64, 120), make([]float64, 120)
	for i := range wave {
		wave[i], counts[i] = 1+math.Sin(float64(i*i)), float64(i*i*i%11%4)
	}
	return data.Panel{Series: []data.Series{
		{ID: "a/wave", Keys: []string{"a", "wave"}, Values: wave}, {ID: "counts", Values: counts}, {ID: "short", Values: []float64{1, 0, 2}},
	}}
}

func TestMembersTrainApartAndResume(t *testing.T) {
	for _, m := range []forecast.Model{{Horizon: 3, Hidden: []int{4}, Steps: 130, Pretrain: 5, Batch: 4}, {Horizon: 3, Steps: 12, Batch: 2}} {
		t.Run(string(m.ChosenNetwork()), func(t *testing.T) { trainApart(t, m, mixedPanel()) })
	}
}

func trainApart(t *testing.T, m forecast.Model, panel data.Panel) {
	t.Helper()
	plan, stop := must(m.Plan(t.Context(), panel)), errors.New("stopped")
	members := make([][]byte, plan.Members())
	for i := range members {
		var checkpoint []byte
		err := stop
		for errors.Is(err, stop) { // dies after every checkpoint
			members[i], err = plan.TrainMember(t.Context(), i, forecast.Checkpoints{Resume: checkpoint, Save: func(c []byte) error {
				checkpoint = c
				return stop
			}})
		}
		if err != nil || checkpoint == nil {
			t.Fatalf("a checkpoint of %d bytes: %v", len(checkpoint), err)
		}
	}
	var apart, together bytes.Buffer
	if err := errors.Join(must(plan.Assemble(members)).Save(&apart), must(m.Fit(t.Context(), panel)).Save(&together)); err != nil {
		t.Fatal(err)
	}
	if len(members) != 2 || !bytes.Equal(apart.Bytes(), together.Bytes()) {
		t.Error("members that were stopped and resumed give another model")
	}
}

func TestResultsTravelWhole(t *testing.T) {
	var sent []forecast.Reconstruction
	for _, f := range slices.Concat(
		must(forecast.Model{Horizon: 3, Hidden: []int{4}, Steps: 5, Batch: 4}.Forecast(t.Context(), mixedPanel())),
		must(forecast.Model{Horizon: 3, Tune: new(false), Explain: true, Maximum: new(2.0)}.Forecast(t.Context(), mixedPanel())),
		must(forecast.Model{Horizon: 3, Tune: new(false), Cumulative: new(true)}.Forecast(t.Context(), mixedPanel())),
	) {
		sent = append(sent, forecast.Reconstruction{Forecast: f, Actual: []float64{1, 2, 3}, Window: 3})
	}
	describe := func(r forecast.Reconstruction) (all []string) {
		for _, value := range []reflect.Value{reflect.ValueOf(r.Forecast), reflect.ValueOf(must(r.Total(2)))} {
			for field, part := range value.Fields() {
				if field.IsExported() {
					all = append(all, fmt.Sprint(reflect.Indirect(part)))
				}
			}
		}
		return append(all, fmt.Sprint(r.Actual, r.Window, r.Samples(3), r.CRPS(1, 1), r.Reaches(1.5)))
	}
	for i, got := range must(distributed.UnmarshalResults(must(distributed.MarshalResults(sent)))) {
		if got, want := describe(got), describe(sent[i]); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}
