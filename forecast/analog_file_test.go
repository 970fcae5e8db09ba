package forecast_test

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
)

// Each number and list of the manifest is spoilt in turn, under a right checksum.
func TestHostileAnalogFile(t *testing.T) {
	panel := withVisits(market(t, 2, 30, 1))
	panel.Series = append(panel.Series, data.Series{ID: "new", Timeline: panel.Series[0].Timeline, Past: [][]float64{nil}, Future: panel.Series[0].Future})
	m := untuned()
	m.Horizon = 1
	manifest, weights, err := modelfile.Unpack(saved(t, fit(t, m, panel)))
	if err != nil {
		t.Fatal(err)
	}
	try := func(manifest, weights []byte) (refused bool) {
		forecasts, err := predictPacked(t, manifest, weights, panel)
		requireSound(t, string(manifest), forecasts)
		return err != nil
	}
	state := bytes.Index(manifest, []byte(`"state"`))
	for i, at := range regexp.MustCompile(`-?\d[\d.e-]*|true|false|\[[^\[\]]*\]`).FindAllIndex(manifest[state:], -1) {
		spoilt := [...]string{"-1", "1e308", "0", "99999"}[i%4]
		switch manifest[state+at[0]] {
		case '[':
			spoilt = [...]string{"[]", "[99999]"}[i%2]
		case 't':
			spoilt = "false"
		case 'f':
			spoilt = "true"
		}
		try(slices.Concat(manifest[:state+at[0]], []byte(spoilt), manifest[state+at[1]:]), weights)
	}
	notNumbers := slices.Concat(weights[:len(weights)/2], bytes.Repeat([]byte{0xff}, len(weights)-len(weights)/2))
	if try(manifest, weights) || !try(manifest, weights[:len(weights)/2]) || !try(manifest, notNumbers) {
		t.Error("a sound file was refused, or damaged weights were not")
	}
}

func TestOwnWeights(t *testing.T) {
	var files [2]bytes.Buffer
	var weights *forecast.Weights
	for i := range files {
		made, err := forecast.Pretraining{Kind: forecast.GRU, Steps: 1, Threads: 1 + i}.Run(t.Context())
		if err == nil {
			err = made.Save(&files[i])
		}
		if err == nil {
			weights, err = forecast.LoadWeights(bytes.NewReader(files[i].Bytes()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	file := files[0].Bytes()
	if !bytes.Equal(file, files[1].Bytes()) {
		t.Error("the weights depend on the threads")
	}

	m, panel := untuned(), waves(t, 1, 30)
	if m.Weights = weights; !errors.Is(m.Validate(), data.ErrInvalid) {
		t.Error("an LSTM took a GRU's weights")
	}
	m.Kind = forecast.GRU
	own := load(t, saved(t, fit(t, m, panel)))
	m.Weights = nil
	shipped := fit(t, m, panel)
	if !own.StartedFrom(weights) || shipped.StartedFrom(weights) || numbers(predict(t, own, panel)...) == numbers(predict(t, shipped, panel)...) {
		t.Error("the weights were not used, or not kept")
	}

	for name, damaged := range map[string][]byte{
		"empty": nil, "text": []byte("ds,y\n1,2\n3,4\n"), "a model": saved(t, own), "cut short": file[:len(file)-2], "a header alone": file[:200],
		"a vast header":  slices.Concat(bytes.Repeat([]byte{0xff}, 8), file[8:]),
		"another cell":   bytes.Replace(file, []byte(`"gru"`), []byte(`"rnn"`), 1),
		"another format": bytes.Replace(file, []byte("analog 2"), []byte("analog 9"), 1),
		"another input":  bytes.Replace(file, []byte("view.stride"), []byte("view.strode"), 1),
		"another shape":  bytes.Replace(file, []byte(`"shape":[1`), []byte(`"shape":[9`), 1),
		"not numbers":    slices.Concat(file[:len(file)-64], bytes.Repeat([]byte{0xff}, 64)),
	} {
		if _, err := forecast.LoadWeights(bytes.NewReader(damaged)); !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
