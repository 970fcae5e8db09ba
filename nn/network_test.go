package nn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestWeightsRoundTrip(t *testing.T) {
	autoencoder := Config{Cell: GRU, Hidden: []int{17, 2}, Encoder: Shape{3, 2}, Outputs: 2, Loss: MSE}
	for _, cfg := range []Config{small(LSTM, 20, 3), dropping(autoencoder, Dropout{Input: true})} {
		from, to := scrambled(cfg), must(New(cfg, 7))
		tensors, count := from.Weights(), 0
		for _, tensor := range tensors {
			count += len(tensor.Values)
		}
		if count != cfg.Parameters() {
			t.Errorf("there are %d weights, but Parameters gives %d", count, cfg.Parameters())
		}
		slices.Reverse(tensors)
		if err := to.SetWeights(tensors); err != nil || !slices.Equal(to.weights, from.weights) {
			t.Errorf("the weights changed on the way; error %v", err)
		}
	}
}

func TestSetWeightsRefusesOthers(t *testing.T) {
	net := scrambled(small(LSTM, 3))
	before, broken := slices.Clone(net.weights), net.Weights()
	broken[3].Values[0] = float32(math.Inf(1))
	for want, tensors := range map[string][]Tensor{
		"missing":     net.Weights()[1:],
		"needs shape": scrambled(small(GRU, 3)).Weights(),
		"finite":      broken,
		"tensors":     append(must(New(net.Config(), 2)).Weights(), Tensor{Name: "extra"}),
	} {
		err := net.SetWeights(tensors)
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(net.weights, before) {
			t.Errorf("got error %v, want %q and no change", err, want)
		}
	}
}

func TestCopyEncoder(t *testing.T) {
	cfg := small(LSTM, 4, 3)
	autoencoder := dropping(cfg, Dropout{Input: true})
	autoencoder.Decoder = Shape{}
	from, net := scrambled(autoencoder), must(New(cfg, 1))
	want := net.Weights()
	copy(want, from.Weights()[:6])
	if err := net.CopyEncoder(from); err != nil {
		t.Fatal(err)
	}
	for i, got := range net.Weights() {
		if got.Name != want[i].Name || !slices.Equal(got.Values, want[i].Values) {
			t.Errorf("%s is %v, want %v", got.Name, got.Values, want[i].Values)
		}
	}
	if net.CopyEncoder(scrambled(small(LSTM, 4))) == nil {
		t.Error("an encoder of another size was copied")
	}
}

func TestAutoencoderStartsLikeKeras(t *testing.T) {
	const units = 20
	weights := must(New(Config{Hidden: []int{units}, Encoder: Shape{3, 1}, Outputs: 1, Loss: MSE}, 1)).Weights()
	input, bias, recurrent := weights[0].Values, weights[1].Values, mat.NewDense(units, 4*units, widen(weights[2].Values))
	if limit, most := math.Sqrt(6.0/(1+4*units)), float64(slices.Max(input)); most > limit || most < 0.9*limit {
		t.Errorf("the largest input weight is %v, want just under %v", most, limit)
	}
	want := slices.Concat(make([]float32, units), slices.Repeat([]float32{1}, units), make([]float32, 2*units))
	if !slices.Equal(bias, want) {
		t.Errorf("the bias is %v", bias)
	}
	var gram mat.Dense
	gram.Mul(recurrent, recurrent.T())
	if !mat.EqualApprox(&gram, mat.NewDiagDense(units, slices.Repeat([]float64{1}, units)), 1e-6) {
		t.Error("the recurrent weights are not orthogonal")
	}
}

func TestNewRefusesBadConfigs(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"unknown cell":  func(c *Config) { c.Cell = 9 },
		"one layer":     func(c *Config) { c.Hidden = nil },
		"hidden units":  func(c *Config) { c.Hidden = []int{4, 0} },
		"decoder width": func(c *Config) { c.Decoder.Width = 0 },
		"decoder steps": func(c *Config) { c.Decoder.Steps = -1 },
		"dropout rate":  func(c *Config) { c.Dropout.Rate = math.NaN() },
		"weights":       func(c *Config) { c.Hidden = []int{100_000} },
		"activations":   func(c *Config) { c.Encoder.Steps = 1_000_000 },
	} {
		cfg := small(LSTM, 4)
		change(&cfg)
		if _, err := New(cfg, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one about %q", err, want)
		}
	}
}
