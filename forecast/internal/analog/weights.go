package analog

import (
	"crypto/sha256"
	_ "embed" // the shipped weights
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/nlpodyssey/safetensors"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/nn"
)

// Weights are a pretrained network. They never change.
type Weights struct {
	network *nn.Attention
	layout  *example.Layout
	method  effect.Method
	file    []byte
	digest  string

	shared [nn.BFloat16 + 1]struct {
		once    sync.Once
		network *nn.Attention
		err     error
	}
}

// A weights file is a safetensors file of bfloat16, whose metadata gives its format and its cell.
// Format 2 adds the inputs that it reads, and its way of estimating effects.
const weightsFormat1, weightsFormat = "plume analog 1", "plume analog 2"

// layoutOf takes the inputs that a file lists. The first formats list none.
func layoutOf(names example.Inputs) (*example.Layout, error) {
	if len(names) == 0 {
		names = example.Format2()
	}
	return example.NewLayout(names)
}

var cellNames = []string{nn.LSTM: "lstm", nn.GRU: "gru"}

var (
	//go:embed lstm.weights
	lstmFile []byte
	//go:embed gru.weights
	gruFile []byte

	shipped = [...]func() (*Weights, error){
		nn.LSTM: sync.OnceValues(func() (*Weights, error) { return ParseWeights(lstmFile) }),
		nn.GRU:  sync.OnceValues(func() (*Weights, error) { return ParseWeights(gruFile) }),
	}
)

// Shipped returns the weights that come in the binary.
func Shipped(cell nn.Cell) (*Weights, error) { return shipped[cell]() }

// EncodeWeights returns the file of a pretrained network.
func EncodeWeights(v *nn.Attention, inputs example.Inputs, method effect.Method) ([]byte, error) {
	views := map[string]safetensors.TensorView{}
	for _, tensor := range v.Weights() {
		var shape []uint64
		for _, size := range tensor.Shape {
			shape = append(shape, uint64(size))
		}
		var err error
		if views[tensor.Name], err = safetensors.NewTensorView(safetensors.BF16, shape, tensor.BFloat16()); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, map[string]string{
		"format": weightsFormat, "cell": cellNames[v.Config().Cell], "inputs": strings.Join(inputs, " "), "effects": method.String(),
	})
}

// ParseWeights reads what [EncodeWeights] wrote, and keeps the file.
func ParseWeights(file []byte) (*Weights, error) {
	_, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, errors.New("it is not a whole safetensors file")
	}
	sum, about := sha256.Sum256(file), header.Metadata()
	w, cell := &Weights{file: file, digest: hex.EncodeToString(sum[:8])}, slices.Index(cellNames, about["cell"])
	switch {
	case about["format"] != weightsFormat && about["format"] != weightsFormat1 || cell < 0:
		return nil, errors.New("its format is not " + weightsFormat + " or an earlier one")
	case about["format"] == weightsFormat:
		if err := w.method.UnmarshalText([]byte(about["effects"])); err != nil {
			return nil, err
		}
	}
	if w.layout, err = layoutOf(strings.Fields(about["inputs"])); err != nil {
		return nil, err
	}
	tensors, err := readTensors(file)
	if err != nil {
		return nil, err
	}
	if w.network, err = nn.NewAttention(nn.AttentionConfig{Cell: nn.Cell(cell), Sizes: w.layout.Sizes}, 0); err != nil {
		return nil, err
	}
	return w, w.network.SetWeights(tensors)
}

func readTensors(file []byte) (tensors []nn.Tensor, err error) {
	content, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, err
	}
	for _, named := range content.Tensors() {
		if named.TensorView.DType() != safetensors.BF16 {
			return nil, errors.New("its tensors are not bfloat16")
		}
		raw := named.TensorView.Data()
		tensor := nn.Tensor{Name: named.Name, Values: make([]float32, len(raw)/2)}
		for i := range tensor.Values {
			tensor.Values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
		for _, size := range named.TensorView.Shape() {
			tensor.Shape = append(tensor.Shape, int(size))
		}
		tensors = append(tensors, tensor)
	}
	return tensors, nil
}

// inPrecision returns the weights as a network that must not be changed. Untuned models share it, so
// that a small forecast does not pay for making one ready.
func (w *Weights) inPrecision(precision nn.Precision) (*nn.Attention, error) {
	shared := &w.shared[precision]
	shared.once.Do(func() { shared.network, shared.err = w.network.With(nn.AttentionConfig{Precision: precision}) })
	return shared.network, shared.err
}

// Cell returns the weights' kind of recurrent unit.
func (w *Weights) Cell() nn.Cell { return w.network.Config().Cell }

// Layout returns the inputs that the network reads.
func (w *Weights) Layout() *example.Layout { return w.layout }

// Network returns the network. The caller must not change it.
func (w *Weights) Network() *nn.Attention { return w.network }

// File returns the weights as a file holds them. The caller must not change it.
func (w *Weights) File() []byte { return w.file }

// Digest tells these weights from any others.
func (w *Weights) Digest() string { return w.digest }
